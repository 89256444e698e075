#pragma once

#include "model/idhash.h"
#include "model/message.h"
#include "model/result.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace laneway {

/// Consecutive messages of one partition, encoded. docs/architecture.md gives the format.
struct Segment {
    /// What is stored: compressed, unless it is small, and then encrypted if its queue is flagged.
    std::string body;
    /// The same in a form that is cheaper to decode, if this broker has had one.
    std::string plainBody;
    /// One for each message.
    std::vector<IdHash> hashes;
    /// The size of all its frames, and of the largest. Zero for a segment that was read back.
    int rawBytes = 0;
    int widestBytes = 0;
    /// The shortest time to live among its messages, or zero.
    int shortestTtlSeconds = 0;
    /// For each priority from 1 up to its highest, how many messages there are up to and with the
    /// last one that has it.
    std::vector<int> priorityEnds;

    [[nodiscard]] int count() const { return int(hashes.size()); }
    /// The body that is cheapest to decode.
    [[nodiscard]] std::string_view readableBody() const
    {
        return plainBody.empty() ? body : plainBody;
    }
    [[nodiscard]] std::size_t memoryBytes() const;
};

using SegmentPtr = std::shared_ptr<const Segment>;

/// Encodes a partition's messages in order, cutting them into segments of bounded size.
class SegmentWriter
{
public:
    /// `hash` is that of the message's transaction id. No two messages may share one.
    void add(const Message &message, const IdHash &hash);
    [[nodiscard]] std::vector<SegmentPtr> finish();

private:
    void seal();

    Segment m_open;
    std::vector<SegmentPtr> m_sealed;
};

/// The messages of a segment body.
class SegmentReader
{
public:
    /// The messages may point into `body`, which must outlive them. Fails if it is damaged, of
    /// a later format, or encrypted with a key that is not installed.
    static Result<SegmentReader> open(std::string_view body);

    [[nodiscard]] std::span<const Message> messages() const { return m_messages; }

private:
    /// The body decrypted or expanded, if it had to be.
    std::unique_ptr<std::string> m_expanded;
    /// The transaction ids that were stored as "the same as the message id".
    std::vector<Uuid::Text> m_mintedIds;
    std::vector<Message> m_messages;
};

} // namespace laneway
