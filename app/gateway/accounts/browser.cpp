#include "gateway/accounts/browser.h"

#include "http/browserguard.h"
#include "http/syntax.h"
#include "http/target.h"
#include "model/json.h"
#include "model/text.h"

#include <QHostAddress>
#include <QUrl>

namespace laneway::gateway {
namespace {

constexpr std::size_t mostBodyBytes = 16 << 10;
constexpr std::size_t longestNext = 1500;

Error tooLarge()
{
    return Error::invalid("the body is larger than 16 KiB");
}

/// An IPv4 address is given as one, even if it arrived inside an IPv6 address. Null if unreadable.
QHostAddress addressFrom(QString text)
{
    // Some proxies add the port.
    if (text.startsWith('['))
        text = text.mid(1).section(']', 0, 0);
    else if (text.count(':') == 1)
        text = text.section(':', 0, 0);
    QHostAddress address(text);
    address.setScopeId({});
    const QHostAddress narrow(address.toIPv4Address());
    return address.isEqual(narrow, QHostAddress::ConvertV4MappedToIPv4) ? narrow : address;
}

bool isTrusted(const QHostAddress &address, const AccountOptions &options)
{
    return std::ranges::any_of(options.trustedProxies, [&address](const std::string &block) {
        return address.isInSubnet(QHostAddress::parseSubnet(QString::fromStdString(block)));
    });
}

} // namespace

bool isStorable(std::string_view text)
{
    return isUtf8(text) && text.find('\0') == std::string_view::npos;
}

Result<Submission> Submission::read(const Request &request)
{
    if (request.body.starts_with('{')
        || request.header("content-type").value_or("").starts_with("application/json"))
        return readJson(request);
    if (request.body.size() > mostBodyBytes)
        return tooLarge();
    Request form;
    decodeTarget("/?" + request.body, form);
    Submission submission;
    submission.m_texts = std::move(form.query);
    return checked(std::move(submission));
}

Result<Submission> Submission::readJson(const Request &request)
{
    if (request.body.size() > mostBodyBytes)
        return tooLarge();
    const Result<JsonDocument> document = JsonDocument::parse(request.body);
    if (!document)
        return document.error();
    if (!document->root().isObject())
        return Error::invalid("the body must be a JSON object");
    Submission submission;
    submission.m_isJson = true;
    for (const JsonValue member : document->root()) {
        submission.m_texts.emplace_back(member.name(), member.text());
        for (const JsonValue element : member.isArray() ? member : JsonValue())
            submission.m_elements.emplace_back(member.name(), element.text());
    }
    return checked(std::move(submission));
}

Result<Submission> Submission::checked(Submission submission)
{
    for (const NamedValues *values : {&submission.m_texts, &submission.m_elements}) {
        for (const auto &[name, value] : *values) {
            if (!isStorable(value))
                return Error::invalid(clipped(name, 40) + " must be UTF-8 text without a NUL");
        }
    }
    return submission;
}

std::string Submission::text(std::string_view name) const
{
    std::string found;
    for (const auto &[key, value] : m_texts) {
        if (key == name)
            found = value;
    }
    return found;
}

std::vector<std::string> Submission::list(std::string_view name) const
{
    std::vector<std::string> found;
    for (const auto &[key, value] : m_elements) {
        if (key == name)
            found.push_back(value);
    }
    return found;
}

Visitor visitorOf(const Request &request, const AccountOptions &options, bool servesTls)
{
    QHostAddress address = addressFrom(QString::fromStdString(request.peerAddress));
    const bool usesTls =
        servesTls || options.publicUrl.starts_with("https:")
        || (isTrusted(address, options) && request.header("x-forwarded-proto") == "https");

    QStringList hops;
    for (const auto &[name, value] : request.headers) {
        if (name == "x-forwarded-for")
            hops += QString::fromStdString(value).split(',');
    }
    // Each proxy adds its own peer at the end. What comes before a stranger is the stranger's word.
    while (!hops.isEmpty() && isTrusted(address, options)) {
        const QHostAddress before = addressFrom(hops.takeLast().trimmed());
        if (before.isNull())
            break;
        address = before;
    }
    return {address.toString().toStdString(), usesTls};
}

std::string publicAuthority(const AccountOptions &options)
{
    return QUrl(QString::fromStdString(options.publicUrl)).authority().toStdString();
}

bool isCrossSite(const Request &request, const AccountOptions &options)
{
    std::vector<std::string> ownHosts;
    if (!options.publicUrl.empty())
        ownHosts.push_back(publicAuthority(options));
    // The rule is the API's, whatever the path.
    const Request asApi{.path = {"api"}, .headers = request.headers};
    return browserObjection(asApi, false, ownHosts).has_value();
}

std::string localPath(std::string_view next)
{
    // Browsers drop white space from a URL and read a backslash as a slash.
    const bool isLocal = next.starts_with('/') && !next.starts_with("//")
                         && next.size() <= longestNext && isPrintableAscii(next)
                         && next.find_first_of("\\ \x7f") == std::string_view::npos;
    return isLocal ? std::string(next) : "/console";
}

std::string formEncoded(const NamedValues &fields)
{
    std::string text;
    for (const auto &[name, value] : fields) {
        text += (text.empty() ? "" : "&") + name + '='
                + QByteArray::fromStdString(value).toPercentEncoding().toStdString();
    }
    return text;
}

Reply redirect(std::string location)
{
    return {
        .status = 303, .contentType = "text/plain", .headers = {{"Location", std::move(location)}}};
}

std::string_view cookieOf(const Request &request, std::string_view name)
{
    for (std::string_view rest = request.header("cookie").value_or(""); !rest.empty();) {
        std::string_view pair = trimmed(syntax::takeUntil(rest, ';'));
        if (syntax::takeUntil(pair, '=') == name)
            return pair;
    }
    return {};
}

Reply withCookie(Reply reply, const Cookie &cookie)
{
    reply.headers.emplace_back(
        "Set-Cookie", cookie.name + '=' + cookie.value + "; Path=" + cookie.path
                          + "; Max-Age=" + std::to_string(cookie.life.count())
                          + (cookie.domain.empty() ? "" : "; Domain=" + cookie.domain)
                          + "; HttpOnly; SameSite=Lax" + (cookie.isSecure ? "; Secure" : ""));
    return reply;
}

} // namespace laneway::gateway
