#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/admin/auditentry.h"
#include "api/control/controlroutes.h"
#include "ops/control.h"

namespace laneway {
namespace {

constexpr std::int64_t mostLeases = 10'000;
/// The greatest whole number that every JSON reader keeps exact.
constexpr std::int64_t deepestBacklog = (std::int64_t(1) << 53) - 1;

void readTriggers(Fields &fields, GroupChange &change)
{
    change.resumeAtDepth = fields.integer("resumeAtDepth", 1, deepestBacklog);
    change.resumeAt = fields.time("resumeAt");
    if (!change.resumeAt && !fields["resumeAt"].isAbsent())
        fields.refuse("resumeAt", "must be a time or null");
}

void readPause(Fields &fields, GroupChange &change)
{
    change.isPaused = true;
    change.named = {"resumeAt", "resumeAtDepth"};
    readTriggers(fields, change);
}

void readResume(Fields &, GroupChange &change)
{
    change.isPaused = false;
    change.makesGroup = false;
}

void readSettings(Fields &fields, GroupChange &change)
{
    if (!fields["paused"].isMissing())
        change.isPaused = fields.flag("paused").value_or(false);
    for (const std::string_view field : {"resumeAt", "resumeAtDepth", "maxLeases", "filter"}) {
        if (!fields[field].isMissing())
            change.named.push_back(field);
    }
    readTriggers(fields, change);
    if (const std::optional<std::int64_t> count = fields.integer("maxLeases", 1, mostLeases))
        change.maxLeases = int(*count);
    if (fields["filter"].isAbsent())
        return;
    if (Result<MessageFilter> filter = MessageFilter::parse(fields["filter"]))
        change.filter = std::move(*filter);
    else
        fields.input().refuse("bad body: " + filter.error().message);
}

void writeStalled(JsonWriter &json, const GroupSettings &settings, bool isHeld)
{
    json.beginArray();
    for (const StalledPartition &stalled : settings.stalled) {
        if (stalled.isHeld != isHeld)
            continue;
        writeMembers(json.beginObject(), stalled.factsJson);
        json.field("error", stalled.error).endObject();
    }
    json.endArray();
}

QCoro::Task<Result<Reply>> replyWithSettings(const Call &call, std::string_view group,
                                             std::string_view queue)
{
    const Result<GroupSettings> settings = co_await describeSettings(accessOf(call), group, queue);
    if (!settings)
        co_return settings.error();
    JsonWriter json;
    writeMembers(json.beginObject().field("success", true), settings->factsJson);
    writeStalled(json.key("held"), *settings, true);
    writeStalled(json.key("backingOff"), *settings, false);
    co_return finishReply(json);
}

/// `verb` is the last part of the route's path.
AuditedChange audited(const GroupChange &change, std::string_view verb, JsonValue body)
{
    std::string summary = verb == "pause" ? "Pause " : verb == "resume" ? "Resume " : "Configure ";
    summary += scopeText(change.group, change.queue);
    if (body.size() > 0)
        summary += ": " + minified(body.raw());
    return {verb == "settings" ? "configureGroup" : verb, summary, change.queue, change.group};
}

/// Applies the change that `read` finds in the body, and answers with the settings.
QCoro::Task<Result<Reply>> applySettings(const Call &call, void (*read)(Fields &, GroupChange &))
{
    const Result<JsonDocument> body = parseOptionalBody(call);
    if (!body)
        co_return body.error();
    Parameters parameters(call);
    GroupChange change{parameters.nameArgument(0, "group"), parameters.nameArgument(1, "queue")};
    if (change.group.empty())
        parameters.refuse("group must not be empty");
    Fields fields(parameters, body->root());
    read(fields, change);
    if (!parameters)
        co_return parameters.error();

    const std::string audit =
        auditEntry(call, audited(change, call.request.path.back(), body->root()));
    const Result<> changed = co_await changeGroup(accessOf(call), change, audit);
    if (!changed)
        co_return changed.error();
    co_return co_await replyWithSettings(call, change.group, change.queue);
}

template <auto Read>
QCoro::Task<Result<Reply>> postChange(const Call &call)
{
    return applySettings(call, Read);
}

QCoro::Task<Result<Reply>> getSettings(const Call &call)
{
    Parameters parameters(call);
    const std::string_view group = parameters.nameArgument(0, "group");
    const std::string_view queue = parameters.nameArgument(1, "queue");
    if (!parameters)
        co_return parameters.error();
    co_return co_await replyWithSettings(call, group, queue);
}

} // namespace

void addSettingsRoutes(Routes &routes)
{
    using enum Access;
    routes.insert(
        routes.end(),
        {
            {"GET", "/api/v1/consumer-groups/:group/queues/:queue/settings", ReadOnly, getSettings},
            {"POST", "/api/v1/consumer-groups/:group/queues/:queue/settings", Admin,
             postChange<readSettings>},
            {"POST", "/api/v1/consumer-groups/:group/queues/:queue/pause", Admin,
             postChange<readPause>},
            {"POST", "/api/v1/consumer-groups/:group/queues/:queue/resume", Admin,
             postChange<readResume>},
        });
}

} // namespace laneway
