#pragma once

#include "api/auth/keyset.h"
#include "auth/identity.h"
#include "engine/support/lrucache.h"

namespace laneway {

using IdentityPtr = std::shared_ptr<const Identity>;

/// Says whom a token stands for. It checks a token's signature once, and its times on each use.
/// Once started, any thread with an event loop may call it.
class Authenticator
{
public:
    explicit Authenticator(const AuthOptions &options);

    /// Fails if a key cannot be read.
    Result<> start();

    QCoro::Task<Result<IdentityPtr>> identify(std::string token);

private:
    struct Verified {
        IdentityPtr identity;
        /// The key set that vouched for it, if one did. It holds until that changes.
        Keys keySet;
    };

    [[nodiscard]] IdentityPtr recall(const std::string &token);
    QCoro::Task<Result<IdentityPtr>> verify(const std::string &text);

    const AuthOptions &m_options;
    /// The secret and the PEM keys.
    std::vector<Key> m_ownKeys;
    std::optional<KeySet> m_keySet;
    std::mutex m_mutex;
    LruCache<std::string, Verified> m_verified;
};

} // namespace laneway
