// The half of Spool that replays its files.

#include "engine/meters/meters.h"
#include "ops/spool/replay.h"
#include "ops/spool/spool.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

using namespace std::chrono_literals;

Q_LOGGING_CATEGORY(logSpool, "laneway.spool")

} // namespace

QCoro::Task<> Spool::drain()
{
    m_isDraining = true;
    const auto isEmpty = [this] { return m_files->isEmpty(); };
    while (!m_context.background.isStopping()) {
        const bool hasNoFile = co_await onDisk(isEmpty);
        if (hasNoFile && !m_isFlushing)
            break;
        Result<> drained = Error::unavailable("it has to wait");
        if (!hasNoFile && m_hasTriedToOpen && !m_status.isMaintenance)
            drained = co_await drainBatch();
        if (!drained && !m_context.background.isStopping())
            co_await m_context.alarms.sleep(100ms);
    }
    // A record that was damaged on the disk was never counted off.
    if (!m_context.background.isStopping()) {
        m_lanes.clear();
        m_records = m_status.messages = m_status.bytes = 0;
        m_isStalled = m_isFull = false;
    }
    m_isDraining = false;
    publish();
    if (m_records > 0) {
        qCWarning(logSpool,
                  "Stopping with %lld message%s in the spool, which only a broker that starts on "
                  "%s can replay",
                  qlonglong(m_status.messages), m_status.messages == 1 ? "" : "s",
                  m_status.folder.c_str());
    }
    // The cell remembers the last report of a broker that stops.
    if (m_context.engine.meters().database().isUp)
        static_cast<void>(co_await report());
}

QCoro::Task<Result<>> Spool::drainBatch()
{
    const auto read = [this] { return m_files->read(); };
    const Result<SpoolFiles::Batch> batch = co_await onDisk(read);
    if (!batch) {
        m_status.error = batch.error().message;
        co_return batch.error();
    }
    SpoolReplay replay(m_context.engine, *batch, [&](const SpoolFiles::Placed &placed) {
        return onDisk([this, &placed] { return m_files->setAside(placed); });
    });
    while (!replay.isDone()) {
        if (m_context.background.isStopping() || m_status.isMaintenance)
            co_return Error::unavailable("the replay is paused");
        const Result<> stepped = co_await replay.step();
        const bool isAway = !stepped
                            && (stepped.error().kind == Error::Kind::Unavailable
                                || stepped.error().kind == Error::Kind::InDoubt);
        if (std::exchange(m_isStalled, isAway) != isAway) {
            qCInfo(logSpool) << (isAway ? "Spooling pushes while the database is away"
                                        : "Replaying the spool");
            publish();
        }
        if (!stepped && !m_context.background.isStopping())
            co_await m_context.alarms.sleep(100ms);
    }

    const auto pass = [&] { return m_files->pass(*batch); };
    const bool isDeleted = co_await onDisk(pass);
    for (const SpoolFiles::Placed &placed : batch->records)
        count(placed.record, placed.size, -1);
    if (isDeleted) {
        // A row that is left behind does no harm.
        static_cast<void>(co_await m_context.engine.messagePool().query(
            "DELETE FROM laneway.spool_files WHERE id = $1", batch->fileId));
    }
    co_return Done{};
}

} // namespace laneway
