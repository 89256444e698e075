#include "server/databaseaddress.h"
#include "server/gatewaysettings.h"
#include "server/settingstable.h"
#include "support/testmain.h"

#include <QFile>
#include <QLoggingCategory>
#include <QScopeGuard>
#include <QTest>

using namespace laneway;
using namespace std::chrono_literals;

namespace {

/// Reads a line as a shell would: NAME=value words first, then arguments.
Result<Settings> read(const QString &line)
{
    Environment environment;
    std::vector<std::string> arguments;
    for (const QString &word : line.split(' ', Qt::SkipEmptyParts)) {
        if (arguments.empty() && word.front().isUpper())
            environment[word.section('=', 0, 0).toStdString()] = word.section('=', 1).toStdString();
        else
            arguments.push_back(word.toStdString());
    }
    return readSettings(arguments, environment);
}

Settings accepted(const QString &line)
{
    const Result<Settings> settings = read(line);
    if (!settings)
        QTest::qFail(settings.error().message.c_str(), __FILE__, __LINE__);
    return settings ? *settings : Settings();
}

QString parametersOf(const Settings &settings)
{
    QStringList pairs;
    for (const auto &[keyword, value] : settings.database.parameters)
        pairs.append(QString::fromStdString(keyword) + '=' + QString::fromStdString(value));
    return pairs.mid(1).join(' ');
}

} // namespace

class SettingsTest : public QObject
{
    Q_OBJECT

private slots:
    void defaultsToLoopbackAndLocalCell()
    {
        const Settings settings = accepted("HOME=/home/a PORT= PG_HOST= JWT_ENABLED=false");
        QVERIFY(settings.usesLocalCell());
        QVERIFY(settings.broker.http.address.isLoopback());
        QCOMPARE(settings.broker.http.port, 6632);
        QVERIFY(!settings.broker.engine.name.empty());
        QVERIFY(settings.notices.empty());
        QVERIFY(settings.answer.empty());
    }

    void fillsEveryField()
    {
        const Settings settings = accepted(
            "PORT=0 LANEWAY_BIND=0.0.0.0 LANEWAY_ALLOW_ANONYMOUS=Yes LANEWAY_ALLOWED_HOSTS=a,b "
            "QUEEN_MAX_BODY_BYTES=1000 LANEWAY_HTTP_THREADS=3 LANEWAY_DATA_DIR=/d "
            "LANEWAY_POSTGRES_BIN_DIR=/b DB_POOL_SIZE=4 LANEWAY_WRITERS=5 QUEEN_STMT_TIMEOUT_MS=6 "
            "QUEEN_APPLY_SCHEMA=off LANEWAY_STARTUP_TIMEOUT_S=7 DEFAULT_SUBSCRIPTION_MODE=all "
            "POP_DEFAULT_TIMEOUT_MS=8 RETENTION_INTERVAL=9 PARTITION_CLEANUP_DAYS=2 "
            "LANEWAY_SEGMENT_CACHE_MB=1 LANEWAY_DEDUP_FILTER_MB=4096 QUEEN_SERVER_ID=east");
        const HttpOptions &http = settings.broker.http;
        QCOMPARE(http.port, 0);
        QCOMPARE(http.address.toString(), "0.0.0.0");
        QCOMPARE(http.allowedHosts, std::vector<std::string>({"a", "b"}));
        QCOMPARE(http.maxBodyBytes, 1000U);
        QCOMPARE(http.threads, 3);
        QCOMPARE(settings.dataDirectory, "/d");
        QCOMPARE(settings.postgresBinaryDirectory, "/b");
        QCOMPARE(settings.database.poolSize, 4);
        QCOMPARE(settings.database.statementTimeout, 6ms);
        QVERIFY(!settings.database.applySchema);
        const EngineOptions &engine = settings.broker.engine;
        QCOMPARE(engine.writers, 5);
        QCOMPARE(engine.startupPatience, 7s);
        QVERIFY(engine.subscribeToAllByDefault);
        QCOMPARE(engine.defaultPopTimeout, 8ms);
        QCOMPARE(engine.retentionInterval, 9ms);
        QCOMPARE(engine.idlePartitionLifetime, 48h);
        QCOMPARE(engine.segmentCacheBytes, std::size_t(1) << 20);
        QCOMPARE(engine.dedupFilterBytes, std::size_t(1) << 32);
        QCOMPARE(engine.name, "east");
        QVERIFY(settings.notices.empty());
    }

    void prefersFlagThenOwnNameThenQueens()
    {
        const QString both = "QUEEN_SERVER_ID=q LANEWAY_SERVER_ID=l";
        QCOMPARE(accepted(both).broker.engine.name, "l");
        QCOMPARE(accepted(both + " --server-id e --server-id=f").broker.engine.name, "f");
        QVERIFY(!accepted("--apply-schema=false").database.applySchema);
        QVERIFY(accepted("QUEEN_APPLY_SCHEMA=0 --apply-schema").database.applySchema);
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char *name, const char *line, const char *cause) {
            QTest::newRow(name) << line << cause;
        };
        row("a word for a number", "PORT=http", "PORT must be a whole number from 0 to 65535");
        row("a number too large", "--port 65536", "--port must be");
        row("a unit", "QUEEN_MAX_BODY_BYTES=64M", "QUEEN_MAX_BODY_BYTES must be");
        row("no writers", "LANEWAY_WRITERS=0", "LANEWAY_WRITERS must be");
        row("a vague switch", "PG_USE_SSL=maybe", "PG_USE_SSL must be true or false");
        row("a vague flag", "--allow-anonymous=perhaps", "--allow-anonymous must be");
        row("an unknown mode", "DEFAULT_SUBSCRIPTION_MODE=old", "DEFAULT_SUBSCRIPTION_MODE");
        row("an unknown level", "LOG_LEVEL=info,http=loud", "LOG_LEVEL must be");
        row("a name for an address", "--bind everywhere", "--bind must be");
        row("a URL for a host", "--allowed-hosts=http://a", "--allowed-hosts must be");
        row("a bad database port", "PG_PORT=0", "PG_PORT must be");
        row("a certificate without a key", "--tls-cert-file=c", "TLS needs both");
        row("a key without a certificate", "LANEWAY_TLS_KEY_FILE=k", "TLS needs both");
        row("the demo with TLS", "--demo --tls-cert-file=c --tls-key-file=k", "with TLS");
        row("a host for an origin", "--cors-origins=app.example.com", "--cors-origins must be");
        row("a page for an origin", "--cors-origins=https://a/b", "--cors-origins must be");
        row("any origin on an open broker", "--cors-origins=*", "only with JWT_ENABLED");
        row("no root certificate", "PG_SSL_ROOT_CERT=hunter2", "must be a file that can be read");
        row("a key for a root certificate", "PG_SSL_ROOT_CERT=-----BEGIN-hunter2", "must be PEM");
        row("a root certificate without TLS",
            "PG_SSL_ROOT_CERT=-----BEGIN-CERTIFICATE----- PG_USE_SSL=false", "may be false");
        row("an open address", "--bind 0.0.0.0", "--allow-anonymous");
        row("tenancy without a secret", "QUEEN_TENANCY_HEADER=true",
            "needs LANEWAY_GATEWAY_SECRET");
        row("a secret that no header can hold", "LANEWAY_GATEWAY_SECRET=hunter2é",
            "LANEWAY_GATEWAY_SECRET must be printable");
        row("no secret", "JWT_ENABLED=true", "needs JWT_SECRET");
        row("no public key", "JWT_ENABLED=true JWT_ALGORITHM=RS256 JWT_SECRET=hunter2",
            "needs JWT_PUBLIC_KEY");
        row("an unknown algorithm", "JWT_ALGORITHM=none", "JWT_ALGORITHM must be");
        row("a bad public key", "JWT_PUBLIC_KEY=hunter2", "JWT_PUBLIC_KEY must be PEM");
        row("a bad key set URL", "JWT_JWKS_URL=hunter2", "JWT_JWKS_URL must be");
        row("a malformed encryption key", "QUEEN_ENCRYPTION_KEY=hunter2",
            "QUEEN_ENCRYPTION_KEY must be a key of 64 hex digits");
        row("a malformed old key", "LANEWAY_OLD_ENCRYPTION_KEYS=hunter2", "keys of 64 hex digits");
        row("a secret for a file", "JWT_SECRET_FILE=hunter2", "must be a file that can be read");
        row("a secret given twice", "PG_PASSWORD=hunter2 PG_PASSWORD_FILE=f", "must be left out");
        row("guarded metrics on an open broker", "--metrics-auth", "needs JWT_ENABLED");
        row("misspelt authentication", "JWT_ENABLED=ture", "JWT_ENABLED");
        row("a missing value", "--data-dir", "--data-dir");
        row("a misspelt flag", "--pg-pasword=hunter2", "unknown option --pg-pasword");
        row("a stray word", "--pg-use-ssl hunter2", "unexpected argument");
        row("another kind of URL", "DATABASE_URL=mysql://u:hunter2@h/d", "DATABASE_URL must be");
        row("a slash in a password", "DATABASE_URL=postgres://u:hunter2/x@h/d", "percent-encoded");
        row("an at in a password", "DATABASE_URL=postgres://u:x@hunter2@h/d", "percent-encoded");
    }

    void refuses()
    {
        QFETCH(QString, line);
        QFETCH(QString, cause);
        const Result<Settings> settings = read(line);
        QVERIFY(!settings);
        const QString message = QString::fromStdString(settings.error().message);
        QVERIFY2(message.contains(cause) && !message.contains("hunter2"), qPrintable(message));
    }

    void tenancyBringsLimitsThatCanBeLifted()
    {
        const auto limitsOf = [](const QString &line) {
            const BrokerOptions broker = accepted(line).broker;
            return QList<qint64>{broker.engine.kv.reads.perSecond,
                                 broker.engine.kv.writes.perSecond, broker.quotas.kv.rows,
                                 broker.quotas.timers.rows};
        };
        QCOMPARE(limitsOf(""), QList<qint64>({0, 0, 0, 0}));
        QCOMPARE(limitsOf("--gateway-secret=s"), QList<qint64>({200, 100, 1'000'000, 1'000'000}));
        QCOMPARE(limitsOf("QUEEN_KV_READ_RATE=0 --timers-quota=0 --gateway-secret=s"),
                 QList<qint64>({0, 100, 1'000'000, 0}));
    }

    void namesDatabase_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("parameters");
        const auto row = [](const char *name, const QString &line, const char *parameters) {
            QTest::newRow(name) << line << parameters;
        };
        const QString url = "DATABASE_URL=postgres://h/d";
        row("one setting implies the rest", "PG_DB=a=b",
            "dbname=a=b host=localhost password=postgres port=5432 user=postgres");
        row("a URL implies nothing", url, "dbname=d host=h");
        row("fields override a URL", url + " PG_PASSWORD=p PG_HOST=i",
            "dbname=d host=i password=p");
        row("a URL keeps its TLS mode", url + "?sslmode=require",
            "dbname=d host=h sslmode=require");
        row("TLS off", url + " PG_USE_SSL=false", "dbname=d host=h sslmode=disable");
        row("TLS verifies", url + " PG_USE_SSL=true PGSSLROOTCERT=/ca",
            "dbname=d gssencmode=disable host=h sslmode=verify-full");
        row("TLS keeps the URL's roots", url + "?sslrootcert=/ca PG_USE_SSL=true",
            "dbname=d gssencmode=disable host=h sslmode=verify-full sslrootcert=/ca");
        row("TLS unverified", url + " PG_USE_SSL=true PG_SSL_REJECT_UNAUTHORIZED=false",
            "dbname=d host=h sslmode=require");
    }

    void namesDatabase()
    {
        QFETCH(QString, line);
        QTEST(parametersOf(accepted(line)), "parameters");
    }

    void writesOriginsAsBrowsersDo()
    {
        const Settings settings =
            accepted("--cors-origins=HTTPS://App.Example.com:443/,http://localhost:5173");
        const std::vector<std::string> expected{"https://app.example.com", "http://localhost:5173"};
        QCOMPARE(settings.broker.http.corsOrigins, expected);
    }

    void describesDatabaseWithoutPassword()
    {
        QCOMPARE(describeDatabase(accepted("DATABASE_URL=postgres://u:hunter2@h:7/d").address),
                 R"(database "d" on h, port 7)");
    }

    void reports_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("notice");
        const auto row = [](const char *line, const char *notice) {
            QTest::newRow(notice) << line << notice;
        };
        row("QUEEN_SYNC_SECRET=hunter2", "QUEEN_SYNC_SECRET is not needed");
        row("QUEEN_MESH_PEERS=a:1", "QUEEN_MESH_PEERS is not needed");
        row("FILE_BUFFER_FLUSH_MS=5", "FILE_BUFFER_FLUSH_MS has no effect");
        row("JWT_SECRET=hunter2", "The JWT_ keys have no effect");
        row("JWT_ENABLED=1 JWT_SECRET=hunter2 --bind 0.0.0.0", "JWT_SECRET is shorter");
        row("LANEWAY_GATEWAY_SECRET=hunter2 --bind 0.0.0.0", "LANEWAY_GATEWAY_SECRET is shorter");
        row("LANEWAY_DATADIR=/d", "LANEWAY_DATADIR has no effect");
        row("PG_USE_SSL=true", "PG_USE_SSL has no effect");
    }

    void reports()
    {
        QFETCH(QString, line);
        QFETCH(QString, notice);
        const Settings settings = accepted(line);
        QCOMPARE(settings.notices.size(), 1U);
        const QString text = QString::fromStdString(settings.notices.front());
        QVERIFY2(text.startsWith(notice) && !text.contains("hunter2"), qPrintable(text));
    }

    void filtersLogByCategory()
    {
        const auto reset = qScopeGuard([] { QLoggingCategory::setFilterRules({}); });
        const QLoggingCategory http("laneway.http");
        const QLoggingCategory engine("laneway.engine");
        QLoggingCategory::setFilterRules(accepted("").logRules.c_str());
        QVERIFY(http.isInfoEnabled() && !http.isDebugEnabled());
        QLoggingCategory::setFilterRules(accepted("LOG_LEVEL=http=debug,WARN").logRules.c_str());
        QVERIFY(http.isDebugEnabled());
        QVERIFY(engine.isWarningEnabled() && !engine.isInfoEnabled());
    }

    void helpAndManualListEverySetting_data()
    {
        QTest::addColumn<bool>("isGateway");
        QTest::newRow("broker") << false;
        QTest::newRow("gateway") << true;
    }

    void helpAndManualListEverySetting()
    {
        QFile file(QCoreApplication::applicationDirPath() + "/configuration.md");
        QVERIFY(file.open(QIODevice::ReadOnly));
        QFETCH(bool, isGateway);
        QString manual = file.readAll();
        QString help = accepted("PORT=bad --help").answer.c_str();
        Settings defaults;
        GatewaySettings gatewayDefaults;
        if (isGateway) {
            manual = manual.section("\n## The gateway\n", 1);
            help = readGatewaySettings({"--help"}, {})->answer.c_str();
        }
        for (const Setting &setting :
             isGateway ? gatewaySettingsTable(gatewayDefaults) : settingsTable(defaults)) {
            const QString flag = setting.flag.c_str();
            QVERIFY2(help.contains(flag), qPrintable(flag));
            const QString row = manual.section("\n| `" + flag + '`', 1).section('\n', 0, 0);
            std::vector<std::string> facts = setting.variables;
            if (!setting.binding.defaultValue.empty())
                facts.push_back(setting.binding.defaultValue);
            for (const std::string &fact : facts) {
                QVERIFY2(row.contains('`' + QString::fromStdString(fact) + '`'),
                         (setting.flag + " lacks " + fact).c_str());
            }
        }
    }

    void tellsVersion()
    {
        QCOMPARE(accepted("--version").answer, "lanewayd " LANEWAY_VERSION "\n");
    }
};

LANEWAY_SUITE(SettingsTest)
#include "tst_settings.moc"
