#include "largecell.h"

#include "cli/interrupt.h"
#include "cli/table.h"
#include "model/jsonwriter.h"
#include "sqlconnection.h"
#include "timedclient.h"

#include <iostream>

namespace laneway::bench::largecell {
namespace {

/// The commonest first: each has half as many letters as the one before.
constexpr std::array errors{
    "POST https://payments.example/charge timed out after 3000 ms",
    "card 4242 was declined with code 51",
    "customer 1042 has no postcode",
    "deadlock detected in process 8812",
    "stock of item 77 is negative",
    "TypeError: cannot read properties of undefined (reading 'total')",
    "connection reset by 10.0.0.7:5432",
    "order 5521 was cancelled before it was paid",
};

constexpr const char *takeTemplates = R"(
    SET synchronous_commit = off;
    CREATE TEMPORARY TABLE model AS SELECT * FROM laneway.partitions;
    CREATE TEMPORARY TABLE model_segments AS
        SELECT s.*, p.name = 'customer-1' AS is_oldest
        FROM laneway.segments s JOIN model p ON p.id = s.partition_id;
    CREATE TEMPORARY TABLE model_letters AS SELECT * FROM laneway.dead_letters;
    TRUNCATE laneway.partitions, laneway.segments, laneway.cursors, laneway.dead_letters,
             laneway.letter_tallies, laneway.survey_queues, laneway.survey_slices RESTART IDENTITY)";

constexpr const char *copyPartitions = R"(
    INSERT INTO laneway.partitions (queue_id, name, head, stored_bytes, segment_count, widest_bytes,
                                    created_at, oldest_at, newest_at)
    SELECT queue_id, 'customer-' || n, head, stored_bytes, segment_count, widest_bytes,
           began, began, now() - interval '12 h' + share * interval '11 h'
    FROM (SELECT n, n / partitions::float8 AS share
          FROM wanted, generate_series(1, partitions) n) numbered,
    LATERAL (SELECT now() - interval '8 days' + share * interval '7 days' AS began) times,
    LATERAL (SELECT * FROM model WHERE name = 'customer-2') m)";

// They are written in the order of their times, as a broker would have.
constexpr const char *copySegments = R"(
    DO $$
    DECLARE s model_segments;
    BEGIN
        FOR s IN SELECT * FROM model_segments ORDER BY first_offset, is_oldest DESC LOOP
            INSERT INTO laneway.segments
                (partition_id, first_offset, end_offset, created_at, raw_bytes, id_hashes, body)
            SELECT id, s.first_offset, s.end_offset,
                   CASE s.first_offset WHEN 0 THEN oldest_at ELSE newest_at END,
                   s.raw_bytes, s.id_hashes, s.body
            FROM laneway.partitions WHERE (id = 1) = s.is_oldest ORDER BY id;
        END LOOP;
    END $$)";

constexpr const char *placeCursors = R"(
    INSERT INTO laneway.cursors (group_id, partition_id, next_offset, consumed, held)
    SELECT g.id, n, next_offset, next_offset, g.name = 'fulfilment' AND n % 10000 = 10
    FROM (SELECT * FROM laneway.groups ORDER BY id) g,
    LATERAL (SELECT n, CASE WHEN g.name = 'analytics' THEN 10
                            WHEN g.name = 'fulfilment' AND n % 10 = 0 THEN 10 + n / 10 % 10
                            ELSE 20 END AS next_offset
             FROM wanted, generate_series(1, partitions) n OFFSET 0) placed)";

constexpr const char *copyLetters = R"(
    INSERT INTO laneway.dead_letters
        (queue_id, partition_id, message_offset, pushed_at, failed_at, failures, deliveries,
         group_name, worker, id_hash, signature, error, body)
    SELECT m.queue_id, p.id, m.message_offset, p.oldest_at, p.oldest_at + interval '1 min',
           m.failures, m.deliveries, CASE WHEN n % 5 = 0 THEN 'billing' ELSE m.group_name END,
           m.worker, m.id_hash, m.signature, m.error, m.body
    FROM (SELECT n, 2 + (n - 1) * (partitions - 1) / letters AS partition_id,
                 least(log(2, n & -n)::int, 7) AS cause
          FROM wanted, generate_series(1, letters) n) numbered
    JOIN laneway.partitions p ON p.id = numbered.partition_id
    JOIN model_letters m ON m.message_offset = numbered.cause
    ORDER BY n;
    SELECT laneway.fold_letter_tallies(NULL, 1000000))";

// A broker would rest between the slices, for four times as long as they take.
constexpr const char *surveyAtOnce = R"(
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET plan_cache_mode = force_generic_plan;
    DO $$
    BEGIN
        LOOP
            PERFORM laneway.record_gauges(coalesce(laneway.visit_queue(q, false), '{}'))
            FROM laneway.queues q;
            EXIT WHEN (SELECT next_name IS NULL FROM laneway.survey_queues);
        END LOOP;
    END $$)";

std::string batchOfOrders(const std::string &partition, const std::string &idPrefix, int first)
{
    JsonWriter json;
    json.beginObject().key("items").beginArray();
    for (int number = first; number < first + messagesPerPartition / 2; ++number) {
        json.beginObject().field("queue", "orders").field("partition", partition);
        json.field("transactionId", idPrefix + std::to_string(number)).key("payload").beginObject();
        json.field("order", 5000 + number).field("total", 1990 + 37 * number);
        json.field("currency", "EUR").field("state", "placed").endObject().endObject();
    }
    return json.endArray().endObject().take();
}

Result<> failNextMessage(TimedClient &client, const char *error)
{
    const auto popped = client.get("/api/v1/pop/queue/orders/partition/customer-2"
                                   "?consumerGroup=fulfilment&subscriptionMode=all&batch=1");
    if (!popped)
        return popped.error();
    JsonWriter json;
    json.beginObject().field("consumerGroup", "fulfilment");
    for (const char *name : {"transactionId", "partitionId", "leaseId"})
        json.field(name, popped->at({"messages", name}));
    json.field("status", "dlq").field("error", error).endObject();
    const auto acked = client.post("/api/v1/ack", json.take());
    return acked ? Result<>(Done{}) : acked.error();
}

/// Has a broker write two partitions, the groups and a dead letter of each cause.
Result<> writeModels(const LanewaydTarget::Options &options)
{
    LanewaydTarget broker(options);
    if (Result<> started = broker.start(); !started)
        return started;
    TimedClient client(broker.endpoint());
    for (const int first : {0, messagesPerPartition / 2}) {
        for (const std::string &batch : {batchOfOrders("customer-1", "oldest-", first),
                                         batchOfOrders("customer-2", "order-", first)}) {
            if (const auto pushed = client.post("/api/v1/push", batch); !pushed)
                return pushed.error();
        }
    }
    for (const char *error : errors) {
        if (Result<> failed = failNextMessage(client, error); !failed)
            return failed;
    }
    for (const std::string group : {"billing", "fulfilment", "analytics"}) {
        const auto popped = client.get(
            "/api/v1/pop/queue/orders?subscriptionMode=all&autoAck=true&consumerGroup=" + group);
        if (!popped)
            return popped.error();
    }
    return Done{};
}

} // namespace

Result<> fill(const LanewaydTarget::Options &broker, CellSize size)
{
    const std::string label = formatNumber(size.partitions) + " partitions and "
                              + formatNumber(size.deadLetters) + " dead letters";
    SqlConnection sql(broker.connectionString);
    const Result<Rows> found = sql.run(
        "SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = 'laneway'");
    if (!found)
        return found.error();
    if (found->count() > 0) {
        return found->text(0, 0) == label
                   ? Result<>(Done{})
                   : Error::invalid("the cell is neither empty nor one that was filled with "
                                    + label + "; name a new directory");
    }

    std::cerr << "filling a cell with " << label << '\n';
    if (Result<> written = writeModels(broker); !written)
        return written;
    const std::string want = "CREATE TEMPORARY TABLE wanted AS SELECT "
                             + std::to_string(size.partitions) + "::bigint AS partitions, "
                             + std::to_string(size.deadLetters) + "::bigint AS letters";
    const std::string mark = "COMMENT ON SCHEMA laneway IS '" + label + "'";
    for (const char *statement :
         {want.c_str(), takeTemplates, "ANALYZE wanted, model, model_letters", copyPartitions,
          copySegments, placeCursors, copyLetters, "VACUUM ANALYZE", surveyAtOnce, mark.c_str(),
          "CHECKPOINT"}) {
        if (wasInterrupted())
            return Error::internal("interrupted");
        if (const Result<Rows> rows = sql.run(statement); !rows)
            return rows.error();
    }
    return Done{};
}

} // namespace laneway::bench::largecell
