#include "tabletarget.h"

#include "cli/await.h"

#include <QtEndian>

namespace laneway::bench {
namespace {

// The primary key is the only index. It gives the order of claims, and leaves a claim's update HOT.
constexpr const char *createTable = R"(
    CREATE SCHEMA plain;
    CREATE TABLE plain.messages (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        partition_key text NOT NULL,
        transaction_id text NOT NULL,
        payload jsonb NOT NULL,
        leased_until timestamptz NOT NULL DEFAULT '-infinity'
    ) WITH (autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off))";

// Plan once, and do not let a plan made for the empty table scan a full one.
constexpr const char *sessionSettings = R"(
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_sort = off;
    SET jit = off;)";

std::string preparePush(bool notifies)
{
    const std::string insert = R"(
        INSERT INTO plain.messages (partition_key, transaction_id, payload)
        SELECT $1, * FROM unnest($2, $3))";
    return "PREPARE push (text, text[], jsonb[]) AS "
           + (notifies ? "WITH inserted AS (" + insert + ") SELECT pg_notify('pushed', '')"
                       : insert);
}

std::string preparePopAndAck(int batch)
{
    return R"(
        PREPARE pop AS
        UPDATE plain.messages SET leased_until = now() + interval ')"
           + std::to_string(Target::leaseSeconds) + R"( seconds'
        WHERE id = ANY (ARRAY(SELECT id FROM plain.messages WHERE leased_until < now()
                              ORDER BY id LIMIT )"
           + std::to_string(batch) + R"( FOR UPDATE SKIP LOCKED))
        RETURNING id, payload;
        PREPARE ack (text) AS DELETE FROM plain.messages WHERE id = ANY ($1::bigint[]);)";
}

// Under full load, long sleeps leave the rows to fewer consumers in larger claims, which raises the
// sparse rate by about half. A paced run is for latency, and sleeps briefly.
constexpr int loadedPollMs = 250;
constexpr int pacedPollMs = 10;

constexpr int textOid = 25;
constexpr int jsonbOid = 3802;

/// A one-dimensional array in PostgreSQL's binary format, of `count` messages from `stamp` on.
std::string binaryArray(int elementOid, int count, Stamp stamp,
                        void (*appendElement)(std::string &, const Stamp &))
{
    std::string bytes;
    const auto appendInteger = [&](qint32 number) {
        const qint32 bigEndian = qToBigEndian(number);
        bytes.append(reinterpret_cast<const char *>(&bigEndian), sizeof(bigEndian));
    };
    // Dimensions, whether there are nulls, element type, length and lower bound.
    for (const int number : {1, 0, elementOid, count, 1})
        appendInteger(number);

    std::string element;
    for (int index = 0; index < count; ++index, ++stamp.sequence) {
        // Binary jsonb is a version number, then the text.
        element = elementOid == jsonbOid ? "\1" : "";
        appendElement(element, stamp);
        appendInteger(qint32(element.size()));
        bytes += element;
    }
    return bytes;
}

Result<> withoutRows(const Result<Rows> &rows)
{
    return rows ? Result<>(Done{}) : rows.error();
}

} // namespace

QCoro::Task<Result<>> TableTarget::open(Shape shape)
{
    m_pushBatch = shape.pushBatch;
    m_pollInterval = std::chrono::milliseconds(
        m_options.pollMs.value_or(shape.isPaced() ? pacedPollMs : loadedPollMs));
    if (const auto created = SqlConnection(m_options.connectionString).run(createTable); !created)
        co_return created.error();

    const Result<> connected = connectAll(shape);
    if (!connected)
        std::ignore = dropTable();
    co_return connected;
}

QCoro::Task<Result<>> TableTarget::push(int producer, Stamp first)
{
    const std::string partition = 'p' + std::to_string(first.partition);
    const std::string ids = binaryArray(textOid, m_pushBatch, first, appendTransactionId);
    const std::string payloads = binaryArray(jsonbOid, m_pushBatch, first, appendPayload);
    auto insert = m_producers[std::size_t(producer)].execute("push", {partition, ids, payloads});
    const Result<Rows> inserted = co_await insert;
    co_return withoutRows(inserted);
}

QCoro::Task<Result<>> TableTarget::pop(int consumer, std::vector<Stamp> &stamps)
{
    Consumer &state = m_consumers[std::size_t(consumer)];
    auto claim = state.connection.execute("pop", {});
    const Result<Rows> rows = co_await claim;
    if (!rows)
        co_return rows.error();

    state.leasedCount = rows->count();
    state.leasedIds = "{";
    for (int row = 0; row < rows->count(); ++row) {
        state.leasedIds.append(rows->text(row, 0)).append(row + 1 < rows->count() ? "," : "}");
        stamps.push_back(readStamp(rows->text(row, 1)));
    }

    if (rows->count() == 0 && m_options.listens)
        co_await state.connection.awaitNotification(popWait);
    else if (rows->count() == 0)
        co_await Pause(m_pollInterval);
    co_return Done{};
}

QCoro::Task<Result<>> TableTarget::ack(int consumer)
{
    Consumer &state = m_consumers[std::size_t(consumer)];
    auto deletion = state.connection.execute("ack", {state.leasedIds});
    const Result<Rows> deleted = co_await deletion;
    if (deleted && deleted->affected() != state.leasedCount)
        co_return Error::internal("an ack did not delete every row that it had leased");
    co_return withoutRows(deleted);
}

QCoro::Task<Result<>> TableTarget::close()
{
    // The caller may have been resumed by one of the connections, which must first return.
    co_await Pause(std::chrono::milliseconds(0));
    co_return dropTable();
}

Result<> TableTarget::connectAll(const Shape &shape)
{
    const bool listens = m_options.listens;
    for (int producer = 0; producer < shape.producers; ++producer) {
        SqlConnection &connection = m_producers.emplace_back(m_options.connectionString);
        if (const auto prepared = connection.run(sessionSettings + preparePush(listens)); !prepared)
            return prepared.error();
    }
    const std::string consumerSetUp =
        sessionSettings + preparePopAndAck(shape.popBatch) + (listens ? "LISTEN pushed" : "");
    for (int consumer = 0; consumer < shape.consumers; ++consumer) {
        SqlConnection &connection = m_consumers.emplace_back(m_options.connectionString).connection;
        if (const auto prepared = connection.run(consumerSetUp); !prepared)
            return prepared.error();
    }
    return Done{};
}

Result<> TableTarget::dropTable()
{
    m_producers.clear();
    m_consumers.clear();
    return withoutRows(SqlConnection(m_options.connectionString).run("DROP SCHEMA plain CASCADE"));
}

} // namespace laneway::bench
