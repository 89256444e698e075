// Reads a partition's state, and commits the cycles that streams/cycle.h works out.

#include "access.h"
#include "encoding.h"
#include "model/text.h"
#include "streams/cycle.h"
#include "workers.h"

namespace laneway::client {

using namespace detail;

class StreamRunner::Run
{
public:
    Run(const Client &client, Plan plan, const StreamOptions &options);

    /// Registers the query and starts the threads.
    void start(const StreamOptions &options);
    Workers &workers() { return m_workers; }
    [[nodiscard]] std::int64_t droppedLate() const { return m_droppedLate; }

private:
    enum class Outcome { Committed, Overtaken };

    /// What a cycle is committed over.
    struct Basis {
        std::string partitionId;
        /// Nothing if the state plays no part.
        std::optional<StateRows> rows;
        /// Null in a flush.
        Claim *claim = nullptr;
    };

    void handle(std::span<const Message> messages);
    void conclude(const Cycle &cycle, std::span<const Message> messages);
    void flushDue(const std::stop_token &stop);
    void flush(const std::string &partitionId, Time now);
    /// All rows if `keys` is empty.
    StateRows read(const std::string &partitionId, const std::vector<std::string> &keys);
    [[nodiscard]] Json bodyOf(const Cycle &cycle, const Basis &basis) const;
    Outcome commit(const Cycle &cycle, const Basis &basis);
    Transport &transport() { return Access::transport(m_client); }

    const Client m_client;
    const Plan m_plan;
    const std::string m_name;
    const std::string m_group;
    const ErrorHandler m_onError;
    std::string m_queryId;
    std::atomic<std::int64_t> m_droppedLate = 0;
    Workers m_workers;
};

namespace {

std::vector<Json> stateOpsOf(const Cycle &cycle, const StateRows &rows)
{
    Json expectation = Json::object({{"type", "expect"}, {"key", ledgerKey}});
    if (const auto old = rows.find(ledgerKey); old != rows.end())
        expectation = expectation.with({"value", old->second});
    std::vector<Json> ops{expectation};

    StateChanges changes = cycle.changes;
    changes[ledgerKey] = cycle.ledger.with({"revision", mintId()});
    for (const auto &[key, value] : changes) {
        ops.push_back(value ? Json::object({{"type", "upsert"}, {"key", key}, {"value", *value}})
                            : Json::object({{"type", "delete"}, {"key", key}}));
    }
    return ops;
}

} // namespace

StreamRunner::Run::Run(const Client &client, Plan plan, const StreamOptions &options)
    : m_client(client),
      m_plan(std::move(plan)),
      m_name(options.name),
      m_group(options.group.empty() ? "streams." + options.name : options.group),
      m_onError(options.onError),
      m_workers(client,
                {m_plan.source, m_group, options.start, options.since, options.batch,
                 options.partitions, options.leaseTime, options.wait},
                m_onError,
                [this](std::span<const Message> messages, const auto &) { handle(messages); })
{
}

void StreamRunner::Run::start(const StreamOptions &options)
{
    std::vector<Json> shape = m_plan.shape;
    if (!options.version.empty())
        shape.push_back(Json::object({{"kind", "version"}, {"version", options.version}}));
    const Json query =
        Json::object({{"name", m_name},
                      {"source_queue", m_plan.source},
                      {"sink_queue", m_plan.sink.empty() ? Json() : Json(m_plan.sink)},
                      {"config_hash", sha256(Json::array(shape).text())},
                      {"reset", options.reset}});
    m_queryId = transport().call({"/streams/v1/queries", query.text()})["query_id"].text();

    m_workers.setCount(options.workers);
    if (m_plan.idleFlush.count() > 0 && m_plan.idleAfter)
        m_workers.addChore(m_plan.idleFlush,
                           [this](const std::stop_token &stop) { flushDue(stop); });
}

void StreamRunner::Run::handle(std::span<const Message> messages)
{
    Claim &claim = *messages.front().place->claim;
    const Batch batch(m_plan, messages, claim.partitionId);
    std::vector<std::string> keys;
    if (m_plan.gate)
        keys = batch.gateKeys();
    if (!m_plan.window)
        keys.emplace_back(ledgerKey);

    // Only a flush that was already under way can overtake the holder of the lease.
    for (int tries = 0; tries < 10; ++tries) {
        Basis basis{.partitionId = claim.partitionId, .claim = &claim};
        if (m_plan.window || m_plan.gate)
            basis.rows = read(claim.partitionId, keys);
        const Cycle cycle = cycleOf(m_plan, batch, basis.rows.value_or(StateRows()),
                                    std::chrono::floor<Duration>(std::chrono::system_clock::now()));
        // A cycle that leaves the lease live would commit again if it were sent again.
        if (!basis.rows && cycle.completed < messages.size())
            basis.rows = read(claim.partitionId, keys);
        const bool isEmpty = cycle.completed == 0 && cycle.changes.empty();
        if (isEmpty || commit(cycle, basis) == Outcome::Committed)
            return conclude(cycle, messages);
    }
    throw Error(Error::Kind::Conflict, "another writer keeps changing the state of " + m_name);
}

void StreamRunner::Run::conclude(const Cycle &cycle, std::span<const Message> messages)
{
    messages.front().place->claim->completed = cycle.completed;
    m_droppedLate += cycle.droppedLate;
    for (const std::string &notice : cycle.notices)
        report(m_onError, Error(Error::Kind::Invalid, "the stream " + m_name + ' ' + notice));
    if (cycle.failure) {
        const Message &culprit = messages[cycle.completed];
        report(m_onError, Error(Error::Kind::Callback, "a step of " + m_name + " threw on "
                                                           + clipped(culprit.transactionId, 100)
                                                           + ": " + *cycle.failure));
        m_client.fail(culprit, *cycle.failure);
    } else if (cycle.wait) {
        m_client.retry(messages[cycle.completed], *cycle.wait);
    }
}

void StreamRunner::Run::flushDue(const std::stop_token &stop)
{
    Json question = Json::object({{"query_id", m_queryId}, {"consumer_group", m_group}});
    while (!stop.stop_requested()) {
        const Reply due = transport().call(
            {.target = "/streams/v1/state/due", .body = question.text(), .stop = stop});
        const Time now{Duration(due["now_ms"].toInteger().value_or(0))};
        for (const JsonValue partitionId : due["partition_ids"]) {
            if (!stop.stop_requested())
                flush(std::string(partitionId.text()), now);
        }
        if (due["next_after"].isAbsent())
            return;
        question = question.with({"after", due["next_after"].text()});
    }
}

void StreamRunner::Run::flush(const std::string &partitionId, Time now)
{
    try {
        const Basis basis{partitionId, read(partitionId, {})};
        if (const std::optional<Cycle> cycle = flushOf(m_plan, *basis.rows, now))
            commit(*cycle, basis);
    } catch (const Error &error) {
        // One partition's fault must not keep the others' windows open.
        if (error.kind() != Error::Kind::Callback && error.kind() != Error::Kind::Invalid)
            throw;
        report(m_onError, error);
    }
}

StateRows StreamRunner::Run::read(const std::string &partitionId,
                                  const std::vector<std::string> &keys)
{
    const Json body =
        Json::object({{"query_id", m_queryId},
                      {"partition_id", partitionId},
                      {"keys", Json::array(std::vector<Json>(keys.begin(), keys.end()))}});
    const Reply reply = transport().call({"/streams/v1/state/get", body.text()});
    StateRows rows;
    for (const JsonValue row : reply["rows"])
        rows.emplace(row["key"].text(), Access::json(row["value"].raw()));
    return rows;
}

Json StreamRunner::Run::bodyOf(const Cycle &cycle, const Basis &basis) const
{
    std::vector<Json> items;
    items.reserve(cycle.outputs.size());
    for (const auto &[partition, payload] : cycle.outputs) {
        items.push_back(
            Json::object({{"queue", m_plan.sink}, {"partition", partition}, {"payload", payload}}));
    }
    std::vector<Json::Member> members{{"query_id", m_queryId},
                                      {"partition_id", basis.partitionId},
                                      {"consumer_group", m_group},
                                      {"push_items", Json::array(items)}};
    if (basis.rows)
        members.emplace_back("state_ops", Json::array(stateOpsOf(cycle, *basis.rows)));
    if (basis.claim != nullptr) {
        members.emplace_back(
            "ack", Json::object({{"leaseId", basis.claim->leaseId}, {"count", cycle.completed}}));
        members.emplace_back("release_lease",
                             cycle.completed == basis.claim->transactionIds.size());
    }
    return Json::object(members);
}

StreamRunner::Run::Outcome StreamRunner::Run::commit(const Cycle &cycle, const Basis &basis)
{
    const Reply reply =
        transport().call({"/streams/v1/cycle", bodyOf(cycle, basis).text(), Repeat::Detected});
    if (reply["success"].toBool() == true)
        return Outcome::Committed;

    const std::string cause(reply["error"].text());
    if (reply.wasRepeated()) {
        throw Error(Error::Kind::InDoubt,
                    "a cycle of " + m_name + " was sent again, and then refused: " + cause);
    }
    if (cause.starts_with("state changed"))
        return Outcome::Overtaken;
    throw Error(cause.find("lease") != std::string::npos ? Error::Kind::LeaseLost
                                                         : Error::Kind::Broker,
                "a cycle of " + m_name + " was refused: " + cause);
}

StreamRunner::StreamRunner(const Client &client, const Pipeline &pipeline,
                           const StreamOptions &options)
{
    checkName(options.name, "a stream's name");
    m_run = std::make_unique<Run>(client, Access::plan(pipeline), options);
    m_run->start(options);
}

StreamRunner::~StreamRunner()
{
    // Running steps may still call this runner.
    stop();
}

void StreamRunner::setWorkers(int count)
{
    m_run->workers().setCount(count);
}

void StreamRunner::stop()
{
    m_run->workers().stop();
}

void StreamRunner::wait()
{
    m_run->workers().wait();
}

std::int64_t StreamRunner::droppedLate() const
{
    return m_run->droppedLate();
}

} // namespace laneway::client
