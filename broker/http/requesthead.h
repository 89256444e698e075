#pragma once

#include "http/request.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

namespace laneway {

/// Why a connection's bytes are not a request that can be served. Nothing after them can be framed.
struct Refusal {
    int status = 400;
    std::string message;
};

/// A request line and headers, checked against RFC 9112.
struct RequestHead {
    /// Qt's header parser takes no more.
    static constexpr std::size_t maxHeaders = 100;

    std::string method;
    /// As it was sent, from its first '/'.
    std::string target;
    /// The header lines, each ending in CRLF, without those that the fields below stand for.
    std::string headerLines;
    /// Saturates instead of overflowing.
    std::size_t contentLength = 0;
    bool chunked = false;
    bool expectsContinue = false;
    bool keepAlive = true;
    bool isHttp10 = false;

    /// `headerLines` as Request::headers has them.
    [[nodiscard]] NamedValues headers() const;

    bool operator==(const RequestHead &) const = default;
};

/// Parses lines that end in CRLF or LF, up to an empty one.
[[nodiscard]] std::variant<RequestHead, Refusal> parseRequestHead(std::string_view text);

} // namespace laneway
