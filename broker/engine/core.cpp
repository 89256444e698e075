#include "engine/core.h"

#include "engine/mint.h"
#include "store/pooler.h"
#include "store/schema.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logEngine, "laneway.engine", QtInfoMsg)

using namespace std::chrono_literals;

/// Peers find a silent broker's backends by their application name.
Context contextFor(const EngineOptions &options, DatabaseOptions database)
{
    const Uuid id = mintId();
    database.parameters.emplace_back("application_name", "laneway " + id.toString());
    return {options, std::move(database), id};
}

} // namespace

Core::Core(const EngineOptions &options, DatabaseOptions database)
    : context(contextFor(options, std::move(database)))
{
    context.onForget = [this] { forgetAll(); };
    context.onPopMaintenance = [this] { room.wakeEveryone(); };
    tail.onEntry = [this](const JournalEntry &entry) { apply(entry); };
    committer.onEntry = tail.onEntry;
    committer.onDelayed = [this](std::chrono::milliseconds wait) { movers.expectDue(wait); };
    committer.onGather = [this] { groups.wakeWaiters(); };
    pusher.onExpected = [this](const Append &append) { groups.expect(append); };
}

QCoro::Task<Result<>> Core::start()
{
    const Instant deadline = now() + context.options.startupPatience;
    for (Instant nextReport = now(); m_isWanted;) {
        const Result<> joined = co_await join();
        const bool mayPass = !joined && joined.error().kind != Error::Kind::Internal;
        if (!mayPass || now() >= deadline)
            co_return joined;
        if (now() >= nextReport) {
            qCWarning(logEngine) << "Waiting, because" << joined.error().message.c_str();
            nextReport = now() + 10s;
        }
        co_await context.alarms.sleep(200ms);
    }
    co_return Error::unavailable("stopped while waiting for the database");
}

QCoro::Task<Result<>> Core::join()
{
    Connection connection(context.database);
    Result<> step = co_await connection.open();
    if (step)
        step = co_await checkSessionsAreOwn(connection, context.database, context.brokerId);
    if (step)
        step = co_await prepareSchema(connection, context.database.applySchema);
    if (!step)
        co_return step;
    const Result<Rows> cell = co_await connection.run(Statement("SELECT salt FROM laneway.cell"));
    if (!cell)
        co_return cell.error();
    cellId = (*cell)[0]["salt"].uuid();
    partitionIds = PartitionIds(cellId);

    step = co_await tail.catchUp();
    if (step)
        step = co_await upkeep.join();
    m_hasJoined = bool(step);
    if (m_hasJoined) {
        context.background.add(keepTrimming());
        movers.start();
        recorder.start();
    }
    co_return step;
}

void Core::stopWaiting()
{
    m_isWanted = false;
    popper.stopWaiting();
}

QCoro::Task<> Core::stop()
{
    context.background.beginStop();
    context.alarms.ringAll();
    co_await context.background.idle();
    if (m_hasJoined)
        co_await upkeep.leave();
}

void Core::apply(const JournalEntry &entry)
{
    for (const Change &change : entry.changes) {
        if (change.kind == Change::Kind::QueueChanged)
            catalog.forget(change.queueId);
        if (change.kind == Change::Kind::QueueChanged || change.kind == Change::Kind::QueueCreated)
            scopes.noteCatalogChange();
        if (change.kind == Change::Kind::PopsStopped || change.kind == Change::Kind::PopsResumed)
            context.notePopMaintenance(change.kind == Change::Kind::PopsStopped, entry.seq);
    }
    groups.apply(entry);
}

void Core::forgetAll()
{
    catalog.forgetAll();
    deduplicator.forgetAll();
    segments.evictKeptBefore(Instant::max());
    planner.evictUnusedSince(Instant::max());
    scopes.evictUnusedSince(Instant::max());
    scopes.noteCatalogChange();
    groups.dropAll();
}

QCoro::Task<> Core::keepTrimming()
{
    while (!context.background.isStopping()) {
        co_await context.alarms.sleep(10s);
        const Instant time = now();
        deduplicator.sweep();
        segments.evictKeptBefore(time - 30s);
        planner.evictUnusedSince(time - 5min);
        scopes.evictUnusedSince(time - 5min);
        groups.dropUnusedSince(time - 5min);
    }
}

} // namespace laneway
