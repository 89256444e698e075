// Commands that receive messages and settle them.

#include "cli/input.h"
#include "cli/reads.h"
#include "cli/writes.h"

#include <algorithm>
#include <limits>

namespace laneway::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t largestBatch = 500;
constexpr std::int64_t usualTailLength = 10;
constexpr auto tailInterval = 250ms;
constexpr auto longestWait = std::chrono::milliseconds(1h);

constexpr const char *tailNotes =
    R"(Without --cg it only looks: it shows the last 10 messages, or those from --from on, and with
--follow those that arrive. With --cg it pops as that group, and holds their leases unless it acks.)";

void printMessage(Fields line, const std::string &payload)
{
    const std::string shown = onOneLine(payload);
    line.setJson("data", shown);
    if (shown != payload)
        line.set("payloadText", payload);
    printData(onOneLine(line.json()) + '\n');
}

/// Gives the broker's result for each.
std::vector<Document> acknowledge(Cell &cell, const std::string &group,
                                  const std::vector<std::string> &items)
{
    Fields body;
    body.setJson("acknowledgments", jsonArray(items));
    if (!group.empty())
        body.set("consumerGroup", group);
    return cell.post("ack/batch", body).children();
}

void checkAcks(const std::vector<Document> &results)
{
    std::int64_t refused = 0;
    std::string first;
    for (const Document &result : results) {
        if (!result["success"].isTrue() && refused++ == 0)
            first = result["transactionId"].text() + ": " + result["error"].text();
    }
    if (refused > 0) {
        throw Stop{ExitCode::Failure, "the broker refused " + std::to_string(refused) + " of "
                                          + counted(std::ssize(results), "ack") + ". " + first};
    }
}

/// Pops once and prints what came. It acks only afterwards, so a full disk loses nothing.
std::int64_t popBatch(Invocation &call, Fields query, std::int64_t most,
                      std::chrono::milliseconds wait)
{
    const std::int64_t batch = call.has("batch") ? call.integer("batch") : largestBatch;
    wait = std::min(wait, longestWait);
    query.set("batch", std::min(most, batch));
    if (wait > 0ms)
        query.set("wait", "true").set("timeout", wait.count());
    const std::string path = !call.has("queue")      ? "pop"
                             : call.has("partition") ? "pop/queue/{queue}/partition/{partition}"
                                                     : "pop/queue/{queue}";
    const Document reply =
        call.cell().send({.target = call.path(path) + query.query(), .patience = wait + 30s});

    std::vector<std::string> acks;
    for (const Document &message : reply["messages"].children()) {
        Fields line;
        line.copy(reply, "queue")
            .copy(message, "queue partition transactionId partitionId createdAt offset")
            .set("retryCount", std::max<std::int64_t>(message["deliveryAttempt"].integer() - 1, 0))
            .copy(message, "producerSub traceId headers consumerGroup");
        if (!call.flag("auto-ack"))
            line.copy(message, "leaseId");
        printMessage(line, message["data"].json());
        acks.push_back(Fields().copy(message, "transactionId partitionId leaseId").json());
    }
    if (call.flag("auto-ack") && !acks.empty())
        checkAcks(acknowledge(call.cell(), call.text("cg"), acks));
    return std::ssize(acks);
}

std::int64_t wantedCount(const Invocation &call)
{
    return call.integer("limit") > 0 ? call.integer("limit") : unlimited;
}

/// What --dry-run does instead of a pop: says for each queue whether one would get messages.
ExitCode explainPop(Invocation &call)
{
    const Document given = call.fields().document();
    std::vector<std::string> queues;
    if (call.has("queue")) {
        queues.push_back(call.text("queue"));
    } else {
        call.cell().forEach(
            "ops/queues", Fields().copy(given, "namespace task"), 0,
            [&queues](const Document &row) { queues.push_back(row["queue"].text()); });
    }
    std::vector<std::string> rows;
    for (const std::string &queue : queues) {
        Fields row = Fields().set("queue", queue);
        if (call.has("cg"))
            row.set("group", call.text("cg"));
        if (call.has("partition"))
            row.set("partition", call.text("partition"));
        const Document answer = call.cell().get("ops/empty-pop", row);
        rows.push_back(row.copy(answer, "reason text").json());
    }
    call.output().show(Document::of(jsonArray(rows)), {"", "QUEUE=queue STATE=reason DETAIL=text"});
    call.note("This was a dry run: nothing has changed.");
    return ExitCode::Success;
}

ExitCode pop(Invocation &call)
{
    if (!call.has("queue") && !call.has("namespace") && !call.has("task"))
        throw Stop{ExitCode::Usage, "name a QUEUE, or give --namespace or --task"};
    if (!call.has("queue") && call.has("partition"))
        throw Stop{ExitCode::Usage, "--partition needs a QUEUE"};
    if (call.flag("dry-run"))
        return explainPop(call);
    confirmInProduction(call, "This takes messages away from the group's workers.");
    const Fields query = call.fields();
    const std::int64_t wanted = wantedCount(call);
    std::int64_t got =
        popBatch(call, query, wanted, call.flag("wait") ? call.duration("timeout") : 0ms);
    for (std::int64_t last = got; last > 0 && got < wanted; got += last)
        last = popBatch(call, query, wanted - got, 0ms);
    return got > 0 ? ExitCode::Success : ExitCode::NothingToDo;
}

/// The time that --from or --since names; empty if they name none.
std::string startTime(Invocation &call)
{
    const std::string from = call.text("from");
    if (from.empty() || from == "new")
        return {};
    return call.time(from == "all" ? "beginning" : from, "--from");
}

void tailAsGroup(Invocation &call)
{
    confirmInProduction(call, "This takes messages away from the group's workers.");
    Fields query = call.fields();
    if (const std::string start = startTime(call); !start.empty())
        query.set("subscriptionFrom", start);
    else if (call.has("from"))
        query.set("subscriptionMode", "new");
    const bool isEndless = call.flag("follow") && !call.has("idle-millis");
    const std::chrono::milliseconds wait =
        isEndless ? 10s : std::chrono::milliseconds(call.integer("idle-millis"));
    for (std::int64_t left = wantedCount(call); left > 0;) {
        const std::int64_t got = popBatch(call, query, left, wait);
        if (got == 0 && !isEndless)
            return;
        // A broker whose pops are switched off answers at once.
        if (got == 0)
            rest(tailInterval);
        left -= got;
    }
}

/// Shows a queue's messages through the operations API, which moves no cursor.
class Onlooker
{
public:
    explicit Onlooker(Invocation &call) : m_call(call), m_left(wantedCount(call))
    {
        m_scope.set("queue", call.text("queue"));
        if (call.has("partition"))
            m_scope.set("partition", call.text("partition"));
    }

    void run();

private:
    struct Lane {
        std::string partitionId;
        std::int64_t shownOffset = -1;
    };

    void showLast(std::int64_t count);
    void followFrom(std::string mark);
    void show(const Document &row);

    Invocation &m_call;
    Fields m_scope;
    std::int64_t m_left;
    std::map<std::string, Lane> m_lanes;
};

void Onlooker::run()
{
    Cell &cell = m_call.cell();
    const bool follows = m_call.flag("follow") || m_call.has("idle-millis");
    // Taken first, so that nothing falls between what is stored and what arrives.
    const std::string mark = follows ? cell.get("ops/tail", m_scope)["next"].text() : "";
    if (const std::string start = startTime(m_call); !start.empty()) {
        cell.forEach("ops/messages", Fields(m_scope).set("from", start).set("order", "asc"),
                     m_call.integer("limit"), [this](const Document &row) { show(row); });
    } else if (!follows && !m_call.has("from")) {
        showLast(m_call.has("limit") ? m_call.integer("limit") : usualTailLength);
    }
    if (follows)
        followFrom(mark);
}

void Onlooker::showLast(std::int64_t count)
{
    std::vector<Document> rows;
    m_call.cell().forEach("ops/messages", m_scope, count,
                          [&rows](const Document &row) { rows.push_back(row); });
    for (; !rows.empty(); rows.pop_back())
        show(rows.back());
}

void Onlooker::followFrom(std::string mark)
{
    const std::chrono::milliseconds patience(m_call.integer("idle-millis"));
    for (auto lastArrival = Clock::now(); m_left > 0;) {
        const Document page = m_call.cell().get(
            "ops/tail", Fields(m_scope).set("after", mark).set("limit", largestBatch));
        mark = page["next"].text();
        if (page["skipped"].text() != "0") {
            const std::string count = page["skipped"]->isAbsent() ? "many" : page["skipped"].text();
            reportFailure(ExitCode::Success, "passed over " + count + " messages to keep up");
        }
        for (const Document &row : page["items"].children()) {
            show(row);
            lastArrival = Clock::now();
        }
        if (page["items"]->size() > 0)
            continue;
        if (m_call.has("idle-millis") && Clock::now() - lastArrival >= patience)
            return;
        rest(tailInterval);
    }
}

void Onlooker::show(const Document &row)
{
    Lane &lane = m_lanes[row["partition"].text()];
    if (m_left == 0 || row["offset"].integer() <= lane.shownOffset)
        return;
    Cell &cell = m_call.cell();
    Fields address = Fields().copy(row, "queue partition");
    if (lane.partitionId.empty()) {
        for (const Document &any :
             cell.get("messages", Fields(address).set("limit", 1))["messages"].children())
            lane.partitionId = any["partitionId"].text();
    }
    Document message;
    try {
        message = cell.get("ops/message", address.copy(row, "offset"));
    } catch (const Stop &stop) {
        // Retention has deleted it meanwhile.
        if (stop.status == 404)
            return;
        throw;
    }
    Fields line;
    line.copy(row, "queue partition transactionId")
        .set("partitionId", lane.partitionId)
        .copy(row, "createdAt offset")
        .set("retryCount", 0)
        .copy(message["envelope"], "producerSub traceId headers");
    printMessage(line, message["payload"].text());
    lane.shownOffset = row["offset"].integer();
    --m_left;
}

ExitCode tail(Invocation &call)
{
    if (call.has("cg")) {
        if (call.flag("dry-run"))
            return explainPop(call);
        tailAsGroup(call);
        return ExitCode::Success;
    }
    if (call.flag("auto-ack"))
        call.note("Without --cg, tail only looks, so there is nothing to ack.");
    Onlooker(call).run();
    return ExitCode::Success;
}

ExitCode ack(Invocation &call)
{
    const Document given = call.fields().document();
    if (call.has("batch") == call.has("transaction-id"))
        throw Stop{ExitCode::Usage, "give either a TRANSACTION_ID or --batch"};
    if (!call.has("batch") && !call.has("partition-id"))
        throw Stop{ExitCode::Usage, "--partition-id is required; pop prints it"};
    Faults faults(call.text("batch"));
    const std::vector<Record> records =
        call.has("batch") ? unpacked(readRecords(readText(call.text("batch")), faults))
                          : std::vector<Record>{{1, given}};

    std::optional<std::string> group;
    std::vector<std::string> items;
    for (const auto &[line, value] : records) {
        Fields item;
        item.set("status", "completed")
            .copy(value, "transactionId partitionId leaseId consumerGroup status error")
            .copy(given, "partitionId leaseId consumerGroup error");
        if (call.flag("failed"))
            item.set("status", "failed");
        const Document whole = item.document();
        if (!whole["transactionId"]->isString() || !whole["partitionId"]->isString())
            faults.add(line, "an ack needs a `transactionId` and a `partitionId`");
        else if (!group)
            group = whole["consumerGroup"].text();
        else if (*group != whole["consumerGroup"].text())
            faults.add(line, "its `consumerGroup` is not that of the first");
        items.push_back(whole.json());
    }
    faults.refuseIfAny();
    if (items.empty())
        throw Stop{ExitCode::NothingToDo, "the input holds no acks"};
    if (call.flag("dry-run")) {
        for (const std::string &item : items)
            printData(onOneLine(item) + '\n');
        return ExitCode::Success;
    }

    confirmInProduction(call, "This moves the group's cursors.");
    const std::vector<Document> results = acknowledge(call.cell(), *group, items);
    std::vector<std::string> texts;
    std::ranges::transform(results, std::back_inserter(texts), &Document::json);
    call.output().show(
        Document::of(jsonArray(texts)),
        {"", "TRANSACTION=transactionId ACCEPTED=success DEAD-LETTERED=dlq ERROR=error"});
    checkAcks(results);
    return ExitCode::Success;
}

ExitCode extendLease(Invocation &call)
{
    if (call.flag("dry-run"))
        return showPreview(call, "extendLease", call.fields());
    const Document reply = call.cell().post(call.path("lease/{lease-id}/extend"), call.fields());
    if (!reply["success"].isTrue())
        throw Stop{ExitCode::Failure, "that lease has expired, or never was"};
    call.output().tell("The lease now ends at " + reply["expiresAt"].text() + '.', reply);
    return ExitCode::Success;
}

} // namespace

void addConsumeCommands(Commands &commands)
{
    const Option group{"--cg,--group", Kind::Text, "The consumer group", "consumerGroup"};
    const Option lease{"LEASE_ID", Kind::Text, "The lease", "leaseId"};
    const Options popping{
        group,
        inPath(partitionOption),
        {"--batch", Kind::Integer, "Most messages in a request"},
        {"--max-partitions", Kind::Integer, "Most partitions in a request", "partitions", "1"},
        {"--auto-ack", Kind::Flag, "Ack each batch once it is printed"},
        dryRunOption,
        yesOption};

    commands.push_back(
        {"pop", "Take messages, and print them as NDJSON",
         Options{
             {"[QUEUE]", Kind::Text, "The queue"},
             {"-n,--limit", Kind::Integer, "Most messages; 0 for all that are ready", "", "1"},
             {"--wait", Kind::Flag, "Wait for the first", "", "true"},
             {"--timeout", Kind::Duration, "How long to wait", "", "10s"},
             {"--lease-seconds", Kind::Integer, "The lease's length", "leaseSeconds"},
             {"--from-mode",
              Kind::Text,
              "Where a new group starts",
              "subscriptionMode",
              "",
              {"all", "new", "new-only"}},
             {"--since", Kind::Time, "The time at which a new group starts", "subscriptionFrom"}}
             + popping + labelOptions,
         R"(lanectl pop orders --cg billing --from-mode all -n 10 --auto-ack
lanectl pop orders -n 10 > batch.ndjson && lanectl ack --batch batch.ndjson)",
         pop, "It exits with 4 if no message came."});
    commands.push_back(
        {"tail", "Watch a queue's messages without moving a cursor",
         Options{inPath(queueArgument),
                 {"-f,--follow", Kind::Flag, "Go on as messages arrive"},
                 {"-n,--limit", Kind::Integer, "Stop after this many"},
                 {"--from,--since", Kind::Text, "Start at: all, new, or a time"},
                 {"--idle-millis", Kind::Integer, "Follow until nothing has come for this long"}}
             + popping,
         "lanectl tail orders -f | jq .data\nlanectl tail orders --partition c-17 --since '1h ago'",
         tail, tailNotes});
    commands.push_back(
        {"ack",
         "Complete or fail messages",
         {{"[TRANSACTION_ID]", Kind::Text, "The message", "transactionId"},
          {"--partition-id", Kind::Text, "As pop printed it", "partitionId"},
          {"--lease-id", Kind::Text, "As pop printed it", "leaseId"},
          group,
          {"--failed", Kind::Flag, "Fail it, which costs a retry"},
          {"--error", Kind::Text, "Why it failed", "error"},
          {"--batch", Kind::Text, "A file of lines that pop printed; - is standard input"},
          dryRunOption,
          yesOption},
         "lanectl pop orders | lanectl ack --batch - --failed --error 'no such customer'",
         ack,
         "It exits with 2 if the broker refuses any."});
    commands.push_back({"lease", "See, extend and release leases"});
    commands.push_back(
        {"lease list",
         "List live leases",
         {queueOption, groupOption, partitionOption, limitOption},
         "lanectl lease list --queue orders",
         listing("ops/leases",
                 "LEASE=leaseId QUEUE=queue GROUP=group PARTITION=partition "
                 "WORKER=worker MESSAGES=messages EXPIRES=expiresAt +STARTED=startedAt")});
    commands.push_back(
        {"lease extend",
         "Give a lease more time",
         {lease, {"--seconds", Kind::Integer, "From now", "seconds", "60"}, dryRunOption},
         "lanectl lease extend \"$LEASE\" --seconds 300",
         extendLease});
    commands.push_back(acting("releaseLease", {"lease release",
                                               "Give its messages to the next worker",
                                               {lease},
                                               "lanectl lease release \"$LEASE\""}));
}

} // namespace laneway::cli
