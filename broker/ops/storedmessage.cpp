#include "ops/storedmessage.h"

#include "store/segment.h"

namespace laneway {
namespace {

std::optional<std::string> unlessEmpty(std::string_view text)
{
    return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

std::string_view orEmpty(const std::optional<std::string> &text)
{
    return text ? std::string_view(*text) : std::string_view();
}

} // namespace

Result<StoredMessage> StoredMessage::read(const Result<SegmentReader> &segment, std::int64_t index)
{
    if (!segment)
        return segment.error();
    if (std::size_t(index) >= segment->messages().size())
        return Error::internal("a stored segment holds fewer messages than its row says");
    const Message &message = segment->messages()[std::size_t(index)];
    return StoredMessage{.id = message.id,
                         .transactionId = std::string(message.transactionId),
                         .payload = std::string(message.payload),
                         .traceId = unlessEmpty(message.traceId),
                         .producerSub = unlessEmpty(message.producerSub),
                         .envelope = std::string(message.envelope)};
}

std::int64_t StoredMessage::bytes() const
{
    return std::int64_t(transactionId.size() + payload.size() + orEmpty(traceId).size()
                        + orEmpty(producerSub).size() + envelope.size() + orEmpty(error).size());
}

Message StoredMessage::view() const
{
    return {id, transactionId, payload, orEmpty(traceId), orEmpty(producerSub), envelope};
}

} // namespace laneway
