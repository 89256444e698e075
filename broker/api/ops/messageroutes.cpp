#include "api/admin/adminreply.h"
#include "api/ops/browseinput.h"
#include "model/envelope.h"
#include "model/limits.h"
#include "model/messagefilter.h"
#include "model/text.h"
#include "ops/browse/bookmark.h"
#include "ops/browse/messagescan.h"
#include "ops/browse/search.h"

namespace laneway {
namespace {

using Type = Parameter::Type;

const Parameter queueParameter{.name = "queue", .isRequired = true};
const Parameter limitParameter{.name = "limit", .type = Type::Integer, .lowest = 1, .highest = 500};
const Parameter afterParameter{.name = "after", .type = Type::Text};
const Parameter offsetParameter{
    .name = "offset", .type = Type::Integer, .highest = Bookmark::highest};

/// A query parameter that readQuery() has accepted; empty if it was not given.
std::string given(const Call &call, std::string_view name)
{
    return std::string(call.request.parameter(name).value_or(""));
}

std::int64_t limitOf(const Call &call)
{
    return parseInteger(trimmed(given(call, "limit"))).value_or(MessageQuery().limit);
}

struct ScannedRows {
    /// Each a JSON object.
    std::vector<std::string> rows;
    ScanProgress progress;

    /// Opens a reply with the rows as its `items`.
    [[nodiscard]] JsonWriter beginReply() const
    {
        JsonWriter json;
        json.beginObject().key("items").beginArray();
        for (const std::string &row : rows)
            json.value(RawJson{row});
        json.endArray().field("asOf", formatTime(progress.asOf, Fraction::Millis));
        return json;
    }
};

QCoro::Task<Result<ScannedRows>> scanRows(const Call &call, MessageQuery query)
{
    ScannedRows scanned;
    const TakeMessage take = [&scanned](const FoundMessage &found) {
        JsonWriter json;
        writeMessageRow(json.beginObject(), found);
        scanned.rows.push_back(json.endObject().take());
    };
    const TenantAccess access{call.engine, call.tenant};
    const Result<ScanProgress> progress = co_await scanMessages(access, std::move(query), take);
    if (!progress)
        co_return progress.error();
    scanned.progress = *progress;
    co_return scanned;
}

QCoro::Task<Result<Reply>> getMessages(const Call &call)
{
    ParameterList parameters = messageFilter();
    parameters.insert(parameters.end(), {limitParameter, afterParameter});
    const Result<std::string> filter = readQuery(call, parameters);
    if (!filter)
        co_return filter.error();
    const MessageQuery query{*filter, given(call, "after"), limitOf(call)};
    const Result<ScannedRows> scanned = co_await scanRows(call, query);
    if (!scanned)
        co_return scanned.error();

    const ScanProgress &progress = scanned->progress;
    JsonWriter json = scanned->beginReply();
    json.field("next", progress.next).key("scan").beginObject();
    json.field("scanned", progress.scanned).field("of", progress.of);
    json.field("complete", !progress.next).field("by", progress.isByTime ? "time" : "partition");
    co_return finishReply(json.endObject());
}

/// The newest messages that were written between the last call's horizon and this one's.
QCoro::Task<Result<Reply>> getTail(const Call &call)
{
    static const ParameterList parameters{
        queueParameter, {.name = "partition"}, limitParameter, afterParameter};
    const Result<std::string> checked = readQuery(call, parameters);
    if (!checked)
        co_return checked.error();
    const std::string after = given(call, "after");
    const Result<Bookmark> last = after.empty() ? Bookmark() : Bookmark::read(after, 1);
    if (!last)
        co_return last.error();
    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT laneway.tail_horizon(), EXISTS (SELECT FROM laneway.matching_partitions("
        "(laneway.named_queue($1, $2::jsonb ->> 'queue')).id, $2::jsonb ->> 'partition'))",
        call.tenant, *checked);
    if (!rows)
        co_return rows.error();

    const Timestamp horizon = (*rows)[0][0].time();
    const Timestamp since =
        after.empty() ? horizon : Timestamp(std::chrono::microseconds(last->numbers[0]));
    Result<ScannedRows> scanned = ScannedRows{.progress = {.of = 0, .asOf = horizon}};
    // A partition can be watched before its first message makes it.
    if (since < horizon && (*rows)[0][1].boolean()) {
        JsonWriter filter;
        writeMembers(filter.beginObject(), *checked);
        filter.field("from", formatTime(since, Fraction::Micros));
        filter.field("to", formatTime(horizon, Fraction::Micros)).endObject();
        const MessageQuery query{
            .filterJson = filter.take(), .limit = limitOf(call), .byTime = true};
        scanned = co_await scanRows(call, query);
    }
    if (!scanned)
        co_return scanned.error();

    std::ranges::reverse(scanned->rows);
    const std::optional<std::int64_t> written = scanned->progress.of;
    const std::int64_t skipped =
        std::max<std::int64_t>(written.value_or(0) - std::ssize(scanned->rows), 0);
    JsonWriter json = scanned->beginReply();
    json.field("next", Bookmark{{std::max(since, horizon).time_since_epoch().count()}, {}}.text());
    co_return finishReply(json.field("skipped", written ? std::optional(skipped) : std::nullopt));
}

/// Adds `groups`. Only the broker can tell that a group's filter passes over the message.
void writeGroups(JsonWriter &json, std::string_view groupsJson, const Message &message)
{
    json.key("groups").beginArray();
    const Result<JsonDocument> groups = JsonDocument::parse(groupsJson);
    for (const JsonValue group : groups ? groups->root() : JsonValue()) {
        const Result<HeaderFilter> filter = HeaderFilter::parse(group["headerFilter"].text());
        const bool isPassed = filter && group["deadLetterId"].isAbsent()
                              && !filter->matches(Envelope::read(message.envelope).headers);
        json.beginObject()
            .field("group", group["group"].text())
            .field("state", isPassed ? "passed" : group["state"].text())
            .field("deadLetterId", RawJson{group["deadLetterId"].raw()})
            .endObject();
    }
    json.endArray();
}

QCoro::Task<Result<Reply>> getMessage(const Call &call)
{
    ParameterList parameters{queueParameter, {.name = "partition"}, offsetParameter};
    for (Parameter &parameter : parameters)
        parameter.isRequired = true;
    const Result<std::string> query = readQuery(call, parameters);
    if (!query)
        co_return query.error();
    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT * FROM laneway.read_message($1, $2::jsonb)", call.tenant, *query);
    if (!rows)
        co_return rows.error();
    if (rows->empty())
        co_return Error::notFound("The message has been deleted");

    const Rows::Row row = (*rows)[0];
    const std::int64_t offset = row["message_offset"].integer();
    const Result<SegmentReader> segment = openSegmentRow(row, offset + 1);
    if (!segment)
        co_return segment.error();
    const FoundMessage found{
        *call.request.parameter("queue"),
        *call.request.parameter("partition"),
        offset,
        row["created_at"].time(),
        row["audience"].optional(&Field::text).value_or("null"),
        segment->messages()[std::size_t(offset - row["segment_first"].integer())]};
    JsonWriter json;
    writeMessageRow(json.beginObject(), found);
    writeContent(json, found.message, found.createdAt);
    writeGroups(json, row["groups"].text(), found.message);
    co_return finishReply(json);
}

QCoro::Task<Result<Reply>> getSearch(const Call &call)
{
    static const ParameterList parameters{{.name = "q",
                                           .type = Type::Text,
                                           .isRequired = true,
                                           .highest = limits::transactionIdBytes},
                                          limitParameter,
                                          afterParameter};
    if (const Result<std::string> checked = readQuery(call, parameters); !checked)
        co_return checked.error();
    // What is pasted often brings white space along.
    const std::string text = given(call, "q");
    const TenantAccess access{call.engine, call.tenant};
    const std::string wanted(trimmed(text).empty() ? std::string_view(text) : trimmed(text));
    co_return co_await replyWith(search(access, wanted, given(call, "after")));
}

} // namespace

ParameterList messageFilter()
{
    return {queueParameter,
            {.name = "partition"},
            offsetParameter,
            {.name = "from", .type = Type::Time},
            {.name = "to", .type = Type::Time},
            {.name = "q", .type = Type::Text},
            {.name = "field", .type = Type::Text},
            {.name = "value", .type = Type::Text},
            {.name = "order", .type = Type::Choice, .choices = {"asc", "desc"}}};
}

void addMessageRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/ops/messages", Access::ReadOnly, getMessages});
    routes.push_back({"GET", "/api/v1/ops/message", Access::ReadOnly, getMessage});
    routes.push_back({"GET", "/api/v1/ops/tail", Access::ReadOnly, getTail});
    routes.push_back({"GET", "/api/v1/ops/search", Access::ReadOnly, getSearch});
}

} // namespace laneway
