#pragma once

#include "auth/key.h"
#include "model/timestamp.h"
#include "model/uuid.h"

namespace laneway {
class JsonWriter;
}

namespace laneway::gateway {

/// From the system's source for secrets.
[[nodiscard]] std::string randomBytes(std::size_t count);
[[nodiscard]] std::string sha256(std::string_view bytes);

/// What a login token says.
struct SessionClaims {
    Uuid user;
    Uuid session;
    Timestamp expiresAt;
    /// A short token acts as its user, but cannot be traded for another token.
    bool isShort = false;
};

/// Makes and checks the gateway's tokens. Several threads may use one at once.
class Signer
{
public:
    static Signer fromSecret(std::string secret);
    /// The error follows the words "must be".
    static Result<Signer> fromPrivatePem(std::string_view pem);
    static Result<std::string> newPrivatePem();

    /// A JSON Web Key Set. It has no key if tokens are signed with a secret.
    [[nodiscard]] const std::string &publicKeys() const { return m_publicKeys; }

    /// A token with `claims`, which are members written with field(). It is good for one purpose.
    Result<std::string> sign(std::string_view purpose, Timestamp expiresAt,
                             const JsonWriter &claims) const;
    /// The JSON of its claims, if this signed it for that purpose and it has not expired.
    [[nodiscard]] std::optional<std::string> verify(std::string_view purpose,
                                                    std::string_view token) const;

    Result<std::string> signSession(const SessionClaims &claims) const;
    [[nodiscard]] std::optional<SessionClaims> verifySession(std::string_view token) const;

private:
    Signer(Key key, std::string_view algorithm);

    Key m_key;
    const Algorithm *m_algorithm;
    std::string m_keyId;
    std::string m_publicKeys = R"({"keys":[]})";
};

/// The moment that is `life` from now, by this machine's clock.
[[nodiscard]] Timestamp fromNow(std::chrono::seconds life);

} // namespace laneway::gateway
