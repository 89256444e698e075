// Commands that send messages.

#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/reads.h"
#include "cli/writes.h"
#include "model/jsonwriter.h"
#include "model/names.h"
#include "model/text.h"

#include <iostream>
#include <span>

namespace laneway::cli {
namespace {

constexpr std::size_t largestBatchBytes = 8 << 20;

constexpr const char *pushNotes =
    R"(The input is JSON values, one a line or each laid out over several. All of it is read and checked
before any is sent. If sending then fails, the error says how far it got. For CSV, use `import`.)";

struct Item {
    int line = 0;
    std::string json;
};

/// The members of a line that `pop`, `tail` or `export` printed, or that was written like one.
Result<Fields> unwrapped(const Document &message)
{
    const Document payload = message[message["payload"]->isMissing() ? "data" : "payload"];
    if (payload->isMissing())
        return Error::invalid("with --wrapped, each value needs a `data` or `payload` member");
    const std::string exact = message["payloadText"].text();
    const bool isUnedited = Document::parse(exact) && minified(exact) == minified(payload.json());
    return Fields()
        .copy(message, "partition transactionId traceId traceparent headers priority ttlSeconds "
                       "delayMs deliverAt")
        .setJson("payload", isUnedited ? exact : payload.json());
}

Result<std::string> itemOf(Invocation &call, const Document &value)
{
    Result<Fields> item =
        call.flag("wrapped") ? unwrapped(value) : Result(Fields().setJson("payload", value.json()));
    if (!item)
        return item.error();
    item->copy(call.fields().document(),
               "queue partition transactionId traceId headers priority delayMs");
    if (call.has("partition-key")) {
        const Document key = item->document()["payload"].at(call.text("partition-key"));
        if (key.text().empty() || key->isObject() || key->isArray())
            return Error::invalid("no text or number is at `" + call.text("partition-key") + '`');
        item->set("partition", key.text());
    }
    const Document whole = item->document();
    for (const std::string name : {"partition", "transactionId"}) {
        if (!whole[name]->isMissing() && !whole[name]->isString())
            item->set(name, whole[name].text());
    }
    if (const std::optional<std::string> fault = nameFault(whole["partition"].text()))
        return Error::invalid("the partition " + *fault);
    return item->json();
}

std::vector<Item> itemsOf(Invocation &call, const std::vector<Record> &records, Faults &faults)
{
    std::vector<Item> items;
    for (const Record &record : records) {
        if (const Result<std::string> item = itemOf(call, record.value))
            items.push_back({record.line, *item});
        else
            faults.add(record.line, item.error().message);
    }
    faults.refuseIfAny();
    return items;
}

std::vector<Item> readItems(Invocation &call)
{
    if (call.has("data")) {
        Faults faults("--data");
        return itemsOf(call, {{1, Document::of(call.text("data"))}}, faults);
    }
    if (!call.has("file") && isTerminal(Stream::Input))
        call.note("Type one JSON value a line, then Ctrl+D.");
    Faults faults(call.text("file"));
    const std::vector<Record> records = readRecords(readText(call.text("file")), faults);
    const bool isOneArray = records.size() == 1 && records[0].value->isArray();
    if (isOneArray && !call.has("array") && !call.flag("wrapped"))
        call.note("The array is one payload; --array makes a message of each element.");
    const bool unpacks = call.flag("array") || call.flag("wrapped");
    return itemsOf(call, unpacks ? unpacked(records) : records, faults);
}

/// Sends batches in order, and keeps count of what became of each message.
class Sender
{
public:
    explicit Sender(Invocation &call) : m_call(call) {}

    void send(std::span<const Item> items);
    [[nodiscard]] std::int64_t sent() const { return m_sent; }
    ExitCode report();

private:
    void sendBatch(std::span<const Item> batch);
    Document postWithinRate(const Fields &body);

    Invocation &m_call;
    std::int64_t m_sent = 0;
    std::map<std::string, std::int64_t> m_counts{{"queued", 0}, {"duplicate", 0}, {"buffered", 0}};
};

void Sender::send(std::span<const Item> items)
{
    const std::int64_t total = m_sent + std::ssize(items);
    Progress progress("messages", !m_call.flag("quiet") && items.size() > 1);
    while (!items.empty()) {
        progress.show(m_sent, total);
        std::size_t count = 1;
        for (std::size_t bytes = 0; count < items.size(); ++count) {
            bytes += items[count].json.size();
            if (std::int64_t(count) >= m_call.integer("batch") || bytes > largestBatchBytes)
                break;
        }
        try {
            sendBatch(items.first(count));
        } catch (Stop &stop) {
            stop.message += ". " + std::to_string(m_sent) + " of " + counted(total, "message")
                            + " had been pushed";
            if (count < items.size())
                stop.message +=
                    "; none was sent from line " + std::to_string(items[count].line) + " on";
            throw;
        }
        items = items.subspan(count);
    }
}

/// A gateway stores nothing of a push that is over its plan's rate, and charges no messages for it.
Document Sender::postWithinRate(const Fields &body)
{
    constexpr int mostWaits = 300;
    for (int waits = 0;; ++waits) {
        try {
            return m_call.cell().post("push", body);
        } catch (const Stop &stop) {
            if (stop.code != "rate_limited" || waits == mostWaits)
                throw;
        }
        rest(std::chrono::seconds(1));
    }
}

void Sender::sendBatch(std::span<const Item> batch)
{
    std::vector<std::string> items;
    for (const Item &item : batch)
        items.push_back(item.json);
    const std::string first = std::to_string(batch.front().line);
    const std::string last = std::to_string(batch.back().line);
    const std::string lines = first == last ? "line " + first : "lines " + first + " to " + last;

    std::vector<Document> results;
    try {
        results = postWithinRate(Fields().setJson("items", jsonArray(items))).children();
    } catch (Stop &stop) {
        const bool isCertain = stop.status / 100 == 4 || stop.message.ends_with("refused")
                               || stop.exitCode == ExitCode::Usage;
        stop.message += ". The batch of " + lines
                        + (isCertain ? " was not stored" : " may or may not be stored");
        throw;
    }
    if (results.size() != batch.size())
        throw Stop{ExitCode::Failure, "the reply does not account for " + lines};

    std::string failedLines;
    std::string cause = "the broker could not store them";
    for (std::size_t index = 0; index < batch.size(); ++index) {
        const auto count = m_counts.find(results[index]["status"].text());
        if (count != m_counts.end()) {
            ++count->second;
            ++m_sent;
            continue;
        }
        failedLines += ' ' + std::to_string(batch[index].line);
        cause = results[index]["error"]->isString() ? results[index]["error"].text() : cause;
    }
    if (!failedLines.empty())
        throw Stop{ExitCode::Failure, "these lines failed:" + failedLines + " (" + cause + ')'};
}

ExitCode Sender::report()
{
    if (m_sent == 0)
        throw Stop{ExitCode::NothingToDo, "the input holds no messages"};
    Fields reply;
    reply.set("queue", m_call.text("queue")).set("total", m_sent);
    for (const auto &[status, count] : m_counts)
        reply.set(status, count);
    std::string sentence = "Pushed " + counted(m_sent - m_counts["duplicate"], "message") + " to "
                           + m_call.text("queue") + '.';
    if (m_counts["duplicate"] > 0)
        sentence += " Dropped " + counted(m_counts["duplicate"], "duplicate") + '.';
    if (m_counts["buffered"] > 0)
        sentence +=
            " The broker's spool holds " + counted(m_counts["buffered"], "message") + " for now.";
    m_call.output().tell(sentence, reply.document());
    return ExitCode::Success;
}

ExitCode pushAsItComes(Invocation &call)
{
    Sender sender(call);
    int line = 0;
    for (std::string text; std::getline(std::cin, text);) {
        ++line;
        if (trimmed(text).empty())
            continue;
        const Result<Document> value = Document::parse(text);
        const Result<std::string> item = value ? itemOf(call, *value) : value.error();
        if (!item) {
            throw Stop{ExitCode::Usage, "line " + std::to_string(line) + ": " + item.error().message
                                            + ". " + counted(sender.sent(), "message")
                                            + " had been pushed"};
        }
        sender.send(std::vector<Item>{{line, *item}});
    }
    return sender.report();
}

ExitCode push(Invocation &call)
{
    for (const auto &[one, other] : {std::pair("data", "file"),
                                     {"partition", "partition-key"},
                                     {"stream", "data"},
                                     {"stream", "file"},
                                     {"stream", "dry-run"},
                                     {"stream", "transaction-id"}}) {
        if (call.has(one) && call.has(other))
            throw Stop{ExitCode::Usage,
                       std::string("give --") + one + " or --" + other + ", not both"};
    }
    const std::string purpose = "This pushes to " + call.text("queue") + '.';
    if (call.flag("stream")) {
        confirmInProduction(call, purpose);
        return pushAsItComes(call);
    }

    const std::vector<Item> items = readItems(call);
    if (call.has("transaction-id") && items.size() > 1) {
        throw Stop{ExitCode::Usage, "--transaction-id would make duplicates of all but the first "
                                    "message; give each its own with --wrapped"};
    }
    if (call.flag("dry-run")) {
        for (const Item &item : items)
            printData(onOneLine(item.json) + '\n');
        call.note("This was a dry run: " + counted(std::ssize(items), "message")
                  + " would be pushed.");
        return ExitCode::Success;
    }
    confirmInProduction(call, purpose);
    catchInterrupts();
    Sender sender(call);
    sender.send(items);
    return sender.report();
}

ExitCode transact(Invocation &call)
{
    Faults faults(call.text("file"));
    const std::vector<Record> records = readRecords(readText(call.text("file")), faults);
    const bool isBody = records.size() == 1 && records[0].value->isObject()
                        && records[0].value["type"]->isMissing();
    std::vector<std::string> operations;
    for (const Record &record : unpacked(records)) {
        const std::string type = record.value["type"].text();
        if (!isBody && type != "push" && type != "ack")
            faults.add(record.line, "an operation needs a `type` of push or ack");
        operations.push_back(record.value.json());
    }
    faults.refuseIfAny();
    if (operations.empty())
        throw Stop{ExitCode::NothingToDo, "the input holds no operations"};

    const std::string body =
        isBody ? operations[0] : Fields().setJson("operations", jsonArray(operations)).json();
    if (call.flag("dry-run")) {
        printData(onOneLine(body) + '\n');
        return ExitCode::Success;
    }
    confirmInProduction(call, "This commits a transaction.");
    const Document reply = call.cell().send({"POST", "transaction", body});
    call.output().show(reply, {"results", "INDEX=index TYPE=type TRANSACTION=transactionId"});
    if (!reply["success"].isTrue())
        throw Stop{ExitCode::Failure, "nothing was committed: " + reply["error"].text()};
    return ExitCode::Success;
}

} // namespace

void addProduceCommands(Commands &commands)
{
    const Option file{"-f,--file", Kind::Text, "The input; - is standard input", "", "-"};
    commands.push_back(
        {"push",
         "Push messages from a file, standard input or --data",
         {queueArgument,
          file,
          {"-d,--data", Kind::Json, "One payload"},
          {"--partition", Kind::Text, "The partition for all of them", "partition"},
          {"--partition-key", Kind::Text,
           "The payload's member that names it, like order.customer"},
          {"--transaction-id", Kind::Text, "For one message; a repeat is dropped", "transactionId"},
          {"--trace-id", Kind::Text, "A UUID to trace them by", "traceId"},
          {"--headers", Kind::Json, "An object of headers", "headers"},
          {"--priority", Kind::Integer, "Their priority", "priority"},
          {"--delay-ms", Kind::Integer, "Deliver them this much later", "delayMs"},
          {"--batch", Kind::Integer, "Messages in a request", "", "100"},
          {"--wrapped", Kind::Flag, "Each value has its payload in `data`, as pop prints it"},
          {"--array", Kind::Flag, "Each element of an array is a message"},
          {"--stream", Kind::Flag, "Send each line of standard input as it comes"},
          dryRunOption,
          yesOption},
         R"(lanectl push orders --partition c-17 --data '{"id":1}'
lanectl push orders -f orders.ndjson --partition-key customer
lanectl tail orders -n 5 | lanectl push replay --wrapped)",
         push,
         pushNotes});
    commands.push_back({"tx",
                        "Push and ack in one transaction",
                        {file, dryRunOption, yesOption},
                        "lanectl tx -f transaction.json",
                        transact,
                        "The input is the body of POST /api/v1/transaction, or its operations."});
}

} // namespace laneway::cli
