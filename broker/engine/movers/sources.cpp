#include "engine/movers/sources.h"

#include "engine/mint.h"
#include "engine/movers/courier.h"
#include "model/envelope.h"
#include "model/json.h"
#include "store/keyring.h"

namespace laneway {
namespace {

using Loads = QCoro::Task<Result<std::vector<Load>>>;

/// A batch is about one commit, short enough for the pushes that share it not to notice.
constexpr int batchRows = 500;
constexpr int batchBytes = 2 << 20;
/// The database weighs bodies compressed, so a batch is also cut where this much is expanded.
constexpr std::size_t mostExpandedBytes = std::size_t(8) << 20;

/// The rows whose `body` could not be read, which must not hold up the others.
struct Damage {
    std::vector<std::int64_t> ids;
    std::string error;
};

/// Calls `use` with each row and the one message of its `body`. A row that needs a key which this
/// broker lacks is not damaged, and waits with its partition.
template <typename Use>
Damage forEachStored(const Rows &rows, LoadPacker &packer, Use use)
{
    Damage damage;
    std::size_t bytes = 0;
    for (const Rows::Row row : rows) {
        if (bytes >= mostExpandedBytes)
            break;
        const Result<SegmentReader> reader = SegmentReader::open(row["body"].text());
        if (reader && reader->messages().size() == 1) {
            bytes += reader->messages().front().payload.size();
            use(row, reader->messages().front());
            continue;
        }
        if (!reader && isMissingKey(reader.error())) {
            packer.holdBack(row, reader.error());
            continue;
        }
        damage.ids.push_back(row["id"].integer());
        damage.error = reader ? "a stored message is damaged" : reader.error().message;
        qCWarning(logMovers).noquote()
            << "A message for the queue" << std::string(row["queue"].text()).c_str()
            << "cannot be moved:" << damage.error.c_str();
    }
    return damage;
}

Loads readTimers(Connection &connection, std::vector<std::string> busyLanes)
{
    Result<Rows> rows = co_await connection.run(Statement(
        "SELECT * FROM laneway.due_timers($1, $2, $3)", busyLanes, batchRows, batchBytes));
    if (!rows)
        co_return rows.error();

    LoadPacker packer(SpentRow::Table::Timers, LoadPacker::Dedup::Ignore);
    const Damage damage =
        forEachStored(*rows, packer, [&](const Rows::Row &row, const Message &message) {
            packer.add(row, message);
        });
    if (!damage.ids.empty()) {
        rows = co_await connection.run(
            Statement("SELECT laneway.fail_timers($1, $2, true)", damage.ids, damage.error));
        if (!rows)
            co_return rows.error();
    }
    co_return packer.finish();
}

Result<> packInboxRow(LoadPacker &packer, const Rows::Row &row)
{
    const std::string_view stored = row["payload"].text();
    if (isEncrypted(stored)) {
        const Result<SegmentReader> reader = SegmentReader::open(stored);
        if (!reader || reader->messages().size() != 1)
            return reader ? Error::internal("a stored message is damaged") : reader.error();
        Message message = reader->messages().front();
        message.id = mintId();
        message.transactionId = row["transaction_id"].text();
        packer.add(row, message);
        return Done{};
    }
    const Result<JsonDocument> payload = JsonDocument::parse(stored);
    if (!payload)
        return Error::invalid("payload is not JSON: " + payload.error().message);
    packer.add(row, {.id = mintId(),
                     .transactionId = row["transaction_id"].text(),
                     .payload = payload->root().raw(),
                     .traceId = row["trace_id"].text(),
                     .envelope = row["envelope"].text()});
    return Done{};
}

Loads readInbox(Connection &connection, std::vector<std::string> busyLanes)
{
    const Result<Rows> rows = co_await connection.run(Statement(
        "SELECT * FROM laneway.waiting_inbox($1, $2, $3)", busyLanes, batchRows, batchBytes));
    if (!rows)
        co_return rows.error();

    LoadPacker packer(SpentRow::Table::Inbox, LoadPacker::Dedup::Apply);
    for (const Rows::Row row : *rows) {
        const Result<> packed = packInboxRow(packer, row);
        if (packed)
            continue;
        if (isMissingKey(packed.error())) {
            packer.holdBack(row, packed.error());
            continue;
        }
        const std::int64_t id = row["id"].integer();
        const std::string &error = packed.error().message;
        qCWarning(logMovers) << "Row" << id << "of laneway.inbox is kept back:" << error.c_str();
        const Result<Rows> marked = co_await connection.run(
            Statement("SELECT laneway.refuse_inbox_row($1, $2)", id, error));
        if (!marked)
            co_return marked.error();
    }
    co_return packer.finish();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is that of every source.
Loads readShovel(Connection &connection, std::vector<std::string> /*busyLanes*/)
{
    const std::shared_ptr<const KeyRing> ring = KeyRing::installed();
    Result<Rows> rows = co_await connection.run(Statement(
        "SELECT * FROM laneway.step_shovel($1, $2, $3)", batchRows, batchBytes, ring->ids()));
    if (!rows)
        co_return rows.error();

    LoadPacker packer(SpentRow::Table::DeadLetters, LoadPacker::Dedup::Ignore);
    const Damage damage = forEachStored(*rows, packer, [&](const Rows::Row &row, Message message) {
        const std::string envelope = withRedriveCounted(message.envelope);
        message.envelope = envelope;
        packer.add(row, message, row["group_name"].text());
    });
    if (!damage.ids.empty()) {
        rows = co_await connection.run(Statement("SELECT laneway.charge_redrive($1)", damage.ids));
        if (!rows)
            co_return rows.error();
    }
    co_return packer.finish();
}

} // namespace

const std::array<Source, 3> sources{
    {{"timers", readTimers}, {"inbox", readInbox}, {"shovel", readShovel}}};

} // namespace laneway
