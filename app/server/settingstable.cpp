#include "server/settingstable.h"

#include "auth/identity.h"
#include "auth/key.h"
#include "auth/secretfile.h"
#include "model/text.h"
#include "server/bindings.h"
#include "server/databaseaddress.h"
#include "store/keyring.h"

#include <QUrl>

namespace laneway {
namespace {

using namespace bindings;

constexpr std::int64_t maxCalls = 1'000'000;
constexpr std::int64_t maxRows = 1'000'000'000;
/// What fits a PostgreSQL index entry, beside a tenant and a namespace.
constexpr std::int64_t maxKvKeyBytes = 2048;

Result<> checkEncryptionKey(const std::string &text)
{
    const Result<KeyRing> ring = KeyRing::parse(text);
    return ring ? Result<>(Done{}) : ring.error();
}

Result<> checkOldEncryptionKeys(const std::string &text)
{
    const Result<KeyRing> ring = KeyRing::parse({}, text);
    return ring ? Result<>(Done{}) : ring.error();
}

Result<> checkAlgorithm(const std::string &text)
{
    if (text != "auto" && Algorithm::named(text) == nullptr)
        return Error::invalid("HS256, HS384, HS512, RS256, RS384, RS512, EdDSA or auto");
    return Done{};
}

Result<> checkPublicKey(const std::string &text)
{
    const Result<std::vector<Key>> keys = Key::fromPublicPem(text);
    return keys ? Result<>(Done{}) : keys.error();
}

/// It travels in a header, whose white space at either end would be lost.
Result<> checkGatewaySecret(const std::string &text)
{
    const auto isVisible = [](char letter) { return letter > ' ' && letter <= '~'; };
    if (text.empty() || !std::ranges::all_of(text, isVisible))
        return Error::invalid("printable ASCII without spaces");
    return Done{};
}

/// Also sets the limits that come with tenancy, so it must precede their settings in the table.
Binding turningTenancyOn(Binding secret, BrokerOptions &broker)
{
    secret.assign = [assign = secret.assign, &broker](const std::string &text) {
        broker.engine.kv.reads.perSecond = 200;
        broker.engine.kv.writes.perSecond = 100;
        broker.quotas.kv = broker.quotas.timers = {.rows = 1'000'000, .bytes = 1024 * mebibyte};
        return assign(text);
    };
    return secret;
}

Binding pathList(std::vector<std::string> &field)
{
    std::string listed;
    for (const std::string &path : field)
        listed.append(listed.empty() ? "" : ",").append(path);
    return {"PATHS", listed, [&field](const std::string &text) -> Result<> {
                field.clear();
                for (const QString &path :
                     QString::fromStdString(text).split(',', Qt::SkipEmptyParts)) {
                    if (!field.emplace_back(path.trimmed().toStdString()).starts_with('/'))
                        return Error::invalid("paths that begin with /, separated by commas");
                }
                return Done{};
            }};
}

Binding hostList(std::vector<std::string> &field)
{
    return {"HOSTS", "", [&field](const std::string &text) -> Result<> {
                for (const QString &host :
                     QString::fromStdString(text).split(',', Qt::SkipEmptyParts)) {
                    if (host.contains('/') || host.trimmed().contains(' '))
                        return Error::invalid("host names separated by commas");
                    field.push_back(host.trimmed().toStdString());
                }
                return Done{};
            }};
}

Binding originList(std::vector<std::string> &field)
{
    return {"ORIGINS", "", [&field](const std::string &text) -> Result<> {
                for (const QString &item :
                     QString::fromStdString(text).split(',', Qt::SkipEmptyParts)) {
                    QUrl url(item.trimmed(), QUrl::StrictMode);
                    if (item.trimmed() != "*"
                        && (url.scheme().isEmpty() || url.host().isEmpty() || url.path().size() > 1
                            || url.hasQuery() || url.hasFragment() || !url.userInfo().isEmpty()))
                        return Error::invalid(
                            "origins such as https://app.example.com, separated by commas");
                    // As a browser writes it.
                    if (url.port() == (url.scheme() == "https" ? 443 : 80))
                        url.setPort(-1);
                    field.push_back(
                        url.host().isEmpty() ? "*" : url.toEncoded(QUrl::RemovePath).toStdString());
                }
                return Done{};
            }};
}

Binding requestMemory(HttpOptions &http)
{
    return {"N", std::to_string((http.bufferBudgetBytes + http.workBudgetBytes) / mebibyte),
            [&http](const std::string &text) -> Result<> {
                const Result<std::int64_t> total = integerBetween(text, 16, mebibyte);
                if (!total)
                    return total.error();
                http.bufferBudgetBytes = http.workBudgetBytes = std::size_t(*total * mebibyte / 2);
                return Done{};
            }};
}

Binding subscriptionMode(bool &all)
{
    return {"MODE", all ? "all" : "new", [&all](const std::string &text) -> Result<> {
                const QString mode = QString::fromStdString(text).trimmed().toLower();
                all = mode == "all";
                if (!all && !QStringList{"new", "new-only", "new_only", "newonly"}.contains(mode))
                    return Error::invalid("new or all");
                return Done{};
            }};
}

} // namespace

std::vector<Setting> settingsTable(Settings &settings)
{
    using namespace std::chrono_literals;
    HttpOptions &http = settings.broker.http;
    EngineOptions &engine = settings.broker.engine;
    AuthOptions &auth = settings.broker.auth;
    KvOptions &kv = engine.kv;
    QuotaOptions &quotas = settings.broker.quotas;
    DatabaseOptions &database = settings.database;
    DatabaseAddress &pg = settings.address;

    // There is no LANEWAY_PORT: Kubernetes sets that to a URL beside a service named laneway.
    // clang-format off
    return {
        {"--port", {"PORT"},
         number(http.port, 0, maxPort), "Port to listen on; 0 picks a free one"},
        {"--bind", {"LANEWAY_BIND"},
         address(http.address), "Address to listen on"},
        {"--allow-anonymous", {"LANEWAY_ALLOW_ANONYMOUS"},
         boolean(settings.allowAnonymous), "Listen beyond loopback without authentication"},
        {"--allowed-hosts", {"LANEWAY_ALLOWED_HOSTS"},
         hostList(http.allowedHosts), "Host names that a proxy in front may send"},
        {"--cors-origins", {"LANEWAY_CORS_ORIGINS"},
         originList(http.corsOrigins), "Web origins whose pages may call the API"},
        {"--tls-cert-file", {"LANEWAY_TLS_CERT_FILE"},
         text(http.certificateFile, "FILE"), "Serve TLS with this PEM certificate chain"},
        {"--tls-key-file", {"LANEWAY_TLS_KEY_FILE"},
         text(http.keyFile, "FILE"), "Its PEM private key"},
        {"--request-memory-mb", {"LANEWAY_REQUEST_MEMORY_MB"},
         requestMemory(http), "Memory for requests and replies in flight"},
        {"--max-body-bytes", {"LANEWAY_MAX_BODY_BYTES", "QUEEN_MAX_BODY_BYTES"},
         number(http.maxBodyBytes, 1, 512 * mebibyte), "Largest request body"},
        {"--http-threads", {"LANEWAY_HTTP_THREADS"},
         number(http.threads, 1, 256), "Threads that serve HTTP"},

        {"--jwt-enabled", {"JWT_ENABLED"},
         boolean(auth.isEnabled), "Require a token"},
        {"--jwt-algorithm", {"JWT_ALGORITHM"},
         word(auth.algorithm, checkAlgorithm), "HS256, RS256, EdDSA and the like, or auto"},
        {"--jwt-secret", {"JWT_SECRET"},
         text(auth.secret, "TEXT"), "The key of HS tokens", true},
        {"--jwt-secret-file", {"JWT_SECRET_FILE"},
         textFile(auth.secret), "A file that holds it", true},
        {"--jwt-public-key", {"JWT_PUBLIC_KEY"},
         text(auth.publicKeyPem, "PEM", "", checkPublicKey), "The keys of RS and EdDSA tokens", true},
        {"--jwt-public-key-file", {"JWT_PUBLIC_KEY_FILE"},
         textFile(auth.publicKeyPem, checkPublicKey), "A file that holds them", true},
        {"--jwt-jwks-url", {"JWT_JWKS_URL"},
         text(auth.jwksUrl, "URL", "", checkWebUrl), "Where to fetch them as a key set", true},
        {"--jwt-jwks-refresh-s", {"JWT_JWKS_REFRESH_INTERVAL"},
         number(auth.jwksRefreshInterval, 1, 7 * dayMs / 1000, 1s), "Time between fetches"},
        {"--jwt-jwks-timeout-ms", {"JWT_JWKS_TIMEOUT_MS"},
         number(auth.jwksTimeout, 1, 60'000, 1ms), "Longest fetch"},
        {"--jwt-issuer", {"JWT_ISSUER"},
         word(auth.issuer), "The iss that a token must have"},
        {"--jwt-audience", {"JWT_AUDIENCE"},
         word(auth.audience), "The aud that a token must have"},
        {"--jwt-clock-skew-s", {"JWT_CLOCK_SKEW"},
         number(auth.clockSkew, 0, dayMs / 1000, 1s), "Slack for a token's times"},
        {"--jwt-roles-claim", {"JWT_ROLES_CLAIM"},
         word(auth.roleClaim), "The claim that holds a role"},
        {"--jwt-roles-array-claim", {"JWT_ROLES_ARRAY_CLAIM"},
         word(auth.rolesClaim), "The claim that holds a list of roles"},
        {"--jwt-queues-claim", {"JWT_QUEUES_CLAIM"},
         word(auth.queuesClaim), "The claim that limits a token to some queues"},
        {"--jwt-role-admin", {"JWT_ROLE_ADMIN"},
         word(auth.roleSpellings[AdminRole]), "How tokens spell this role"},
        {"--jwt-role-read-write", {"JWT_ROLE_READ_WRITE"},
         word(auth.roleSpellings[ReadWriteRole]), "How tokens spell this role"},
        {"--jwt-role-read-only", {"JWT_ROLE_READ_ONLY"},
         word(auth.roleSpellings[ReadOnlyRole]), "How tokens spell this role"},
        {"--jwt-role-write-only", {"JWT_ROLE_WRITE_ONLY"},
         word(auth.roleSpellings[WriteOnlyRole]), "How tokens spell this role"},
        {"--jwt-skip-paths", {"JWT_SKIP_PATHS"},
         pathList(auth.skipPaths), "Paths that need no token"},
        {"--metrics-auth", {"LANEWAY_METRICS_AUTH"},
         boolean(auth.guardsMetrics), "Require a read-only token for metrics"},

        {"--gateway-secret", {"LANEWAY_GATEWAY_SECRET"},
         turningTenancyOn(text(auth.gatewaySecret, "TEXT", "", checkGatewaySecret), settings.broker),
         "What a gateway proves itself with; turns tenancy on", true},
        {"--gateway-secret-file", {"LANEWAY_GATEWAY_SECRET_FILE"},
         turningTenancyOn(textFile(auth.gatewaySecret, checkGatewaySecret), settings.broker),
         "A file that holds it", true},
        {"--require-tenancy", {"LANEWAY_REQUIRE_TENANCY", "QUEEN_TENANCY_HEADER"},
         boolean(settings.requiresTenancy), "Refuse to start without that secret"},

        {"--encryption-key", {"LANEWAY_ENCRYPTION_KEY", "QUEEN_ENCRYPTION_KEY"},
         text(settings.encryptionKey, "HEX", "", checkEncryptionKey), "The key for flagged queues, as 64 hex digits", true},
        {"--encryption-key-file", {"LANEWAY_ENCRYPTION_KEY_FILE"},
         textFile(settings.encryptionKey, checkEncryptionKey), "A file that holds it", true},
        {"--old-encryption-keys", {"LANEWAY_OLD_ENCRYPTION_KEYS"},
         text(settings.oldEncryptionKeys, "LIST", "", checkOldEncryptionKeys), "Keys that only decrypt", true},
        {"--old-encryption-keys-file", {"LANEWAY_OLD_ENCRYPTION_KEYS_FILE"},
         textFile(settings.oldEncryptionKeys, checkOldEncryptionKeys), "A file that holds them", true},

        {"--data-dir", {"LANEWAY_DATA_DIR"},
         text(settings.dataDirectory, "DIR"), "Where the local cell and the spool keep their data"},
        {"--spool-dir", {"FILE_BUFFER_DIR", "LANEWAY_SPOOL_DIR"},
         text(settings.broker.spool.directory, "DIR"), "Where pushes wait during an outage"},
        {"--spool-max-mb", {"LANEWAY_SPOOL_MAX_MB"},
         number(settings.broker.spool.capBytes, 0, mebibyte, mebibyte), "The spool's limit; 0 for no spool"},
        {"--postgres-bin-dir", {"LANEWAY_POSTGRES_BIN_DIR"},
         text(settings.postgresBinaryDirectory, "DIR"), "Where postgres and initdb are"},

        {"--database-url", {"DATABASE_URL"},
         text(pg.url, "URL", "", checkDatabaseUrl), "Your own PostgreSQL, as a libpq URL", true},
        {"--database-url-file", {"DATABASE_URL_FILE"},
         textFile(pg.url, checkDatabaseUrl), "A file that holds that URL", true},
        {"--pg-host", {"PG_HOST"},
         text(pg.host, "HOST", defaultDatabaseHost), "Its host or socket directory"},
        {"--pg-port", {"PG_PORT"},
         text(pg.port, "N", defaultDatabasePort, checkPort), "Its port"},
        {"--pg-user", {"PG_USER"},
         text(pg.user, "NAME", defaultDatabaseLogin), "The user to connect as"},
        {"--pg-password", {"PG_PASSWORD"},
         text(pg.password, "TEXT", defaultDatabaseLogin), "That user's password", true},
        {"--pg-password-file", {"PG_PASSWORD_FILE"},
         textFile(pg.password), "A file that holds that password", true},
        {"--pg-database", {"PG_DATABASE", "PG_DB"},
         text(pg.name, "NAME", defaultDatabaseLogin), "The database to use"},
        {"--pg-use-ssl", {"PG_USE_SSL"},
         boolean(pg.useTls, ""), "Require TLS to the database; false turns it off"},
        {"--pg-ssl-reject-unauthorized", {"PG_SSL_REJECT_UNAUTHORIZED"},
         boolean(pg.verifyCertificate, "true"), "Verify the database's certificate"},
        {"--pg-ssl-root-cert", {"PG_SSL_ROOT_CERT"},
         rootCertificate(pg.rootCertificate), "Verify it against these authorities: a file or PEM text", true},

        {"--db-pool-size", {"DB_POOL_SIZE"},
         number(database.poolSize, 1, 1000), "Most connections for reads and administration"},
        {"--writers", {"LANEWAY_WRITERS"},
         number(engine.writers, 1, 64), "Commits in flight at once"},
        {"--stmt-timeout-ms", {"LANEWAY_STMT_TIMEOUT_MS", "QUEEN_STMT_TIMEOUT_MS"},
         number(database.statementTimeout, 1, dayMs, 1ms), "Longest SQL statement"},
        {"--apply-schema", {"LANEWAY_APPLY_SCHEMA", "QUEEN_APPLY_SCHEMA"},
         boolean(database.applySchema), "Create or upgrade the schema at start"},
        {"--startup-timeout-s", {"LANEWAY_STARTUP_TIMEOUT_S"},
         number(engine.startupPatience, 0, dayMs / 1000, 1s), "How long to wait for the database"},

        {"--default-subscription-mode", {"DEFAULT_SUBSCRIPTION_MODE"},
         subscriptionMode(engine.subscribeToAllByDefault), "Where a new group starts: new or all"},
        {"--default-timeout-ms", {"DEFAULT_TIMEOUT", "POP_DEFAULT_TIMEOUT_MS"},
         number(engine.defaultPopTimeout, 0, dayMs, 1ms), "How long a pop waits by default"},
        {"--retention-interval-ms", {"RETENTION_INTERVAL"},
         number(engine.retentionInterval, 1, dayMs, 1ms), "Time between retention passes"},
        {"--partition-cleanup-days", {"PARTITION_CLEANUP_DAYS"},
         number(engine.idlePartitionLifetime, 0, 36500, std::chrono::days(1)),
         "Age at which an empty, idle partition is removed; 0 never"},
        {"--segment-cache-mb", {"LANEWAY_SEGMENT_CACHE_MB"},
         number(engine.segmentCacheBytes, 0, mebibyte, mebibyte), "Memory for recent messages"},
        {"--dedup-filter-mb", {"LANEWAY_DEDUP_FILTER_MB"},
         number(engine.dedupFilterBytes, 0, mebibyte, mebibyte), "Memory for dedup filters"},

        {"--kv-max-key-bytes", {"LANEWAY_KV_MAX_KEY_BYTES", "QUEEN_KV_MAX_KEY_BYTES"},
         number(kv.keyBytes, 1, maxKvKeyBytes), "Longest key"},
        {"--kv-max-value-bytes", {"LANEWAY_KV_MAX_VALUE_BYTES", "QUEEN_KV_MAX_VALUE_BYTES"},
         number(kv.valueBytes, 1, 16 * mebibyte), "Largest value"},
        {"--kv-max-ops-per-call", {"LANEWAY_KV_MAX_OPS_PER_CALL", "QUEEN_KV_MAX_OPS_PER_CALL"},
         number(kv.opsPerCall, 1, 10'000), "Most operations in a key/value call"},
        {"--kv-max-keys-per-call", {"LANEWAY_KV_MAX_KEYS_PER_CALL", "QUEEN_KV_MAX_KEYS_PER_CALL"},
         number(kv.keysPerCall, 1, 100'000), "Most keys in a key/value call"},
        {"--kv-read-rate", {"LANEWAY_KV_READ_RATE", "QUEEN_KV_READ_RATE"},
         number(kv.reads.perSecond, 0, maxCalls), "Key/value reads a second; 0 no limit"},
        {"--kv-read-burst", {"LANEWAY_KV_READ_BURST", "QUEEN_KV_READ_BURST"},
         number(kv.reads.burst, 0, maxCalls), "Key/value reads at once"},
        {"--kv-write-rate", {"LANEWAY_KV_WRITE_RATE", "QUEEN_KV_WRITE_RATE"},
         number(kv.writes.perSecond, 0, maxCalls), "Key/value writes a second; 0 no limit"},
        {"--kv-write-burst", {"LANEWAY_KV_WRITE_BURST", "QUEEN_KV_WRITE_BURST"},
         number(kv.writes.burst, 0, maxCalls), "Key/value writes at once"},
        {"--kv-quota-keys", {"LANEWAY_KV_QUOTA_KEYS"},
         number(quotas.kv.rows, 0, maxRows), "Most keys of a tenant; 0 no limit"},
        {"--kv-quota-mb", {"LANEWAY_KV_QUOTA_MB"},
         number(quotas.kv.bytes, 0, mebibyte, mebibyte), "Their greatest size; 0 no limit"},
        {"--timers-quota", {"LANEWAY_TIMERS_QUOTA"},
         number(quotas.timers.rows, 0, maxRows), "Most pending timers of a tenant; 0 no limit"},
        {"--timers-quota-mb", {"LANEWAY_TIMERS_QUOTA_MB"},
         number(quotas.timers.bytes, 0, mebibyte, mebibyte), "Their greatest size; 0 no limit"},
        {"--timers-max-horizon-s", {"LANEWAY_TIMERS_MAX_HORIZON_S", "QUEEN_TIMERS_MAX_HORIZON_S"},
         number(engine.timerHorizon, 1, 36500 * dayMs / 1000, 1s), "Longest delay of a timer"},
        {"--timers-max-payload-bytes",
         {"LANEWAY_TIMERS_MAX_PAYLOAD_BYTES", "QUEEN_TIMERS_MAX_PAYLOAD_BYTES"},
         number(engine.timerPayloadBytes, 1, 64 * mebibyte), "Largest payload of a timer"},

        {"--demo", {"LANEWAY_DEMO"},
         boolean(settings.demo, ""), "Run a small shop in queues named demo.*; false forbids it"},
        {"--server-id", {"LANEWAY_SERVER_ID", "QUEEN_SERVER_ID"},
         text(engine.name, "NAME", "", checkName), "This broker's name, if not the host's"},
        {"--log-level", {"LOG_LEVEL"},
         logLevel(settings.logRules), "debug, info, warn, error or off"},
        {"--log-json", {"LANEWAY_LOG_JSON", "QUEEN_LOG_JSON"},
         boolean(settings.logsJson), "Log one JSON object a line"},
    };
    // clang-format on
}

} // namespace laneway
