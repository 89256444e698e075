#pragma once

#include "model/jsonwriter.h"
#include "model/message.h"

// Messages as the operations API shows them. Each function adds members to an open object.

namespace laneway {

/// A message and where it is stored. It points into what it was read from.
struct FoundMessage {
    std::string_view queue;
    std::string_view partition;
    std::int64_t offset = 0;
    Timestamp createdAt;
    /// The groups that it is addressed to, as a JSON array; `null` for all.
    std::string_view audienceJson = "null";
    Message message;
};

/// `preview`, the first 200 characters, and `payloadBytes`.
void writePreview(JsonWriter &json, std::string_view payload);

/// `messageId`, `transactionId` and the preview.
void writeBrief(JsonWriter &json, const Message &message);

/// `envelope`: what the message has beside its ids and payload, and when it expires.
void writeEnvelope(JsonWriter &json, const Message &message, Timestamp createdAt);

/// `payload`, as a string that holds its exact text, and the envelope.
void writeContent(JsonWriter &json, const Message &message, Timestamp createdAt);

/// Its address, time, audience and brief.
void writeMessageRow(JsonWriter &json, const FoundMessage &found);

} // namespace laneway
