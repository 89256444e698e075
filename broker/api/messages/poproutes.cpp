#include "api/auth/tenancy.h"
#include "api/input.h"
#include "api/routes.h"
#include "model/jsonwriter.h"
#include "model/names.h"
#include "store/async.h"

#include <algorithm>
#include <limits>

namespace laneway {
namespace {

constexpr std::int64_t most = std::numeric_limits<int>::max();

/// The engine asks on its own thread, and the connection is on that of `home`.
QCoro::Task<> awaitRoom(const Call &call, QObject *home, std::size_t bytes)
{
    QObject *engine = QAbstractEventDispatcher::instance();
    co_await resumeOn(home);
    co_await call.request.awaitRoom(bytes);
    co_await resumeOn(engine);
}

void readTerms(const Call &call, Parameters &parameters, PopRequest &pop)
{
    const EngineOptions &options = call.engine.options();
    pop.tenant = call.tenant;
    pop.hangUp = call.request.hangUp;
    pop.awaitRoom = [&call, home = QAbstractEventDispatcher::instance()](std::size_t bytes) {
        return awaitRoom(call, home, bytes);
    };
    pop.group = parameters.name("consumerGroup").value_or(queueModeGroup);
    pop.worker = parameters.name("worker").value_or(call.request.peerAddress);
    pop.autoAck = parameters.flag("autoAck").value_or(false);
    pop.batch = int(std::clamp<std::int64_t>(parameters.integer("batch").value_or(200), 1, most));

    const std::int64_t partitions = parameters.integer("partitions").value_or(1);
    pop.maxPartitions = int(partitions > 0 ? std::min(partitions, most) : most);
    if (const std::int64_t seconds = parameters.integer("leaseSeconds").value_or(0); seconds > 0)
        pop.leaseSeconds = int(std::min(seconds, most));
    const std::int64_t timeout =
        parameters.integer("timeout").value_or(options.defaultPopTimeout.count());
    if (parameters.flag("wait").value_or(false))
        pop.patience = std::chrono::milliseconds(std::clamp<std::int64_t>(timeout, 0, most));

    const Result<Subscription> subscription = Subscription::parse(
        pop.group, parameters.text("subscriptionMode").value_or(""),
        parameters.text("subscriptionFrom").value_or(""),
        options.subscribeToAllByDefault ? Subscription::Mode::All : Subscription::Mode::New);
    if (subscription)
        pop.subscription = *subscription;
    else
        parameters.refuse(subscription.error().message);
}

Result<MessageFilter> parseFilter(std::string_view text, PopRequest::Route route)
{
    if (route == PopRequest::Route::Partition)
        return Error::invalid(
            "filter belongs to a subscription, which the partition route does not make");
    const Result<JsonDocument> document = JsonDocument::parse(text);
    if (!document)
        return Error::invalid("filter: " + document.error().message);
    return MessageFilter::parse(document->root());
}

void writeOptional(JsonWriter &json, std::string_view key, std::string_view text)
{
    text.empty() ? json.field(key, nullptr) : json.field(key, text);
}

Result<Reply> render(const Call &call, const Delivery &delivery, std::string_view queue,
                     std::string_view group)
{
    if (delivery.parts.empty())
        return Reply::noContent();
    const auto addressOf = [&](const Delivery::Part &part) {
        JsonWriter address;
        address.field("partition", part.partition)
            .field("partitionId", call.engine.partitionIds().toUuid(part.span.partitionId))
            .field("consumerGroup", group);
        delivery.leaseId ? address.field("leaseId", *delivery.leaseId)
                         : address.field("leaseId", "");
        return address;
    };

    std::int64_t count = 0;
    JsonWriter json;
    json.beginObject()
        .field("success", true)
        .field("queue", queue)
        .fields(addressOf(delivery.parts.front()))
        .field("partitionsClaimed", delivery.parts.size())
        .key("messages")
        .beginArray();
    for (const Delivery::Part &part : delivery.parts) {
        const JsonWriter address = addressOf(part);
        JsonWriter shared;
        std::optional<Timestamp> sharedTime;
        const auto write = [&](const Message &message, std::int64_t offset, Timestamp writtenAt) {
            if (!part.offsets.empty() && !std::ranges::binary_search(part.offsets, offset))
                return;
            ++count;
            if (offset == part.span.first) {
                const std::size_t each = std::min<std::size_t>(message.payload.size(), 4096) + 450;
                json.reserve(json.size() + each * std::size_t(part.span.end - offset));
            }
            if (std::exchange(sharedTime, writtenAt) != writtenAt) {
                shared = address;
                shared.field("createdAt", formatTime(writtenAt, Fraction::Micros))
                    .field("queue", part.queue);
            }
            json.beginObject()
                .field("id", message.id)
                .field("transactionId", message.transactionId)
                .field("data", RawJson{message.payload})
                .field("offset", offset)
                .field("deliveryAttempt", std::max(part.deliveries.of(offset), 1))
                .fields(shared);
            if (message.envelope.size() > 2)
                json.value(RawJson{message.envelope.substr(1, message.envelope.size() - 2)});
            writeOptional(json, "traceId", message.traceId);
            writeOptional(json, "producerSub", message.producerSub);
            json.endObject();
        };
        if (const Result<> written = forEachMessage(part.span, write); !written)
            return written.error();
    }
    Reply reply = Reply::json(json.endArray().endObject().take());
    // A gateway meters by this, and so need not read the body.
    if (claimsGateway(call.request))
        reply.headers.emplace_back("X-Laneway-Messages", std::to_string(count));
    return reply;
}

template <PopRequest::Route route>
QCoro::Task<Result<Reply>> pop(const Call &call)
{
    Parameters parameters(call);
    PopRequest request{.route = route};
    if (route == PopRequest::Route::Discovery) {
        request.namespaceLabel = parameters.name("namespace").value_or("");
        request.taskLabel = parameters.name("task").value_or("");
        if (parameters && request.namespaceLabel.empty() && request.taskLabel.empty()) {
            co_return Reply::json(
                R"({"success":false,"error":"namespace or task is required","messages":[]})", 400);
        }
    } else {
        request.queue = parameters.nameArgument(0, "queue");
        if (route == PopRequest::Route::Partition)
            request.partition = parameters.nameArgument(1, "partition");
    }
    readTerms(call, parameters, request);
    if (!parameters)
        co_return parameters.error();
    if (const std::optional<std::string_view> text = parameters.text("filter")) {
        Result<MessageFilter> filter = parseFilter(*text, route);
        if (!filter)
            co_return filter.error();
        request.filter = std::move(*filter);
    }

    const Result<Delivery> delivery = co_await call.engine.pop(request);
    if (!delivery)
        co_return delivery.error();
    co_return render(call, *delivery, request.queue, request.group);
}

} // namespace

void addPopRoutes(Routes &routes)
{
    using enum PopRequest::Route;
    routes.push_back({"GET", "/api/v1/pop/queue/:queue", Access::ReadWrite, pop<Queue>});
    routes.push_back({"GET", "/api/v1/pop/queue/:queue/partition/:partition", Access::ReadWrite,
                      pop<Partition>});
    routes.push_back({"GET", "/api/v1/pop", Access::ReadWrite, pop<Discovery>});
}

} // namespace laneway
