// Tokens and keys. The input is a token; a header and claims, a line each; a key set; and PEM.

#include "auth/token.h"
#include "fuzz/fuzztarget.h"

#include <tuple>

namespace laneway::test {
namespace {

const Key &secret()
{
    static const Key key = Key::fromSecret(std::string(32, 's'));
    return key;
}

const Algorithm &hs256()
{
    return *Algorithm::named("HS256");
}

void checkClaims(const Token &token)
{
    const Result<Identity> identity = token.identity({});
    std::ignore = token.identity({.issuer = "issuer", .audience = "audience"});
    if (!identity)
        return;
    const Timestamp now(std::chrono::seconds(1'800'000'000));
    const bool holds = bool(checkTimes(*identity, now, std::chrono::seconds(30)));
    require(!holds || !identity->expiresAt || *identity->expiresAt > now - std::chrono::minutes(1));
    require(identity->role().has_value() == identity->roles.any());
    require(identity->mayUse(identity->subject) || identity->queues);
}

void checkToken(std::string_view text)
{
    const Result<Token> token = Token::parse(text, "auto");
    if (!token)
        return;
    // A signature that holds is the one that the secret gives.
    if (secret().verifies(*token->algorithm, token->signedText, token->signature)) {
        const Result<std::string> signature = secret().sign(*token->algorithm, token->signedText);
        require(signature && *signature == token->signature);
    }
    checkClaims(*token);
}

void check(std::string_view input)
{
    require(fromBase64Url(toBase64Url(input)) == input);
    if (const std::optional<std::string> bytes = fromBase64Url(input))
        require(toBase64Url(*bytes) == input);

    checkToken(input);
    std::string_view claims = input;
    const std::string_view header = takeLine(claims);
    checkToken(toBase64Url(header) + '.' + toBase64Url(claims) + ".c2ln");

    const Result<std::vector<Key>> keys =
        input.starts_with('-') ? Key::fromPublicPem(input) : Key::fromJwks(input);
    for (const Key &key : keys ? *keys : std::vector<Key>()) {
        // A public key must never serve as a shared secret.
        require(key.family() != Algorithm::Family::Hmac && !key.sign(hs256(), "text"));
    }
}

std::vector<std::string> seeds()
{
    const std::string claims =
        R"({"sub":"ada","iss":"issuer","aud":["audience"],"exp":1800000100,"nbf":1.5,"iat":1,)"
        R"("role":"admin","roles":["read-only"],"queues":["a*b*","*"]})";
    const std::string point = toBase64Url(std::string(32, '\x11'));
    return {
        *mintToken(secret(), hs256(), "key", claims),
        R"({"alg":"EdDSA","typ":"JWT","kid":"k","crit":["b64"]})" + ('\n' + claims),
        R"({"alg":"RS256"})" + ('\n' + claims),
        R"({"keys":[{"kty":"OKP","crv":"Ed25519","use":"sig","kid":"k","x":")" + point
            + R"("},{"kty":"RSA","alg":"RS256","e":"AQAB","n":")"
            + toBase64Url(std::string(256, '\xC3')) + R"("}]})",
        "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA" + point + "=\n-----END PUBLIC KEY-----\n",
    };
}

} // namespace

const FuzzTarget tokenTarget{"token", check, seeds};

} // namespace laneway::test
