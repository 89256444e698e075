#include "api/admin/auditentry.h"
#include "api/input.h"
#include "api/routes.h"
#include "model/jsonwriter.h"
#include "model/queueoptions.h"
#include "ops/spool/spool.h"
#include "store/keyring.h"

namespace laneway {
namespace {

QCoro::Task<Result<Reply>> configure(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    const Result<QueueChange> change = QueueChange::parse(body->root());
    if (!change)
        co_return change.error();

    const std::string summary =
        "Configure " + std::string(change->queue) + ": " + minified(body->root().raw());
    const std::string audit = auditEntry(call, {"configureQueue", summary, change->queue});
    const Result<Rows> rows = co_await call.engine.adminPool().query(
        R"(SELECT public_id, namespace, task, options::text, laneway.audit_announced($7)
           FROM laneway.configure_queue($1, $2, $3, $4, $5::jsonb, $6::jsonb))",
        call.tenant, change->queue, change->namespaceLabel, change->taskLabel,
        QueueOptions().toJson(), change->optionsJson, audit);
    if (!rows)
        co_return rows.error();
    // The change is stored. A broker that cannot read it now rereads everything later.
    static_cast<void>(co_await call.engine.catchUp());

    const Rows::Row queue = (*rows)[0];
    const QueueOptions options = QueueOptions::fromJson(queue["options"].text());
    const bool lacksKey = options.encryptionEnabled && !KeyRing::installed()->canEncrypt();
    // Its spool must not take the queue's pushes either.
    if (lacksKey)
        static_cast<void>(co_await call.ops.service<Spool>().refresh());
    JsonWriter json;
    json.beginObject()
        .field("configured", true)
        .field("queueId", queue["public_id"].uuid())
        .field("partitionId", nullptr)
        .field("queue", change->queue)
        .field("namespace", queue["namespace"].text())
        .field("task", queue["task"].text())
        .field("storage", "segments")
        .field("options", RawJson{options.toJson()})
        .key("warnings")
        .beginArray();
    for (const std::string &warning : change->warnings)
        json.value(warning);
    for (const std::string &warning : options.warnings())
        json.value(warning);
    if (lacksKey)
        json.value(noKeyWarning);
    co_return Reply::json(json.endArray().endObject().take());
}

} // namespace

void addConfigureRoutes(Routes &routes)
{
    routes.push_back({"POST", "/api/v1/configure", Access::ReadWrite, configure});
}

} // namespace laneway
