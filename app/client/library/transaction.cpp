// The writes to key/value and timers, alone and in a transaction.

#include "laneway/transaction.h"

#include "access.h"
#include "calls.h"
#include "encoding.h"

namespace laneway::client {

using namespace detail;

struct Transaction::Steps {
    /// The furthest message of each claim.
    std::vector<Message> acks;
    std::vector<Json> pushes;
    std::vector<Json> writes;
    std::vector<Json> timers;
    bool hasGivenIds = false;
};

namespace {

Json keyOperation(std::string_view name, std::string_view space, std::string_view key)
{
    return Json::object({{"op", name}, {"ns", space}, {"key", key}});
}

Json::Member expiryOf(std::chrono::seconds lifetime)
{
    if (lifetime == noExpiry)
        return {"forever", true};
    return {"ttlSeconds", lifetime.count()};
}

bool isIncrement(const Json &operation)
{
    return operation["op"] == Json("incr");
}

Json timerOperation(std::string_view name, std::string_view queue, std::string_view key)
{
    checkName(queue, "queue");
    checkName(key, "a timer's key");
    return Json::object({{"op", name}, {"queue", queue}, {"timerKey", key}});
}

Json scheduling(const Timer &timer)
{
    checkName(timer.partition, "partition");
    return timerOperation("schedule", timer.queue, timer.key)
        .with({"partition", timer.partition})
        .with({"delayMs", timer.delay.count()})
        .with({"txn", mintId()})
        .with({"payload", toBase64(timer.payload.text())});
}

std::string bodyOf(const Transaction::Steps &steps)
{
    std::vector<Json> operations;
    for (const Message &message : steps.acks) {
        const std::vector<Json> items = ackItems(openPlaceOf(message), {});
        operations.insert(operations.end(), items.begin(), items.end());
    }
    if (!steps.pushes.empty())
        operations.push_back(
            Json::object({{"type", "push"}, {"items", Json::array(steps.pushes)}}));
    return Json::object({{"operations", Json::array(operations)},
                         {"kv", Json::array(steps.writes)},
                         {"timers", Json::array(steps.timers)}})
        .text();
}

Commit outcomeOf(const Reply &reply, const Transaction::Steps &steps)
{
    if (reply["success"].toBool() == true)
        return Commit::Done;
    const std::string_view reason = reply["reason"].text();
    const std::string cause(reply["error"].text());
    if (reply.wasRepeated()) {
        // Only the earlier attempt can have stored a minted id.
        if (reason == "duplicate" && !steps.hasGivenIds)
            return Commit::Done;
        throw Error(Error::Kind::InDoubt,
                    "the transaction may have committed before its repeat was refused: " + cause);
    }
    if (reason == "duplicate")
        return Commit::Duplicate;
    if (reason == "kv_precondition")
        return Commit::ConditionFailed;
    if (reason == "ack_rejected")
        throw Error(Error::Kind::LeaseLost, cause);
    const bool isCallersFault = reason == "bad_request" || reason == "payload_too_large";
    throw Error(isCallersFault ? Error::Kind::Invalid : Error::Kind::Broker, cause);
}

} // namespace

Write Write::put(std::string_view space, std::string_view key, const Json &value,
                 std::chrono::seconds lifetime)
{
    return Write(keyOperation("put", space, key).with(expiryOf(lifetime)).with({"value", value}));
}

Write Write::remove(std::string_view space, std::string_view key)
{
    return Write(keyOperation("delete", space, key));
}

Write Write::increment(std::string_view space, std::string_view key, const Json &delta,
                       std::chrono::seconds lifetime)
{
    require(delta.isNumber(), "an increment must be a number");
    return Write(keyOperation("incr", space, key).with(expiryOf(lifetime)).with({"delta", delta}));
}

Write Write::ifVersion(std::int64_t version) const
{
    require(!isIncrement(m_operation), "an increment cannot depend on a version; use within()");
    return Write(m_operation.with({"expect", version}));
}

Write Write::within(const Json &least, const Json &most) const
{
    require(isIncrement(m_operation), "only an increment has bounds");
    return Write(m_operation.with({"min", least}).with({"max", most}));
}

Transaction::Transaction() : m_steps(std::make_unique<Steps>()) {}
Transaction::Transaction(Transaction &&) noexcept = default;
Transaction &Transaction::operator=(Transaction &&) noexcept = default;
Transaction::~Transaction() = default;

Transaction &Transaction::ack(const Message &message)
{
    const Place &place = openPlaceOf(message);
    for (Message &acked : m_steps->acks) {
        if (acked.place->claim == place.claim) {
            if (acked.place->index < place.index)
                acked = message;
            return *this;
        }
    }
    m_steps->acks.push_back(message);
    return *this;
}

Transaction &Transaction::push(const NewMessage &message)
{
    PushItem item(message);
    m_steps->hasGivenIds = m_steps->hasGivenIds || !item.hasMintedId;
    m_steps->pushes.push_back(std::move(item.json));
    return *this;
}

Transaction &Transaction::write(const Write &write)
{
    const Json &operation = Access::operation(write);
    // Removing what is not there is no reason to roll back.
    const bool isRequired = isIncrement(operation) || !operation["expect"].isNull();
    m_steps->writes.push_back(operation.with({"required", isRequired}));
    return *this;
}

Transaction &Transaction::schedule(const Timer &timer)
{
    m_steps->timers.push_back(scheduling(timer));
    return *this;
}

Transaction &Transaction::cancelTimer(std::string_view queue, std::string_view key)
{
    m_steps->timers.push_back(timerOperation("cancel", queue, key));
    return *this;
}

Commit Client::commit(const Transaction &transaction) const
{
    const Transaction::Steps &steps = Access::steps(transaction);
    // A repeat is refused by a push's id or by an ack's cursor; nothing else would show it.
    const bool isGuarded = !steps.pushes.empty() || !steps.acks.empty();
    const Reply reply = m_transport->call(
        {"/api/v1/transaction", bodyOf(steps), isGuarded ? Repeat::Detected : Repeat::Forbidden});
    const Commit outcome = outcomeOf(reply, steps);
    if (outcome == Commit::Done) {
        for (const Message &message : steps.acks)
            message.place->claim->completed = message.place->index + 1;
    }
    return outcome;
}

Written Client::write(const Write &write) const
{
    const Reply reply = m_transport->call(
        {"/api/v1/kv", Json::array({Access::operation(write)}).text(), Repeat::Forbidden});
    const JsonValue result = resultsOf(reply["results"], 1)[0];
    return {result["applied"].toBool() == true, std::string(result["reason"].text()),
            Access::json(result["value"].raw()), result["version"].toInteger().value_or(0)};
}

Time Client::schedule(const Timer &timer) const
{
    const Reply reply = m_transport->call(
        {"/api/v1/timers", Json::array({scheduling(timer)}).text(), Repeat::Forbidden});
    return timeOf(resultsOf(reply["results"], 1)[0]["deliverAt"]);
}

bool Client::cancelTimer(std::string_view queue, std::string_view key) const
{
    const Json operation = timerOperation("cancel", queue, key);
    const Reply reply =
        m_transport->call({"/api/v1/timers", Json::array({operation}).text(), Repeat::Detected});
    return resultsOf(reply["results"], 1)[0]["ok"].toBool() == true;
}

} // namespace laneway::client
