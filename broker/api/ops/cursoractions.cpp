#include "api/admin/admininput.h"
#include "api/ops/action.h"
#include "model/jsonwriter.h"
#include "ops/operations/headmessage.h"

namespace laneway {
namespace {

using Type = Parameter::Type;

/// Past any real offset, and small enough that adding it to one cannot overflow.
constexpr std::int64_t largestCount = std::int64_t(1) << 53;
constexpr std::int64_t longestLeaseSeconds = 7 * 24 * 3600;

/// A seek's pattern means what that of a group's filter does.
QCoro::Task<Result<std::string>> prepareSeek(const Call & /*call*/, const Draft &draft)
{
    const JsonValue pattern = draft.body["pattern"];
    if (pattern.text().empty())
        co_return std::string("{}");
    JsonWriter json;
    const std::string text =
        json.beginObject().field("partition", pattern.text()).endObject().take();
    const Result<JsonDocument> document = JsonDocument::parse(text);
    const Result<MessageFilter> filter =
        document ? MessageFilter::parse(document->root()) : document.error();
    if (!filter)
        co_return filter.error();
    JsonWriter plan;
    co_return plan.beginObject().field("like", filter->partitionLike).endObject().take();
}

QCoro::Task<Result<std::string>> prepareHead(const Call &call, const Draft &draft)
{
    const CursorName cursor{draft.body["group"].text(), draft.body["queue"].text(),
                            draft.body["partition"].text()};
    Result<HeadMessage> head =
        co_await readHead(accessOf(call), cursor, "Dead-lettered by an operator");
    if (!head)
        co_return head.error();
    const Bytes body{head->body};
    const Result<Rows> kept = co_await call.engine.adminPool().query(
        "INSERT INTO laneway.operation_items (operation_id, body) VALUES ($1, $2)", draft.id, body);
    if (!kept)
        co_return kept.error().beforeWriting();
    co_return std::move(head->facts);
}

} // namespace

void addCursorActions(Actions &actions)
{
    const Parameter queue{.name = "queue", .isRequired = true};
    const Parameter group{.name = "group", .isRequired = true};
    const Parameter anyGroup{.name = "group"};
    const Parameter anyPartition{.name = "partition"};
    const Parameter lease{.name = "leaseId", .type = Type::Id, .isRequired = true};
    const ParameterList cursor{queue, group, {.name = "partition", .isRequired = true}};

    actions.push_back(
        {"seek",
         {queue,
          group,
          anyPartition,
          {.name = "pattern"},
          {.name = "to",
           .type = Type::Choice,
           .choices = {"start", "time", "offset", "end", "back", "forward", "group"}},
          {.name = "time", .type = Type::Time},
          {.name = "offset", .type = Type::Integer, .highest = largestCount},
          {.name = "count", .type = Type::Integer, .lowest = 1, .highest = largestCount},
          {.name = "fromGroup"},
          {.name = "until", .type = Type::Time}},
         prepareSeek});
    actions.push_back({"undo", {{.name = "operationId", .type = Type::Id, .isRequired = true}}});
    actions.push_back({"pause",
                       {queue,
                        anyGroup,
                        anyPartition,
                        {.name = "resumeAt", .type = Type::Time},
                        {.name = "resumeAtDepth", .type = Type::Integer, .lowest = 1}}});
    actions.push_back({"resume", {queue, anyGroup, anyPartition}});
    actions.push_back({"deadLetterHead", cursor, prepareHead});
    actions.push_back({"skipHead", cursor, prepareHead});
    actions.push_back({"hold", cursor});
    actions.push_back({"releaseHold", cursor});
    actions.push_back({"releaseLease", {lease}});
    actions.push_back({"extendLease",
                       {lease,
                        {.name = "seconds",
                         .type = Type::Integer,
                         .isRequired = true,
                         .lowest = 1,
                         .highest = longestLeaseSeconds}}});
    actions.push_back({"purge", {queue, anyPartition}});
}

} // namespace laneway
