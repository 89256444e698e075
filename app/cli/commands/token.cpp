#include "auth/token.h"

#include "auth/secretfile.h"
#include "cli/command.h"
#include "model/jsonwriter.h"
#include "model/names.h"
#include "model/text.h"

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <iostream>

namespace laneway {
namespace {

constexpr const char *footer =
    R"(It needs no broker. The key is --key-file, else --secret-file, else JWT_SECRET or JWT_SECRET_FILE.
It also follows the broker's JWT_ALGORITHM, JWT_ISSUER and JWT_AUDIENCE.

Examples:
  export LANEWAY_TOKEN=$(lanectl token --role admin --subject alice)
  lanectl token --role write-only --subject shop --queue 'orders.*' --expires 90d
  lanectl token --role read-only --key-file private.pem --key-id 2027-01)";

struct TokenOptions {
    std::vector<std::string> roles;
    std::string subject;
    std::vector<std::string> queues;
    std::string lifetime = "1h";
    std::string issuer;
    std::string audience;
    std::string secretFile;
    std::string keyFile;
    std::string keyId;
    std::string algorithm;
};

/// Like 90s, 15m, 12h or 30d, and negative for a token that has expired.
std::optional<std::chrono::seconds> readLifetime(std::string_view text)
{
    constexpr std::string_view units = "smhd";
    constexpr std::array unitSeconds{1, 60, 3600, 86400};
    constexpr std::int64_t largest = 1'000'000'000;
    const std::size_t unit = text.empty() ? units.size() : units.find(text.back());
    const std::optional<std::int64_t> count = parseInteger(text.substr(0, text.size() - 1));
    if (unit >= units.size() || !count || *count > largest || *count < -largest)
        return std::nullopt;
    return std::chrono::seconds(*count * unitSeconds.at(unit));
}

std::string variable(const char *name)
{
    const char *value = std::getenv(name);
    return value != nullptr ? value : "";
}

Result<Key> readKey(const TokenOptions &options)
{
    if (!options.keyFile.empty()) {
        const Result<std::string> pem = readSecretFile(options.keyFile);
        const Result<Key> key = pem ? Key::fromPrivatePem(*pem) : pem.error();
        return key ? key : Error::invalid("--key-file must be " + key.error().message);
    }
    if (options.secretFile.empty() && !variable("JWT_SECRET").empty())
        return Key::fromSecret(variable("JWT_SECRET"));
    const bool isFlag = !options.secretFile.empty();
    const std::string path = isFlag ? options.secretFile : variable("JWT_SECRET_FILE");
    if (path.empty())
        return Error::invalid(
            "there is no key: set JWT_SECRET, or give --secret-file or --key-file");
    const Result<std::string> secret = readSecretFile(path);
    if (!secret)
        return Error::invalid((isFlag ? "--secret-file must be " : "JWT_SECRET_FILE must be ")
                              + secret.error().message);
    return Key::fromSecret(*secret);
}

/// The one asked for, else the broker's if it suits the key, else the key's usual one.
const Algorithm &algorithmFor(const Key &key, const TokenOptions &options)
{
    if (const Algorithm *asked = Algorithm::named(options.algorithm))
        return *asked;
    const Algorithm *brokers = Algorithm::named(variable("JWT_ALGORITHM"));
    if (brokers != nullptr && brokers->family == key.family())
        return *brokers;
    return *Algorithm::named(key.family() == Algorithm::Family::Hmac  ? "HS256"
                             : key.family() == Algorithm::Family::Rsa ? "RS256"
                                                                      : "EdDSA");
}

void writeList(JsonWriter &json, std::string_view name, const std::vector<std::string> &list)
{
    json.key(name).beginArray();
    for (const std::string &element : list)
        json.value(element);
    json.endArray();
}

Result<std::string> claimsOf(const TokenOptions &options)
{
    const std::optional<std::chrono::seconds> lifetime = readLifetime(options.lifetime);
    if (!lifetime && options.lifetime != "never")
        return Error::invalid("--expires must be like 90s, 15m, 12h or 30d, or never");
    if (const std::optional<std::string> fault = nameFault(options.subject))
        return Error::invalid("--subject " + *fault);

    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    JsonWriter json;
    json.beginObject();
    for (const auto &[name, text] :
         {std::pair("sub", options.subject), std::pair("iss", options.issuer),
          std::pair("aud", options.audience)}) {
        if (!text.empty())
            json.field(name, text);
    }
    if (options.roles.size() == 1)
        json.field("role", options.roles.front());
    else
        writeList(json, "roles", options.roles);
    if (!options.queues.empty())
        writeList(json, "queues", options.queues);
    json.field("iat", now.time_since_epoch().count());
    if (lifetime)
        json.field("exp", (now + *lifetime).time_since_epoch().count());
    return json.endObject().take();
}

ExitCode printToken(const TokenOptions &options)
{
    const Result<std::string> claims = claimsOf(options);
    const Result<Key> key = claims ? readKey(options) : claims.error();
    const Result<std::string> token =
        key ? mintToken(*key, algorithmFor(*key, options), options.keyId, *claims) : key.error();
    if (!token)
        return reportFailure(ExitCode::Usage, token.error().message);
    // Bare in any output format, since a pipe is how a token is captured.
    std::cout << *token << '\n';
    return ExitCode::Success;
}

} // namespace

Command addTokenCommand(CLI::App &program)
{
    const auto options = std::make_shared<TokenOptions>();
    CLI::App *parser = program.add_subcommand("token", "Print a signed token");
    parser->footer(footer);
    parser->add_option("--role", options->roles, "What it may do; may be repeated")
        ->check(CLI::IsMember(std::vector<std::string>(roleNames.begin(), roleNames.end())))
        ->required();
    parser->add_option("--subject", options->subject,
                       "Who it stands for, in the audit log and as producerSub");
    parser->add_option("--queue", options->queues, "Limit it to these queues; * is any text")
        ->type_name("PATTERN");
    parser->add_option("--expires", options->lifetime, "Like 15m, 12h or 30d, or never")
        ->capture_default_str();
    parser->add_option("--issuer", options->issuer, "Its iss claim")->envname("JWT_ISSUER");
    parser->add_option("--audience", options->audience, "Its aud claim")->envname("JWT_AUDIENCE");
    CLI::Option *secret =
        parser->add_option("--secret-file", options->secretFile, "Holds the shared secret")
            ->type_name("FILE");
    parser->add_option("--key-file", options->keyFile, "Holds an RSA or Ed25519 private key as PEM")
        ->type_name("FILE")
        ->excludes(secret);
    parser->add_option("--key-id", options->keyId, "The key's kid in the broker's key set");
    parser->add_option("--algorithm", options->algorithm, "Default: HS256, RS256 or EdDSA, by key")
        ->check(CLI::IsMember({"HS256", "HS384", "HS512", "RS256", "RS384", "RS512", "EdDSA"}));
    return {parser, [options](const GlobalOptions &) { return printToken(*options); }};
}

} // namespace laneway
