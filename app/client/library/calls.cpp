#include "calls.h"

#include "access.h"
#include "encoding.h"
#include "model/jsonwriter.h"
#include "model/limits.h"
#include "model/names.h"
#include "model/text.h"

#include <cstdio>

namespace laneway::client::detail {
namespace {

using Kind = Error::Kind;

std::string popTarget(const Subscription &subscription)
{
    std::string target = "/api/v1/pop/queue/" + percentEncoded(subscription.queue);
    const auto add = [&target](std::string_view name, std::string_view value) {
        target.append("&").append(name).append("=").append(percentEncoded(value));
    };
    target += subscription.wait.count() > 0 ? "?wait=true" : "?wait=false";
    add("timeout", std::to_string(subscription.wait.count()));
    add("consumerGroup", subscription.group);
    add("batch", std::to_string(subscription.batch));
    add("partitions", std::to_string(subscription.partitions));
    add("leaseSeconds", std::to_string(subscription.leaseTime.count()));
    add("subscriptionMode", subscription.start == Subscription::Start::New ? "new" : "all");
    if (subscription.since)
        add("subscriptionFrom", formatTime(*subscription.since, Fraction::Millis));
    return target;
}

Message messageOf(JsonValue value)
{
    Message message{.queue = std::string(value["queue"].text()),
                    .partition = std::string(value["partition"].text()),
                    .payload = Access::json(value["data"].raw()),
                    .id = std::string(value["id"].text()),
                    .transactionId = std::string(value["transactionId"].text()),
                    .traceId = std::string(value["traceId"].text()),
                    .createdAt = timeOf(value["createdAt"]),
                    .offset = value["offset"].toInteger().value_or(0),
                    .deliveryAttempt = int(value["deliveryAttempt"].toInteger().value_or(1))};
    for (const JsonValue header : value["headers"])
        message.headers.emplace(header.name(), Access::json(header.raw()).asString());
    return message;
}

std::variant<Receipt, Error> outcomeOf(JsonValue result, const PushItem &item, bool isInDoubt)
{
    using enum Receipt::Status;
    const std::string_view status = result["status"].text();
    if (status != "queued" && status != "buffered" && status != "duplicate") {
        const std::string cause = "the broker could not store a message for " + item.queue + ": "
                                  + std::string(result["error"].text());
        if (isInDoubt)
            return Error(Kind::InDoubt, "an earlier attempt may have stored it, but " + cause);
        return Error(Kind::Unavailable, cause);
    }
    // Only an earlier attempt at this very message can have stored a minted id.
    const bool isDuplicate = status == "duplicate" && !item.hasMintedId;
    const Receipt::Status kept = status == "buffered" ? Spooled : Stored;
    return Receipt{isDuplicate ? Duplicate : kept, std::string(result["message_id"].text()),
                   std::string(result["transaction_id"].text())};
}

} // namespace

PushItem::PushItem(const NewMessage &message)
    : queue(message.queue), partition(message.partition), hasMintedId(message.transactionId.empty())
{
    checkName(queue, "queue");
    checkName(partition, "partition");
    require(message.transactionId.size() <= limits::transactionIdBytes
                && !hasControlCharacter(message.transactionId) && isUtf8(message.transactionId),
            "transactionId must be UTF-8 of at most 65,535 bytes, without control characters");

    JsonWriter item;
    item.beginObject()
        .field("queue", queue)
        .field("partition", partition)
        .field("transactionId", hasMintedId ? mintId() : message.transactionId)
        .field("payload", RawJson{message.payload.text()});
    if (!message.headers.empty()) {
        std::vector<Json::Member> headers;
        headers.reserve(message.headers.size());
        for (const auto &[name, value] : message.headers)
            headers.emplace_back(name, value);
        item.field("headers", RawJson{Json::object(headers).text()});
    }
    if (!message.traceId.empty()) {
        checkName(message.traceId, "traceId");
        item.field("traceId", message.traceId);
    }
    if (message.delay.count() != 0)
        item.field("delayMs", message.delay.count());
    if (message.timeToLive.count() != 0)
        item.field("ttlSeconds", message.timeToLive.count());
    if (message.priority != 0)
        item.field("priority", message.priority);
    json = Access::json(item.endObject().take());
}

void checkName(std::string_view name, std::string_view field)
{
    if (const std::optional<std::string> fault = name.empty() ? "is required" : nameFault(name))
        throw Error(Kind::Invalid, std::string(field) + ' ' + *fault);
}

void checkSubscription(const Subscription &subscription)
{
    using namespace std::chrono_literals;
    checkName(subscription.queue, "queue");
    if (!subscription.group.empty())
        checkName(subscription.group, "group");
    require(!subscription.group.empty()
                || (subscription.start == Subscription::Start::Oldest && !subscription.since),
            "start and since need a group: readers without one begin at the oldest message");
    require(subscription.batch > 0, "batch must be 1 or more");
    require(subscription.partitions > 0, "partitions must be 1 or more");
    require(subscription.leaseTime >= 1s && subscription.leaseTime <= 24h,
            "leaseTime must be from a second to a day");
    require(subscription.wait >= 0s && subscription.wait <= 24h, "wait must be from zero to a day");
}

Time timeOf(JsonValue value)
{
    const std::optional<Timestamp> time = parseTime(value.text());
    if (!time)
        throw Error(Kind::Broker, "the reply has no time where one belongs");
    return std::chrono::floor<Duration>(*time);
}

std::vector<JsonValue> resultsOf(JsonValue results, std::size_t count)
{
    if (!results.isArray() || results.size() != count)
        throw Error(Kind::Broker, "the reply does not have a result for each item");
    std::vector<JsonValue> all;
    for (const JsonValue result : results)
        all.push_back(result);
    return all;
}

std::vector<std::variant<Receipt, Error>> push(Transport &transport,
                                               std::span<const PushItem *const> items)
{
    const auto deadline = std::chrono::steady_clock::now() + transport.retryFor();
    std::vector<std::variant<Receipt, Error>> outcomes(items.size());
    std::vector<std::size_t> open(items.size());
    for (std::size_t index = 0; index < open.size(); ++index)
        open[index] = index;

    bool isInDoubt = false;
    // A partition's items fail together, so sending the failed ones again keeps their order.
    for (Backoff backoff;; pause(backoff.next(), {})) {
        JsonWriter body;
        body.beginObject().key("items").beginArray();
        for (const std::size_t index : open)
            body.value(RawJson{items[index]->json.text()});
        body.endArray().endObject();
        try {
            const Reply reply = transport.call({"/api/v1/push", body.take(), Repeat::Detected});
            const std::vector<JsonValue> results = resultsOf(reply.root(), open.size());
            isInDoubt = isInDoubt || reply.wasRepeated();
            for (std::size_t at = 0; at < open.size(); ++at)
                outcomes[open[at]] = outcomeOf(results[at], *items[open[at]], isInDoubt);
        } catch (const Error &error) {
            if (open.size() == items.size() && !isInDoubt)
                throw;
            for (const std::size_t index : open)
                outcomes[index] = isInDoubt ? Error(Kind::InDoubt, error.what()) : error;
            return outcomes;
        }
        std::erase_if(open, [&](std::size_t index) { return outcomes[index].index() == 0; });
        if (open.empty() || std::chrono::steady_clock::now() >= deadline)
            return outcomes;
    }
}

std::vector<Message> pop(Transport &transport, const Subscription &subscription,
                         const std::stop_token &stop)
{
    const Reply reply = transport.call(
        {.target = popTarget(subscription), .wait = subscription.wait, .stop = stop});
    std::vector<Message> messages;
    std::shared_ptr<Claim> claim;
    for (const JsonValue value : reply["messages"]) {
        if (!claim || claim->partitionId != value["partitionId"].text()) {
            claim = std::make_shared<Claim>();
            claim->group = value["consumerGroup"].text();
            claim->partitionId = value["partitionId"].text();
            claim->leaseId = value["leaseId"].text();
        }
        Message &message = messages.emplace_back(messageOf(value));
        message.place = std::make_shared<Place>(Place{claim, claim->transactionIds.size()});
        claim->transactionIds.push_back(message.transactionId);
    }
    return messages;
}

bool extend(Transport &transport, const std::string &leaseId, std::chrono::seconds time,
            std::optional<Duration> patience)
{
    const Reply reply =
        transport.call({.target = "/api/v1/lease/" + percentEncoded(leaseId) + "/extend",
                        .body = Json::object({{"seconds", time.count()}}).text(),
                        .patience = patience});
    return reply["success"].toBool() == true;
}

const Place &openPlaceOf(const Message &message)
{
    require(message.place != nullptr, "the message was not delivered by a broker");
    if (!message.place->isOpen()) {
        throw Error(Kind::LeaseLost, "message " + clipped(message.transactionId, 100)
                                         + " has been settled or handed back already");
    }
    return *message.place;
}

std::vector<Json> ackItems(const Place &place, const Settlement &settlement)
{
    // Every message is named, because an id that repeats in a batch is told apart by counting.
    const Claim &claim = *place.claim;
    std::vector<Json> items;
    for (std::size_t index = claim.completed; index <= place.index; ++index) {
        const bool isLast = index == place.index;
        JsonWriter item;
        item.beginObject()
            .field("type", "ack")
            .field("transactionId", claim.transactionIds[index])
            .field("partitionId", claim.partitionId)
            .field("leaseId", claim.leaseId)
            .field("consumerGroup", claim.group)
            .field("status", isLast ? settlement.status : "completed");
        if (isLast && !settlement.reason.empty())
            item.field("error", clipped(settlement.reason, limits::errorBytes));
        if (isLast && settlement.delay)
            item.field("delayMs", settlement.delay->count());
        items.push_back(Access::json(item.endObject().take()));
    }
    return items;
}

void settle(Transport &transport, const Message &message, const Settlement &settlement)
{
    const Place &place = openPlaceOf(message);
    Claim &claim = *place.claim;
    const std::vector<Json> items = ackItems(place, settlement);
    const Json body =
        Json::object({{"consumerGroup", claim.group}, {"acknowledgments", Json::array(items)}});
    const Reply reply = transport.call({.target = "/api/v1/ack/batch",
                                        .body = body.text(),
                                        .repeat = Repeat::Detected,
                                        .patience = settlement.patience});
    const JsonValue result = resultsOf(reply.root(), items.size()).back();

    if (result["success"].toBool() != true) {
        claim.isReleased = true;
        throw Error(
            reply.wasRepeated() ? Kind::InDoubt : Kind::LeaseLost,
            "the ack of " + clipped(message.transactionId, 100) + " in " + message.queue
                + (reply.wasRepeated() ? " was sent again, and then refused: " : " was refused: ")
                + std::string(result["error"].text()));
    }
    if (std::string_view(settlement.status) == "completed")
        claim.completed = place.index + 1;
    else
        claim.isReleased = true;
}

void report(const ErrorHandler &handler, const Error &error)
{
    std::string text = error.what();
    try {
        if (handler)
            return handler(error);
    } catch (...) {
        text += " (and onError threw: " + caughtText() + ')';
    }
    (void)std::fprintf(stderr, "laneway: %s\n", text.c_str());
}

} // namespace laneway::client::detail
