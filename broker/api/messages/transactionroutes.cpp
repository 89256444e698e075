#include "api/messages/ackitem.h"
#include "api/messages/pushitems.h"
#include "api/routes.h"
#include "api/state/transactionriders.h"
#include "model/limits.h"
#include "model/text.h"
#include "ops/quotas.h"
#include "ops/spool/spool.h"

#include <algorithm>
#include <map>

namespace laneway {
namespace {

Reply rolledBack(int status, std::string_view reason, const std::string &error)
{
    return Rollback{status, reason, error}.reply();
}

/// One transaction request. It points into the body.
class TransactionCall
{
public:
    TransactionCall(const Call &call, const TransactionRiders &riders)
        : m_call(call), m_riders(riders)
    {
    }

    Result<> read(JsonValue body);
    [[nodiscard]] bool hasEmptyQueueName() const;
    QCoro::Task<Result<>> applyContentIds() { return m_pushed.applyContentIds(m_call); }
    [[nodiscard]] Transaction takeTransaction();
    [[nodiscard]] Reply render(const TransactionOutcome &outcome) const;

private:
    /// One push item or ack, in the order of the request.
    struct Operation {
        std::optional<AckItem> ack;
        /// An ack's set and its place there, or a push's place among the items.
        std::size_t set = 0;
        std::size_t place = 0;
    };

    void readPush(Fields &operation);
    void readAck(Fields &operation);
    [[nodiscard]] std::string rejection(const TransactionOutcome &outcome) const;
    [[nodiscard]] Reply renderCommitted(const TransactionOutcome &outcome,
                                        JsonValue riderResults) const;

    const Call &m_call;
    const TransactionRiders &m_riders;
    Input m_input;
    std::vector<Operation> m_operations;
    PushItems m_pushed{PushItems::Dialect::Transaction, m_call.subject};
    std::vector<AckSet> m_sets;
    std::map<std::pair<std::int64_t, std::string_view>, std::size_t> m_setIndexes;
    std::vector<std::string_view> m_requiredLeases;
};

Result<> TransactionCall::read(JsonValue body)
{
    Fields fields(m_input, body);
    if (m_input && m_riders.isEmpty() && !body["operations"].isArray())
        return Error::invalid(
            "transaction requires an operations array (or a top-level kv/timers array)");

    for (const JsonValue lease : fields.list("requiredLeases")) {
        if (!lease.isString() && !lease.isAbsent())
            fields.refuse("requiredLeases", "must hold only strings");
        // A message that was acked at delivery has an empty lease id, and SDKs pass that on.
        if (!lease.text().empty())
            m_requiredLeases.push_back(lease.text());
    }

    std::size_t index = 0;
    for (const JsonValue value : fields.list("operations")) {
        const JsonValue type = value["type"];
        if (!type.isString())
            return Error::invalid("every transaction operation needs a `type` of push or ack");
        Fields operation(m_input, value, "operation", index++);
        if (type.text() == "push") {
            readPush(operation);
        } else if (type.text() == "ack") {
            readAck(operation);
        } else {
            return Error::invalid(
                "segments transaction supports only push and ack operations, got `"
                + clipped(type.text(), 40) + "`");
        }
        if (m_operations.size() > limits::itemsPerRequest)
            fields.refuse("operations",
                          "exceed the " + std::to_string(limits::itemsPerRequest) + "-item limit");
        if (!m_input)
            break;
    }
    return m_input ? Result<>(Done{}) : m_input.error();
}

void TransactionCall::readPush(Fields &operation)
{
    const auto add = [this](Fields &item) {
        m_operations.push_back({.place = m_pushed.items().size()});
        m_pushed.read(item);
    };
    if (operation["items"].isAbsent())
        return add(operation);
    for (const JsonValue value : operation.list("items")) {
        Fields item(m_input, value, "item", m_operations.size());
        add(item);
    }
}

void TransactionCall::readAck(Fields &operation)
{
    AckItem item = AckItem::read(operation);
    const std::string_view group = readGroup(operation);
    if (const std::optional<std::string> fault = item.addressFault())
        return m_input.refuse("bad body: ack " + std::to_string(m_operations.size()) + ": "
                              + *fault);

    const std::int64_t key = item.partitionKey(m_call.engine.partitionIds());
    const auto [index, isNew] = m_setIndexes.try_emplace({key, group}, m_sets.size());
    if (isNew)
        m_sets.push_back({key, std::string(group)});
    AckSet &set = m_sets[index->second];
    if (set.leaseIds.empty() && !item.leaseId.empty())
        set.leaseIds = leaseIdOf(item.leaseId);
    set.acks.push_back(std::move(item.ack));
    m_operations.push_back({std::move(item), index->second, set.acks.size() - 1});
}

bool TransactionCall::hasEmptyQueueName() const
{
    return std::ranges::any_of(m_pushed.items(), &std::string_view::empty, &PushItems::Item::queue);
}

Transaction TransactionCall::takeTransaction()
{
    Transaction transaction{.tenant = m_call.tenant, .pushes = m_pushed.encode()};
    for (const std::string_view lease : m_requiredLeases)
        transaction.requiredLeases.push_back(leaseIdOf(lease));

    // Once any lease is named, a set that names none must be held under one of those.
    std::vector<Uuid> named = transaction.requiredLeases;
    for (const AckSet &set : m_sets)
        std::ranges::copy(set.leaseIds.all(), std::back_inserter(named));
    const LeaseIds anyNamed(std::move(named));
    for (AckSet &set : m_sets) {
        if (set.leaseIds.empty())
            set.leaseIds = anyNamed;
    }
    transaction.ackSets = std::move(m_sets);
    return transaction;
}

std::string TransactionCall::rejection(const TransactionOutcome &outcome) const
{
    const AckOutcome &acks = outcome.acks.at(outcome.culprit);
    if (std::ranges::count(acks.effects, AckEffect::Unresolvable) > 0)
        return "ack references unknown transactionId";
    const auto isCulprit = [&](const auto &each) { return each.second == outcome.culprit; };
    const std::string_view group = std::ranges::find_if(m_setIndexes, isCulprit)->first.second;
    const auto first = std::ranges::find_if(m_operations, [&](const Operation &each) {
        return each.ack && each.set == outcome.culprit;
    });
    return "ack failed for partition " + std::string(first->ack->partitionId.value_or(""))
           + " group \"" + std::string(group) + "\": "
           + std::string(acks.refusal ? errorText(*acks.refusal)
                                      : errorText(AckEffect::TooLate).value_or(""));
}

Reply TransactionCall::render(const TransactionOutcome &outcome) const
{
    const std::string ending = "; transaction rolled back";
    switch (outcome.kind) {
    case TransactionOutcome::Kind::Duplicate: {
        const auto [queue, partition] = m_pushed.address(outcome.culprit);
        return rolledBack(200, "duplicate",
                          "QDUP duplicate messages in queue \"" + std::string(queue)
                              + "\" partition \"" + std::string(partition) + "\"" + ending);
    }
    case TransactionOutcome::Kind::AckRejected:
        return rolledBack(200, "ack_rejected", "QTXN " + rejection(outcome) + ending);
    case TransactionOutcome::Kind::LeaseLost:
        return rolledBack(200, "ack_rejected",
                          "QTXN required lease " + clipped(m_requiredLeases.at(outcome.culprit), 40)
                              + ": invalid or expired lease" + ending);
    default:
        break;
    }
    if (m_riders.isEmpty())
        return renderCommitted(outcome, {});

    const Result<JsonDocument> results = JsonDocument::parse(outcome.riderResults);
    if (!results)
        return Reply::failure(Error::internal(results.error().message));
    if (outcome.kind == TransactionOutcome::Kind::RiderRefused)
        return TransactionRiders::renderRefusal(results->root(), m_operations.size());
    return renderCommitted(outcome, results->root());
}

Reply TransactionCall::renderCommitted(const TransactionOutcome &outcome,
                                       JsonValue riderResults) const
{
    JsonWriter json;
    json.reserve(m_operations.size() * 170);
    json.beginObject().field("transactionId", mintId()).field("success", true);
    json.key("results").beginArray();
    std::size_t index = 0;
    for (const Operation &operation : m_operations) {
        json.beginObject().field("index", index++).field("success", true);
        if (operation.ack) {
            json.field("type", "ack")
                .field("transactionId", operation.ack->transactionId)
                .field("error", nullptr);
            operation.ack->writeEffect(json, outcome.acks[operation.set].effects[operation.place]);
        } else {
            const PushItems::Item &item = m_pushed.items()[operation.place];
            json.field("type", "push")
                .field("transactionId", item.message.transactionId)
                .field("messageId",
                       m_pushed.items()[item.repeats.value_or(operation.place)].message.id)
                .field("queueName", item.queue);
            if (item.repeats)
                json.field("duplicate", true);
        }
        json.endObject();
    }
    m_riders.writeResults(json, riderResults, index);
    return Reply::json(json.endArray().endObject().take());
}

QCoro::Task<Result<Reply>> transact(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    TransactionRiders riders(call);
    if (const std::optional<Rollback> fault = riders.read(body->root()))
        co_return fault->reply();
    TransactionCall transaction(call, riders);
    if (const Result<> read = transaction.read(body->root()); !read)
        co_return rolledBack(400, "bad_request", read.error().message);
    if (transaction.hasEmptyQueueName())
        co_return rolledBack(200, "ack_rejected",
                             "QTXN a push has an empty queue; transaction rolled back");
    const std::optional<Rollback> refusal = co_await riders.admit();
    if (refusal)
        co_return refusal->reply();
    const Result<> named = co_await transaction.applyContentIds();
    if (!named)
        co_return named.error();

    Transaction writes = transaction.takeTransaction();
    const Result<> admitted =
        co_await call.ops.service<Quotas>().admitDelayed(call.tenant, writes.pushes);
    if (!admitted)
        co_return rolledBack(403, "timers_quota_exceeded", admitted.error().message);
    const Result<> turn = co_await call.ops.service<Spool>().awaitTurn(call.tenant, writes.pushes);
    if (!turn)
        co_return turn.error();
    const Result<TransactionOutcome> outcome = co_await riders.commit(std::move(writes));
    if (outcome && outcome->kind == TransactionOutcome::Kind::Committed)
        riders.announce();
    if (outcome)
        co_return transaction.render(*outcome);
    if (outcome.error().kind == Error::Kind::Internal)
        co_return rolledBack(200, "db_error", outcome.error().message);
    co_return outcome.error();
}

} // namespace

void addTransactionRoutes(Routes &routes)
{
    routes.push_back({"POST", "/api/v1/transaction", Access::ReadWrite, transact});
}

} // namespace laneway
