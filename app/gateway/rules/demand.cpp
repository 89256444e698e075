#include "gateway/rules/demand.h"

#include "gateway/ownroutes.h"
#include "model/json.h"
#include "model/names.h"
#include "model/queueoptions.h"
#include "model/text.h"
#include "ops/transfer/importfile.h"

#include <algorithm>
#include <cstring>

namespace laneway::gateway {
namespace {

bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> names)
{
    return std::ranges::find(names, text) != names.end();
}

/// The operations that store new messages.
bool addsMessages(std::string_view action)
{
    return isAnyOf(action, {"push", "resend", "import"});
}

/// Key/value and timer calls take the bare array too.
JsonValue operationsOf(JsonValue body)
{
    return body.isArray() ? body : body["operations"];
}

/// Nothing if a broker would refuse it. The empty string is a name.
std::optional<std::string_view> nameIn(JsonValue value)
{
    return value.isString() && !nameFault(value.text()) ? std::optional(value.text())
                                                        : std::nullopt;
}

std::optional<std::string_view> partitionIn(JsonValue fields)
{
    const JsonValue partition = fields["partition"];
    return partition.isAbsent() ? defaultPartition : nameIn(partition);
}

std::pair<std::string, std::string> sinkOf(JsonValue fields)
{
    const std::string_view partition = fields["partition"].text();
    return {std::string(fields["queue"].text()),
            std::string(partition.empty() ? defaultPartition : partition)};
}

class Reader
{
public:
    explicit Reader(Demand &demand) : m_demand(demand) {}

    void read(Shape shape, JsonValue body)
    {
        switch (shape) {
        case Shape::Push:
            return pushes(body["items"]);
        case Shape::Transaction:
            return transaction(body);
        case Shape::Cycle:
            return cycle(body);
        case Shape::Configure:
            return configuration(body);
        case Shape::KvBatch:
            return entries(operationsOf(body));
        case Shape::KvPut:
            return entry(body["value"].raw().size());
        case Shape::Timers:
            return timers(operationsOf(body));
        case Shape::Preview:
            return preview(body);
        default:
            return;
        }
    }

    /// Its messages are counted when the import is applied, which may happen more than once.
    void upload(std::string_view queue, std::string_view bytes)
    {
        m_demand.stores = m_demand.promisesMessages = true;
        const Result<ImportFile> file = ImportFile::read(bytes);
        if (!file || nameFault(queue))
            return;
        for (const ImportFile::Entry &line : file->entries) {
            if (!line.members)
                continue;
            const std::string text = '{' + *line.members + '}';
            if (const Result<JsonDocument> document = JsonDocument::parse(text)) {
                item(text.size());
                place(queue, partitionIn(document->root()));
            }
        }
    }

    void queue(std::optional<std::string_view> name)
    {
        if (name && (m_last == nullptr || m_last->first != *name)) {
            auto found = m_demand.places.find(*name);
            if (found == m_demand.places.end())
                found = m_demand.places.try_emplace(std::string(*name)).first;
            m_last = &*found;
        }
    }

private:
    void place(std::optional<std::string_view> queueName, std::optional<std::string_view> partition)
    {
        if (!queueName || !partition)
            return;
        queue(queueName);
        if (!m_last->second.contains(*partition))
            m_last->second.emplace(*partition);
    }

    void item(std::size_t bytes)
    {
        ++m_demand.items;
        m_demand.largestItemBytes = std::max(m_demand.largestItemBytes, std::int64_t(bytes));
    }

    void message(JsonValue fields, std::size_t bytes)
    {
        entry(bytes);
        ++m_demand.messages;
        place(nameIn(fields["queue"]), partitionIn(fields));
    }

    void pushes(JsonValue items)
    {
        for (const JsonValue fields : items)
            message(fields, fields.raw().size());
    }

    void entry(std::size_t bytes)
    {
        item(bytes);
        m_demand.stores = true;
    }

    void entries(JsonValue operations)
    {
        for (const JsonValue operation : operations) {
            if (!isAnyOf(operation["op"].text(), {"get", "getMany", "getPrefix", "delete"}))
                entry(operation["value"].raw().size());
        }
    }

    void timers(JsonValue operations)
    {
        for (const JsonValue operation : operations) {
            // The payload is in base64.
            if (operation["op"].text() != "cancel")
                message(operation, operation["payload"].raw().size() / 4 * 3);
        }
    }

    void transaction(JsonValue body)
    {
        for (const JsonValue operation : body["operations"]) {
            if (operation["type"].text() == "ack")
                m_demand.needsConsume = true;
            else if (operation["items"].isAbsent())
                message(operation, operation.raw().size());
            else
                pushes(operation["items"]);
        }
        m_demand.needsProduce = m_demand.messages > 0;
        for (const std::string_view rider : {"kv", "timers"}) {
            if (body[rider].size() > 0)
                m_demand.features.push_back(rider);
        }
        entries(body["kv"]);
        timers(body["timers"]);
    }

    void cycle(JsonValue body)
    {
        for (const JsonValue operation : body["state_ops"])
            item(operation["value"].raw().size());
        for (const JsonValue fields : body["push_items"]) {
            // Unlike a push, a cycle takes an empty name for none, and drops an item with no queue.
            const auto sink = sinkOf(fields);
            if (sink.first.empty() || nameFault(sink.first) || nameFault(sink.second))
                continue;
            entry(fields.raw().size());
            ++m_demand.messages;
            ++m_demand.sinks[sink];
            place(sink.first, sink.second);
        }
    }

    void configuration(JsonValue body)
    {
        const Result<QueueChange> change = QueueChange::parse(body);
        if (!change)
            return;
        queue(change->queue);
        const QueueOptions options = QueueOptions::fromJson(change->optionsJson);
        m_demand.retentionSeconds =
            std::max({options.retentionSeconds, options.completedRetentionSeconds,
                      options.deadLetterRetentionSeconds, options.traceRetentionSeconds});
    }

    /// An operation does only what was previewed, so its preview is what the plan must allow.
    void preview(JsonValue body)
    {
        const std::string_view action = body["action"].text();
        const auto either = [body](std::string_view name, std::string_view fallback) {
            return nameIn(body[body[name].text().empty() ? fallback : name]);
        };
        m_demand.stores = m_demand.promisesMessages = addsMessages(action);
        if (!body["payload"].isAbsent())
            item(body["payload"].text().size());
        if (action == "push") {
            place(nameIn(body["queue"]), partitionIn(body));
        } else if (action == "resend") {
            place(either("toQueue", "queue"), either("toPartition", "partition"));
        } else if (action == "import") {
            queue(nameIn(body["queue"]));
        } else if (action == "createQueue" || action == "configureQueue") {
            configuration(body);
        } else if (action == "putKv") {
            m_demand.features.emplace_back("kv");
            entry(body["value"].text().size());
        }
    }

    Demand &m_demand;
    Places::value_type *m_last = nullptr;
};

std::optional<Reply> pushBlockOf(const Cluster &cluster)
{
    switch (cluster.pushBlock) {
    case PushBlock::Status:
        return refusal(403, "push_blocked", "pushes to this cluster are blocked");
    case PushBlock::Storage:
        return refusal(
            403, "storage_quota_exceeded",
            "this cluster stores more than its plan allows; pushes resume at 90% of the limit");
    case PushBlock::MonthlyQuota:
        return refusal(403, "quota_exceeded", "this cluster has used its messages for this month");
    case PushBlock::None:
        break;
    }
    return std::nullopt;
}

/// Quotes inside a JSON string are escaped, so a user's text cannot pass for `member`.
std::int64_t occurrences(std::string_view json, std::string_view member)
{
    std::int64_t count = 0;
    while (const void *found = memmem(json.data(), json.size(), member.data(), member.size())) {
        json.remove_prefix(
            std::size_t(static_cast<const char *>(found) - std::to_address(json.begin()))
            + member.size());
        ++count;
    }
    return count;
}

std::int64_t committedIn(Shape shape, const Demand &demand, JsonValue reply)
{
    if (shape == Shape::Operation)
        return addsMessages(reply["action"].text())
                   ? std::max<std::int64_t>(reply["total"].toInteger().value_or(1), 1)
                   : 0;
    if (reply["success"].toBool() != true)
        return 0;
    std::int64_t count = demand.messages;
    for (const JsonValue result : reply["results"])
        count -= result["duplicate"].toBool() == true ? 1 : 0;
    for (const JsonValue result : reply["push_results"]) {
        const auto sink = demand.sinks.find(sinkOf(result));
        if (result["status"].text() == "duplicate" && sink != demand.sinks.end())
            count -= sink->second;
    }
    return count;
}

} // namespace

Demand demandOf(const RouteRule &rule, const Request &request)
{
    Demand demand;
    if (!rule.feature.empty())
        demand.features.push_back(rule.feature);
    Reader reader(demand);
    switch (rule.shape) {
    case Shape::Plain:
    case Shape::Pop:
    case Shape::Operation:
    case Shape::QueueDeletion:
        break;
    case Shape::QueuePop:
        if (!nameFault(request.path.back()))
            reader.queue(request.path.back());
        break;
    case Shape::Import:
        reader.upload(request.parameter("queue").value_or(""), request.body);
        break;
    default:
        if (const Result<JsonDocument> body = JsonDocument::parse(request.body))
            reader.read(rule.shape, body->root());
    }
    return demand;
}

std::optional<Reply> objectionTo(const Demand &demand, const Cluster &cluster)
{
    const Plan &plan = cluster.plan;
    for (const std::string_view feature : demand.features) {
        if (std::ranges::find(plan.features, feature) == plan.features.end())
            return refusal(403, "feature_gated", "not in your plan: " + std::string(feature));
    }
    if (demand.stores && cluster.pushBlock != PushBlock::None)
        return pushBlockOf(cluster);

    const auto beyond = [](const char *what, std::int64_t given, const char *unit, Limit limit) {
        return what + std::to_string(given) + unit + " is over the plan's limit of "
               + std::to_string(*limit);
    };
    if (plan.payloadBytes && demand.largestItemBytes > *plan.payloadBytes)
        return refusal(413, "payload_too_large",
                       beyond("an item of ", demand.largestItemBytes, " bytes", plan.payloadBytes));
    if (plan.batchItems && demand.items > *plan.batchItems)
        return refusal(413, "payload_too_large",
                       beyond("a batch of ", demand.items, " items", plan.batchItems));
    if (plan.retentionSeconds && demand.retentionSeconds > *plan.retentionSeconds)
        return refusal(
            403, "quota_exceeded",
            beyond("a retention of ", demand.retentionSeconds, " seconds", plan.retentionSeconds));
    return std::nullopt;
}

std::int64_t messagesIn(Shape shape, const Demand &demand, const Reply &reply)
{
    if (reply.status != 200 && reply.status != 201)
        return 0;
    switch (shape) {
    case Shape::Push: {
        const std::int64_t queued = occurrences(reply.body, R"("status":"queued")");
        return queued == demand.messages
                   ? queued
                   : queued + occurrences(reply.body, R"("status":"buffered")");
    }
    case Shape::Pop:
    case Shape::QueuePop:
        // The broker counts them, which spares a pass over every payload.
        for (const auto &[name, value] : reply.headers) {
            if (equalsIgnoringCase(name, "x-laneway-messages"))
                return parseInteger(value).value_or(0);
        }
        return 0;
    case Shape::Timers:
        return demand.messages;
    case Shape::Transaction:
    case Shape::Cycle:
        if (demand.messages == 0)
            return 0;
        [[fallthrough]];
    case Shape::Operation: {
        const Result<JsonDocument> body = JsonDocument::parse(reply.body);
        return body ? committedIn(shape, demand, body->root()) : 0;
    }
    default:
        return 0;
    }
}

std::optional<Uuid> operationIn(const Reply &reply)
{
    const Result<JsonDocument> body = JsonDocument::parse(reply.body);
    return body ? Uuid::parse(body->root()["id"].text()) : std::nullopt;
}

} // namespace laneway::gateway
