#include "http/requesthead.h"

#include "http/syntax.h"
#include "model/text.h"

#include <charconv>
#include <limits>
#include <optional>

namespace laneway {

using namespace syntax;

namespace {

using Fault = std::optional<Refusal>;

std::string_view takeLine(std::string_view &text)
{
    std::string_view line = takeUntil(text, '\n');
    if (line.ends_with('\r'))
        line.remove_suffix(1);
    return line;
}

bool listContains(std::string_view list, std::string_view word)
{
    while (!list.empty()) {
        if (equalsIgnoringCase(trimmed(takeUntil(list, ',')), word))
            return true;
    }
    return false;
}

class HeadParser
{
public:
    std::variant<RequestHead, Refusal> parse(std::string_view text)
    {
        m_head.headerLines.reserve(text.size());
        Fault fault = requestLine(takeLine(text));
        for (auto line = takeLine(text); !fault && !line.empty(); line = takeLine(text))
            fault = headerLine(line);
        if (!fault)
            fault = finish();
        if (fault)
            return std::move(*fault);
        return std::move(m_head);
    }

private:
    Fault requestLine(std::string_view line)
    {
        const std::string_view method = takeUntil(line, ' ');
        const std::size_t lastSpace = line.rfind(' ');
        if (!isToken(method) || lastSpace == std::string_view::npos || hasControlCharacter(line))
            return Refusal{400, "malformed request line"};
        if (std::ranges::any_of(method, [](char c) { return c >= 'a' && c <= 'z'; }))
            return Refusal{400, "the method must be in upper case"};
        m_head.method = method;

        const std::string_view version = line.substr(lastSpace + 1);
        if (version.size() != 8 || !version.starts_with("HTTP/") || !isDigit(version[5])
            || version[6] != '.' || !isDigit(version[7]))
            return Refusal{400, "malformed HTTP version in the request line"};
        if (version[5] != '1')
            return Refusal{505, "only HTTP/1.1 and HTTP/1.0 are served"};
        m_head.isHttp10 = version[7] == '0';
        return target(line.substr(0, lastSpace));
    }

    Fault target(std::string_view text)
    {
        if (!text.starts_with('/')) {
            const std::string_view scheme = takeUntil(text, ':');
            if (!(equalsIgnoringCase(scheme, "http") || equalsIgnoringCase(scheme, "https"))
                || !text.starts_with("//"))
                return Refusal{400, "the request target must be a path or an http URL"};
            text.remove_prefix(2);
            m_authority = text.substr(0, text.find_first_of("/?"));
            text.remove_prefix(m_authority->size());
            if (!text.starts_with('/'))
                m_head.target = '/';
        }
        m_head.target += text;
        return std::nullopt;
    }

    Fault headerLine(std::string_view line)
    {
        if (++m_headerCount > RequestHead::maxHeaders) {
            return Refusal{431, "the request has more than the limit of "
                                    + std::to_string(RequestHead::maxHeaders) + " headers"};
        }
        const std::size_t colon = line.find(':');
        const std::string_view name = line.substr(0, colon);
        if (colon == std::string_view::npos || !isToken(name)
            || std::ranges::any_of(line, isControl)) {
            // What follows the first word may be a secret.
            return Refusal{400,
                           "malformed header line: " + clipped(name.substr(0, name.find(' ')), 60)};
        }
        const std::string_view value = trimmed(line.substr(colon + 1));

        if (equalsIgnoringCase(name, "content-length"))
            return contentLength(value);
        if (equalsIgnoringCase(name, "transfer-encoding"))
            return transferEncoding(value);
        if (equalsIgnoringCase(name, "host")) {
            if (m_host)
                return Refusal{400, "the request has more than one Host header"};
            m_host = value;
        } else if (equalsIgnoringCase(name, "expect")) {
            if (!equalsIgnoringCase(value, "100-continue"))
                return Refusal{417, "the only Expect that is served is 100-continue"};
            m_head.expectsContinue = !m_head.isHttp10;
        } else if (equalsIgnoringCase(name, "connection")) {
            m_asksToClose |= listContains(value, "close");
            m_asksToKeepAlive |= listContains(value, "keep-alive");
        } else if (!equalsIgnoringCase(name, "upgrade")) {
            m_head.headerLines.append(line).append("\r\n");
        }
        return std::nullopt;
    }

    Fault contentLength(std::string_view value)
    {
        if (value.empty() || !std::ranges::all_of(value, isDigit))
            return Refusal{400, "Content-Length must be a whole number"};
        // from_chars leaves this alone on overflow.
        std::size_t length = std::numeric_limits<std::size_t>::max();
        std::from_chars(value.data(), value.data() + value.size(), length);
        if (m_hasLength && length != m_head.contentLength)
            return Refusal{400, "the request has Content-Length headers that disagree"};
        m_hasLength = true;
        m_head.contentLength = length;
        return std::nullopt;
    }

    Fault transferEncoding(std::string_view value)
    {
        const std::string_view last = trimmed(value.substr(value.rfind(',') + 1));
        if (m_head.isHttp10)
            return Refusal{400, "HTTP/1.0 has no Transfer-Encoding"};
        if (m_head.chunked || !equalsIgnoringCase(last, "chunked"))
            return Refusal{400, "Transfer-Encoding must be chunked, once"};
        if (last.size() != value.size())
            return Refusal{501, "the only Transfer-Encoding that is served is chunked"};
        m_head.chunked = true;
        return std::nullopt;
    }

    Fault finish()
    {
        if (m_hasLength && m_head.chunked)
            return Refusal{400, "the request has both Content-Length and Transfer-Encoding"};
        if (!m_host && !m_head.isHttp10)
            return Refusal{400, "an HTTP/1.1 request needs a Host header"};
        // RFC 9112, 3.2.2: the host in a target outranks the header.
        if (const auto host = m_authority ? m_authority : m_host)
            m_head.headerLines.append("Host: ").append(*host).append("\r\n");
        m_head.keepAlive = !m_asksToClose && (!m_head.isHttp10 || m_asksToKeepAlive);
        return std::nullopt;
    }

    RequestHead m_head;
    std::optional<std::string_view> m_authority;
    std::optional<std::string_view> m_host;
    std::size_t m_headerCount = 0;
    bool m_hasLength = false;
    bool m_asksToClose = false;
    bool m_asksToKeepAlive = false;
};

} // namespace

NamedValues RequestHead::headers() const
{
    NamedValues headers;
    for (std::string_view rest = headerLines; !rest.empty();) {
        std::string_view line = takeLine(rest);
        std::string name(takeUntil(line, ':'));
        std::ranges::transform(name, name.begin(), lowerCase);
        headers.emplace_back(std::move(name), trimmed(line));
    }
    return headers;
}

std::variant<RequestHead, Refusal> parseRequestHead(std::string_view text)
{
    return HeadParser().parse(text);
}

} // namespace laneway
