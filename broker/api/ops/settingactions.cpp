// The actions that create, configure and delete things, as opposed to moving messages or cursors.

#include "api/auth/tenancy.h"
#include "api/ops/action.h"
#include "api/state/kvops.h"
#include "model/jsonwriter.h"
#include "model/messagefilter.h"
#include "model/queueoptions.h"
#include "ops/quotas.h"
#include "store/keyring.h"

namespace laneway {
namespace {

using Type = Parameter::Type;
using Plan = QCoro::Task<Result<std::string>>;

Error faultIn(std::string_view field, std::string message)
{
    return {Error::Kind::Invalid, std::move(message),
            JsonWriter().beginObject().field("field", field).endObject().take()};
}

/// Checks the options as POST /configure would, except that an unknown one is refused.
Plan planOptions(const Call & /*call*/, const Draft &draft)
{
    JsonWriter json;
    json.beginObject().field("mode", "merge");
    for (const char *member : {"queue", "namespace", "task", "options"}) {
        if (!draft.body[member].isAbsent())
            json.field(member, RawJson{draft.body[member].raw()});
    }
    const std::string text = json.endObject().take();
    const Result<JsonDocument> body = JsonDocument::parse(text);
    if (!body)
        co_return body.error();
    const Result<QueueChange> change = QueueChange::parse(body->root());
    if (!change)
        co_return faultIn("options", change.error().message);
    if (!change->warnings.empty())
        co_return faultIn("options", change->warnings.front());

    co_return JsonWriter()
        .beginObject()
        .field("namespace", change->namespaceLabel)
        .field("task", change->taskLabel)
        .field("changes", RawJson{change->optionsJson})
        .field("defaults", RawJson{QueueOptions().toJson()})
        .endObject()
        .take();
}

/// Adds what the options would fail to do, which depends on those that stay as they are.
Plan prepareOptions(const Call &call, const Draft &draft)
{
    const Result<std::string> plan = co_await planOptions(call, draft);
    if (!plan)
        co_return plan.error();
    const Result<Rows> merged = co_await call.engine.adminPool().query(
        R"(SELECT (coalesce((SELECT options FROM laneway.queues WHERE tenant = $1 AND name = $2), '{}')
                   || ($3::jsonb -> 'changes'))::text AS options)",
        call.tenant, draft.body["queue"].text(), *plan);
    if (!merged)
        co_return merged.error().beforeWriting();

    JsonWriter json;
    json.key("warnings").beginArray();
    const QueueOptions options = QueueOptions::fromJson((*merged)[0]["options"].text());
    if (options.encryptionEnabled && !KeyRing::installed()->canEncrypt())
        json.value(noKeyWarning);
    for (const std::string &warning : options.warnings())
        json.value(warning);
    co_return '{' + json.endArray().take() + ',' + plan->substr(1);
}

Plan prepareFilter(const Call & /*call*/, const Draft &draft)
{
    Result<MessageFilter> filter = MessageFilter();
    if (!draft.body["filter"].isAbsent())
        filter = MessageFilter::parse(draft.body["filter"]);
    if (!filter)
        co_return faultIn("filter", filter.error().message);
    co_return JsonWriter()
        .beginObject()
        .field("headers", filter->headersJson)
        .field("pattern", filter->partitionPattern)
        .field("like", filter->partitionLike)
        .endObject()
        .take();
}

/// Holds the entry to the limits of the key/value routes.
Plan prepareEntry(const Call &call, const Draft &draft)
{
    const Result<JsonDocument> quoted = JsonDocument::parse(draft.body["value"].raw());
    if (!quoted)
        co_return quoted.error();
    const Result<JsonDocument> value = JsonDocument::parse(quoted->root().text());
    if (!value)
        co_return faultIn("value", "value is not JSON: " + value.error().message);

    const std::string text = R"({"forever":true,"value":)" + std::string(value->root().raw()) + '}';
    const Result<JsonDocument> body = JsonDocument::parse(text);
    if (!body)
        co_return faultIn("value", body.error().message);
    KvOps ops(call.engine.options().kv, KvOps::Use::Alone);
    if (const std::optional<KvFault> fault = ops.readAt("put", draft.body["namespace"].text(),
                                                        draft.body["key"].text(), body->root())) {
        const bool isOfValue = fault->kind == KvFault::Kind::LargeValue;
        co_return faultIn(isOfValue                             ? "value"
                          : fault->reason == "kv_bad_namespace" ? "namespace"
                                                                : "key",
                          fault->detail);
    }
    const std::optional<std::string> overQuota =
        co_await call.ops.service<Quotas>().objection(call.tenant, Quotas::Store::Kv, ops.growth());
    if (overQuota)
        co_return Error{Error::Kind::Forbidden, *overQuota, R"({"code":"kv_quota_exceeded"})"};
    co_return JsonWriter().beginObject().field("value", ops.ops().front().value).endObject().take();
}

Plan prepareSwitch(const Call &call, const Draft & /*draft*/)
{
    if (!seesCell(call))
        co_return operatorOnly();
    co_return std::string("{}");
}

} // namespace

void addSettingActions(Actions &actions)
{
    constexpr std::int64_t largestInt = std::numeric_limits<int>::max();
    const Parameter queue{.name = "queue", .isRequired = true};
    const Parameter group{.name = "group", .isRequired = true};
    const Parameter name{.name = "name", .type = Type::Text, .isRequired = true};
    const Parameter space{.name = "namespace", .isRequired = true};
    const Parameter key{.name = "key", .type = Type::Text, .isRequired = true};
    const ParameterList queueInputs{queue,
                                    {.name = "namespace", .type = Type::Text},
                                    {.name = "task", .type = Type::Text},
                                    {.name = "options", .type = Type::Object}};

    actions.push_back({"createQueue", queueInputs, prepareOptions});
    actions.push_back({"configureQueue", queueInputs, prepareOptions});
    actions.push_back({"deleteQueue", {queue}});
    actions.push_back({"deleteGroup", {queue, group}});
    actions.push_back(
        {"limitWorkers",
         {queue,
          group,
          {.name = "maxLeases", .type = Type::Integer, .lowest = 1, .highest = 10'000}}});
    actions.push_back(
        {"filterGroup", {queue, group, {.name = "filter", .type = Type::Object}}, prepareFilter});
    actions.push_back(
        {"cancelTimer",
         {queue, {.name = "key", .type = Type::Text}, {.name = "id", .type = Type::Integer}}});
    actions.push_back(
        {"putKv",
         {space,
          key,
          {.name = "value", .type = Type::Text, .isRequired = true, .highest = 16 << 20},
          {.name = "ttlSeconds", .type = Type::Integer, .lowest = 1, .highest = largestInt}},
         prepareEntry});
    actions.push_back({"deleteKv", {space, key}});
    actions.push_back({"deleteStream", {name}});
    actions.push_back({"setSwitch",
                       {name, {.name = "on", .type = Type::Flag, .isRequired = true}},
                       prepareSwitch});
    actions.push_back({"setThreshold", {name, {.name = "value", .type = Type::Number}}});
    actions.push_back({"snooze",
                       {{.name = "findingId", .type = Type::Text, .isRequired = true},
                        {.name = "until", .type = Type::Time}}});
}

} // namespace laneway
