#include "server/databaseaddress.h"

#include <QFile>

#include <filesystem>

#include <libpq-fe.h>
#include <sys/mman.h>
#include <unistd.h>

namespace laneway {
namespace {

using Keywords = std::map<std::string, std::string>;

std::optional<Keywords> parseUrl(const std::string &url)
{
    PQconninfoOption *options = PQconninfoParse(url.c_str(), nullptr);
    if (!options)
        return std::nullopt;
    Keywords keywords;
    for (const PQconninfoOption *option = options; option->keyword; ++option) {
        if (option->val)
            keywords[option->keyword] = option->val;
    }
    PQconninfoFree(options);
    return keywords;
}

/// What the URL says, or the defaults without one, overridden by the separate fields.
Keywords merged(const DatabaseAddress &address)
{
    Keywords keywords = parseUrl(address.url).value_or(Keywords());
    const auto add = [&](const char *keyword, const std::string &given, const char *fallback) {
        if (!given.empty() || address.url.empty())
            keywords[keyword] = given.empty() ? fallback : given;
    };
    add("host", address.host, defaultDatabaseHost);
    add("port", address.port, defaultDatabasePort);
    add("user", address.user, defaultDatabaseLogin);
    add("password", address.password, defaultDatabaseLogin);
    add("dbname", address.name, defaultDatabaseLogin);
    return keywords;
}

/// libpq before version 16 does not look for the system's certificate authorities itself.
std::optional<std::string> systemCertificateBundle()
{
    for (const char *path : {"/etc/ssl/certs/ca-certificates.crt",
                             "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}) {
        if (std::error_code error; std::filesystem::exists(path, error))
            return path;
    }
    return std::nullopt;
}

} // namespace

Result<> checkDatabaseUrl(const std::string &url)
{
    std::optional<Keywords> keywords = parseUrl(url);
    // An unescaped "/" or "@" in a password spills it into fields that are printed and logged.
    if (!keywords || (*keywords)["port"].find_first_not_of("0123456789,") != std::string::npos
        || (*keywords)["host"].find('@', 1) != std::string::npos
        || (*keywords)["dbname"].find('@') != std::string::npos) {
        return Error::invalid("a URL such as postgres://user:password@host:5432/database, with "
                              "special characters percent-encoded");
    }
    return Done{};
}

Result<std::string> rootCertificateFile(const std::string &given)
{
    const bool isText = given.find("-----BEGIN") != std::string::npos;
    QFile file(QFile::decodeName(given.c_str()));
    if (!isText && !file.open(QIODevice::ReadOnly))
        return Error::invalid("a file that can be read (" + file.errorString().toStdString() + ")");
    // A variable often has its line breaks written as escapes.
    const QByteArray pem = isText ? QByteArray(given.c_str()).replace("\\n", "\n") + '\n'
                                  : file.read(std::int64_t(16) << 20);
    if (!pem.contains("CERTIFICATE-----"))
        return Error::invalid("PEM certificates, or a file that holds them");
    if (!isText)
        return given;
    // libpq takes only a path, and opens it for each connection, so this file is never closed.
    const int memory = ::memfd_create("root certificates", MFD_CLOEXEC);
    if (memory == -1 || ::write(memory, pem.data(), std::size_t(pem.size())) != pem.size())
        return Error::invalid("a file's path on this system");
    return "/proc/self/fd/" + std::to_string(memory);
}

Result<> checkDatabaseTls(const DatabaseAddress &address)
{
    if (!address.rootCertificate.empty()
        && (address.useTls == false || address.verifyCertificate == false)) {
        return Error::invalid("PG_SSL_ROOT_CERT verifies the database, so neither PG_USE_SSL nor "
                              "PG_SSL_REJECT_UNAUTHORIZED may be false");
    }
    return Done{};
}

ConnectionParameters connectionParameters(const DatabaseAddress &address,
                                          const Environment &environment)
{
    if ((address.url + address.host + address.port + address.user + address.password + address.name)
            .empty())
        return {};

    Keywords keywords = merged(address);
    if (!address.rootCertificate.empty()) {
        keywords["sslmode"] = "verify-full";
        keywords["sslrootcert"] = address.rootCertificate;
    } else if (address.useTls == false) {
        keywords["sslmode"] = "disable";
    } else if (address.useTls && address.verifyCertificate == false) {
        keywords["sslmode"] = "require";
    } else if (address.useTls) {
        keywords["sslmode"] = "verify-full";
        const std::optional<std::string> bundle = systemCertificateBundle();
        if (bundle && !environment.contains("PGSSLROOTCERT"))
            keywords.emplace("sslrootcert", *bundle);
    }

    // libpq would prefer Kerberos encryption where it can, and then check no certificate.
    if (keywords.contains("sslmode") && keywords["sslmode"].starts_with("verify"))
        keywords.emplace("gssencmode", "disable");

    // libpq takes the first dbname for a connection string if it looks like one, so that is what
    // it is given. A name such as "a=b" then stays a name.
    ConnectionParameters parameters{{"dbname", "postgresql://"}};
    parameters.insert(parameters.end(), keywords.begin(), keywords.end());
    return parameters;
}

std::string describeDatabase(const DatabaseAddress &address)
{
    Keywords keywords = merged(address);
    const std::string &name = keywords["dbname"];
    const std::string &host = keywords["host"].empty() ? keywords["hostaddr"] : keywords["host"];
    const std::string &port = keywords["port"];
    return (name.empty() ? "the default database" : "database \"" + name + '"') + " on "
           + (host.empty() ? "the default host" : host) + (port.empty() ? "" : ", port " + port);
}

} // namespace laneway
