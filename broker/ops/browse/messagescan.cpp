#include "ops/browse/messagescan.h"

#include "model/json.h"
#include "ops/browse/bookmark.h"
#include "ops/browse/contentfilter.h"

namespace laneway {
namespace {

using std::chrono::microseconds;

/// A scan's plan, and the boundary between what it has seen and what it has not.
struct Position {
    ScanProgress progress;
    Timestamp time;
    std::int64_t partitionId = 0;
    std::int64_t offset = 0;
    /// Empty before the first message.
    std::string partition;

    static Result<Position> read(std::string_view text)
    {
        const Result<Bookmark> mark = Bookmark::read(text, 7);
        if (!mark)
            return mark.error();
        const std::vector<std::int64_t> &n = mark->numbers;
        const ScanProgress progress{.scanned = n[0],
                                    .of = n[1] > 0 ? std::optional(n[1] - 1) : std::nullopt,
                                    .isByTime = n[2] != 0,
                                    .asOf = Timestamp(microseconds(n[3]))};
        return Position{progress, Timestamp(microseconds(n[4])), n[5], n[6], mark->name};
    }

    [[nodiscard]] std::string text() const
    {
        return Bookmark{{progress.scanned, progress.of.value_or(-1) + 1, progress.isByTime ? 1 : 0,
                         progress.asOf.time_since_epoch().count(), time.time_since_epoch().count(),
                         partitionId, offset},
                        partition}
            .text();
    }
};

/// One call of a scan.
struct Pass {
    std::string queue;
    bool isDescending = true;
    ContentFilter content;
    /// What the call may still give.
    std::int64_t messagesLeft = 0;
    std::int64_t bytesLeft = pageBytes;

    static Result<Pass> of(const MessageQuery &query)
    {
        const Result<JsonDocument> document = JsonDocument::parse(query.filterJson);
        if (!document)
            return document.error();
        const JsonValue filter = document->root();
        if (!filter["offset"].isAbsent() && filter["partition"].isAbsent())
            return Error{Error::Kind::Invalid, "offset needs a partition", R"({"field":"offset"})"};
        if (!filter["value"].isAbsent() && filter["field"].isAbsent())
            return Error{Error::Kind::Invalid, "value needs a field", R"({"field":"field"})"};
        // A document does not decode a member of this name.
        const Result<JsonDocument> value = JsonDocument::parse(filter["value"].raw());
        return Pass{std::string(filter["queue"].text()),
                    filter["order"].isAbsent() ? filter["offset"].isAbsent()
                                               : filter["order"].text() == "desc",
                    ContentFilter(filter["q"].text(), filter["field"].text(),
                                  value ? value->root().text() : ""),
                    query.limit};
    }

    /// Looks at the messages of a `laneway.scan_part`. False if the call is full before the last.
    Result<bool> visit(const Rows::Row &part, Position &position, const TakeMessage &take)
    {
        const std::int64_t first = part["first_offset"].integer();
        const std::int64_t end = part["end_offset"].integer();
        position.partition = part["partition"].text();
        position.partitionId = part["partition_id"].integer();
        position.time = part["created_at"].time();
        position.offset = isDescending ? end : first;
        if (first == end)
            return true;

        const Result<SegmentReader> segment = openSegmentRow(part, end);
        if (!segment)
            return segment.error();
        const std::int64_t segmentFirst = part["segment_first"].integer();
        for (std::int64_t left = end - first; left > 0; --left) {
            if (messagesLeft <= 0 || bytesLeft <= 0)
                return false;
            const std::int64_t offset = isDescending ? --position.offset : position.offset++;
            const Message &message = segment->messages()[std::size_t(offset - segmentFirst)];
            ++position.progress.scanned;
            if (!content.isEmpty() && !content.matches(message))
                continue;
            take({queue, position.partition, offset, position.time,
                  part["audience"].optional(&Field::text).value_or("null"), message});
            --messagesLeft;
            bytesLeft -= std::ssize(message.payload) + std::ssize(message.transactionId)
                         + std::ssize(message.envelope);
        }
        return true;
    }
};

QCoro::Task<Result<Position>> begin(TenantAccess access, const MessageQuery &query,
                                    bool isDescending)
{
    if (!query.after.empty())
        co_return Position::read(query.after);
    const Result<Rows> rows = co_await access.engine.adminPool().query(
        "SELECT * FROM laneway.plan_scan($1, $2::jsonb, $3, $4, $5)", access.tenant,
        query.filterJson, isDescending, query.byPartition, query.byTime);
    if (!rows)
        co_return rows.error();
    Position position;
    position.progress.of = (*rows)[0]["total"].optional(&Field::integer);
    position.progress.isByTime = (*rows)[0]["is_by_time"].boolean();
    position.progress.asOf = (*rows)[0]["as_of"].time();
    co_return position;
}

Statement nextParts(const Uuid &tenant, const std::string &filterJson, const Pass &pass,
                    const Position &at)
{
    // One more than is wanted shows whether the scan is complete.
    const std::int64_t wanted = pass.content.isEmpty()
                                    ? std::min(pass.messagesLeft, Bookmark::highest) + 1
                                    : Bookmark::highest;
    if (at.progress.isByTime) {
        return Statement(
            "SELECT * FROM laneway.scan_by_time($1, $2::jsonb, $3, $4, $5, $6, $7, $8)", tenant,
            filterJson, pass.isDescending, at.progress.asOf, wanted,
            at.partition.empty() ? std::nullopt : std::optional(at.time), at.partitionId,
            at.offset);
    }
    return Statement("SELECT * FROM laneway.scan_by_partition($1, $2::jsonb, $3, $4, $5, $6, $7)",
                     tenant, filterJson, pass.isDescending, at.progress.asOf, wanted, at.partition,
                     at.offset);
}

} // namespace

Result<SegmentReader> openSegmentRow(const Rows::Row &row, std::int64_t end)
{
    Result<SegmentReader> segment = SegmentReader::open(row["body"].text());
    if (segment && std::ssize(segment->messages()) < end - row["segment_first"].integer())
        return Error::internal("a stored segment holds fewer messages than its row says");
    return segment;
}

QCoro::Task<Result<ScanProgress>> scanMessages(TenantAccess access, MessageQuery query,
                                               TakeMessage take)
{
    const Instant deadline = std::chrono::steady_clock::now() + scanPatience;
    Result<Pass> pass = Pass::of(query);
    if (!pass)
        co_return pass.error();
    Result<Position> position = co_await begin(access, query, pass->isDescending);
    if (!position)
        co_return position.error();

    for (bool goesOn = true; goesOn;) {
        // A step by time can cost a look at every partition, even to find nothing.
        if (query.byTime && position->progress.scanned == position->progress.of)
            co_return position->progress;
        const Statement step = nextParts(access.tenant, query.filterJson, *pass, *position);
        const Result<Rows> parts = co_await access.engine.adminPool().run(step);
        if (!parts)
            co_return parts.error();
        if (parts->empty())
            co_return position->progress;
        for (int index = 0; index < parts->size() && goesOn; ++index) {
            const Result<bool> hasRoom = pass->visit((*parts)[index], *position, take);
            if (!hasRoom)
                co_return hasRoom.error();
            goesOn = *hasRoom;
        }
        goesOn = goesOn && std::chrono::steady_clock::now() < deadline;
    }
    position->progress.next = position->text();
    co_return position->progress;
}

} // namespace laneway
