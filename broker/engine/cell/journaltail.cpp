#include "engine/cell/journaltail.h"

#include <QLoggingCategory>

#include <limits>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logJournal, "laneway.journal", QtInfoMsg)

using namespace std::chrono_literals;

constexpr int pageRows = 500;
/// After this long without a read, a writer may have come and gone unseen (see recent_writers()).
constexpr auto longestGap = 60s;

} // namespace

JournalTail::JournalTail(Context &context) : m_context(context), m_connection(context.database)
{
    m_connection.onNotify = [this](std::string_view payload) {
        if (payload == "broker")
            notePeers();
        m_wantsRead = true;
        // Not from inside the connection's own handler.
        m_context.alarms.at(now(), [this] { wake(); });
    };
}

QCoro::Task<Result<>> JournalTail::catchUp()
{
    Completion<Result<>> caughtUp;
    m_waiting.push_back(&caughtUp);
    wake();
    co_return co_await caughtUp.wait();
}

void JournalTail::ringBell()
{
    if (now() > m_peersSeenUntil)
        return;
    m_wantsRing = true;
    wake();
}

void JournalTail::notePeers()
{
    m_peersSeenUntil = now() + 10s;
}

void JournalTail::follow(JournalKey lastKnown)
{
    m_ignored.erase(lastKnown.writerId);
    m_read[lastKnown.writerId] = lastKnown.seq;
}

void JournalTail::wake()
{
    if (!m_isWorking && (!m_context.background.isStopping() || !m_waiting.empty()))
        m_context.background.add(work());
}

QCoro::Task<> JournalTail::work()
{
    m_isWorking = true;
    while (m_wantsRead || m_wantsRing || !m_waiting.empty()) {
        const auto waiting = std::exchange(m_waiting, {});
        const bool reads = std::exchange(m_wantsRead, false) || !waiting.empty();
        const bool rings = std::exchange(m_wantsRing, false);

        Result<> result = co_await connect();
        if (result && rings)
            result = co_await m_connection.runScript("NOTIFY laneway, 'broker'");
        if (result && reads)
            result = co_await readNew();
        if (!result)
            result = Error::unavailable(result.error().message);
        report(result);
        for (Completion<Result<>> *waiter : waiting)
            waiter->finish(result);

        // Under load, one bell or read then covers many commits.
        if (m_waiting.empty() && (m_wantsRead || m_wantsRing) && !m_context.background.isStopping())
            co_await m_context.alarms.sleep(2ms);
    }
    m_isWorking = false;

    m_context.alarms.cancel(m_poll);
    const Instant nextPoll =
        m_isAway ? now() + 250ms : m_lastReadAt + (now() < m_peersSeenUntil ? 250ms : 1000ms);
    m_poll = m_context.alarms.at(nextPoll, [this] {
        m_wantsRead = true;
        wake();
    });
}

void JournalTail::report(const Result<> &result)
{
    m_context.meters.noteDatabase(result ? std::nullopt : std::optional(result.error().message));
    if (m_isAway == !result)
        return;
    m_isAway = !result;
    if (m_isAway)
        qCWarning(logJournal) << result.error().message.c_str();
    else
        qCInfo(logJournal) << "The database is back";
}

QCoro::Task<Result<>> JournalTail::connect()
{
    if (m_connection.isOpen())
        co_return Done{};
    Result<> step = co_await m_connection.open();
    // A bell need not be durable.
    if (step)
        step = co_await m_connection.runScript("SET synchronous_commit = off; LISTEN laneway");
    if (step) {
        const Result<Rows> server =
            co_await m_connection.run(Statement("SELECT pg_postmaster_start_time()"));
        if (server) {
            m_context.noteServer((*server)[0][0].time());
            co_return Done{};
        }
        step = server.error();
    }
    m_connection.close();
    co_return step;
}

QCoro::Task<Result<>> JournalTail::readNew()
{
    if (m_epoch != m_context.epoch || now() - m_lastReadAt > longestGap)
        co_return co_await skipToEnd();

    for (bool hasMore = true; hasMore;) {
        std::vector<std::int64_t> writerIds(m_ignored.begin(), m_ignored.end());
        std::vector<std::int64_t> seqs(writerIds.size(), std::numeric_limits<std::int64_t>::max());
        for (const auto &[writerId, seq] : m_read) {
            writerIds.push_back(writerId);
            seqs.push_back(seq);
        }
        const Result<Rows> rows = co_await m_connection.run(
            Statement("SELECT * FROM laneway.read_journal($1, $2, $3)", writerIds, seqs, pageRows));
        if (!rows)
            co_return rows.error();

        hasMore = rows->size() >= pageRows;
        std::set<std::int64_t> recent;
        for (const Rows::Row row : *rows) {
            const JournalEntry entry = JournalEntry::decode(row);
            recent.insert(entry.writerId);
            if (m_ignored.contains(entry.writerId) || entry.seq <= m_read[entry.writerId])
                continue;
            if (entry.seq != ++m_read[entry.writerId]) {
                qCWarning(logJournal) << "Fell behind the journal; rebuilding what is cached";
                co_return co_await skipToEnd();
            }
            onEntry(entry);
        }
        // A writer that was followed after this read began is not known to be old.
        for (const std::int64_t writerId : writerIds) {
            if (!recent.contains(writerId))
                m_read.erase(writerId);
        }
    }
    m_lastReadAt = now();
    co_return Done{};
}

QCoro::Task<Result<>> JournalTail::skipToEnd()
{
    m_epoch = -1;
    const Result<Rows> ends =
        co_await m_connection.run(Statement("SELECT * FROM laneway.journal_ends()"));
    if (!ends)
        co_return ends.error();
    m_read.clear();
    for (const Rows::Row row : *ends)
        m_read[row["writer_id"].integer()] = row["seq"].integer();
    m_lastReadAt = now();
    m_context.forget();
    m_epoch = m_context.epoch;
    co_return Done{};
}

} // namespace laneway
