#pragma once

#include "auth/identity.h"
#include "auth/key.h"
#include "auth/options.h"

// JSON Web Tokens (RFC 7519), signed and in compact form. Clients match the words of the errors,
// which never quote a token.

namespace laneway {

/// A token taken apart, of which nothing is trusted yet.
struct Token {
    static constexpr std::size_t mostBytes = 16384;

    const Algorithm *algorithm = nullptr;
    /// Empty if it names none.
    std::string keyId;
    /// What the signature covers. It points into the token's text.
    std::string_view signedText;
    std::string signature;
    std::string claimsJson;

    /// `setting` is AuthOptions::algorithm.
    static Result<Token> parse(std::string_view text, std::string_view setting);

    /// Who it stands for, if its issuer and audience are right. Verify the signature first.
    [[nodiscard]] Result<Identity> identity(const AuthOptions &options) const;
};

/// Whether AuthOptions::algorithm lets an algorithm in.
[[nodiscard]] bool admits(std::string_view setting, const Algorithm &algorithm);

/// Whether the identity's token holds at a time, give or take `skew`.
Result<> checkTimes(const Identity &identity, Timestamp now, std::chrono::seconds skew);

/// `keyId` may be empty.
Result<std::string> mintToken(const Key &key, const Algorithm &algorithm, std::string_view keyId,
                              std::string_view claimsJson);

} // namespace laneway
