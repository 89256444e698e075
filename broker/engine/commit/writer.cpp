#include "engine/commit/writer.h"

#include "model/jsonwriter.h"

namespace laneway {
namespace {

using namespace std::chrono_literals;

constexpr auto probePatience = 5s;
/// libpq never shrinks a connection's buffers, so one that has sent more is replaced.
constexpr std::size_t mostKeptBytes = std::size_t(16) << 20;

/// Its details have the commit's key, by which the spool can ask about it later.
Error inDoubt(JournalKey key, const Error &cause)
{
    return {Error::Kind::InDoubt,
            "the database went away during the commit, so it may or may not have been stored; "
            "send it again with the same transaction ids ("
                + cause.message + ")",
            JsonWriter()
                .beginObject()
                .field("code", "in_doubt")
                .field("writer", key.writerId)
                .field("commit", key.seq)
                .endObject()
                .take()};
}

} // namespace

Writer::Writer(Context &context, JournalTail &tail)
    : m_context(context), m_tail(tail), m_connection(context.database)
{
    m_connection.onLost = [this] { retire(); };
}

void Writer::retire()
{
    m_connection.close();
    if (m_last.writerId != 0)
        m_tail.follow(std::exchange(m_last, {}));
}

QCoro::Task<Result<>> Writer::connect()
{
    if (m_connection.isOpen())
        co_return Done{};
    co_return co_await m_connection.open();
}

QCoro::Task<Result<>> Writer::open()
{
    if (m_last.writerId != 0)
        co_return Done{};
    if (m_unsettled) {
        const Result<JournalEntry> settled = co_await probe(*m_unsettled);
        if (!settled)
            co_return Error::unavailable(settled.error().message);
    }
    const Result<> connected = co_await connect();
    if (!connected)
        co_return Error::unavailable(connected.error().message);
    const Result<Rows> opened = co_await m_connection.run(
        Statement("SELECT * FROM laneway.open_writer($1)", m_context.brokerId));
    if (!opened) {
        m_connection.close();
        co_return Error::unavailable(opened.error().message);
    }
    m_last = {.writerId = (*opened)[0]["writer_id"].integer()};
    m_tail.ignore(m_last.writerId);
    m_context.noteServer((*opened)[0]["server_started_at"].time());
    co_return Done{};
}

QCoro::Task<Result<JournalEntry>> Writer::commit(std::vector<SentUnit> units, bool isPatient)
{
    const JournalKey key{m_last.writerId, m_last.seq + 1};
    const Result<Rows> rows = co_await m_connection.run(commitStatement(key, units, isPatient));
    if (rows) {
        JournalEntry entry = JournalEntry::decode((*rows)[0]);
        m_last.seq = std::max(m_last.seq, entry.seq);
        if (std::ranges::any_of(units,
                                [](auto sent) { return sent.unit->bytes() > mostKeptBytes; }))
            retire();
        co_return entry;
    }
    if (rows.error().kind != Error::Kind::InDoubt) {
        // It may have become a standby, or be out of some resource that a new session has.
        if (rows.error().kind == Error::Kind::Unavailable)
            retire();
        co_return rows.error();
    }

    retire();
    m_unsettled = key;
    const Instant deadline = now() + probePatience;
    while (true) {
        Result<JournalEntry> entry = co_await probe(key);
        if (entry)
            co_return entry;
        if (now() >= deadline)
            co_return inDoubt(key, entry.error());
        co_await m_context.alarms.sleep(100ms);
    }
}

QCoro::Task<Result<JournalEntry>> Writer::probe(JournalKey key)
{
    const Result<> connected = co_await connect();
    if (!connected)
        co_return connected.error();
    const Result<Rows> rows = co_await m_connection.run(
        Statement("SELECT *, pg_postmaster_start_time() AS server_started_at "
                  "FROM laneway.probe($1, $2)",
                  key.writerId, key.seq));
    if (!rows) {
        m_connection.close();
        co_return rows.error();
    }
    m_unsettled.reset();
    m_context.noteServer((*rows)[0]["server_started_at"].time());
    co_return JournalEntry::decode((*rows)[0]);
}

} // namespace laneway
