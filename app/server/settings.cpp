#include "server/settings.h"

#include "localcell/localcell.h"
#include "model/text.h"
#include "server/databaseaddress.h"
#include "server/settingstable.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <QDir>
#include <QSysInfo>

#include <algorithm>

namespace laneway {
namespace {

using Names = std::initializer_list<std::string_view>;

constexpr std::size_t quotedValueBytes = 80;

bool startsWithAny(std::string_view text, Names prefixes)
{
    return std::ranges::any_of(prefixes, [text](auto prefix) { return text.starts_with(prefix); });
}

bool isAnyOf(std::string_view text, Names names)
{
    return std::ranges::find(names, text) != names.end();
}

void declareFlag(CLI::App &app, const Setting &setting)
{
    const Binding &binding = setting.binding;
    std::string help = setting.help + " [" + setting.variables.front();
    help += binding.defaultValue.empty() ? "]" : '=' + binding.defaultValue + ']';
    CLI::Option *option = binding.placeholder.empty()
                              ? app.add_flag(setting.flag)
                              : app.add_option(setting.flag)->type_name(binding.placeholder);
    option->description(help)->take_last();
}

Result<> assign(const Setting &setting, const std::string &spelling, const std::string &value)
{
    const Result<> assigned = setting.binding.assign(value);
    if (assigned)
        return Done{};
    return Error::invalid(
        spelling + " must be " + assigned.error().message
        + (setting.secret ? "" : ", not \"" + clipped(value, quotedValueBytes) + '"'));
}

Result<> read(const Setting &setting, const CLI::Option &flag, const Environment &environment)
{
    if (flag.count() > 0) {
        // An empty flag is most often a shell variable that was meant to be set.
        if (flag.results().back().empty())
            return Error::invalid(setting.flag + " needs a value");
        return assign(setting, setting.flag, flag.results().back());
    }
    for (const std::string &variable : setting.variables) {
        if (const auto found = environment.find(variable); found != environment.end())
            return assign(setting, variable, found->second);
    }
    return Done{};
}

/// What to say about a variable that is no setting; nothing if it is not meant for a broker.
std::optional<std::string> noticeAbout(const std::string &variable)
{
    const bool prefixed = startsWithAny(variable, {"LANEWAY_", "QUEEN_"});
    const std::string rest = variable.substr(variable.find('_') + 1);
    if (prefixed && startsWithAny(rest, {"MESH_", "UDP_", "SYNC_"}))
        return variable + " is not needed: brokers find each other through the database";
    const bool forClients = isAnyOf(rest, {"URL", "SERVER", "TOKEN", "CONFIG", "CONTEXT"});
    const bool fromKubernetes = startsWithAny(rest, {"SERVICE_", "PORT_"});
    if (prefixed ? !forClients && !fromKubernetes
                 : startsWithAny(variable, {"JWT_", "FILE_BUFFER_", "METRICS_", "PG_SSL_"})
                       || isAnyOf(variable, {"STATS_INTERVAL_MS", "RUST_LOG"}))
        return variable + " has no effect in this version of Laneway";
    return std::nullopt;
}

void addNotices(Settings &settings, const std::vector<Setting> &table, Environment environment)
{
    for (const Setting &setting : table) {
        for (const std::string &variable : setting.variables)
            environment.erase(variable);
    }
    for (const auto &[variable, value] : environment) {
        if (const std::optional<std::string> notice = noticeAbout(variable))
            settings.notices.push_back(*notice);
    }

    const DatabaseAddress &address = settings.address;
    const auto notice = [&](bool applies, const char *text) {
        if (applies)
            settings.notices.emplace_back(text);
    };
    notice(settings.usesLocalCell() && address.useTls == true,
           "PG_USE_SSL has no effect on the local cell, which has no network port");
    notice(settings.usesLocalCell() && !address.rootCertificate.empty(),
           "PG_SSL_ROOT_CERT has no effect on the local cell, which has no network port");
    const AuthOptions &auth = settings.broker.auth;
    constexpr std::size_t soundSecretBytes = 32;
    notice(!auth.isEnabled && !(auth.secret + auth.publicKeyPem + auth.jwksUrl).empty(),
           "The JWT_ keys have no effect without JWT_ENABLED=true: every caller may do everything");
    notice(auth.isEnabled && !auth.secret.empty() && auth.secret.size() < soundSecretBytes,
           "JWT_SECRET is shorter than 32 bytes, so it may be guessed from any token");
    notice(!auth.gatewaySecret.empty() && auth.gatewaySecret.size() < soundSecretBytes,
           "LANEWAY_GATEWAY_SECRET is shorter than 32 bytes, and whoever guesses it is any tenant");
    notice(auth.isEnabled && !auth.publicKeyPem.empty() && !auth.jwksUrl.empty(),
           "JWT_JWKS_URL has no effect beside JWT_PUBLIC_KEY");
    notice(address.verifyCertificate && address.useTls != true && address.rootCertificate.empty(),
           "PG_SSL_REJECT_UNAUTHORIZED has no effect without PG_USE_SSL=true");
}

Result<> checkKeys(const AuthOptions &auth)
{
    const bool hasSecret = !auth.secret.empty();
    const bool hasPublicKeys = !auth.publicKeyPem.empty() || !auth.jwksUrl.empty();
    const char *missing = nullptr;
    if (auth.algorithm == "auto")
        missing =
            hasSecret || hasPublicKeys ? nullptr : "JWT_SECRET, JWT_PUBLIC_KEY or JWT_JWKS_URL";
    else if (auth.algorithm.starts_with("HS"))
        missing = hasSecret ? nullptr : "JWT_SECRET or JWT_SECRET_FILE";
    else if (!hasPublicKeys)
        missing = "JWT_PUBLIC_KEY, JWT_PUBLIC_KEY_FILE or JWT_JWKS_URL";
    if (missing == nullptr)
        return Done{};
    return Error::invalid("JWT_ENABLED with JWT_ALGORITHM=" + auth.algorithm + " needs " + missing);
}

/// Beyond loopback, a caller who proves nothing must not learn about the tenants.
AuthOptions::Anonymous treatmentOfAnonymous(const Settings &settings)
{
    using enum AuthOptions::Anonymous;
    if (settings.broker.auth.gatewaySecret.empty() || settings.broker.http.address.isLoopback())
        return Trusted;
    return settings.allowAnonymous ? Confined : Refused;
}

Result<> checkListener(const Settings &settings)
{
    const HttpOptions &http = settings.broker.http;
    if (http.certificateFile.empty() != http.keyFile.empty()) {
        return Error::invalid("TLS needs both --tls-cert-file (LANEWAY_TLS_CERT_FILE) and "
                              "--tls-key-file (LANEWAY_TLS_KEY_FILE)");
    }
    if (http.usesTls() && settings.demo == true)
        return Error::invalid("--demo cannot be used with TLS: its clients speak plain HTTP");
    if (std::ranges::count(http.corsOrigins, "*") > 0 && !settings.broker.auth.isEnabled) {
        return Error::invalid("--cors-origins (LANEWAY_CORS_ORIGINS) may be * only with "
                              "JWT_ENABLED: any web page could read and delete every message");
    }
    return Done{};
}

Result<> checkAccess(const Settings &settings)
{
    const AuthOptions &auth = settings.broker.auth;
    const bool refusesAnonymous = auth.anonymous == AuthOptions::Anonymous::Refused;
    if (settings.requiresTenancy && auth.gatewaySecret.empty()) {
        return Error::invalid(
            "--require-tenancy (QUEEN_TENANCY_HEADER) needs LANEWAY_GATEWAY_SECRET, "
            "which the gateway must send with each request");
    }
    if (refusesAnonymous && settings.demo == true)
        return Error::invalid(
            "--demo needs loopback or --allow-anonymous: its clients are anonymous");
    if (auth.isEnabled && settings.demo == true)
        return Error::invalid("--demo cannot be used with JWT_ENABLED: its clients have no token");
    if (auth.isEnabled)
        return checkKeys(auth);
    if (auth.guardsMetrics)
        return Error::invalid("--metrics-auth (LANEWAY_METRICS_AUTH) needs JWT_ENABLED");
    const QHostAddress &address = settings.broker.http.address;
    if (!address.isLoopback() && !settings.allowAnonymous && !refusesAnonymous) {
        return Error::invalid("--bind (LANEWAY_BIND) is " + address.toString().toStdString()
                              + ", where anyone who can connect may read and delete every message. "
                                "Turn on --jwt-enabled or, to accept that, add --allow-anonymous");
    }
    return Done{};
}

/// Names only an option: a stray word or a value may be a password.
Error unexpected(const std::string &argument, const std::string &command)
{
    return Error::invalid((argument.starts_with("--")
                               ? "unknown option " + argument.substr(0, argument.find('='))
                               : "unexpected argument; options are written --name=value")
                          + ". See " + command + " --help");
}

} // namespace

QString Settings::dataPath() const
{
    return dataDirectory.empty() ? LocalCell::defaultDataDirectory()
                                 : QDir(QString::fromStdString(dataDirectory)).absolutePath();
}

Result<std::string> readTable(const std::vector<Setting> &table, const std::string &command,
                              const std::string &description,
                              const std::vector<std::string> &arguments,
                              const Environment &environment)
{
    CLI::App app(description + "\nEach option's environment variable and default are in brackets.",
                 command);
    app.allow_extras();
    app.set_version_flag("--version", "lanewayd " LANEWAY_VERSION);
    for (const Setting &setting : table)
        declareFlag(app, setting);
    try {
        app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForHelp &) {
        return app.help();
    } catch (const CLI::CallForVersion &) {
        return app.version() + '\n';
    } catch (const CLI::ParseError &error) {
        return Error::invalid(error.what());
    }
    if (!app.remaining().empty())
        return unexpected(app.remaining().front(), command);
    for (const Setting &setting : table) {
        if (const Result<> done = read(setting, *app.get_option(setting.flag), environment); !done)
            return done.error();
    }
    return std::string();
}

Result<Settings> readSettings(const std::vector<std::string> &arguments,
                              const Environment &environment)
{
    Settings settings;
    settings.broker.engine.name = QSysInfo::machineHostName().toStdString();
    const std::vector<Setting> table = settingsTable(settings);

    Environment given = environment;
    std::erase_if(given, [](const auto &entry) { return entry.second.empty(); });
    const Result<std::string> answer =
        readTable(table, "lanewayd",
                  "The Laneway message broker. With no database named, it runs a private "
                  "PostgreSQL.\nFor many tenants and cells, see lanewayd gateway --help.",
                  arguments, given);
    if (!answer)
        return answer.error();
    settings.answer = *answer;
    if (!settings.answer.empty())
        return settings;
    settings.broker.auth.anonymous = treatmentOfAnonymous(settings);
    if (const Result<> allowed = checkAccess(settings); !allowed)
        return allowed.error();
    if (const Result<> sound = checkListener(settings); !sound)
        return sound.error();
    if (const Result<> sound = checkDatabaseTls(settings.address); !sound)
        return sound.error();
    settings.database.parameters = connectionParameters(settings.address, given);
    addNotices(settings, table, given);
    if (settings.broker.spool.directory.empty())
        settings.broker.spool.directory = (settings.dataPath() + "/spool").toStdString();
    return settings;
}

} // namespace laneway
