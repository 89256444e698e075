#include "client/replyparser.h"

#include "model/text.h"

#include <charconv>
#include <memory>

namespace laneway {
namespace {

/// Spare capacity after a body, so that a SIMD parser can read it in place.
constexpr std::size_t bodyPaddingBytes = 64;

Error malformed(std::string_view what, std::string_view text)
{
    return Error::internal("the reply has a bad " + std::string(what) + ": " + clipped(text, 80));
}

Error bodyTooLarge()
{
    return Error::internal("the reply is larger than "
                           + std::to_string(ReplyParser::maxBodyBytes >> 20) + " MiB");
}

std::optional<std::size_t> parseSize(std::string_view text, int base)
{
    std::size_t size = 0;
    const char *last = std::to_address(text.end());
    const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, size, base);
    return error == std::errc() && end == last ? std::optional(size) : std::nullopt;
}

} // namespace

Result<bool> ReplyParser::feed(std::string_view bytes)
{
    while (!bytes.empty()) {
        if (m_state == State::Complete) {
            // Nothing asked for these bytes, so the next reply could not be told from them.
            m_reply.keepsAlive = false;
            break;
        }
        if (m_state == State::Body || m_state == State::UntilClose) {
            if (const Result<> read = readBody(bytes); !read)
                return read.error();
            continue;
        }

        const std::size_t end = bytes.find('\n');
        std::string_view line = bytes.substr(0, end);
        m_lineBytes += line.size() + (end == std::string_view::npos ? 0 : 1);
        if (m_lineBytes > maxHeaderBytes)
            return Error::internal("the reply's headers are too long");
        if (end == std::string_view::npos) {
            m_partialLine += line;
            break;
        }
        bytes.remove_prefix(end + 1);
        if (!m_partialLine.empty())
            line = m_partialLine += line;
        if (const Result<> read = readLine(trimmed(line)); !read)
            return read.error();
        m_partialLine.clear();
    }
    return m_state == State::Complete;
}

bool ReplyParser::endOfStream()
{
    if (m_state == State::UntilClose)
        m_state = State::Complete;
    return m_state == State::Complete;
}

HttpReply ReplyParser::take()
{
    return std::exchange(*this, {}).m_reply;
}

Result<> ReplyParser::readBody(std::string_view &bytes)
{
    const bool isSized = m_state == State::Body;
    const std::string_view part = isSized ? bytes.substr(0, m_remainingBytes) : bytes;
    if (part.size() > maxBodyBytes - m_reply.body.size())
        return bodyTooLarge();

    m_reply.body += part;
    bytes.remove_prefix(part.size());
    m_lineBytes = 0;
    if (isSized) {
        m_remainingBytes -= part.size();
        if (m_remainingBytes == 0)
            m_state = m_isChunked ? State::ChunkEnd : State::Complete;
    }
    return Done{};
}

Result<> ReplyParser::readLine(std::string_view line)
{
    switch (m_state) {
    case State::Status:
        return readStatus(line);
    case State::Headers:
        if (!line.empty())
            return readHeader(line);
        beginBody();
        break;
    case State::ChunkSize:
        return readChunkSize(line);
    case State::ChunkEnd:
        if (!line.empty())
            return malformed("chunk end", line);
        m_state = State::ChunkSize;
        break;
    default:
        if (line.empty())
            m_state = State::Complete;
    }
    return Done{};
}

Result<> ReplyParser::readStatus(std::string_view line)
{
    const bool isShaped = line.starts_with("HTTP/1.") && line.size() >= 12 && line[8] == ' '
                          && (line.size() == 12 || line[12] == ' ');
    const std::size_t status = isShaped ? parseSize(line.substr(9, 3), 10).value_or(0) : 0;
    if (status < 100)
        return malformed("status line", line);

    m_reply.status = int(status);
    m_reply.keepsAlive = line[7] != '0';
    m_reply.headers.clear();
    m_hasLength = false;
    m_isChunked = false;
    m_state = State::Headers;
    return Done{};
}

Result<> ReplyParser::readHeader(std::string_view line)
{
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos)
        return malformed("header", line);
    const std::string_view name = line.substr(0, colon);
    const std::string_view value = trimmed(line.substr(colon + 1));

    if (equalsIgnoringCase(name, "content-length")) {
        const std::optional<std::size_t> length = parseSize(value, 10);
        if (!length || (m_hasLength && *length != m_remainingBytes))
            return malformed("Content-Length", value);
        if (*length > maxBodyBytes)
            return bodyTooLarge();
        m_hasLength = true;
        m_remainingBytes = *length;
    } else if (equalsIgnoringCase(name, "transfer-encoding")) {
        if (!equalsIgnoringCase(value, "chunked"))
            return malformed("Transfer-Encoding", value);
        m_isChunked = true;
    } else if (equalsIgnoringCase(name, "connection")) {
        m_reply.keepsAlive &= !equalsIgnoringCase(value, "close");
    } else if (m_keepsHeaders) {
        m_reply.headers.emplace_back(name, value);
    }
    return Done{};
}

Result<> ReplyParser::readChunkSize(std::string_view line)
{
    const std::optional<std::size_t> size = parseSize(trimmed(line.substr(0, line.find(';'))), 16);
    if (!size)
        return malformed("chunk size", line);
    if (*size > maxBodyBytes)
        return bodyTooLarge();
    m_remainingBytes = *size;
    m_state = *size == 0 ? State::Trailers : State::Body;
    return Done{};
}

// RFC 9112, section 6.3.
void ReplyParser::beginBody()
{
    if (m_reply.status < 200) {
        m_state = State::Status;
    } else if (m_reply.status == 204 || m_reply.status == 304) {
        m_state = State::Complete;
    } else if (m_isChunked) {
        m_state = State::ChunkSize;
    } else if (m_hasLength) {
        m_reply.body.reserve(m_remainingBytes + bodyPaddingBytes);
        m_state = m_remainingBytes == 0 ? State::Complete : State::Body;
    } else {
        m_reply.keepsAlive = false;
        m_state = State::UntilClose;
    }
}

} // namespace laneway
