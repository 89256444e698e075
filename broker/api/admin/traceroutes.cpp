#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/admin/adminroutes.h"
#include "model/names.h"
#include "ops/traces.h"

namespace laneway {
namespace {

/// One string or an array of them. An empty one is no name.
std::vector<std::string_view> readNames(Fields &fields)
{
    constexpr std::string_view field = "traceNames";
    std::vector<std::string_view> names;
    const auto add = [&](JsonValue name) {
        if (!name.isString())
            fields.refuse(field, "must hold only strings");
        else if (const std::optional<std::string> fault = nameFault(name.text()))
            fields.refuse(field, *fault);
        else if (!name.text().empty())
            names.push_back(name.text());
    };
    if (fields[field].isString()) {
        add(fields[field]);
    } else {
        for (const JsonValue name : fields.list(field))
            add(name);
    }
    return names;
}

Result<NewTrace> parseTrace(JsonValue body)
{
    Input input;
    Fields fields(input, body);
    const std::string_view transactionId = fields.text("transactionId").value_or("");
    const std::string_view partitionId = fields.text("partitionId").value_or("");
    if (transactionId.empty() || partitionId.empty())
        input.refuse("transactionId and partitionId are required");
    if (fields["data"].isMissing())
        input.refuse("data is required");
    const std::string_view group = fields.name("consumerGroup").value_or("");
    NewTrace trace{.address = readAddress(input, partitionId, transactionId),
                   .group = group.empty() ? queueModeGroup : group,
                   .eventType = fields.text("eventType").value_or("info"),
                   .names = readNames(fields)};
    if (!input)
        return input.error();
    trace.data = fields["data"].raw();
    return trace;
}

QCoro::Task<Result<Reply>> postTrace(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    const Result<NewTrace> trace = body ? parseTrace(body->root()) : body.error();
    if (!trace)
        co_return trace.error();
    const Result<Uuid> id = co_await recordTrace(accessOf(call), *trace);
    if (!id)
        co_return id.error();
    JsonWriter json;
    co_return finishReply(
        json.beginObject().field("success", true).field("traceId", id->toString()), 201);
}

void writeTrace(JsonWriter &json, const Trace &trace)
{
    writeMembers(json, trace.factsJson);
    json.field("transaction_id", trace.transactionId).field("transactionId", trace.transactionId);
    json.field("event_type", trace.eventType).field("eventType", trace.eventType);
    json.field("data", RawJson{trace.data});
}

Result<Reply> tracesReply(const Result<Page<Trace>> &page, const Paging &paging)
{
    if (!page)
        return page.error();
    JsonWriter json = beginPage("traces", *page, paging, writeTrace);
    return finishReply(json);
}

QCoro::Task<Result<Reply>> getTracesAt(const Call &call)
{
    AdminParameters parameters(call);
    const MessageAddress address = readAddress(parameters, call.arguments[0], call.arguments[1]);
    const Paging paging = parameters.paging(largestLimit);
    if (!parameters)
        co_return parameters.error();
    co_return tracesReply(co_await tracesAt(accessOf(call), address, paging), paging);
}

QCoro::Task<Result<Reply>> getTracesNamed(const Call &call)
{
    AdminParameters parameters(call);
    const std::string_view name = parameters.nameArgument(0, "traceName");
    const Paging paging = parameters.paging(100);
    if (!parameters)
        co_return parameters.error();
    co_return tracesReply(co_await tracesNamed(accessOf(call), name, paging), paging);
}

QCoro::Task<Result<Reply>> getTraceNames(const Call &call)
{
    AdminParameters parameters(call);
    const Paging paging = parameters.paging(50);
    if (!parameters)
        co_return parameters.error();
    co_return co_await replyWith(listTraceNames(accessOf(call), paging));
}

} // namespace

void addTraceRoutes(Routes &routes)
{
    using enum Access;
    routes.insert(routes.end(),
                  {
                      {"POST", "/api/v1/traces", ReadWrite, postTrace},
                      {"GET", "/api/v1/traces/names", ReadOnly, getTraceNames},
                      {"GET", "/api/v1/traces/by-name/*traceName", ReadOnly, getTracesNamed},
                      {"GET", "/api/v1/traces/:partitionId/*transactionId", ReadOnly, getTracesAt},
                  });
}

} // namespace laneway
