#include "api/messages/ackitem.h"
#include "api/state/kvops.h"
#include "api/state/sinkitems.h"
#include "api/state/stateroutes.h"
#include "api/state/streaminput.h"
#include "model/names.h"
#include "model/text.h"
#include "ops/spool/spool.h"

namespace laneway {
namespace {

/// The text of a state value's `windowEnd`, if that is a number.
std::optional<std::string> windowEndOf(std::string_view value)
{
    if (!value.starts_with('{'))
        return std::nullopt;
    const Result<JsonDocument> document = JsonDocument::parse(value);
    const JsonValue end = document ? document->root()["windowEnd"] : JsonValue();
    return isDecimal(end) ? std::optional(std::string(end.raw())) : std::nullopt;
}

/// One stream cycle: state, output and an ack, in one commit.
class Cycle
{
public:
    explicit Cycle(const Call &call) : m_call(call) {}

    Result<> read(JsonValue body);
    QCoro::Task<Result<Reply>> commit();

private:
    struct Sink {
        std::string queue;
        std::string partition;
        bool isDuplicate = false;
    };

    void readStateOp(Fields &fields);
    void readAck(Fields &fields);
    void dropPush(std::size_t push);
    [[nodiscard]] JsonWriter beginReply(bool isSuccess) const;
    [[nodiscard]] Reply failed(std::string_view error) const;
    [[nodiscard]] Result<Reply> render(const TransactionOutcome &outcome) const;

    const Call &m_call;
    StateOwner m_owner;
    Transaction m_transaction;
    std::vector<Sink> m_sinks;
    /// Clients expect this fault as a failed cycle, not as a 400.
    std::optional<std::string> m_unknownStateOp;
};

Result<> Cycle::read(JsonValue body)
{
    Input input;
    Fields fields(input, body);
    m_owner = StateOwner::read(fields);
    m_transaction.tenant = m_call.tenant;
    m_transaction.riders =
        Riders{.streamQuery = m_owner.query, .streamPartition = m_owner.partition};

    std::size_t index = 0;
    for (const JsonValue value : fields.list("state_ops")) {
        Fields op(input, value, "state op", index++);
        readStateOp(op);
    }
    SinkItems items(m_call.subject);
    index = 0;
    for (const JsonValue value : fields.list("push_items")) {
        Fields item(input, value, "push item", index++);
        items.read(item);
    }
    readAck(fields);
    if (!input)
        return input.error();

    m_transaction.pushes = items.encode();
    for (const PartitionPush &push : m_transaction.pushes)
        m_sinks.push_back({push.queue, push.partition});
    return Done{};
}

void Cycle::readStateOp(Fields &fields)
{
    const std::string_view type = fields["type"].text();
    const bool isCheck = type == "expect";
    if (type != "upsert" && type != "delete" && !isCheck) {
        m_unknownStateOp = clipped(type, 40);
        return;
    }
    std::optional<std::string> value;
    if (type == "upsert" || (isCheck && !fields["value"].isMissing())) {
        if (fields["value"].isMissing())
            return fields.refuse("value", "is required");
        value = minified(fields["value"].raw());
    }
    m_transaction.riders->streamState.add(readStateKey(fields, fields["key"], "key"), value,
                                          value ? windowEndOf(*value) : std::nullopt, isCheck);
}

void Cycle::readAck(Fields &fields)
{
    const std::string_view group = fields.name("consumer_group").value_or("");
    const bool releases = fields.flag("release_lease").value_or(true);
    if (fields["ack"].isAbsent())
        return;
    if (!fields["ack"].isObject())
        return fields.refuse("ack", "must be an object or null");

    Fields ack(fields.input(), fields["ack"]);
    const std::optional<std::string_view> status = ack.text("status");
    const bool completes = !status || parseAckStatus(*status) == AckStatus::Completed;
    const std::optional<std::int64_t> count = ack["count"].toInteger();
    if (completes && !releases && count < 0)
        ack.refuse("count", "must be a whole number, 0 or more, when release_lease is false");

    m_transaction.ackSets.push_back(
        {.partitionId = m_call.engine.partitionIds().toKey(m_owner.partition).value_or(0),
         .group = std::string(group.empty() ? queueModeGroup : group),
         .leaseIds = {leaseIdOf(ack.text("leaseId").value_or(""))},
         .cycle = AckSet::Cycle{.completes = completes,
                                .releases = releases || !completes,
                                .count = count.value_or(0)}});
}

QCoro::Task<Result<Reply>> Cycle::commit()
{
    if (m_unknownStateOp)
        co_return failed("a state op's type must be upsert, delete or expect, not `"
                         + *m_unknownStateOp + "`");
    const Result<> turn =
        co_await m_call.ops.service<Spool>().awaitTurn(m_call.tenant, m_transaction.pushes);
    if (!turn)
        co_return turn.error();
    for (;;) {
        const Result<TransactionOutcome> outcome = co_await m_call.engine.transact(m_transaction);
        if (!outcome)
            co_return outcome.error();
        if (outcome->kind != TransactionOutcome::Kind::Duplicate)
            co_return render(*outcome);
        dropPush(outcome->culprit);
    }
}

void Cycle::dropPush(std::size_t push)
{
    std::size_t place = 0;
    for (Sink &sink : m_sinks) {
        if (!sink.isDuplicate && place++ == push)
            sink.isDuplicate = true;
    }
    m_transaction.pushes.erase(m_transaction.pushes.begin() + std::ptrdiff_t(push));
}

JsonWriter Cycle::beginReply(bool isSuccess) const
{
    JsonWriter json;
    json.beginObject()
        .field("success", isSuccess)
        .field("query_id", m_owner.query)
        .field("partition_id", m_owner.partition);
    return json;
}

Reply Cycle::failed(std::string_view error) const
{
    JsonWriter json = beginReply(false);
    json.field("queueName", "")
        .field("state_ops_applied", 0)
        .field("push_results", RawJson{"[]"})
        .field("ack_result", nullptr)
        .field("error", error);
    return Reply::json(json.endObject().take());
}

Result<Reply> Cycle::render(const TransactionOutcome &outcome) const
{
    if (outcome.kind == TransactionOutcome::Kind::RiderRefused) {
        return failed(outcome.riderResults.find("state_changed") != std::string::npos
                          ? "state changed: a key does not have the value that was expected"
                          : "unknown query_id: register the query first");
    }
    if (outcome.kind != TransactionOutcome::Kind::Committed)
        return failed(errorText(AckOutcome::Refusal::BadLease));
    const Result<JsonDocument> results = JsonDocument::parse(outcome.riderResults);
    if (!results)
        return Error::internal(results.error().message);

    JsonWriter json = beginReply(true);
    json.field("queueName", results->root()["source"].text())
        .field("state_ops_applied", m_transaction.riders->streamState.size());
    json.key("push_results").beginArray();
    std::size_t push = 0;
    for (const Sink &sink : m_sinks) {
        json.beginObject()
            .field("queue", sink.queue)
            .field("partition", sink.partition)
            .field("status", sink.isDuplicate ? "duplicate" : "queued");
        if (!sink.isDuplicate)
            json.field("baseOffset", outcome.firstOffsets.at(push++));
        json.endObject();
    }
    json.endArray().key("ack_result");
    if (outcome.acks.empty()) {
        json.value(nullptr);
    } else {
        json.beginObject()
            .field("success", true)
            .field("count", outcome.acks.front().moved)
            .field("lease_released", outcome.acks.front().isLeaseReleased)
            .field("dlq", false)
            .endObject();
    }
    return Reply::json(json.endObject().take());
}

QCoro::Task<Result<Reply>> runCycle(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Cycle cycle(call);
    if (const Result<> read = cycle.read(body->root()); !read)
        co_return read.error();
    co_return co_await cycle.commit();
}

} // namespace

void addCycleRoutes(Routes &routes)
{
    routes.push_back({"POST", "/streams/v1/cycle", Access::ReadWrite, runCycle});
}

} // namespace laneway
