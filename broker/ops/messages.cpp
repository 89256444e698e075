#include "ops/messages.h"

#include "model/jsonwriter.h"

namespace laneway {
namespace {

/// Messages of a page that are read together: the rows from `begin` to just before `end`.
struct Batch {
    int begin = 0;
    int end = 0;
    /// One element for each segment.
    std::vector<std::int64_t> partitionIds;
    std::vector<std::int64_t> segmentEnds;
    /// The row after each segment's last.
    std::vector<int> rowEnds;
};

/// The rows from `begin` on whose segments together are about a page in size.
Batch nextBatch(const Rows &located, int begin)
{
    Batch batch{.begin = begin, .end = begin};
    std::int64_t bytes = 0;
    for (; batch.end < located.size(); ++batch.end) {
        const Rows::Row row = located[batch.end];
        const std::int64_t partitionId = row["partition_id"].integer();
        const std::int64_t segmentEnd = row["segment_end"].integer();
        // A segment's messages share a time, so they are neighbours on the page.
        if (batch.rowEnds.empty() || batch.partitionIds.back() != partitionId
            || batch.segmentEnds.back() != segmentEnd) {
            if (bytes >= pageBytes)
                break;
            bytes += row["raw_bytes"].integer();
            batch.partitionIds.push_back(partitionId);
            batch.segmentEnds.push_back(segmentEnd);
            batch.rowEnds.emplace_back();
        }
        batch.rowEnds.back() = batch.end + 1;
    }
    return batch;
}

/// Adds a batch's messages to the page until `bytes` passes its size.
Result<> decodeBatch(const Rows &located, const Batch &batch, const Rows &bodies, MessagePage &page,
                     std::int64_t &bytes)
{
    int index = batch.begin;
    for (int place = 0; place < bodies.size(); ++place) {
        const Field body = bodies[place][0];
        const int end = batch.rowEnds[std::size_t(place)];
        if (body.isNull()) {
            index = end;
            continue;
        }
        const Result<SegmentReader> segment = SegmentReader::open(body.text());
        for (; index < end; ++index) {
            const Rows::Row row = located[index];
            Result<StoredMessage> message = StoredMessage::read(
                segment, row["message_offset"].integer() - row["segment_first"].integer());
            if (!message)
                return message.error();
            message->factsJson = minified(row["facts"].text());
            bytes += message->bytes();
            page.items.push_back(std::move(*message));
            page.isTruncated = bytes >= pageBytes && index + 1 < located.size();
            if (page.isTruncated)
                return Done{};
        }
    }
    return Done{};
}

} // namespace

QCoro::Task<Result<MessagePage>> listMessages(TenantAccess access, BrowseFilter filter,
                                              Paging paging)
{
    Pool &pool = access.engine.adminPool();
    const Result<Rows> located = co_await pool.query(
        "SELECT * FROM laneway.list_messages($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        access.tenant, filter.queue, filter.namespaceLabel, filter.taskLabel, filter.partition,
        filter.status, filter.written.from, filter.written.before, paging.limit, paging.offset);
    if (!located)
        co_return located.error();

    MessagePage page;
    page.total = (*located)[0]["total"].integer();
    page.modeJson = minified((*located)[0]["facts"].text());
    std::int64_t bytes = 0;
    for (int next = 1; next < located->size() && !page.isTruncated;) {
        const Batch batch = nextBatch(*located, next);
        const Result<Rows> bodies = co_await pool.query(
            "SELECT * FROM laneway.segment_bodies($1, $2)", batch.partitionIds, batch.segmentEnds);
        const Result<> decoded =
            bodies ? decodeBatch(*located, batch, *bodies, page, bytes) : bodies.error();
        if (!decoded)
            co_return decoded.error();
        next = batch.end;
    }
    co_return page;
}

QCoro::Task<Result<StoredMessage>> findMessage(TenantAccess access, MessageAddress address)
{
    const std::optional<std::int64_t> key = access.engine.partitionIds().toKey(address.partitionId);
    const IdHash hash = IdHash::of(address.transactionId);
    const Bytes hashBytes{hash.view()};
    const Result<Rows> rows = co_await access.engine.adminPool().query(
        "SELECT * FROM laneway.describe_message($1, $2, $3)", access.tenant, key, hashBytes);
    if (!rows)
        co_return rows.error();

    for (const Rows::Row row : *rows) {
        Result<StoredMessage> message =
            StoredMessage::read(SegmentReader::open(row["body"].text()), row["frame"].integer());
        if (!message)
            co_return message;
        if (message->transactionId != address.transactionId)
            continue;
        message->error = row["error"].optional(&Field::text);
        message->factsJson = minified(row["facts"].text());
        co_return message;
    }
    co_return Error::notFound("Message not found");
}

} // namespace laneway
