#pragma once

#include "gateway/accounts/browser.h"
#include "gateway/accounts/signer.h"
#include "gateway/ownroutes.h"

#include <QThreadPool>

#include <atomic>

namespace laneway::gateway {

using Answer = QCoro::Task<Result<Reply>>;

/// What the routes of accounts share. Any HTTP thread may use it once it has its signer.
class Desk
{
public:
    Desk(Services &lent, AccountOptions chosen);

    Services &services;
    const AccountOptions options;
    std::optional<Signer> signer;

    /// Runs slow work on a few threads of its own. False, at once, if too much waits there already.
    QCoro::Task<bool> runAside(std::function<void()> work);

    [[nodiscard]] Visitor visitor(const Request &request) const;
    [[nodiscard]] int sessionSeconds() const { return int(options.sessionLife.count()); }

    /// The token of a row of `sessions` that has just been added.
    Result<std::string> tokenOf(Rows::Row session) const;
    /// `{token, expires_in}` for such a row.
    Result<Reply> tokenReply(Rows::Row session) const;
    /// Sends a browser on to `next` with the cookie for such a row.
    Result<Reply> cookieReply(Rows::Row session, const Request &request,
                              const std::string &next) const;
    /// An empty token removes the cookie.
    [[nodiscard]] Cookie sessionCookie(const Request &request, std::string token) const;

private:
    std::atomic<int> m_asideCount = 0;
    QThreadPool m_aside;
};

/// `{token, expires_in}`.
[[nodiscard]] Reply tokenJson(std::string_view token, std::chrono::seconds life);

/// The JSON in the first column of the only row.
[[nodiscard]] Result<Reply> jsonOf(const Result<Rows> &rows);

[[nodiscard]] Reply withRetryAfter(Reply reply, std::int64_t seconds);
[[nodiscard]] std::string tooManyTries(std::int64_t seconds);

/// Sends a browser to sign in, and then back to `path`.
[[nodiscard]] Reply signInFirst(const std::string &path);

/// As SQL and the API spell them, in the order of Role.
inline constexpr std::array<std::string_view, 4> memberRoles{"viewer", "consumer", "producer",
                                                             "admin"};

struct DeskRoute {
    std::string_view method;
    std::string_view pattern;
    Audience audience;
    Answer (*handler)(Desk &, const OwnCall &);
};

// Each is in the file of its name.
std::vector<DeskRoute> consoleRoutes();
std::vector<DeskRoute> deviceRoutes();
std::vector<DeskRoute> passwordRoutes();
std::vector<DeskRoute> providerRoutes();
std::vector<DeskRoute> sessionRoutes();

} // namespace laneway::gateway
