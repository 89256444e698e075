#include "api/messages/envelopeinput.h"

#include "model/envelope.h"
#include "model/jsonwriter.h"
#include "model/limits.h"
#include "model/text.h"

#include <algorithm>
#include <limits>

namespace laneway {
namespace {

void readHeaders(Fields &item, JsonWriter &json)
{
    const JsonValue headers = item["headers"];
    if (headers.isAbsent())
        return;
    if (!headers.isObject())
        return item.refuse("headers", "must be an object of strings");
    if (headers.size() > limits::headers)
        return item.refuse("headers", "exceed the limit of " + std::to_string(limits::headers));
    if (headers.raw().size() > limits::headerBytes)
        return item.refuse("headers",
                           "exceed the " + std::to_string(limits::headerBytes) + "-byte limit");
    for (const JsonValue header : headers) {
        if (!header.isString())
            return item.refuse("headers." + clipped(header.name(), 80), "must be a string");
    }
    json.field("headers", RawJson{headers.raw()});
}

/// Version, trace id, parent id and flags, in lower-case hex, as W3C Trace Context has them.
bool isTraceparent(std::string_view text)
{
    constexpr std::string_view shape = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
    return std::ranges::equal(text, shape, [](char given, char wanted) {
        return wanted == '-' ? given == '-'
                             : (given >= '0' && given <= '9') || (given >= 'a' && given <= 'f');
    });
}

} // namespace

std::optional<std::chrono::milliseconds> readDelay(Fields &fields)
{
    constexpr std::chrono::milliseconds longest = limits::longestDelay;
    const std::optional<std::int64_t> delay = fields.integer("delayMs", 0, longest.count());
    return delay ? std::optional(std::chrono::milliseconds(*delay)) : std::nullopt;
}

EnvelopeInput EnvelopeInput::read(Fields &item)
{
    JsonWriter members;
    readHeaders(item, members);
    if (const std::optional<std::string_view> traceparent = item.text("traceparent")) {
        if (!isTraceparent(*traceparent))
            item.refuse("traceparent", "must be a W3C trace context: 2, 32, 16 and 2 lower-case "
                                       "hex digits, joined by hyphens");
        members.field("traceparent", *traceparent);
    }
    if (const auto seconds = item.integer("ttlSeconds", 1, std::numeric_limits<int>::max()))
        members.field("ttlSeconds", *seconds);
    if (const auto priority = item.integer("priority", 0, Envelope::highestPriority))
        members.field("priority", *priority);

    const std::optional<std::chrono::milliseconds> delay = readDelay(item);
    EnvelopeInput envelope{.delay = delay.value_or(std::chrono::milliseconds()),
                           .deliverAt = item.time("deliverAt")};
    if (delay)
        members.field("delayMs", delay->count());
    if (envelope.deliverAt) {
        if (delay)
            item.refuse("deliverAt", "cannot be given together with delayMs");
        // In the clock's own nanoseconds, a far time would overflow.
        const auto today =
            std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
        if (*envelope.deliverAt > today + limits::longestDelay)
            item.refuse("deliverAt", "is more than " + std::to_string(limits::longestDelay.count())
                                         + " days ahead");
        members.field("deliverAt", formatTime(*envelope.deliverAt, Fraction::Micros));
    }
    if (members.size() > 0)
        envelope.json = JsonWriter().beginObject().fields(members).endObject().take();
    return envelope;
}

} // namespace laneway
