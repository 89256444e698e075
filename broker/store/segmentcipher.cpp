#include "store/segmentcipher.h"

namespace laneway {

Result<> encrypt(SegmentPtr &segment, std::string_view queue)
{
    if (isEncrypted(segment->body))
        return Done{};
    Result<std::string> body = KeyRing::installed()->encrypt(segment->body);
    if (!body)
        return isMissingKey(body.error()) ? noKeyFor(queue) : body.error();
    Segment copy = *segment;
    if (copy.plainBody.empty())
        copy.plainBody = std::move(copy.body);
    copy.body = std::move(*body);
    segment = std::make_shared<const Segment>(std::move(copy));
    return Done{};
}

Result<> encrypt(std::vector<SegmentPtr> &segments, std::vector<DelayedMessage> &delayed,
                 std::string_view queue)
{
    for (SegmentPtr &segment : segments) {
        if (const Result<> done = encrypt(segment, queue); !done)
            return done;
    }
    for (DelayedMessage &message : delayed) {
        if (const Result<> done = encrypt(message.segment, queue); !done)
            return done;
    }
    return Done{};
}

} // namespace laneway
