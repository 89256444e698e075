#include "ops/spool/replay.h"

#include "engine/support/keys.h"
#include "engine/support/tasks.h"

#include <QLoggingCategory>

#include <unordered_set>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logReplay, "laneway.spool")

constexpr int mostFailures = 5;

} // namespace

SpoolReplay::SpoolReplay(Engine &engine, const SpoolFiles::Batch &batch, SetAside setAside)
    : m_engine(engine), m_fileId(batch.fileId), m_setAside(std::move(setAside))
{
    for (const SpoolFiles::Placed &placed : batch.records)
        m_waiting.push_back({.placed = &placed});
}

QCoro::Task<Result<>> SpoolReplay::step()
{
    if (!m_hasTickets) {
        const Result<> fetched = co_await fetchTickets();
        if (!fetched)
            co_return fetched.error();
        const Result<> settled = co_await settleDoubts();
        if (!settled)
            co_return settled.error();
        m_hasTickets = true;
    }
    const std::vector<Run> runs = nextRuns();
    const auto start = [&](std::size_t i) { return push(runs[i]); };
    const std::vector<Result<>> outcomes = co_await allOf(runs.size(), start);
    std::erase_if(m_waiting, [](const Waiting &each) { return each.isSettled; });
    for (const Result<> &outcome : outcomes) {
        if (!outcome) {
            m_hasTickets = false;
            co_return outcome.error();
        }
    }
    co_return Done{};
}

QCoro::Task<Result<>> SpoolReplay::fetchTickets()
{
    std::vector<std::int64_t> positions;
    positions.reserve(m_waiting.size());
    for (const Waiting &each : m_waiting)
        positions.push_back(each.placed->position);
    const Result<Rows> rows = co_await m_engine.messagePool().query(
        "SELECT * FROM laneway.spool_tickets_for($1, $2)", m_fileId, positions);
    if (!rows)
        co_return rows.error();

    std::unordered_map<std::int64_t, std::int64_t> tickets;
    for (const Rows::Row row : *rows)
        tickets.emplace(row["place"].integer(), row["id"].integer());
    for (Waiting &each : m_waiting)
        each.ticket = tickets[each.placed->position];
    std::erase_if(m_waiting, [](const Waiting &each) { return each.ticket == 0; });
    co_return Done{};
}

/// Takes out the records that a commit in doubt did store.
QCoro::Task<Result<>> SpoolReplay::settleDoubts()
{
    for (Waiting &each : m_waiting) {
        const SpoolRecord &record = each.placed->record;
        if (!record.doubt)
            continue;
        const auto lane =
            std::int64_t(laneKey(record.tenant, record.push.queue, record.push.partition));
        const Result<Rows> rows = co_await m_engine.messagePool().query(
            "SELECT laneway.settle_doubtful_push($1, $2, $3, $4, $5)", each.ticket,
            record.doubt->brokerId, record.doubt->key.writerId, record.doubt->key.seq, lane);
        if (!rows)
            co_return rows.error();
        each.isSettled = (*rows)[0][0].boolean();
    }
    std::erase_if(m_waiting, [](const Waiting &each) { return each.isSettled; });
    co_return Done{};
}

/// Each partition's first records, up to one that repeats an id or has failed before.
std::vector<SpoolReplay::Run> SpoolReplay::nextRuns()
{
    struct Lane {
        std::size_t run = 0;
        std::unordered_set<IdHash, IdHash::Hasher> ids;
        bool isClosed = false;
    };
    std::vector<Run> runs;
    std::unordered_map<std::uint64_t, Lane> lanes;
    for (Waiting &each : m_waiting) {
        const SpoolRecord &record = each.placed->record;
        const auto [found, isFirst] = lanes.try_emplace(
            laneKey(record.tenant, record.push.queue, record.push.partition), Lane{runs.size()});
        Lane &lane = found->second;
        bool fits = !lane.isClosed && each.failures == 0;
        for (const IdHash &hash : fits ? record.push.toAppend(0).hashes() : std::vector<IdHash>())
            fits = lane.ids.insert(hash).second && fits;
        if (isFirst) {
            runs.push_back({&each});
        } else {
            // Two partitions may share a key.
            const SpoolRecord &first = runs[lane.run].front()->placed->record;
            fits = fits && first.tenant == record.tenant && first.push.queue == record.push.queue
                   && first.push.partition == record.push.partition;
            if (fits)
                runs[lane.run].push_back(&each);
        }
        lane.isClosed = !fits;
    }
    return runs;
}

QCoro::Task<Result<>> SpoolReplay::push(Run run)
{
    const SpoolRecord &first = run.front()->placed->record;
    std::vector<PartitionPush> pushes(1);
    PartitionPush &merged = pushes.front();
    merged.queue = first.push.queue;
    merged.partition = first.push.partition;
    for (const Waiting *each : run) {
        const PartitionPush &part = each->placed->record.push;
        merged.segments.insert(merged.segments.end(), part.segments.begin(), part.segments.end());
        merged.delayed.insert(merged.delayed.end(), part.delayed.begin(), part.delayed.end());
        merged.spends.push_back({SpentRow::Table::SpoolTickets, each->ticket});
    }
    const std::vector<PushOutcome> outcomes = co_await m_engine.push(first.tenant, pushes);
    if (outcomes.front()) {
        for (Waiting *each : run)
            each->isSettled = true;
        co_return Done{};
    }

    const Error &error = outcomes.front().error();
    if (error.kind != Error::Kind::Invalid && error.kind != Error::Kind::Internal)
        co_return error;
    for (Waiting *each : run)
        ++each->failures;
    if (run.size() > 1 || run.front()->failures < mostFailures)
        co_return error;

    qCWarning(logReplay) << "A spooled push to" << first.push.queue.c_str()
                         << "is set aside:" << error.message.c_str();
    const Result<> kept = co_await m_setAside(*run.front()->placed);
    if (!kept)
        co_return kept.error();
    const Result<Rows> spent = co_await m_engine.messagePool().query(
        "DELETE FROM laneway.spool_tickets WHERE id = $1", run.front()->ticket);
    if (!spent)
        co_return spent.error();
    run.front()->isSettled = true;
    co_return Done{};
}

} // namespace laneway
