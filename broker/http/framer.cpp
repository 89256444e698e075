#include "http/framer.h"

#include "http/syntax.h"
#include "model/text.h"

#include <charconv>

namespace laneway {

namespace {

/// A chunk's size line without extensions: 16 digits and CRLF.
constexpr std::size_t plainChunkLineBytes = 18;
constexpr std::size_t doublingBytes = std::size_t(4) << 20;

/// Moves input to `text` up to the end of a line, and says whether it got there. It stops one byte
/// past `maxBytes`.
bool appendLine(std::string &text, std::string_view &input, std::size_t maxBytes)
{
    const std::string_view allowed = input.substr(0, maxBytes + 1 - text.size());
    const std::size_t newline = allowed.find('\n');
    const std::size_t count = newline == std::string_view::npos ? allowed.size() : newline + 1;
    text.append(allowed.substr(0, count));
    input.remove_prefix(count);
    return newline != std::string_view::npos;
}

std::string overLimit(std::string_view what, std::size_t limit)
{
    return std::string(what) + " is larger than the limit of " + std::to_string(limit) + " bytes";
}

} // namespace

Framer::Status Framer::consume(std::string_view &input)
{
    while (true) {
        if (m_stage == Stage::Room)
            return Status::NeedsRoom;
        if (m_stage == Stage::Complete)
            return Status::Complete;
        if (m_stage == Stage::Refused)
            return Status::Refused;
        if (input.empty())
            return Status::NeedsInput;

        if (m_stage == Stage::Head)
            readHead(input);
        else if (m_stage == Stage::Data)
            readData(input);
        else
            readChunkLine(input);
    }
}

void Framer::grantRoom()
{
    if (!m_head.chunked)
        m_body.reserve(m_room);
    if (m_bytesLeft > 0)
        m_stage = Stage::Data;
    else
        m_stage = m_head.chunked ? Stage::ChunkSize : Stage::Complete;
}

void Framer::next()
{
    m_stage = Stage::Head;
    m_head = {};
    // Swapping frees the memory, which the budget no longer counts.
    std::string().swap(m_body);
    m_text.clear();
    m_droppedBytes = 0;
}

void Framer::readHead(std::string_view &input)
{
    if (m_text.empty()) {
        if (input.front() == '\r' || input.front() == '\n') {
            input.remove_prefix(1);
            return;
        }
        // Other protocols, such as TLS, may never send a line end.
        if (!syntax::isToken(input.substr(0, 1)))
            return refuse({400, "this is not a plain HTTP request"});
    }

    appendLine(m_text, input, m_limits.headBytes);
    if (m_text.size() > m_limits.headBytes) {
        if (m_text.find('\n') == std::string::npos)
            return refuse({414, overLimit("the request line", m_limits.headBytes)});
        return refuse({431, overLimit("the request head", m_limits.headBytes)});
    }
    if (m_text.ends_with("\n\r\n") || m_text.ends_with("\n\n"))
        acceptHead();
}

void Framer::acceptHead()
{
    auto parsed = parseRequestHead(m_text);
    m_text.clear();
    if (auto *refusal = std::get_if<Refusal>(&parsed))
        return refuse(std::move(*refusal));

    m_head = std::get<RequestHead>(std::move(parsed));
    if (m_head.contentLength > m_limits.bodyBytes)
        return refuseLargeBody();
    m_bytesLeft = m_head.contentLength;
    m_room = m_head.chunked ? std::min(m_limits.firstChunkedBytes, m_limits.bodyBytes)
                            : m_head.contentLength;
    m_stage = Stage::Room;
}

void Framer::readData(std::string_view &input)
{
    const std::string_view data = input.substr(0, m_bytesLeft);
    // Doubling a large chunked body would take more than its room.
    if (m_body.size() + data.size() > doublingBytes)
        m_body.reserve(m_room);
    m_body.append(data);
    input.remove_prefix(data.size());
    m_bytesLeft -= data.size();
    if (m_bytesLeft == 0)
        m_stage = m_head.chunked ? Stage::ChunkEnd : Stage::Complete;
}

void Framer::readChunkLine(std::string_view &input)
{
    const std::size_t free = m_stage == Stage::Trailer ? 2 : plainChunkLineBytes;
    const std::size_t maxBytes = free + m_limits.headBytes - m_droppedBytes;
    const bool ended = appendLine(m_text, input, maxBytes);
    if (m_stage == Stage::ChunkEnd && !std::string_view("\r\n").starts_with(m_text))
        return refuse({400, "a chunk is not as long as its size says"});
    if (m_text.size() > maxBytes)
        return refuse({431, overLimit("the text of chunk lines and trailers", m_limits.headBytes)});
    if (!ended)
        return;

    // A proxy that reads a bare CR or LF differently would disagree on where the request ends.
    const std::string_view line = std::string_view(m_text).substr(0, m_text.size() - 2);
    if (!m_text.ends_with("\r\n") || std::ranges::any_of(line, syntax::isControl))
        return refuse({400, "each line of a chunked body must end in CRLF"});
    m_droppedBytes += m_text.size() - std::min(m_text.size(), free);

    if (m_stage == Stage::ChunkSize)
        acceptChunkSize(line);
    else if (m_stage == Stage::ChunkEnd)
        m_stage = Stage::ChunkSize;
    else if (line.empty())
        m_stage = Stage::Complete;
    m_text.clear();
}

void Framer::acceptChunkSize(std::string_view line)
{
    std::size_t size = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), size, 16);
    const std::string_view rest = trimmed(line.substr(std::size_t(end - line.data())));
    if (error == std::errc::invalid_argument || !(rest.empty() || rest.starts_with(';')))
        return refuse({400, "malformed chunk size"});
    if (error == std::errc::result_out_of_range || size > m_limits.bodyBytes - m_body.size())
        return refuseLargeBody();

    m_bytesLeft = size;
    if (m_body.size() + size > m_room) {
        m_room = m_limits.bodyBytes;
        m_stage = Stage::Room;
    } else {
        m_stage = size > 0 ? Stage::Data : Stage::Trailer;
    }
}

void Framer::refuse(Refusal refusal)
{
    m_refusal = std::move(refusal);
    m_stage = Stage::Refused;
}

void Framer::refuseLargeBody()
{
    refuse({413, overLimit("the request body", m_limits.bodyBytes)});
}

} // namespace laneway
