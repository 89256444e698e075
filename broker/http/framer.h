#pragma once

#include "http/requesthead.h"

#include <string>
#include <string_view>

namespace laneway {

/// Cuts a connection's bytes into bounded requests. It does no I/O, and its results do not depend
/// on how the bytes are split.
class Framer
{
public:
    struct Limits {
        std::size_t headBytes = 0;
        std::size_t bodyBytes = 0;
        /// The room first asked for a chunked body. One that outgrows it asks for `bodyBytes`.
        std::size_t firstChunkedBytes = 0;
    };

    enum class Status {
        NeedsInput,
        /// No more of the body is taken until grantRoom(). Every request asks at least once.
        NeedsRoom,
        /// head() and takeBody() give the request; next() moves on.
        Complete,
        /// Final: see refusal().
        Refused,
    };

    explicit Framer(Limits limits) : m_limits(limits) {}

    /// Removes from `input` what it can use, which is all of it if the result is NeedsInput.
    Status consume(std::string_view &input);

    /// The most that the body will hold if room is granted.
    [[nodiscard]] std::size_t roomWanted() const { return m_room; }
    void grantRoom();

    /// Whether a request has begun. Empty lines between requests begin none.
    [[nodiscard]] bool isMidRequest() const { return m_stage != Stage::Head || !m_text.empty(); }
    [[nodiscard]] const RequestHead &head() const { return m_head; }
    [[nodiscard]] std::string takeBody() { return std::move(m_body); }
    [[nodiscard]] const Refusal &refusal() const { return m_refusal; }
    void next();

private:
    enum class Stage { Head, Room, Data, ChunkSize, ChunkEnd, Trailer, Complete, Refused };

    void readHead(std::string_view &input);
    void acceptHead();
    void readData(std::string_view &input);
    void readChunkLine(std::string_view &input);
    void acceptChunkSize(std::string_view line);
    void refuse(Refusal refusal);
    void refuseLargeBody();

    Limits m_limits;
    Stage m_stage = Stage::Head;
    RequestHead m_head;
    Refusal m_refusal;
    /// The head, or the line of chunk framing, so far.
    std::string m_text;
    std::string m_body;
    std::size_t m_room = 0;
    /// Of the body, or of the current chunk.
    std::size_t m_bytesLeft = 0;
    /// Chunk extensions and trailers, which are dropped but must still be bounded.
    std::size_t m_droppedBytes = 0;
};

} // namespace laneway
