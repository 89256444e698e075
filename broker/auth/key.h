#pragma once

#include "model/result.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct evp_pkey_st;

namespace laneway {

/// A way to sign a token, from RFC 7518 and RFC 8037.
struct Algorithm {
    enum class Family { Hmac, Rsa, Ed25519 };

    std::string_view name;
    Family family;
    /// As OpenSSL names it; null for Ed25519.
    const char *digest;

    /// Null if there is none of that name.
    static const Algorithm *named(std::string_view name);
};

/// A secret, or a public or private key. Several threads may use one at once.
class Key
{
public:
    static Key fromSecret(std::string secret);
    /// Every public key and certificate in the text. The error follows the words "must be".
    static Result<std::vector<Key>> fromPublicPem(std::string_view pem);
    static Result<Key> fromPrivatePem(std::string_view pem);
    /// The signing keys of a JSON Web Key Set. Those of other kinds are passed over.
    static Result<std::vector<Key>> fromJwks(std::string_view json);

    [[nodiscard]] Algorithm::Family family() const { return m_family; }
    /// Its `kid` in a key set.
    [[nodiscard]] const std::string &id() const { return m_id; }

    /// False also for an algorithm that is not meant for this key.
    [[nodiscard]] bool verifies(const Algorithm &algorithm, std::string_view text,
                                std::string_view signature) const;
    [[nodiscard]] Result<std::string> sign(const Algorithm &algorithm, std::string_view text) const;

private:
    Key() = default;
    /// Takes ownership. Nothing for null, or a key that is too weak or of another kind.
    static std::optional<Key> adopt(evp_pkey_st *key);

    Algorithm::Family m_family = Algorithm::Family::Hmac;
    std::string m_secret;
    std::shared_ptr<evp_pkey_st> m_key;
    std::string m_id;
    /// The only algorithm that its key set allows it, or empty.
    std::string m_algorithm;
};

/// Base64 for URLs, without padding. Decoding gives nothing for any other spelling.
[[nodiscard]] std::string toBase64Url(std::string_view bytes);
[[nodiscard]] std::optional<std::string> fromBase64Url(std::string_view text);

} // namespace laneway
