#pragma once

#include "model/result.h"

#include <string>
#include <string_view>
#include <vector>

namespace laneway {

struct HttpReply {
    int status = 0;
    std::string body;
    /// Whether the connection can carry another request.
    bool keepsAlive = true;
    /// Empty unless the parser was asked to keep them. Those that frame the message are left out.
    std::vector<std::pair<std::string, std::string>> headers;
};

/// Reads one HTTP/1.x reply, to any method but HEAD, from bytes that arrive in pieces.
class ReplyParser
{
public:
    static constexpr std::size_t maxHeaderBytes = std::size_t(64) << 10;
    static constexpr std::size_t maxBodyBytes = std::size_t(256) << 20;

    /// Returns whether the reply is complete. Interim (1xx) replies are skipped.
    Result<bool> feed(std::string_view bytes);

    /// Keeps the headers of the reply that is about to be read.
    void keepHeaders() { m_keepsHeaders = true; }

    /// A chunked reply as far as it has come, once its headers are read; otherwise null. The caller
    /// may empty its body, which then grows again.
    [[nodiscard]] HttpReply *streamed()
    {
        const bool isPastHead = m_state != State::Status && m_state != State::Headers;
        return m_isChunked && isPastHead ? &m_reply : nullptr;
    }

    /// Says that the server hung up. Returns whether that completes the reply.
    [[nodiscard]] bool endOfStream();

    /// Hands over the complete reply, and starts afresh.
    [[nodiscard]] HttpReply take();

private:
    enum class State { Status, Headers, Body, ChunkSize, ChunkEnd, Trailers, UntilClose, Complete };

    Result<> readBody(std::string_view &bytes);
    Result<> readLine(std::string_view line);
    Result<> readStatus(std::string_view line);
    Result<> readHeader(std::string_view line);
    Result<> readChunkSize(std::string_view line);
    void beginBody();

    State m_state = State::Status;
    HttpReply m_reply;
    std::string m_partialLine;
    /// Bytes of lines since the last byte of body.
    std::size_t m_lineBytes = 0;
    /// What is left of the body or of the current chunk.
    std::size_t m_remainingBytes = 0;
    bool m_hasLength = false;
    bool m_isChunked = false;
    bool m_keepsHeaders = false;
};

} // namespace laneway
