#include "auth/token.h"
#include "server/host.h"
#include "support/httpconnection.h"
#include "support/scratchdirectory.h"
#include "support/testdatabase.h"
#include "support/testmain.h"

#include <QRandomGenerator>
#include <QTest>
#include <QThread>

using namespace laneway;

namespace {

constexpr const char *jwtSecret = "a secret of more than thirty-two bytes";
constexpr const char *asTenant = "X-Laneway-Gateway-Secret: s\r\nX-Laneway-Role: admin\r\n";

QByteArray asOperator()
{
    return QByteArray(asTenant) + "X-Laneway-Operator: true\r\n";
}

QByteArray withToken()
{
    const Result<std::string> token = mintToken(
        Key::fromSecret(jwtSecret), *Algorithm::named("HS256"), "", R"({"role":"read-only"})");
    return "Authorization: Bearer " + QByteArray::fromStdString(*token) + "\r\n";
}

/// A broker with tenancy on a thread of this process. Whatever address its flags give it, and
/// so whatever it makes of anonymous callers, it listens on loopback.
class TenantBroker
{
public:
    TenantBroker(const test::TestDatabase &database, const QString &flags)
    {
        std::vector<std::string> arguments{"--port=0", "--gateway-secret=s"};
        for (const QString &flag : flags.split(' '))
            arguments.push_back(flag.toStdString());
        const Environment environment{{"DATABASE_URL", database.connectionString().toStdString()},
                                      {"LANEWAY_DATA_DIR", m_directory.path("data").toStdString()},
                                      {"JWT_SECRET", jwtSecret}};
        Settings settings = *readSettings(arguments, environment);
        settings.broker.http.address = QHostAddress::LocalHost;
        const HostObserver observer = [this](HostStage stage, const HostedBroker &broker) {
            if (stage == HostStage::Serving)
                m_port = broker.port;
        };
        m_thread.reset(QThread::create([this, settings, observer] {
            static_cast<void>(hostBroker(settings, m_stop, observer));
        }));
        m_thread->start();
    }

    ~TenantBroker()
    {
        m_stop.request_stop();
        m_thread->wait();
    }

    [[nodiscard]] bool awaitReady() const
    {
        return test::eventually([this] { return m_port != 0; });
    }

    /// A POST if there is a body.
    [[nodiscard]] test::Response call(const QByteArray &headers, const QByteArray &path,
                                      const QByteArray &body = {}) const
    {
        test::HttpConnection connection(m_port);
        connection.sendRequest(body.isEmpty() ? "GET" : "POST", path, body, headers);
        return connection.receive();
    }

    /// Of a health check, a tenant's route, a route of the cell, and the metrics.
    [[nodiscard]] QString statuses(const QByteArray &headers) const
    {
        QStringList statuses;
        for (const char *path :
             {"/health", "/api/v1/ops/queues", "/api/v1/status/buffers", "/metrics/prometheus"})
            statuses << QString::number(call(headers, path).status);
        return statuses.join(' ');
    }

private:
    test::ScratchDirectory m_directory;
    std::stop_source m_stop;
    std::atomic<int> m_port = 0;
    std::unique_ptr<QThread> m_thread;
};

} // namespace

/// tests/openapi has the rest, which needs neither another address nor an outage.
class TenancyTest : public QObject
{
    Q_OBJECT

    test::TestDatabase m_database;

private slots:
    void initTestCase() { QVERIFY(m_database.start()); }

    void anonymousCallersSeeTheCellOnlyOnLoopback_data()
    {
        QTest::addColumn<QString>("flags");
        QTest::addColumn<QString>("anonymous");
        QTest::addColumn<QString>("withToken");
        const auto row = [](const char *flags, const char *anonymous, const char *withToken) {
            QTest::newRow(flags) << flags << anonymous << withToken;
        };
        row("--bind=127.0.0.1", "200 200 200 200", "200 200 200 200");
        row("--bind=0.0.0.0", "200 401 401 401", "200 401 401 401");
        row("--bind=0.0.0.0 --allow-anonymous", "200 200 403 403", "200 200 403 403");
        row("--bind=0.0.0.0 --jwt-enabled", "200 401 401 401", "200 200 200 200");
        row("--bind=0.0.0.0 --jwt-enabled --jwt-skip-paths=/api/", "200 200 403 401",
            "200 200 403 200");
    }

    void anonymousCallersSeeTheCellOnlyOnLoopback()
    {
        QFETCH(QString, flags);
        const TenantBroker broker(m_database, flags);
        QVERIFY(broker.awaitReady());
        QTEST(broker.statuses({}), "anonymous");
        QTEST(broker.statuses(withToken()), "withToken");
        QCOMPARE(broker.statuses(asTenant), "200 200 403 403");
        QCOMPARE(broker.statuses(asOperator()), "200 200 200 200");
    }

    void aTenantIsNotToldWhyAnItemFailed()
    {
        const TenantBroker broker(m_database, "--spool-max-mb=1");
        QVERIFY(broker.awaitReady());
        const QByteArray maintenance = "/api/v1/system/maintenance";
        // Noise, which no compression fits into the spool.
        QRandomGenerator random(1);
        QByteArray items =
            R"({"items":[{"queue":"small","payload":1},{"queue":"large","payload":[0)";
        while (items.size() < 4 << 20)
            items += ',' + QByteArray::number(random.generate64());
        items += "]}]}";

        VERIFY_STATUS(broker.call(asOperator(), maintenance, R"({"enabled":true})"), 200);
        QVERIFY(broker.call(asOperator(), "/api/v1/push", items).body.contains("spool"));
        const test::Response refusal = broker.call(asTenant, "/api/v1/push", items);
        VERIFY_STATUS(refusal, 201);
        QVERIFY2(refusal.body.contains("could not serve") && !refusal.body.contains("spool"),
                 refusal.body);
        VERIFY_STATUS(broker.call(asOperator(), maintenance, R"({"enabled":false})"), 200);
    }

    void aTenantLearnsOfAnOutageButNotWhereTheDatabaseIs()
    {
        const TenantBroker broker(m_database, "--spool-max-mb=0");
        QVERIFY(broker.awaitReady());
        m_database.stop();
        for (const char *path : {"ops/queues", "ops/summary", "ops/findings", "ops/cell", "kv/n/k",
                                 "timers/q", "pop/queue/q?wait=true&timeout=50"}) {
            const QByteArray target = QByteArray("/api/v1/") + path;
            test::Response told;
            QVERIFY2(test::eventually([&] {
                         told = broker.call(asOperator(), target);
                         return told.body.contains(".s.PGSQL");
                     }),
                     told.body);
            const test::Response spared = broker.call(asTenant, target);
            QVERIFY2(!spared.body.contains(".s.PGSQL"), spared.body);
            QCOMPARE(spared.status, told.status);
            for (const char *sign : {"timeout", "_unavailable", "databaseAway", R"("up":false)"})
                QCOMPARE(spared.body.contains(sign), told.body.contains(sign));
        }
    }
};

LANEWAY_SUITE(TenancyTest)
#include "tst_tenancy.moc"
