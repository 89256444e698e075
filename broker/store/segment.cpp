#include "store/segment.h"

#include "model/envelope.h"
#include "store/keyring.h"

#include <zstd.h>

#include <algorithm>
#include <array>

namespace laneway {
namespace {

constexpr char formatVersion = 1;
/// A third is that of keyring.cpp.
enum Codec : char { Plain = 0, Zstd = 1 };
constexpr std::size_t headerBytes = 2;

/// SQL relies on the first limit. The second keeps small what a pop of one message must expand.
constexpr int mostMessages = 1000;
constexpr std::size_t mostBytes = std::size_t(128) << 10;
/// Below this, compressing costs more than the bytes it saves.
constexpr std::size_t smallBytes = 1024;
/// How much of one push is also kept uncompressed, which only spares its readers the expanding.
constexpr std::size_t mostPlainBytes = std::size_t(4) << 20;
constexpr std::size_t mostExpandedBytes = std::size_t(1) << 30;

/// A frame is the message id, then tagged fields, of which the payload is the last.
enum Tag : char { Payload = 0, TransactionId = 1, TraceId = 2, ProducerSub = 3, EnvelopeJson = 4 };

constexpr std::array optionalFields{std::pair(TraceId, &Message::traceId),
                                    std::pair(ProducerSub, &Message::producerSub),
                                    std::pair(EnvelopeJson, &Message::envelope)};

void putField(std::string &out, Tag tag, std::string_view bytes)
{
    out += char(tag);
    std::size_t length = bytes.size();
    for (; length >= 0x80; length >>= 7)
        out += char(length | 0x80);
    out += char(length);
    out += bytes;
}

std::optional<std::pair<char, std::string_view>> takeField(std::string_view &rest)
{
    constexpr std::size_t longestLength = 5;
    std::uint64_t length = 0;
    for (std::size_t at = 1; at <= longestLength && at < rest.size(); ++at) {
        length |= std::uint64_t(rest[at] & 0x7F) << (7 * (at - 1));
        if ((rest[at] & 0x80) != 0)
            continue;
        if (length > rest.size() - at - 1)
            break;
        const std::pair field(rest.front(), rest.substr(at + 1, length));
        rest.remove_prefix(at + 1 + length);
        return field;
    }
    return std::nullopt;
}

/// Leaves the transaction id null if the frame has none.
std::optional<Message> takeFrame(std::string_view &rest)
{
    if (rest.size() < Uuid::size)
        return std::nullopt;
    Message message{.id = Uuid::fromBytes(rest)};
    rest.remove_prefix(Uuid::size);
    while (const auto field = takeField(rest)) {
        const auto [tag, bytes] = *field;
        if (tag == Payload) {
            message.payload = bytes;
            return message;
        }
        if (tag == TransactionId)
            message.transactionId = bytes;
        // A field of a later version is passed over.
        for (const auto &[known, member] : optionalFields) {
            if (tag == known)
                message.*member = bytes;
        }
    }
    return std::nullopt;
}

/// Takes note of the envelope of the segment's last message.
void noteEnvelope(Segment &segment, const Envelope &envelope)
{
    int &shortest = segment.shortestTtlSeconds;
    if (envelope.ttlSeconds > 0 && (shortest == 0 || envelope.ttlSeconds < shortest))
        shortest = envelope.ttlSeconds;
    if (const auto priority = std::size_t(envelope.priority); priority > 0) {
        segment.priorityEnds.resize(std::max(segment.priorityEnds.size(), priority));
        segment.priorityEnds[priority - 1] = segment.count();
    }
}

/// Empty if compressing does not pay.
std::string compressed(std::string_view frames)
{
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    constexpr int level = 1;
    const std::size_t room = frames.size() - frames.size() / 8;
    const auto buffer = std::make_unique_for_overwrite<char[]>(room);
    const std::size_t size =
        ZSTD_compressCCtx(context.get(), buffer.get(), room, frames.data(), frames.size(), level);
    if (ZSTD_isError(size) != 0)
        return {};
    return std::string{formatVersion, Zstd}.append(buffer.get(), size);
}

std::unique_ptr<std::string> expanded(std::string_view packed)
{
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    const unsigned long long size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    if (size > mostExpandedBytes)
        return nullptr;
    auto frames = std::make_unique<std::string>(size, '\0');
    if (ZSTD_decompressDCtx(context.get(), frames->data(), size, packed.data(), packed.size())
        != size)
        return nullptr;
    return frames;
}

} // namespace

std::size_t Segment::memoryBytes() const
{
    return sizeof *this + body.capacity() + plainBody.capacity()
           + hashes.capacity() * sizeof(IdHash);
}

void SegmentWriter::add(const Message &message, const IdHash &hash)
{
    std::string &frames = m_open.body;
    if (m_open.count() == mostMessages || frames.size() + message.payload.size() > mostBytes)
        seal();
    if (frames.empty())
        frames = {formatVersion, Plain};

    const std::size_t begun = frames.size();
    frames += message.id.view();
    if (message.transactionId.size() != sizeof(Uuid::Text)
        || message.transactionId != std::string_view(message.id.text()))
        putField(frames, TransactionId, message.transactionId);
    for (const auto &[tag, member] : optionalFields) {
        if (!(message.*member).empty())
            putField(frames, tag, message.*member);
    }
    putField(frames, Payload, message.payload);

    m_open.hashes.push_back(hash);
    if (!message.envelope.empty())
        noteEnvelope(m_open, Envelope::read(message.envelope));
    m_open.widestBytes = std::max(m_open.widestBytes, int(frames.size() - begun));
}

std::vector<SegmentPtr> SegmentWriter::finish()
{
    seal();
    return std::exchange(m_sealed, {});
}

void SegmentWriter::seal()
{
    if (m_open.hashes.empty())
        return;
    const std::string_view frames = std::string_view(m_open.body).substr(headerBytes);
    m_open.rawBytes = int(frames.size());
    if (std::string packed = frames.size() < smallBytes ? "" : compressed(frames); !packed.empty())
        m_open.plainBody = std::exchange(m_open.body, std::move(packed));
    if (m_sealed.size() * mostBytes + frames.size() > mostPlainBytes)
        std::string().swap(m_open.plainBody);
    m_sealed.push_back(std::make_shared<const Segment>(std::exchange(m_open, {})));
}

Result<SegmentReader> SegmentReader::open(std::string_view body)
{
    const auto damaged = [] { return Error::internal("a stored segment is damaged"); };
    SegmentReader reader;
    if (isEncrypted(body)) {
        Result<std::string> decrypted = KeyRing::installed()->decrypt(body);
        if (!decrypted)
            return decrypted.error();
        reader.m_expanded = std::make_unique<std::string>(std::move(*decrypted));
        body = *reader.m_expanded;
    }
    if (body.size() < headerBytes)
        return damaged();
    if (body[0] != formatVersion || (body[1] != Plain && body[1] != Zstd))
        return Error::internal("a stored segment has a format that this broker does not know");

    std::string_view frames = body.substr(headerBytes);
    if (body[1] == Zstd) {
        reader.m_expanded = expanded(frames);
        if (!reader.m_expanded)
            return damaged();
        frames = *reader.m_expanded;
    }
    while (!frames.empty()) {
        const std::optional<Message> message = takeFrame(frames);
        if (!message)
            return damaged();
        reader.m_messages.push_back(*message);
    }
    for (Message &message : reader.m_messages) {
        if (message.transactionId.data() != nullptr)
            continue;
        reader.m_mintedIds.reserve(reader.m_messages.size());
        message.transactionId = reader.m_mintedIds.emplace_back(message.id.text());
    }
    return reader;
}

} // namespace laneway
