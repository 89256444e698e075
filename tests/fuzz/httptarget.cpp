// Bytes from a socket: as requests to the broker, and as a reply to the client.

#include "client/replyparser.h"
#include "fuzz/fuzztarget.h"
#include "gateway/accounts/browser.h"
#include "http/browserguard.h"
#include "http/framer.h"
#include "http/target.h"

#include <algorithm>
#include <tuple>

namespace laneway::test {
namespace {

constexpr Framer::Limits limits{.headBytes = 600, .bodyBytes = 300, .firstChunkedBytes = 20};

struct Requests {
    std::vector<std::pair<RequestHead, std::string>> whole;
    int refusal = 0;

    bool operator==(const Requests &) const = default;
};

Requests frame(std::string_view bytes, std::size_t pieceBytes)
{
    Framer framer(limits);
    Requests requests;
    for (std::string_view piece;;) {
        const Framer::Status status = framer.consume(piece);
        if (status == Framer::Status::Refused) {
            requests.refusal = framer.refusal().status;
            require(requests.refusal >= 400 && !framer.refusal().message.empty());
            return requests;
        }
        if (status == Framer::Status::NeedsRoom) {
            require(framer.roomWanted() <= limits.bodyBytes);
            framer.grantRoom();
        } else if (status == Framer::Status::Complete) {
            const auto &[head, body] =
                requests.whole.emplace_back(framer.head(), framer.takeBody());
            require(body.size() <= framer.roomWanted());
            require(head.chunked || body.size() == head.contentLength);
            framer.next();
        } else if (bytes.empty()) {
            return requests;
        } else {
            piece = bytes.substr(0, pieceBytes);
            bytes.remove_prefix(piece.size());
        }
    }
}

/// Qt parses these lines again, so they must hold nothing that it could frame differently.
NamedValues checkedHeaders(std::string_view lines)
{
    NamedValues headers;
    while (!lines.empty()) {
        const std::string_view line = takeLine(lines);
        const std::size_t colon = line.find(':');
        require(colon != 0 && colon != std::string_view::npos);
        require(line.find('\r') == line.size() - 1 && line.find('\0') == std::string_view::npos);
        std::string name(line.substr(0, colon));
        std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
        require(name.find_first_of(" \t") == std::string::npos);
        require(name != "content-length" && name != "transfer-encoding");
        std::string_view value = line.substr(colon + 1, line.size() - colon - 2);
        value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
        headers.emplace_back(std::move(name), value);
    }
    require(headers.size() <= RequestHead::maxHeaders);
    return headers;
}

/// What a gateway's pages for signing in read.
void checkSignIn(const Request &request)
{
    std::ignore = gateway::isCrossSite(request, {});
    require(gateway::cookieOf(request, "session").find(';') == std::string_view::npos);
    const Result<gateway::Submission> form = gateway::Submission::read(request);
    require(!form || gateway::isStorable(form->text("email")));

    // A browser reads two slashes of either kind as another site, and drops tabs between them.
    const std::string next = gateway::localPath(request.parameter("next").value_or(""));
    require(next.starts_with('/') && next.find_first_of("/\\", 1) != 1);
    require(next.find_first_of("\t\r\n") == std::string::npos);
}

void checkRequest(const RequestHead &head, const std::string &body)
{
    require(head.target.starts_with('/'));
    Request request{
        .method = head.method, .headers = checkedHeaders(head.headerLines), .body = body};
    decodeTarget(head.target, request);
    const std::string_view path = std::string_view(head.target).substr(0, head.target.find('?'));
    require(std::ssize(request.path) == std::ranges::count(path, '/'));

    const bool isObjected = browserObjection(request, true, {}).has_value();
    if (request.path.front() == "api" && request.path.size() > 1
        && request.header("sec-fetch-site") == "cross-site")
        require(isObjected);
    checkSignIn(request);
}

/// The status and body of the reply; zero if it is unfinished, and -1 if it is refused.
std::pair<int, std::string> readReply(std::string_view bytes, std::size_t pieceBytes)
{
    ReplyParser parser;
    for (bool isWhole = false; !isWhole;) {
        if (bytes.empty() && !parser.endOfStream())
            return {};
        if (bytes.empty())
            break;
        const std::string_view piece = bytes.substr(0, pieceBytes);
        bytes.remove_prefix(piece.size());
        const Result<bool> fed = parser.feed(piece);
        if (!fed)
            return {-1, ""};
        isWhole = *fed;
    }
    HttpReply reply = parser.take();
    return {reply.status, std::move(reply.body)};
}

void check(std::string_view input)
{
    const std::size_t pieceBytes = 1 + input.size() % 13;
    const Requests requests = frame(input, input.size());
    require(requests == frame(input, pieceBytes));
    for (const auto &[head, body] : requests.whole)
        checkRequest(head, body);
    require(readReply(input, input.size()) == readReply(input, pieceBytes));
}

std::vector<std::string> seeds()
{
    return {
        ("GET /api/v1/pop/queue/a%2Fb?batch=2&x=%zz+ HTTP/1.1\r\nHost: localhost:6632\r\n"
         "Origin: http://[::1]:80\r\nSec-Fetch-Site: cross-site\r\n\r\n"),
        ("POST /api/v1/push HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 2\r\n"
         "Expect: 100-continue\r\n\r\n{}GET http://h/ HTTP/1.0\nConnection: keep-alive\n\n"),
        ("PUT / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
         "2;a=b\r\n{}\r\n0\r\nTrailer: 1\r\n\r\n"),
        ("POST /auth/login?next=%2Fconsole HTTP/1.1\r\nHost: h\r\nCookie: a=b; session=c\r\n"
         "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: "
         "11\r\n\r\nemail=a%40b"),
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
        "HTTP/1.0 503 Away\r\nRetry-After: 1\r\nConnection: close\r\n\r\nuntil the end",
    };
}

} // namespace

const FuzzTarget httpTarget{"http", check, seeds};

} // namespace laneway::test
