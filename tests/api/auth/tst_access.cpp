#include "api/auth/tokens.h"
#include "api/routes.h"
#include "support/testdatabase.h"
#include "support/testmain.h"

#include <QProcess>
#include <QRegularExpression>
#include <QTest>

using namespace laneway::test;
using laneway::Access;

namespace {

QString tokenFor(const QString &role, const Json &queues = {})
{
    return signedToken(object({{"sub", "alice"}, {"role", role}, {"queues", queues}}));
}

QString text(std::string_view view)
{
    return QString::fromUtf8(QByteArrayView(view));
}

/// A path that reaches the route, with `name` for each argument.
QString pathTo(const laneway::Route &route, const QString &name)
{
    static const QRegularExpression argument("[:*][^/]*");
    return text(route.pattern).replace(argument, name);
}

} // namespace

class AccessTest : public QObject
{
    Q_OBJECT

    Response as(const QString &token, const QByteArray &method, const QString &path,
                const Json &body = {}) const
    {
        return callAs(m_broker, token, method, path, body);
    }

    Response push(const QString &token, const QString &to) const
    {
        return as(token, "POST", "push", object({{"items", pushItems(to, "p", "a b")}}));
    }

    TestDatabase m_database;
    BrokerProcess m_broker;
    const QString m_admin = tokenFor("admin");
    /// New in each test.
    QString queue;

private slots:
    void initTestCase()
    {
        QVERIFY(m_database.start());
        QVERIFY(m_broker.start({{"DATABASE_URL", m_database.connectionString()},
                                {"JWT_ENABLED", "true"},
                                {"JWT_SECRET", testSecret}}));
    }

    void init() { queue = uniqueName(); }

    void admitsEachRoleToItsRoutesOnly()
    {
        using enum Access;
        const std::vector<std::pair<QString, QList<Access>>> admitted{
            {"admin", {ReadOnly, WriteOnly, ReadWrite, Admin}},
            {"read-write", {ReadOnly, WriteOnly, ReadWrite}},
            {"read-only", {ReadOnly}},
            {"write-only", {WriteOnly}},
            {"visitor", {}}};
        for (const laneway::Route &route : laneway::allRoutes()) {
            const QByteArray method = text(route.method).toUtf8();
            const QString path = pathTo(route, "x");
            const bool isPublic = route.access == Public;
            const QByteArray call = method + ' ' + path.toUtf8();
            if (!isPublic)
                QVERIFY2(as("", method, path).status == 401, call);
            else if (!path.startsWith("/auth/"))
                QVERIFY2(as("", method, path).status != 401, call);
            for (const auto &[role, levels] : admitted) {
                const Response response = as(tokenFor(role), method, path);
                const bool isRefused = response.error() == "Insufficient permissions";
                QVERIFY2(isRefused == (!isPublic && !levels.contains(route.access))
                             && isRefused == (response.status == 403)
                             && (isPublic || response.status != 401),
                         qUtf8Printable(call + " as " + role + ": " + response.summary()));
            }
        }
    }

    /// The test above believes each route's level. This one holds the levels to the rules.
    void declaresEachRouteAtItsLevel()
    {
        const QStringList readingPosts{"/streams/v1/state/get", "/api/v1/ops/previews",
                                       "/auth/logout"};
        for (const laneway::Route &route : laneway::allRoutes()) {
            const QString path = text(route.pattern);
            const QByteArray call = (text(route.method) + ' ' + path).toUtf8();
            const bool changes = route.method != "GET" ? !readingPosts.contains(path)
                                                       : path.startsWith("/api/v1/pop");
            const bool isData = (path.startsWith("/api/") && !path.startsWith("/api/v1/openapi"))
                                || path.startsWith("/streams/") || path.startsWith("/internal/");
            const bool needsAdmin =
                path.startsWith("/api/v1/system/") || path.startsWith("/internal/")
                || (changes && path.startsWith("/api/v1/ops/"))
                || (route.method == "DELETE"
                    && (path.contains("/consumer-groups/") || path.contains("/resources/")));
            QVERIFY2(route.access != Access::Public || !(isData || changes), call);
            QVERIFY2(route.access != Access::ReadOnly || !changes, call);
            QVERIFY2(route.access == Access::Admin || !needsAdmin, call);
            QVERIFY2((route.access == Access::WriteOnly)
                         == (path == "/api/v1/push" || path == "/api/v1/timers"),
                     call);
        }
        VERIFY_ERROR(as("", "GET", "no-such-route"), 401, "Authentication required");
        VERIFY_STATUS(as(m_admin, "GET", "no-such-route"), 404);
        VERIFY_STATUS(as("", "GET", "/auth/me"), 401);
    }

    void tellsTheCallerWhoTheyAre()
    {
        VERIFY_FIELDS(as(m_admin, "GET", "ops/me").json(), {"authentication", true},
                      {"subject", "alice"}, {"role", "admin"}, {"canWrite", true},
                      {"whyNot", nullptr}, {"expiresAt", nullptr}, {"queues", nullptr});
        const QString token = signedToken(
            object({{"roles", array({"write-only", "read-only"})}, {"exp", secondsFromNow(600)}}));
        const Json me = as(token, "GET", "ops/me").json();
        VERIFY_FIELDS(me, {"subject", nullptr}, {"role", "read-only"}, {"canWrite", false});
        VERIFY_CONTAINS(me["whyNot"], "needs the role admin");
        QVERIFY(secondsUntil(me["expiresAt"]) > 500);
        VERIFY_STATUS(push(token, queue), 201);
    }

    void stampsMessagesAndTheAuditLogWithTheSubject()
    {
        const Json forged = pushItem(queue, "p", "push").with("producerSub", "mallory");
        VERIFY_STATUS(as(m_admin, "POST", "push", object({{"items", array({forged})}})), 201);
        const auto timer = [this](const char *id) {
            return array({object({{"op", "schedule"},
                                  {"queue", queue},
                                  {"partition", "p"},
                                  {"timerKey", id},
                                  {"txn", id},
                                  {"delayMs", 0},
                                  {"payload", "MQ=="}})});
        };
        VERIFY_STATUS(as(m_admin, "POST", "timers", timer("timer")), 200);
        VERIFY_STATUS(as(m_admin, "POST", "transaction",
                         object({{"operations", array({pushOperation(queue, "p", "joint")})},
                                 {"timers", timer("rider")}})),
                      200);
        QVERIFY(eventually([this] {
            return as(m_admin, "GET", "ops/messages?field=producerSub&value=alice&queue=" + queue)
                       .json()["items"]
                       .size()
                   == 4;
        }));
        QCOMPARE(toPopped(as(m_admin, "GET", "pop/queue/" + queue)).messages()[0]["producerSub"],
                 "alice");
        VERIFY_STATUS(as(m_admin, "DELETE", "resources/queues/" + queue), 200);
        QCOMPARE(as(m_admin, "GET", "ops/audit?queue=" + queue).json()["items"][0]["actor"],
                 "alice");
    }

    void keepsALimitedTokenFromOtherQueuesOnEveryRoute()
    {
        VERIFY_STATUS(push(m_admin, queue), 201);
        const Popped popped = toPopped(as(m_admin, "GET", "pop/queue/" + queue));
        VERIFY_STATUS(as(m_admin, "POST", "ack", popped.ackItem("a", "dlq")), 200);
        const QString lease = toPopped(as(m_admin, "GET", "pop/queue/" + queue)).leaseId();
        const QString letter =
            as(m_admin, "GET", "ops/search?q=" + popped.messages()[0]["id"].text())
                .json()["items"]
                .find("kind", "deadLetter")["id"]
                .text();
        const Json pause = object({{"action", "pause"}, {"queue", queue}});
        const QString preview = as(m_admin, "POST", "ops/previews", pause).json()["id"].text();
        const Json body = pause.with("previewId", preview);

        const QString limited = tokenFor("admin", array({"mine.*"}));
        const QStringList aboutNoQueue{"/api/v1/ops/me", "/api/v1/ops/time",
                                       "/api/v1/ops/queue-options"};
        for (const laneway::Route &route : laneway::allRoutes()) {
            if (route.access == Access::Public || aboutNoQueue.contains(text(route.pattern)))
                continue;
            const QString pattern = text(route.pattern)
                                        .replace(":partitionId", popped.partitionId())
                                        .replace(":leaseId", lease)
                                        .replace(":id", preview);
            const std::string filled = pattern.toStdString();
            const QString path =
                pathTo({.pattern = filled}, queue) + "?queue=" + queue + "&id=" + letter;
            const Response response = as(limited, text(route.method).toUtf8(), path, body);
            QVERIFY2(response.status == 403 && response.json()["code"] == "queue_limited",
                     qUtf8Printable(path + ": " + response.summary()));
        }
    }

    void looksIntoEveryPartOfALimitedTokensRequest_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QByteArray>("body");
        const auto row = [](const char *name, const char *path, const char *body) {
            QTest::newRow(name) << path << QByteArray(body).replace('\'', '"');
        };
        row("a later item", "push",
            "{'items':[{'queue':'mine.a','payload':1},{'queue':'theirs','payload':1}]}");
        row("a name that only ends alike", "push",
            "{'items':[{'queue':'not.mine.a','payload':1}]}");
        row("a nested push", "transaction",
            "{'operations':[{'type':'push','queue':'mine.a','items':[{'queue':'theirs'}]}]}");
        row("a timer rider", "transaction", "{'timers':[{'op':'cancel','queue':'theirs'}]}");
        row("a key rider", "transaction", "{'kv':[{'op':'get','ns':'n','key':'k'}]}");
        row("an ack", "ack/batch", "{'acknowledgments':[{'partitionId':'THEIRS'}]}");
        row("a joint ack", "transaction", "{'operations':[{'type':'ack','partitionId':'THEIRS'}]}");
        row("a redrive of all", "ops/previews",
            "{'action':'redrive','queue':'mine.a','filter':{}}");
        row("a redrive elsewhere", "ops/previews",
            "{'action':'redrive','filter':{'queue':'mine.a'},'toQueue':'theirs'}");
        row("a switch", "ops/previews", "{'action':'setSwitch','queue':'mine.a'}");
    }

    void looksIntoEveryPartOfALimitedTokensRequest()
    {
        QFETCH(QString, path);
        QFETCH(QByteArray, body);
        VERIFY_STATUS(push(m_admin, queue), 201);
        const Popped theirs = toPopped(as(m_admin, "GET", "pop/queue/" + queue));
        body.replace("THEIRS", theirs.partitionId().toUtf8());
        const Response response =
            as(tokenFor("admin", array({"mine.*"})), "POST", path, Json::parse(body));
        VERIFY_STATUS(response, 403);
        VERIFY_CONTAINS(response.json()["detail"], "limited to the queues mine.*");
    }

    void letsALimitedTokenWorkOnItsOwnQueues()
    {
        const QString token = tokenFor("admin", array({"exact", "eu.*.jobs*"}));
        const QString own = "eu.west.jobs" + queue;
        const Json item = pushItem(own, "p", "a")
                              .with("headers", object({{"queue", "theirs"}}))
                              .with("payload", object({{"queue", "theirs"}}));
        VERIFY_STATUS(as(token, "POST", "push", object({{"items", array({item})}})), 201);
        VERIFY_STATUS(push(token, "exact"), 201);
        for (const char *other : {"exactly", "eu.jobs", "eu.west.job"})
            VERIFY_STATUS(push(token, other), 403);

        const Popped popped = toPopped(as(token, "GET", "pop/queue/" + own));
        VERIFY_FIELDS(as(token, "POST", "lease/" + popped.leaseId() + "/extend").json(),
                      {"renewed", 1});
        VERIFY_FIELDS(as(token, "POST", "ack", popped.ackItem("a")).json()[0], {"success", true});
        QCOMPARE(as(token, "GET", "ops/messages?queue=" + own).json()["items"].size(), 1);
        const Json preview =
            as(token, "POST", "ops/previews", object({{"action", "pause"}, {"queue", own}})).json();
        VERIFY_FIELDS(
            as(token, "POST", "ops/operations", object({{"previewId", preview["id"]}})).json(),
            {"state", "done"});

        VERIFY_STATUS(as(token, "GET", "dlq"), 403);
        VERIFY_STATUS(as(token, "GET", "dlq?queue=exact&queue=theirs"), 403);
        for (const Json &claim : {array(), Json(nullptr), Json(true)})
            VERIFY_STATUS(push(tokenFor("admin", claim), own), 403);
    }

    void acceptsWhatLanectlMints()
    {
        const auto mint = [](const QString &arguments) {
            QProcess lanectl;
            lanectl.setEnvironment({QString("JWT_SECRET=") + testSecret});
            lanectl.start(LANECTL_PATH, ("token " + arguments).split(' '));
            lanectl.waitForFinished();
            return QString(lanectl.readAllStandardOutput() + lanectl.readAllStandardError())
                .trimmed();
        };
        const Json me =
            as(mint("--role read-write --subject bob --queue a* --queue b"), "GET", "ops/me")
                .json();
        VERIFY_FIELDS(me, {"subject", "bob"}, {"role", "read-write"},
                      {"queues", array({"a*", "b"})});
        QVERIFY(qAbs(secondsUntil(me["expiresAt"]) - 3600) < 60);
        VERIFY_ERROR(as(mint("--role admin --expires=-1h"), "GET", "ops/me"), 401, "has expired");
        VERIFY_FIELDS(as(mint("--role admin --expires never"), "GET", "ops/me").json(),
                      {"expiresAt", nullptr});
        VERIFY_CONTAINS(mint("--role admin --expires soon"), "--expires must be");
        VERIFY_CONTAINS(mint("--role admin --algorithm RS256"), "cannot sign with RS256");
    }
};

LANEWAY_SUITE(AccessTest)
#include "tst_access.moc"
