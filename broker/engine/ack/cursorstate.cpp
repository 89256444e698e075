#include "engine/ack/cursorstate.h"

#include "model/envelope.h"
#include "store/journal.h"
#include "store/segmentcipher.h"

namespace laneway {
namespace {

std::optional<std::string> optionalText(Field field)
{
    return field.isNull() ? std::nullopt : std::optional<std::string>(field.text());
}

StoredCursor decode(CursorAddress address, Rows::Row row)
{
    StoredCursor stored;
    stored.address = std::move(address);
    stored.queueId = row["queue_id"].integer();
    stored.groupId = row["group_id"].integer();
    stored.version = row["version"].integer();
    stored.cursor = {row["next_offset"].integer(), row["lease_end"].optional(&Field::integer),
                     int(row["failures"].integer())};
    if (row["lease_is_live"].boolean())
        stored.liveLease = row["lease_id"].uuid();
    stored.batch = row["batch_hashes"].hashes();
    stored.readAt = row["read_at"].time();
    stored.options = QueueOptions::fromJson(row["options"].text());
    stored.deliveries = decodeDeliveryCounts(row["delivery_counts"]);
    stored.isFenced = row["fenced"].boolean();
    stored.isHeld = row["held"].boolean();
    stored.isBackingOff = row["is_backing_off"].boolean();
    stored.worker = optionalText(row["worker"]);
    stored.headerFilter = optionalText(row["header_filter"]);
    stored.siftEnd = row["sift_end"].integer();
    return stored;
}

} // namespace

Move CursorState::moveTo(const Cursor &after) const
{
    return {.groupId = groupId,
            .partitionId = address.partitionId,
            .version = version,
            .next = after.next,
            .releases = !after.batchEnd,
            .failures = after.failures,
            .consumed = after.next - cursor.next};
}

QCoro::Task<Result<std::optional<StoredCursor>>>
StoredCursor::read(Pool &pool, CursorAddress address, Purpose purpose)
{
    const Result<Rows> rows =
        co_await pool.query("SELECT * FROM laneway.read_cursor($1, $2, $3, $4)", address.tenant,
                            address.partitionId, address.group, purpose == Purpose::Sift);
    if (!rows)
        co_return rows.error().beforeWriting();
    std::optional<StoredCursor> stored;
    if (!rows->empty())
        stored = decode(std::move(address), (*rows)[0]);
    co_return stored;
}

Result<HeaderFilter> StoredCursor::filter() const
{
    Result<HeaderFilter> parsed = HeaderFilter::parse(headerFilter.value_or("{}"));
    if (!parsed)
        return Error::internal("the group's stored " + parsed.error().message);
    return parsed;
}

NewDeadLetter StoredCursor::deadLetterOf(const Message &message, std::int64_t offset,
                                         Timestamp writtenAt, std::string error) const
{
    SegmentWriter copy;
    copy.add(message, IdHash::of(message.transactionId));
    const int delivered = deliveries.of(offset);
    return {.queueId = queueId,
            .partitionId = address.partitionId,
            .group = address.group,
            .offset = offset,
            .pushedAt = writtenAt,
            .failures = cursor.failures,
            .deliveries = delivered,
            .redrives = Envelope::read(message.envelope).redrives,
            .worker = delivered > 0 ? worker : std::nullopt,
            .error = std::move(error),
            .message = copy.finish().front()};
}

QCoro::Task<Result<std::optional<NewDeadLetter>>>
StoredCursor::deadLetterAt(SegmentCache &segments, std::int64_t offset, std::string error) const
{
    std::vector<Span> wanted{{address.partitionId, offset, offset + 1}};
    const Result<std::vector<Span>> spans = co_await segments.read(std::move(wanted));
    if (!spans)
        co_return spans.error().beforeWriting();

    std::optional<NewDeadLetter> letter;
    const Result<> read =
        forEachMessage(spans->front(), [&](const Message &message, auto, Timestamp writtenAt) {
            letter = deadLetterOf(message, offset, writtenAt, error);
        });
    if (!read)
        co_return read.error();
    if (letter && options.encryptionEnabled) {
        if (const Result<> done = encrypt(letter->message, {}); !done)
            co_return done.error();
    }
    co_return letter;
}

} // namespace laneway
