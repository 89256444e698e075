#include "auth/token.h"

#include "auth/secretfile.h"
#include "cli/invocation.h"
#include "model/jsonwriter.h"
#include "model/names.h"
#include "model/text.h"

#include <cstdlib>

namespace laneway::cli {
namespace {

constexpr const char *notes =
    R"(It needs no broker. The key is --key-file, else --secret-file, else JWT_SECRET or JWT_SECRET_FILE.
It also follows the broker's JWT_ALGORITHM, JWT_ISSUER and JWT_AUDIENCE.)";

constexpr const char *examples =
    R"(export LANEWAY_TOKEN=$(lanectl token --role admin --subject alice)
lanectl token --role write-only --subject shop --queue 'orders.*' --expires 90d
lanectl token --role read-only --key-file private.pem --key-id 2027-01)";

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

Result<Key> readKey(const Invocation &call)
{
    if (call.has("key-file")) {
        const Result<std::string> pem = readSecretFile(call.text("key-file"));
        const Result<Key> key = pem ? Key::fromPrivatePem(*pem) : pem.error();
        return key ? key : Error::invalid("--key-file must be " + key.error().message);
    }
    if (!call.has("secret-file") && !variable("JWT_SECRET").empty())
        return Key::fromSecret(variable("JWT_SECRET"));
    const bool isFlag = call.has("secret-file");
    const std::string path = isFlag ? call.text("secret-file") : variable("JWT_SECRET_FILE");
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
const Algorithm &algorithmFor(const Key &key, const Invocation &call)
{
    if (const Algorithm *asked = Algorithm::named(call.text("algorithm")))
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

Result<std::string> claimsOf(const Invocation &call)
{
    const std::optional<std::chrono::seconds> lifetime = readLifetime(call.text("expires"));
    if (!lifetime && call.text("expires") != "never")
        return Error::invalid("--expires must be like 90s, 15m, 12h or 30d, or never");
    if (const std::optional<std::string> fault = nameFault(call.text("subject")))
        return Error::invalid("--subject " + *fault);

    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    JsonWriter json;
    json.beginObject();
    for (const auto &[name, text] :
         {std::pair("sub", call.text("subject")),
          std::pair("iss", call.has("issuer") ? call.text("issuer") : variable("JWT_ISSUER")),
          std::pair("aud",
                    call.has("audience") ? call.text("audience") : variable("JWT_AUDIENCE"))}) {
        if (!text.empty())
            json.field(name, text);
    }
    if (call.list("role").size() == 1)
        json.field("role", call.list("role").front());
    else
        writeList(json, "roles", call.list("role"));
    if (call.has("queue"))
        writeList(json, "queues", call.list("queue"));
    json.field("iat", now.time_since_epoch().count());
    if (lifetime)
        json.field("exp", (now + *lifetime).time_since_epoch().count());
    return json.endObject().take();
}

ExitCode printToken(Invocation &call)
{
    if (call.has("key-file") && call.has("secret-file"))
        throw Stop{ExitCode::Usage, "--key-file excludes --secret-file"};
    const std::string claims = orStop(claimsOf(call));
    const Key key = orStop(readKey(call));
    // Bare in any output format, since a pipe is how a token is captured.
    print(orStop(mintToken(key, algorithmFor(key, call), call.text("key-id"), claims)) + '\n');
    return ExitCode::Success;
}

} // namespace

void addTokenCommand(Commands &commands)
{
    commands.push_back(
        {"token",
         "Print a signed token",
         {{.names = "--role",
           .kind = Kind::List,
           .help = "What it may do; may be repeated",
           .choices = std::vector<std::string>(roleNames.begin(), roleNames.end()),
           .isRequired = true},
          {"--subject", Kind::Label, "Who it stands for, in the audit log and as producerSub"},
          {"--queue", Kind::List, "Limit it to these queues; * is any text"},
          {"--expires", Kind::Text, "Like 15m, 12h or 30d, or never", "", "1h"},
          {"--issuer", Kind::Label, "Its iss claim"},
          {"--audience", Kind::Label, "Its aud claim"},
          {"--secret-file", Kind::Text, "Holds the shared secret"},
          {"--key-file", Kind::Text, "Holds an RSA or Ed25519 private key as PEM"},
          {"--key-id", Kind::Text, "The key's kid in the broker's key set"},
          {"--algorithm",
           Kind::Text,
           "By default the key's usual one",
           "",
           "",
           {"HS256", "HS384", "HS512", "RS256", "RS384", "RS512", "EdDSA"}}},
         examples,
         printToken,
         notes});
}

} // namespace laneway::cli
