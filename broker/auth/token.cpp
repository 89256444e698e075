#include "auth/token.h"

#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/names.h"

#include <algorithm>

namespace laneway {
namespace {

/// A claim that is one string, or an array that has strings.
std::vector<std::string> stringsOf(JsonValue claim)
{
    std::vector<std::string> strings;
    if (claim.isString())
        strings.emplace_back(claim.text());
    for (const JsonValue element : claim.isArray() ? claim : JsonValue()) {
        if (element.isString())
            strings.emplace_back(element.text());
    }
    return strings;
}

bool holds(JsonValue claim, std::string_view wanted)
{
    const std::vector<std::string> strings = stringsOf(claim);
    return std::ranges::find(strings, wanted) != strings.end();
}

/// False if the claim is there and is not a number of seconds.
bool readTime(JsonValue claim, std::optional<Timestamp> &time)
{
    constexpr double lastSecondOf9999 = 253'402'300'799;
    if (const std::optional<double> seconds = claim.toDouble()) {
        const double micros = std::clamp(*seconds, 0.0, lastSecondOf9999) * 1e6;
        time = Timestamp(std::chrono::microseconds(std::int64_t(micros)));
    }
    return time || claim.isAbsent();
}

} // namespace

bool admits(std::string_view setting, const Algorithm &algorithm)
{
    return setting == "auto" || setting == algorithm.name
           || (setting == "RS256" && algorithm.family == Algorithm::Family::Rsa);
}

Result<Token> Token::parse(std::string_view text, std::string_view setting)
{
    const Error badHeader = Error::invalid("Bad token header");
    if (text.size() > mostBytes || std::ranges::count(text, '.') != 2)
        return badHeader;
    const std::size_t first = text.find('.');
    const std::size_t second = text.rfind('.');
    const std::string headerJson = fromBase64Url(text.substr(0, first)).value_or("");
    const Result<JsonDocument> document = JsonDocument::parse(headerJson);
    if (!document)
        return badHeader;
    const JsonValue header = document->root();
    // RFC 7515 has a reader refuse the critical extensions that it does not know: here, all.
    if (!header["alg"].isString() || !header["crit"].isMissing())
        return badHeader;
    const Algorithm *algorithm = Algorithm::named(header["alg"].text());
    if (algorithm == nullptr || !admits(setting, *algorithm))
        return Error::invalid("Unsupported token algorithm");
    return Token{algorithm, std::string(header["kid"].text()), text.substr(0, second),
                 fromBase64Url(text.substr(second + 1)).value_or(""),
                 fromBase64Url(text.substr(first + 1, second - first - 1)).value_or("")};
}

Result<Identity> Token::identity(const AuthOptions &options) const
{
    const Result<JsonDocument> document = JsonDocument::parse(claimsJson);
    const JsonValue claims = document ? document->root() : JsonValue();
    Identity identity{.subject = std::string(claims["sub"].text())};
    if (!claims.isObject() || !readTime(claims["iat"], identity.issuedAt)
        || !readTime(claims["nbf"], identity.notBefore)
        || !readTime(claims["exp"], identity.expiresAt))
        return Error::invalid(
            "Invalid token claims: iat, nbf and exp must be numbers in an object");
    // It is stored with each message and in the audit log.
    if (const std::optional<std::string> fault = nameFault(identity.subject))
        return Error::invalid("Invalid token claims: sub " + *fault);
    if (!options.issuer.empty() && claims["iss"].text() != options.issuer)
        return Error::invalid("Invalid token issuer");
    if (!options.audience.empty() && !holds(claims["aud"], options.audience))
        return Error::invalid("Invalid token audience");

    for (std::size_t role = 0; role < roleNames.size(); ++role) {
        const std::string &spelling = options.roleSpellings.at(role);
        identity.roles[role] = holds(claims[options.roleClaim], spelling)
                               || holds(claims[options.rolesClaim], spelling);
    }
    // A claim of the wrong type allows no queue, not all.
    if (const JsonValue queues = claims[options.queuesClaim]; !queues.isMissing())
        identity.queues = stringsOf(queues);
    return identity;
}

Result<> checkTimes(const Identity &identity, Timestamp now, std::chrono::seconds skew)
{
    if (identity.expiresAt && now >= *identity.expiresAt + skew)
        return Error::invalid("Token has expired");
    if (identity.notBefore && now < *identity.notBefore - skew)
        return Error::invalid("Token not yet valid");
    if (identity.issuedAt && now < *identity.issuedAt - skew)
        return Error::invalid("Token issued in the future");
    return Done{};
}

Result<std::string> mintToken(const Key &key, const Algorithm &algorithm, std::string_view keyId,
                              std::string_view claimsJson)
{
    JsonWriter header;
    header.beginObject().field("alg", algorithm.name).field("typ", "JWT");
    if (!keyId.empty())
        header.field("kid", keyId);
    const std::string text = toBase64Url(header.endObject().take()) + '.' + toBase64Url(claimsJson);
    const Result<std::string> signature = key.sign(algorithm, text);
    if (!signature)
        return signature.error();
    return text + '.' + toBase64Url(*signature);
}

} // namespace laneway
