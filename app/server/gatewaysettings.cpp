#include "server/gatewaysettings.h"

#include "localcell/localcell.h"
#include "server/accountsettings.h"
#include "server/bindings.h"
#include "server/databaseaddress.h"

#include <QDir>

namespace laneway {
namespace {

using namespace bindings;
using namespace std::chrono_literals;

std::vector<std::string> own(const std::string &name)
{
    return {"LANEWAY_GATEWAY_" + name};
}

/// For a setting that Queen's gateway has too.
std::vector<std::string> both(const std::string &name, const std::string &queens = {})
{
    return {"LANEWAY_GATEWAY_" + name, queens.empty() ? "QUEEN_PROXY_" + name : queens};
}

void addNotices(GatewaySettings &settings, const std::vector<Setting> &table, Environment given)
{
    for (const Setting &setting : table) {
        for (const std::string &variable : setting.variables)
            given.erase(variable);
    }
    for (const auto &[variable, value] : given) {
        // Kubernetes sets these beside a service named laneway-gateway.
        const bool fromKubernetes = variable.starts_with("LANEWAY_GATEWAY_SERVICE_")
                                    || variable.starts_with("LANEWAY_GATEWAY_PORT");
        if (variable.starts_with("LANEWAY_GATEWAY_SECRET"))
            settings.notices.push_back(
                variable + " is a broker's setting; a gateway has each cell's in its database");
        else if (variable == "QUEEN_PROXY_TENANT_HEADER")
            settings.notices.push_back(variable + " has no effect: clusters are always kept apart");
        else if (!fromKubernetes
                 && (variable.starts_with("LANEWAY_GATEWAY_")
                     || variable.starts_with("QUEEN_PROXY_") || variable.starts_with("PXDB_")))
            settings.notices.push_back(variable + " has no effect in this version of Laneway");
    }
}

} // namespace

std::vector<Setting> gatewaySettingsTable(GatewaySettings &settings)
{
    gateway::GatewayOptions &options = settings.gateway;
    HttpOptions &http = options.http;
    DatabaseOptions &database = settings.database;
    DatabaseAddress &pg = settings.address;

    // There is no LANEWAY_GATEWAY_PORT, as Kubernetes may set that to a URL.
    // clang-format off
    std::vector<Setting> table{
        {"--port", {"LANEWAY_GATEWAY_HTTP_PORT", "QUEEN_PROXY_PORT", "PORT"},
         number(http.port, 0, maxPort), "Port to listen on; 0 picks a free one"},
        {"--bind", both("BIND", "LANEWAY_BIND"),
         address(http.address), "Address to listen on"},
        {"--tls-cert-file", both("TLS_CERT_FILE", "QUEEN_PROXY_TLS_CERT"),
         text(http.certificateFile, "FILE"), "The certificate chain to serve HTTPS with"},
        {"--tls-key-file", both("TLS_KEY_FILE", "QUEEN_PROXY_TLS_KEY"),
         text(http.keyFile, "FILE"), "Its private key", true},
        {"--max-body-bytes", both("MAX_BODY_BYTES"),
         number(http.maxBodyBytes, 1, 512 * mebibyte), "Largest request body"},
        {"--http-threads", own("HTTP_THREADS"),
         number(http.threads, 1, 256), "Threads that serve HTTP"},

        {"--default-cluster", both("DEFAULT_CLUSTER"),
         word(options.defaultCluster, checkName), "The cluster for a Host that names none"},
        {"--enforce", both("ENFORCE"),
         boolean(options.enforcesPlans), "Apply rates and caps; false only logs them"},
        {"--operator-enabled", both("OPERATOR_ENABLED"),
         boolean(options.allowsOperators), "Let operators act on every cluster and on whole cells"},
        {"--cell-max-parked", both("CELL_MAX_PARKED"),
         number(options.parkedPopsPerCell, 0, 1'000'000), "Most waiting pops in one cell"},
        {"--connect-timeout-ms", own("CONNECT_TIMEOUT_MS"),
         number(options.connectTimeout, 1, dayMs, 1ms), "How long to try a broker before the next"},
        {"--upstream-timeout-ms", both("UPSTREAM_TIMEOUT_MS"),
         number(options.upstreamTimeout, 1, dayMs, 1ms), "How long a broker may take to answer"},
        {"--longpoll-max-ms", both("LONGPOLL_MAX_MS"),
         number(options.longestPoll, 0, dayMs, 1ms), "Longest wait of a pop"},
        {"--longpoll-margin-ms", both("LONGPOLL_MARGIN_MS"),
         number(options.pollMargin, 1, dayMs, 1ms), "How much longer its broker may take"},
        {"--refresh-ms", own("REFRESH_MS"),
         number(options.refreshInterval, 1, dayMs, 1ms), "Age at which clusters, keys and roles are read again"},
        {"--outage-grace-s", own("OUTAGE_GRACE_S"),
         number(options.outageGrace, 0, dayMs / 1000, 1s), "How long they serve without the database"},
        {"--usage-interval-ms", own("USAGE_INTERVAL_MS"),
         number(options.usageInterval, 1, dayMs, 1ms), "Time between writes of usage"},
        {"--storage-interval-ms", own("STORAGE_INTERVAL_MS"),
         number(options.storageInterval, 1, dayMs, 1ms), "Time between measurements of a cluster"},

        {"--data-dir", own("DATA_DIR"),
         text(settings.dataDirectory, "DIR"), "Where the private PostgreSQL and unsaved usage are kept"},
        {"--spool-dir", both("SPOOL_DIR"),
         text(options.spoolDirectory, "DIR"), "Another place for unsaved usage"},
        {"--postgres-bin-dir", {"LANEWAY_POSTGRES_BIN_DIR"},
         text(settings.postgresBinaryDirectory, "DIR"), "Where postgres and initdb are"},
        {"--database-url", own("DATABASE_URL"),
         text(pg.url, "URL", "", checkDatabaseUrl), "The gateway's PostgreSQL, as a libpq URL", true},
        {"--database-url-file", own("DATABASE_URL_FILE"),
         textFile(pg.url, checkDatabaseUrl), "A file that holds that URL", true},
        {"--pg-host", both("PG_HOST", "PXDB_HOST"),
         text(pg.host, "HOST", defaultDatabaseHost), "Its host or socket directory"},
        {"--pg-port", both("PG_PORT", "PXDB_PORT"),
         text(pg.port, "N", defaultDatabasePort, checkPort), "Its port"},
        {"--pg-user", both("PG_USER", "PXDB_USER"),
         text(pg.user, "NAME", defaultDatabaseLogin), "The user to connect as"},
        {"--pg-password", both("PG_PASSWORD", "PXDB_PASSWORD"),
         text(pg.password, "TEXT", defaultDatabaseLogin), "That user's password", true},
        {"--pg-password-file", own("PG_PASSWORD_FILE"),
         textFile(pg.password), "A file that holds that password", true},
        {"--pg-database", both("PG_DATABASE", "PXDB_DB"),
         text(pg.name, "NAME", defaultDatabaseLogin), "The database to use"},
        {"--pg-use-ssl", both("PG_USE_SSL", "PXDB_USE_SSL"),
         boolean(pg.useTls, ""), "Require TLS to the database; false turns it off"},
        {"--pg-ssl-reject-unauthorized", both("PG_SSL_REJECT_UNAUTHORIZED", "PXDB_SSL_REJECT_UNAUTHORIZED"),
         boolean(pg.verifyCertificate, "true"), "Verify the database's certificate"},
        {"--pg-ssl-root-cert", own("PG_SSL_ROOT_CERT"),
         rootCertificate(pg.rootCertificate), "Verify it against these authorities: a file or PEM text", true},
        {"--db-pool-size", own("DB_POOL_SIZE"),
         number(database.poolSize, 1, 1000), "Most connections for queries"},
        {"--apply-schema", own("APPLY_SCHEMA"),
         boolean(database.applySchema), "Create or upgrade the schema at start"},
        {"--startup-timeout-s", own("STARTUP_TIMEOUT_S"),
         number(options.startupPatience, 0, dayMs / 1000, 1s), "How long to wait for the database"},

        {"--log-level", {"LOG_LEVEL"},
         logLevel(settings.logRules), "debug, info, warn, error or off"},
        {"--log-json", {"LANEWAY_LOG_JSON", "QUEEN_LOG_JSON"},
         boolean(settings.logsJson), "Log one JSON object a line"},
    };
    // clang-format on
    std::ranges::move(accountSettings(settings.accounts), std::back_inserter(table));
    return table;
}

Result<GatewaySettings> readGatewaySettings(const std::vector<std::string> &arguments,
                                            const Environment &environment)
{
    GatewaySettings settings;
    const std::vector<Setting> table = gatewaySettingsTable(settings);
    Environment given = environment;
    std::erase_if(given, [](const auto &entry) { return entry.second.empty(); });
    const Result<std::string> answer = readTable(table, "lanewayd gateway",
                                                 "The front of many cells, for many tenants. With "
                                                 "no database named, it runs a private PostgreSQL.",
                                                 arguments, given);
    if (!answer)
        return answer.error();
    settings.answer = *answer;
    if (!settings.answer.empty())
        return settings;

    const HttpOptions &http = settings.gateway.http;
    if (http.certificateFile.empty() != http.keyFile.empty())
        return Error::invalid("TLS needs both --tls-cert-file and --tls-key-file");
    if (const Result<> checked = checkAccountOptions(settings.accounts); !checked)
        return checked.error();
    if (const Result<> sound = checkDatabaseTls(settings.address); !sound)
        return sound.error();
    settings.database.parameters = connectionParameters(settings.address, given);
    addNotices(settings, table, given);
    settings.dataDirectory =
        (settings.dataDirectory.empty()
             ? LocalCell::defaultDataDirectory() + "/gateway"
             : QDir(QString::fromStdString(settings.dataDirectory)).absolutePath())
            .toStdString();
    if (settings.gateway.spoolDirectory.empty())
        settings.gateway.spoolDirectory = settings.dataDirectory + "/usage";
    return settings;
}

} // namespace laneway
