#include "api/auth/tokens.h"
#include "auth/token.h"
#include "http/httpserver.h"
#include "support/testdatabase.h"
#include "support/testmain.h"

#include <QTemporaryFile>
#include <QTest>

#include <mutex>
#include <random>

using namespace laneway::test;

namespace {

const Json admin = object({{"role", "admin"}});

/// Publishes a key set on loopback.
class KeyServer
{
public:
    KeyServer()
        : m_server({.port = 0, .threads = 1},
                   [this](const laneway::Request &) { return answer(); }),
          m_port(*m_server.listen())
    {
        m_server.start();
    }

    [[nodiscard]] QString url() const
    {
        return QString("http://127.0.0.1:%1/keys?key=hunter2").arg(m_port);
    }

    void publish(const Json &keys, int status = 200)
    {
        const std::lock_guard lock(m_mutex);
        m_reply = laneway::Reply::json(object({{"keys", keys}}).dump().toStdString(), status);
    }

    std::atomic<int> fetches = 0;

private:
    QCoro::Task<laneway::Reply> answer()
    {
        const std::lock_guard lock(m_mutex);
        ++fetches;
        co_return laneway::Reply(m_reply);
    }

    std::mutex m_mutex;
    laneway::Reply m_reply;
    laneway::HttpServer m_server;
    int m_port;
};

} // namespace

class KeysTest : public QObject
{
    Q_OBJECT

    bool start(Environment environment)
    {
        environment.insert({{"DATABASE_URL", m_database.connectionString()},
                            {"JWT_ENABLED", "true"},
                            {"LOG_LEVEL", "debug"}});
        return m_broker.start(environment);
    }

    /// "ok", or why the broker refuses the token.
    QString verdict(const QString &token, const QString &path = "ops/me") const
    {
        const Response response = callAs(m_broker, token, "GET", path);
        return response.status == 200 ? "ok" : response.error();
    }

    TestDatabase m_database;
    BrokerProcess m_broker;
    const KeyPair m_rsa{2048};
    const KeyPair m_edwards;

private slots:
    void initTestCase() { QVERIFY(m_database.start()); }

    void cleanup()
    {
        if (m_broker.isRunning())
            m_broker.stop();
        for (const char *secret : {testSecret, "hunter2", "eyJ"})
            QVERIFY2(!m_broker.log().contains(secret), qUtf8Printable(m_broker.log()));
    }

    /// The other tests sign with the code that they test.
    void agreesWithTheExamplesOfTheStandards()
    {
        using namespace laneway;
        // RFC 7515, appendix A.1.
        const Result<Token> hmac = Token::parse("eyJ0eXAiOiJKV1QiLA0KICJhbGciOiJIUzI1NiJ9."
                                                "eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQ"
                                                "ogImh0dHA6Ly9leGFtcGxlLmNvbS9pc19yb290Ijp0cnVlfQ."
                                                "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWF"
                                                "OEjXk",
                                                "HS256");
        const Key secret =
            Key::fromSecret(*fromBase64Url("AyM1SysPpbyDfgZld3umj1qzKObwVMkoqQ-EstJQLr_T-"
                                           "1qS0gZH75aKtMN3Yj0iPS4hcgUuTwjAzZr1Z9CAow"));
        QVERIFY(hmac && secret.verifies(*hmac->algorithm, hmac->signedText, hmac->signature));

        // RFC 8037, appendix A.4.
        const Result<Token> edwards =
            Token::parse("eyJhbGciOiJFZERTQSJ9.RXhhbXBsZSBvZiBFZDI1NTE5IHNpZ25pbmc.hgyY0il_"
                         "MGCjP0JzlnLWG1PPOt7-09"
                         "PGcvMg3AIbQR6dWbhijcNR4ki4iylGjg5BhVsPt9g7sVvpAr_MuM0KAg",
                         "EdDSA");
        const auto keys = Key::fromJwks(
            R"({"keys":[{"kty":"OKP","crv":"Ed25519","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"}]})");
        QVERIFY(edwards && keys && keys->size() == 1);
        QVERIFY(
            keys->front().verifies(*edwards->algorithm, edwards->signedText, edwards->signature));
    }

    void leavesOutKeysThatAreNotForVerifying()
    {
        const auto usable = [this](const char *member, const Json &value) {
            const Json set = object({{"keys", array({m_edwards.jwk.with(member, value)})}});
            return int(laneway::Key::fromJwks(set.dump().toStdString())->size());
        };
        QCOMPARE(usable("use", "sig"), 1);
        QCOMPARE(usable("use", "enc"), 0);
        QCOMPARE(usable("key_ops", array({"sign", "verify"})), 1);
        QCOMPARE(usable("key_ops", array({"encrypt"})), 0);
    }

    void checksEachClaim()
    {
        QTemporaryFile file;
        QVERIFY(file.open() && file.write(QByteArray(testSecret) + '\n') > 0 && file.flush());
        QVERIFY(start({{"JWT_SECRET_FILE", file.fileName()},
                       {"JWT_ISSUER", "us"},
                       {"JWT_AUDIENCE", "queues"},
                       {"JWT_ROLES_ARRAY_CLAIM", "groups"},
                       {"JWT_ROLE_ADMIN", "ops"}}));
        const Json good = object({{"iss", "us"}, {"aud", "queues"}, {"groups", array({"ops"})}});
        const auto with = [&](const char *claim, const Json &value) {
            return verdict(signedToken(good.with(claim, value)));
        };
        QCOMPARE(with("aud", array({"mail", "queues"})), "ok");
        QCOMPARE(with("aud", "mail"), "Invalid token audience");
        QCOMPARE(with("aud", {}), "Invalid token audience");
        QCOMPARE(with("iss", "them"), "Invalid token issuer");
        QCOMPARE(with("exp", secondsFromNow(-5)), "ok");
        QCOMPARE(with("exp", secondsFromNow(-60)), "Token has expired");
        QCOMPARE(with("exp", 1e300), "ok");
        QCOMPARE(with("nbf", secondsFromNow(5)), "ok");
        QCOMPARE(with("nbf", secondsFromNow(90)), "Token not yet valid");
        QCOMPARE(with("iat", secondsFromNow(90)), "Token issued in the future");
        QCOMPARE(with("groups", array({"admin"})), "Insufficient permissions");
        VERIFY_CONTAINS(with("exp", "tomorrow"), "Invalid token claims");
        VERIFY_CONTAINS(with("sub", "a\nb"), "Invalid token claims: sub");

        const QString expiring = signedToken(good.with("exp", secondsFromNow(-28)));
        QCOMPARE(verdict(expiring), "ok");
        QVERIFY(eventually([&] { return verdict(expiring) == "Token has expired"; }));
    }

    void refusesWhatItsKeyDidNotSign()
    {
        QVERIFY(start({{"JWT_SECRET", testSecret}}));
        const QString token = signedToken(admin);
        const auto withHeader = [&token](const char *header) {
            return base64Url(header) + token.mid(token.indexOf('.'));
        };
        QCOMPARE(verdict(token), "ok");
        QCOMPARE(verdict(""), "Authentication required");
        QCOMPARE(verdict("junk"), "Bad token header");
        QCOMPARE(verdict(withHeader(R"({"alg":"HS256","crit":["x"]})")), "Bad token header");
        QCOMPARE(verdict(withHeader(R"({"alg":"none"})")), "Unsupported token algorithm");
        QCOMPARE(verdict(signedToken(admin, "HS512")), "Unsupported token algorithm");
        QCOMPARE(verdict(signedToken(admin, "HS256", "other")), "Invalid token signature");
        QCOMPARE(verdict(token.section('.', 0, 1) + '.'), "Invalid token signature");
        QCOMPARE(verdict(signedToken(admin.with("pad", QString(20'000, 'x')))), "Bad token header");

        std::mt19937 random(qEnvironmentVariableIntValue("LANEWAY_TEST_SEED"));
        for (qsizetype at = 0; at < token.size(); ++at) {
            QString changed = token;
            changed[at] = QChar(int('!' + random() % 94));
            QCOMPARE(callAs(m_broker, changed, "GET", "ops/me").status,
                     changed == token ? 200 : 401);
        }

        for (const char *scheme : {"", "bEARER  "}) {
            HttpConnection connection(m_broker.port());
            connection.sendRequest("GET", "/status", {},
                                   "Authorization: " + (scheme + token).toUtf8() + "\r\n");
            VERIFY_STATUS(connection.receive(), 200);
        }
    }

    void verifiesEachAlgorithmWithItsOwnKindOfKey()
    {
        QVERIFY(start({{"JWT_ALGORITHM", "auto"},
                       {"JWT_SECRET", testSecret},
                       {"JWT_PUBLIC_KEY",
                        m_rsa.publicPem + QString(m_edwards.publicPem).replace("\n", "\\n")}}));
        for (const QString bits : {"256", "384", "512"}) {
            QCOMPARE(verdict(signedToken(admin, "HS" + bits)), "ok");
            QCOMPARE(verdict(signedToken(admin, "RS" + bits, m_rsa.privatePem, "any")), "ok");
        }
        QCOMPARE(verdict(signedToken(admin, "EdDSA", m_edwards.privatePem)), "ok");
        QCOMPARE(verdict(signedToken(admin, "EdDSA", KeyPair().privatePem)),
                 "Invalid token signature");
        QCOMPARE(verdict(signedToken(admin, "HS256", m_rsa.publicPem)), "Invalid token signature");
        QVERIFY(!laneway::Key::fromPublicPem(KeyPair(1024).publicPem.toStdString()));
        QVERIFY(!laneway::Key::fromPublicPem(m_rsa.privatePem.toStdString()));
    }

    void followsAKeySet()
    {
        KeyServer server;
        const Json curve = object({{"kty", "EC"}, {"kid", "ec"}});
        server.publish(array({curve, m_rsa.jwk.with("kid", "old").with("alg", "RS256")}));
        QVERIFY(start({{"JWT_ALGORITHM", "auto"}, {"JWT_JWKS_URL", server.url()}}));
        const QString old = signedToken(admin, "RS256", m_rsa.privatePem, "old");
        const QString fresh = signedToken(admin, "EdDSA", m_edwards.privatePem, "fresh");
        QCOMPARE(verdict(old), "ok");
        QCOMPARE(verdict(signedToken(admin, "RS256", m_rsa.privatePem)), "ok");
        QCOMPARE(verdict(signedToken(admin, "RS512", m_rsa.privatePem)), "Invalid token signature");
        QCOMPARE(verdict(signedToken(admin, "HS256", "")), "Unsupported token algorithm");

        // However many calls name the new key, they cause one fetch in five seconds.
        server.publish(array({m_edwards.jwk.with("kid", "fresh")}));
        QVERIFY(eventually([&] { return verdict(fresh) == "ok"; }));
        QCOMPARE(server.fetches.load(), 2);
        QCOMPARE(verdict(old), "Unknown key ID");
    }

    void outlastsAKeySetThatFails()
    {
        KeyServer server;
        server.publish(array(), 500);
        QVERIFY(start({{"JWT_ALGORITHM", "EdDSA"},
                       {"JWT_JWKS_URL", server.url()},
                       {"JWT_JWKS_REFRESH_INTERVAL", "1"}}));
        const QString token = signedToken(admin, "EdDSA", m_edwards.privatePem);
        QCOMPARE(verdict(token), "Unknown key ID");
        server.publish(array({m_edwards.jwk}));
        QVERIFY(eventually([&] { return verdict(token) == "ok"; }));

        server.publish(array({QString(2 << 20, 'x')}));
        QVERIFY(eventually([&] { return m_broker.log().contains("larger than 1 MiB"); }));
        QCOMPARE(verdict(signedToken(admin.with("sub", "new"), "EdDSA", m_edwards.privatePem)),
                 "ok");
    }

    void opensSkippedPathsAndCanGuardMetrics()
    {
        QVERIFY(
            start({{"JWT_SECRET", testSecret}, {"JWT_SKIP_PATHS", "/status, /api/v1/kv/open/"}}));
        for (const char *path : {"/health", "/metrics", "/status", "kv/open/a/b"})
            QCOMPARE(verdict("", path), "ok");
        for (const char *path : {"kv/opened/a", "kv/open%2Fx/a", "/status/x"})
            QCOMPARE(verdict("", path), "Authentication required");

        m_broker.stop();
        QVERIFY(start({{"JWT_SECRET", testSecret}, {"LANEWAY_METRICS_AUTH", "true"}}));
        for (const char *path : {"/metrics", "/metrics/prometheus"}) {
            QCOMPARE(verdict("", path), "Authentication required");
            QCOMPARE(verdict(signedToken(object({{"role", "read-only"}})), path), "ok");
        }
    }
};

LANEWAY_SUITE(KeysTest)
#include "tst_keys.moc"
