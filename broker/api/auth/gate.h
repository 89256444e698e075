#pragma once

#include "api/auth/authenticator.h"
#include "api/auth/queuescope.h"
#include "api/router.h"

namespace laneway {

/// Decides whether a call may go on to its route. docs/security.md gives the rules.
class Gate
{
public:
    explicit Gate(AuthOptions options);

    /// Before the first call, on a thread whose event loop keeps running.
    Result<> start();

    /// Whether check() would let the request through as it is.
    [[nodiscard]] bool isOpenTo(const Request &request) const;

    /// The 401 or 403 that answers the call; or nothing, and the call has learnt who makes it.
    QCoro::Task<std::optional<Reply>> check(const Route &route, Call &call);

private:
    [[nodiscard]] Access accessTo(const Route &route, const Request &request) const;
    /// The refusal of a caller who does not come through a gateway, as far as who it is decides.
    QCoro::Task<std::optional<Reply>> identify(Access access, Call &call);

    const AuthOptions m_options;
    Authenticator m_authenticator;
    QueueScope m_queueScope;
};

/// Why an identity may not call a route of that level, as a sentence; nothing if it may.
[[nodiscard]] std::optional<std::string> roleObjection(const Identity &identity, Access access);

} // namespace laneway
