#include "engine/cell/upkeep.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logUpkeep, "laneway.upkeep", QtInfoMsg)

using namespace std::chrono_literals;

/// Rows of work in one step of a chore: a few milliseconds.
constexpr int stepRows = 2000;

template <typename... Extra>
auto stepOf(const char *sql, Extra... extra)
{
    return [=](const std::optional<std::string> &after) {
        return Statement(sql, after, stepRows, extra...);
    };
}

} // namespace

QCoro::Task<Result<>> Upkeep::join()
{
    const Result<> beaten = co_await beat();
    if (!beaten)
        co_return beaten;
    // The others ring for their commits only once they know that someone listens.
    m_tail.ringBell();

    const EngineOptions &options = m_context.options;
    std::vector<Chore> chores{
        {"retention", options.retentionInterval, stepOf("SELECT laneway.apply_retention($1, $2)")},
        {"dropped", options.retentionInterval, stepOf("SELECT laneway.purge_dropped($1, $2)")},
        {"sift", options.retentionInterval, stepOf("SELECT * FROM laneway.find_unsifted($1, $2)"),
         &Upkeep::passOver},
        {"dead letters", options.retentionInterval,
         stepOf("SELECT laneway.expire_dead_letters($1, $2)")},
        {"bin", options.retentionInterval, stepOf("SELECT laneway.empty_bin($1, $2)")},
        {"letter tallies", options.retentionInterval,
         stepOf("SELECT laneway.fold_letter_tallies($1, $2)")},
        {"traces", options.retentionInterval, stepOf("SELECT laneway.expire_traces($1, $2)")},
        {"key/value", options.retentionInterval, stepOf("SELECT laneway.expire_kv($1, $2)")},
        {"operations", options.retentionInterval, stepOf("SELECT laneway.trim_operations($1, $2)")},
        {"audit", options.retentionInterval * 120, stepOf("SELECT laneway.trim_audit($1, $2)")},
        {"resume", 1s, stepOf("SELECT laneway.auto_resume($1, $2)")},
        {"ids", 10s, stepOf("SELECT laneway.expire_ids($1, $2)")},
        {"leases", 5s, stepOf("SELECT laneway.sweep_leases($1, $2)")},
        {"journal", 5s, stepOf("SELECT laneway.trim_journal($1, $2)")},
        {"history", 30s, stepOf("SELECT laneway.expire_history($1, $2)")},
        {"imports", 60s, stepOf("SELECT laneway.expire_imports($1, $2)")},
        {"cell", 30s, stepOf("SELECT laneway.sweep_cell($1, $2)")},
    };
    if (options.idlePartitionLifetime > 0s) {
        // At the default interval, every ten minutes.
        chores.push_back({"partitions", options.retentionInterval * 120,
                          stepOf("SELECT laneway.remove_idle_partitions($1, $2, $3)",
                                 std::int64_t(options.idlePartitionLifetime.count()))});
    }
    for (Chore &chore : chores)
        m_context.background.add(keepDoing(std::move(chore)));
    m_context.background.add(keepBeating());
    co_return Done{};
}

QCoro::Task<> Upkeep::leave()
{
    const Result<> beaten = co_await beat();
    if (beaten) {
        // One that leaves messages in its spool stays listed, so that a finding shows them.
        static_cast<void>(co_await m_context.backgroundPool.query(
            "DELETE FROM laneway.brokers WHERE id = $1 AND NOT coalesce(spool -> 'messages' > '0', "
            "false)",
            m_context.brokerId));
    }
}

QCoro::Task<Result<>> Upkeep::beat()
{
    const int epoch = m_context.epoch;
    const Result<Rows> rows = co_await m_context.backgroundPool.query(
        "SELECT * FROM laneway.heartbeat($1, $2, $3)", m_context.brokerId, m_context.options.name,
        std::string_view(LANEWAY_VERSION));
    if (!rows)
        co_return rows.error();
    const Rows::Row cell = (*rows)[0];
    if (cell["peers"].integer() > 0)
        m_tail.notePeers();
    // The journal brings a change at once; this covers a start, and a gap in the journal.
    if (epoch == m_context.epoch)
        m_context.notePopMaintenance(cell["pop_maintenance"].boolean(), cell["seq"].integer());
    co_return Done{};
}

QCoro::Task<> Upkeep::keepBeating()
{
    while (!m_context.background.isStopping()) {
        co_await m_context.alarms.sleep(2s);
        // The journal's reader reports an outage.
        if (!m_context.background.isStopping())
            static_cast<void>(co_await beat());
    }
}

QCoro::Task<> Upkeep::keepDoing(Chore chore)
{
    const Background &background = m_context.background;
    std::optional<std::string> after;
    std::chrono::milliseconds rest = std::min<std::chrono::milliseconds>(chore.interval, 1min);
    while (!background.isStopping()) {
        co_await m_context.alarms.sleep(std::exchange(rest, chore.interval));
        KeyLocks::Hold turn(m_turns, {0});
        co_await turn.acquired();
        if (background.isStopping())
            break;
        if (!after) {
            const Result<Rows> taken = co_await m_context.backgroundPool.query(
                "SELECT laneway.take_chore($1, $2)", chore.name,
                std::int64_t(chore.interval.count()));
            if (!taken || !(*taken)[0][0].boolean())
                continue;
        }

        const Instant began = now();
        const Result<Rows> stepped = co_await m_context.backgroundPool.run(chore.step(after));
        after.reset();
        if (stepped && chore.finish != nullptr)
            co_await (this->*chore.finish)((*stepped)[0]);
        if (!stepped) {
            qCWarning(logUpkeep).noquote()
                << "The chore" << chore.name.data() << "failed:" << stepped.error().message.c_str();
        } else if (!(*stepped)[0][0].isNull()) {
            after = (*stepped)[0][0].text();
            // Resting as long as it worked leaves the database to the message path half the time.
            rest = std::chrono::ceil<std::chrono::milliseconds>(now() - began);
        }
    }
}

QCoro::Task<> Upkeep::passOver(Rows::Row found)
{
    const std::vector<Field> tenants = found["tenants"].elements();
    const std::vector<Field> partitionIds = found["partition_ids"].elements();
    const std::vector<Field> groups = found["group_names"].elements();
    std::vector<QCoro::Task<Result<>>> tasks;
    tasks.reserve(tenants.size());
    for (std::size_t i = 0; i < tenants.size(); ++i) {
        tasks.push_back(m_sifter.passOver(
            {tenants[i].uuid(), partitionIds[i].integer(), std::string(groups[i].text())}));
    }
    const std::vector<Result<>> results = co_await allOf(std::move(tasks));
    for (const Result<> &result : results) {
        if (!result && result.error().kind == Error::Kind::Internal)
            qCWarning(logUpkeep) << "Cannot pass over messages:" << result.error().message.c_str();
    }
}

} // namespace laneway
