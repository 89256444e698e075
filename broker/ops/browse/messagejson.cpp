#include "ops/browse/messagejson.h"

#include "model/envelope.h"

namespace laneway {

void writePreview(JsonWriter &json, std::string_view payload)
{
    constexpr int previewCharacters = 200;
    std::size_t end = 0;
    for (int begun = 0; end < payload.size(); ++end) {
        const bool beginsCharacter = (payload[end] & 0xC0) != 0x80;
        if (beginsCharacter && ++begun > previewCharacters)
            break;
    }
    json.field("preview", payload.substr(0, end)).field("payloadBytes", payload.size());
}

void writeBrief(JsonWriter &json, const Message &message)
{
    json.field("messageId", message.id).field("transactionId", message.transactionId);
    writePreview(json, message.payload);
}

void writeEnvelope(JsonWriter &json, const Message &message, Timestamp createdAt)
{
    json.key("envelope").beginObject();
    if (message.envelope.size() > 2)
        json.value(RawJson{message.envelope.substr(1, message.envelope.size() - 2)});
    if (const std::chrono::seconds ttl(Envelope::read(message.envelope).ttlSeconds);
        ttl.count() > 0)
        json.field("expiresAt", formatTime(createdAt + ttl, Fraction::Millis));
    if (!message.traceId.empty())
        json.field("traceId", message.traceId);
    if (!message.producerSub.empty())
        json.field("producerSub", message.producerSub);
    json.endObject();
}

void writeContent(JsonWriter &json, const Message &message, Timestamp createdAt)
{
    writeEnvelope(json.field("payload", message.payload), message, createdAt);
}

void writeMessageRow(JsonWriter &json, const FoundMessage &found)
{
    json.field("queue", found.queue)
        .field("partition", found.partition)
        .field("offset", found.offset)
        .field("createdAt", formatTime(found.createdAt, Fraction::Millis))
        .field("audience", RawJson{found.audienceJson});
    writeBrief(json, found.message);
}

} // namespace laneway
