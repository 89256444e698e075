#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/auth/tenancy.h"
#include "api/ops/action.h"
#include "model/text.h"
#include "ops/operations/carrier.h"
#include "ops/operations/runner.h"

namespace laneway {
namespace {

using Type = Parameter::Type;

/// How long a request waits for its operation to end, before it answers that it is running.
constexpr std::chrono::seconds startPatience(1);

Parameter reasonInput()
{
    return {.name = "reason", .type = Type::Text, .highest = 2000};
}

/// The body of a route that takes no query.
Result<JsonDocument> readObject(const Call &call)
{
    if (const Result<std::string> query = readQuery(call, {}); !query)
        return query.error();
    Result<JsonDocument> body = parseOptionalBody(call);
    if (body && !body->root().isObject())
        return Error::invalid("bad body: it must be a JSON object");
    return body;
}

Result<std::string> readBody(const Call &call, const ParameterList &inputs)
{
    const Result<JsonDocument> body = readObject(call);
    const Result<std::string> members = body ? readMembers(body->root(), inputs) : body.error();
    return members ? Result<std::string>(withScope(call, *members)) : members;
}

Result<Uuid> readOperationId(const Call &call)
{
    if (const std::optional<Uuid> id = Uuid::parse(call.arguments[0]))
        return *id;
    return Error::invalid("an operation's id is a UUID, not `" + clipped(call.arguments[0], 40)
                          + "`");
}

QCoro::Task<Result<Reply>> replyWithOperation(const Call &call, const Uuid &id)
{
    return replyWith(readReport(
        call.engine, Statement("SELECT laneway.operation_json(laneway.named_operation($1, $2, $3))",
                               call.tenant, id, seesCell(call))));
}

/// A request as it is kept, which is for long and never encrypted. Its action stages the message,
/// so all that is left of a payload is that there was one.
std::string withoutContent(const std::string &request)
{
    const Result<JsonDocument> document = JsonDocument::parse(request);
    if (!document)
        return "{}";
    JsonWriter json;
    json.beginObject();
    for (const JsonValue member : document->root()) {
        const bool isContent = member.name() == "payload" || member.name() == "headers";
        json.field(member.name(), RawJson{isContent && !member.isAbsent() ? "true" : member.raw()});
    }
    return json.endObject().take();
}

QCoro::Task<Result<Reply>> postPreview(const Call &call)
{
    const Result<JsonDocument> body = readObject(call);
    if (!body)
        co_return body.error();
    const Result<const Action *> found = findAction(body->root());
    if (!found)
        co_return found.error();
    const Action &action = **found;
    Result<std::string> request = readMembers(body->root(), action.inputs);
    if (!request)
        co_return request.error();

    const Draft draft{mintId(), body->root(), std::move(*request)};
    const std::string kept = withoutContent(draft.request);
    const bool isCarried = carrierOf(action.name) != nullptr;
    Result<std::string> plan = std::string("{}");
    if (action.prepare != nullptr) {
        const Result<Rows> opened = co_await call.engine.adminPool().query(
            "SELECT laneway.open_preview($1, $2, $3, $4::jsonb, $5)", call.tenant, draft.id,
            action.name, kept, isCarried);
        if (!opened)
            co_return opened.error().beforeWriting();
        plan = co_await action.prepare(call, draft);
    }
    if (!plan)
        co_return plan.error();
    Statement statement("SELECT laneway.make_preview($1, $2, $3, $4::jsonb, $5, $6::jsonb)",
                        call.tenant, draft.id, action.name, kept, isCarried,
                        withScope(call, *plan));
    co_return co_await replyWith(readReport(call.engine, std::move(statement)));
}

QCoro::Task<Result<Reply>> postOperation(const Call &call)
{
    static const ParameterList inputs{{.name = "previewId", .type = Type::Id, .isRequired = true},
                                      {.name = "confirm", .type = Type::Text},
                                      reasonInput()};
    const Result<std::string> request = readBody(call, inputs);
    if (!request)
        co_return request.error();
    const Result<Rows> started = co_await call.engine.adminPool().query(
        "SELECT * FROM laneway.start_operation($1, $2, $3::jsonb)", call.tenant, call.actor,
        *request);
    if (!started)
        co_return started.error();

    const Uuid id = (*started)[0]["id"].uuid();
    if ((*started)[0]["is_running"].boolean())
        co_await call.ops.service<OperationRunner>().attend(id, startPatience);
    // The change is committed even if catching up fails, and the journal will still bring it.
    static_cast<void>(co_await call.engine.catchUp());
    co_return co_await replyWithOperation(call, id);
}

QCoro::Task<Result<Reply>> getOperation(const Call &call)
{
    const Result<Uuid> id = readOperationId(call);
    if (!id)
        co_return id.error();
    if (const Result<std::string> query = readQuery(call, {}); !query)
        co_return query.error();
    co_return co_await replyWithOperation(call, *id);
}

QCoro::Task<Result<Reply>> postCancel(const Call &call)
{
    static const ParameterList inputs{reasonInput()};
    const Result<Uuid> id = readOperationId(call);
    if (!id)
        co_return id.error();
    const Result<std::string> request = readBody(call, inputs);
    if (!request)
        co_return request.error();
    Statement statement("SELECT laneway.cancel_operation($1, $2, $3, $4::jsonb)", call.tenant, *id,
                        call.actor, *request);
    co_return co_await replyWith(readReport(call.engine, std::move(statement)));
}

QCoro::Task<Result<Reply>> getOperations(const Call &call)
{
    static const ParameterList parameters =
        paged({{.name = "state",
                .type = Type::Choice,
                .choices = {"running", "done", "cancelled", "stopped", "failed"}}});
    return answerQuery(call, "SELECT laneway.list_operations($1, $2::jsonb)", parameters);
}

QCoro::Task<Result<Reply>> getAudit(const Call &call)
{
    static const ParameterList parameters =
        paged({{.name = "queue"}, {.name = "actor", .type = Type::Text}});
    return answerQuery(call, "SELECT laneway.list_audit($1, $2::jsonb)", parameters);
}

} // namespace

void addOperationRoutes(Routes &routes)
{
    using enum Access;
    routes.insert(routes.end(),
                  {
                      {"POST", "/api/v1/ops/previews", ReadOnly, postPreview},
                      {"POST", "/api/v1/ops/operations", Admin, postOperation},
                      {"GET", "/api/v1/ops/operations", ReadOnly, getOperations},
                      {"GET", "/api/v1/ops/operations/:id", ReadOnly, getOperation},
                      {"POST", "/api/v1/ops/operations/:id/cancel", Admin, postCancel},
                      {"GET", "/api/v1/ops/audit", ReadOnly, getAudit},
                  });
}

} // namespace laneway
