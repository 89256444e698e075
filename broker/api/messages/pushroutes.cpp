#include "api/auth/tenancy.h"
#include "api/messages/pushitems.h"
#include "api/routes.h"
#include "engine/meters/meters.h"
#include "model/jsonwriter.h"
#include "ops/quotas.h"
#include "ops/spool/spool.h"

#include <algorithm>
#include <unordered_map>

namespace laneway {
namespace {

/// The error that answers the whole request, if any. Clients resend on one, which dedup makes
/// safe; while some items are certainly stored and the rest certainly not, each gets its own.
std::optional<Error> overallFailure(const std::vector<Spool::Outcome> &outcomes)
{
    for (const auto &[stored, isSpooled] : outcomes) {
        if (!stored && stored.error().kind == Error::Kind::InDoubt)
            return stored.error();
    }
    const auto isItsOwn = [](const Spool::Outcome &each) { return each.stored || each.isSpooled; };
    if (outcomes.empty() || std::ranges::any_of(outcomes, isItsOwn))
        return std::nullopt;
    return outcomes.front().stored.error();
}

std::string render(const Call &call, const PushItems &pushed,
                   const std::vector<Spool::Outcome> &outcomes)
{
    std::vector<std::unordered_map<IdHash, Uuid, IdHash::Hasher>> firstIds(outcomes.size());
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        if (!outcomes[i].stored)
            continue;
        for (const Duplicate &duplicate : *outcomes[i].stored)
            firstIds[i].emplace(duplicate.hash, duplicate.firstId);
    }

    JsonWriter json;
    json.reserve(pushed.items().size() * 180);
    json.beginArray();
    std::size_t index = 0;
    for (const PushItems::Item &item : pushed.items()) {
        const PushOutcome &outcome = outcomes[item.push].stored;
        const auto stored = firstIds[item.push].find(item.hash);
        const bool wasStored = stored != firstIds[item.push].end();
        const Uuid &id =
            wasStored ? stored->second : pushed.items()[item.repeats.value_or(index)].message.id;
        json.beginObject()
            .field("index", index++)
            .field("message_id", id)
            .field("transaction_id", item.message.transactionId)
            .field("queueName", item.queue);
        if (outcome)
            json.field("status", wasStored || item.repeats       ? "duplicate"
                                 : outcomes[item.push].isSpooled ? "buffered"
                                                                 : "queued");
        else
            json.field("status", "failed").field("error", failureText(call, outcome.error()));
        json.endObject();
    }
    return json.endArray().take();
}

QCoro::Task<Result<Reply>> push(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Input input;
    Fields fields(input, body->root());
    if (fields["items"].isAbsent())
        fields.refuse("items", "is required");
    PushItems pushed(PushItems::Dialect::Push, call.subject);
    for (const JsonValue value : fields.list("items")) {
        Fields item(input, value, "item", pushed.items().size());
        pushed.read(item);
        if (!input)
            break;
    }
    if (!input)
        co_return input.error();
    // In an outage a queue's options may be unknown, and its messages keep their minted ids.
    const Result<> named = co_await pushed.applyContentIds(call);
    if (!named
        && (named.error().kind != Error::Kind::Unavailable || call.engine.meters().database().isUp))
        co_return named.error();

    std::vector<PartitionPush> pushes = pushed.encode();
    const Result<> admitted = co_await call.ops.service<Quotas>().admitDelayed(call.tenant, pushes);
    if (!admitted)
        co_return admitted.error();
    const std::vector<Spool::Outcome> outcomes =
        co_await call.ops.service<Spool>().push(call.tenant, std::move(pushes));
    if (const std::optional<Error> failure = overallFailure(outcomes))
        co_return *failure;
    co_return Reply::json(render(call, pushed, outcomes), 201);
}

} // namespace

void addPushRoutes(Routes &routes)
{
    routes.push_back({"POST", "/api/v1/push", Access::WriteOnly, push});
}

} // namespace laneway
