#pragma once

// What the sign-in routes read from a browser's request, and write for it.

#include "gateway/accounts/options.h"
#include "http/reply.h"

namespace laneway::gateway {

/// The fields of a form, or the strings of a JSON object. Each is text that PostgreSQL can hold.
class Submission
{
public:
    /// Refuses a body that is large, malformed or not text.
    static Result<Submission> read(const Request &request);
    static Result<Submission> readJson(const Request &request);

    [[nodiscard]] bool isJson() const { return m_isJson; }
    /// Empty if it is missing, or is no string.
    [[nodiscard]] std::string text(std::string_view name) const;
    /// The elements of an array. One that is no string is empty.
    [[nodiscard]] std::vector<std::string> list(std::string_view name) const;

private:
    static Result<Submission> checked(Submission submission);

    NamedValues m_texts;
    NamedValues m_elements;
    bool m_isJson = false;
};

[[nodiscard]] bool isStorable(std::string_view text);

/// Who is calling, and how, as far as trusted proxies tell.
struct Visitor {
    std::string address;
    bool usesTls = false;
};

[[nodiscard]] Visitor visitorOf(const Request &request, const AccountOptions &options,
                                bool servesTls);

/// The host and port of the public URL; empty without one.
[[nodiscard]] std::string publicAuthority(const AccountOptions &options);

/// Whether a page of another origin could have made a browser send this.
[[nodiscard]] bool isCrossSite(const Request &request, const AccountOptions &options);

/// `next` if it is a path on this site, or else the console's.
[[nodiscard]] std::string localPath(std::string_view next);

/// As a query or a form's body.
[[nodiscard]] std::string formEncoded(const NamedValues &fields);

[[nodiscard]] Reply redirect(std::string location);

/// Empty if the request has none of that name.
[[nodiscard]] std::string_view cookieOf(const Request &request, std::string_view name);

struct Cookie {
    std::string name;
    std::string value;
    /// Zero removes the cookie.
    std::chrono::seconds life{};
    std::string path = "/";
    std::string domain;
    bool isSecure = false;
};

[[nodiscard]] Reply withCookie(Reply reply, const Cookie &cookie);

} // namespace laneway::gateway
