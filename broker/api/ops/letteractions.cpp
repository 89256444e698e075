#include "api/messages/pushitems.h"
#include "api/ops/action.h"
#include "api/ops/letterfilter.h"
#include "model/envelope.h"
#include "model/jsonwriter.h"
#include "model/limits.h"
#include "model/origin.h"
#include "ops/quotas.h"
#include "ops/storedmessage.h"
#include "store/keyring.h"

namespace laneway {
namespace {

using Type = Parameter::Type;
using Plan = QCoro::Task<Result<std::string>>;

constexpr std::int64_t mostPayloadBytes = std::int64_t(16) << 20;
constexpr std::int64_t mostLetters = 1'000'000'000;

/// The JSON value that the string `payload` holds, byte for byte; nothing if there is no such
/// member.
Result<std::optional<std::string>> readPayload(JsonValue body)
{
    if (body["payload"].isAbsent())
        return std::optional<std::string>();
    const Result<JsonDocument> string = JsonDocument::parse(body["payload"].raw());
    if (!string)
        return string.error();
    const Result<JsonDocument> payload = JsonDocument::parse(string->root().text());
    if (!payload) {
        return Error{Error::Kind::Invalid, "payload is not JSON: " + payload.error().message,
                     R"({"field":"payload"})"};
    }
    return std::optional(std::string(payload->root().raw()));
}

/// Keeps `bytes` as the preview's one item with a body, and gives `plan`.
Plan stage(const Call &call, const Draft &draft, std::string bytes, std::string plan)
{
    const Result<std::string> stored = encryptedIfPossible(bytes);
    if (!stored)
        co_return stored.error();
    const Bytes body{*stored};
    const Result<Rows> staged =
        co_await call.engine.adminPool().query("SELECT laneway.stage_item($1, $2)", draft.id, body);
    if (!staged)
        co_return staged.error();
    co_return plan;
}

Plan stageMessage(const Call &call, const Draft &draft, const Message &message)
{
    const IdHash hash = IdHash::of(message.transactionId);
    SegmentWriter writer;
    writer.add(message, hash);
    JsonWriter plan;
    plan.beginObject().field("messageId", message.id).field("bytes", message.payload.size());
    plan.field("idHash", QByteArrayView(hash.view()).toByteArray().toHex().toStdString());
    return stage(call, draft, writer.finish().front()->body, plan.endObject().take());
}

Plan prepareRedrive(const Call &call, const Draft &draft)
{
    const Result<std::optional<std::string>> payload = readPayload(draft.body);
    if (!payload)
        co_return payload.error();
    std::string plan = "{}";
    if (!*payload)
        co_return plan;
    co_return co_await stage(call, draft, **payload, plan);
}

/// Reads the request as the push route reads an item, so that the same rules hold.
Plan preparePush(const Call &call, const Draft &draft)
{
    const Result<std::optional<std::string>> payload = readPayload(draft.body);
    if (!payload)
        co_return payload.error();
    JsonWriter json;
    json.beginObject().field("payload", RawJson{**payload});
    const Result<JsonDocument> request = JsonDocument::parse(draft.request);
    if (!request)
        co_return request.error();
    for (const JsonValue member : request->root()) {
        if (member.name() != "payload")
            json.field(member.name(), RawJson{member.raw()});
    }
    const std::string text = json.endObject().take();
    const Result<JsonDocument> item = JsonDocument::parse(text);
    if (!item)
        co_return item.error();

    Input input;
    Fields fields(input, item->root());
    PushItems items(PushItems::Dialect::Push, call.subject);
    items.read(fields);
    if (!input)
        co_return input.error();
    const Result<> named = co_await items.applyContentIds(call);
    if (!named)
        co_return named.error();
    const std::vector<PartitionPush> pushes = items.encode();
    const Result<> admitted = co_await call.ops.service<Quotas>().admitDelayed(call.tenant, pushes);
    if (!admitted)
        co_return admitted.error();
    co_return co_await stageMessage(call, draft, items.items().front().message);
}

/// The copy gets ids of its own, so neither dedup nor an ack can take it for the original.
Plan prepareResend(const Call &call, const Draft &draft)
{
    const Result<std::optional<std::string>> payload = readPayload(draft.body);
    if (!payload)
        co_return payload.error();
    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT * FROM laneway.message_to_resend($1, $2::jsonb)", call.tenant, draft.request);
    if (!rows)
        co_return rows.error();
    const Rows::Row row = (*rows)[0];
    const Result<StoredMessage> original =
        StoredMessage::read(SegmentReader::open(row["body"].text()), row["place"].integer());
    if (!original)
        co_return original.error();

    const Origin origin{.action = Origin::Action::Resend,
                        .queue = std::string(draft.body["queue"].text()),
                        .partition = std::string(draft.body["partition"].text()),
                        .offset = row["message_offset"].integer(),
                        .messageId = original->id,
                        .operationId = draft.id,
                        .isEdited = payload->has_value() && **payload != original->payload};
    Message copy = original->view();
    const std::string envelope = origin.addedTo(copy.envelope);
    copy.id = mintId();
    const Uuid::Text transactionId = copy.id.text();
    copy.transactionId = transactionId;
    copy.envelope = envelope;
    if (*payload)
        copy.payload = **payload;
    co_return co_await stageMessage(call, draft, copy);
}

Parameter count(std::string_view name)
{
    return {.name = name, .type = Type::Integer, .lowest = 1, .highest = mostLetters};
}

Parameter payloadText(bool isRequired)
{
    return {.name = "payload",
            .type = Type::Text,
            .isRequired = isRequired,
            .highest = mostPayloadBytes};
}

} // namespace

void addLetterActions(Actions &actions)
{
    const Parameter filter{
        .name = "filter", .type = Type::Object, .isRequired = true, .members = &letterFilter()};
    const Parameter queue{.name = "queue", .isRequired = true};
    const Parameter toQueue{.name = "toQueue"};
    constexpr std::chrono::milliseconds longestDelay = limits::longestDelay;

    actions.push_back({"redrive",
                       {filter, payloadText(false), count("sample"), count("rate"),
                        count("stopAfterFailures"), toQueue},
                       prepareRedrive});
    actions.push_back({"discard", {filter}});
    actions.push_back({"restore", {filter}});
    actions.push_back(
        {"push",
         {queue,
          {.name = "partition"},
          payloadText(true),
          {.name = "transactionId", .type = Type::Text, .highest = limits::transactionIdBytes},
          {.name = "headers", .type = Type::Object},
          {.name = "delayMs", .type = Type::Integer, .highest = longestDelay.count()},
          {.name = "priority", .type = Type::Integer, .highest = Envelope::highestPriority}},
         preparePush});
    actions.push_back({"resend",
                       {queue,
                        {.name = "partition", .isRequired = true},
                        {.name = "offset", .type = Type::Integer, .isRequired = true},
                        payloadText(false),
                        toQueue,
                        {.name = "toPartition"},
                        {.name = "group"}},
                       prepareResend});
}

} // namespace laneway
