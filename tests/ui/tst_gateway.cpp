// The console through a real gateway: signing in, clusters, the plan, keys and members.

#include "desktop/cells/cells.h"
#include "desktop/session.h"
#include "support/waiting.h"
#include "ui/profilefixture.h"

#include <QDesktopServices>
#include <QProcess>
#include <QRegularExpression>

#include <sys/prctl.h>

#include <csignal>

using namespace laneway;
using namespace laneway::test;
using namespace std::chrono_literals;

namespace {

constexpr const char *cellSecret = "what-the-gateway-proves-itself-with";
constexpr const char *password = "correct horse battery";
/// Of that password, at the least cost.
constexpr const char *passwordHash =
    "$scrypt$ln=4,r=8,p=1$c2l4dGVlbiBieXRlcyBvaw$2dhDbBPf0G7HVf/IU/ZWpmd90amrlaRDod4QxlBVJFg";

} // namespace

class GatewayTest : public ProfileFixture
{
    Q_OBJECT

public:
    ~GatewayTest() override
    {
        m_gateway.kill();
        m_gateway.waitForFinished();
    }

public slots:
    void browse(const QUrl &url) { m_browsed = url; }

private:
    [[nodiscard]] Environment environment() const override
    {
        return {{"DATABASE_URL", database.connectionString()},
                {"LANEWAY_GATEWAY_SECRET", cellSecret}};
    }

    QString sql(const QString &call, const QStringList &parameters = {},
                Caller caller = Caller::current())
    {
        SqlSession session(m_directory);
        session.run("SET search_path = laneway_gateway");
        return session.run("SELECT " + call, parameters, caller);
    }

    bool startGateway()
    {
        m_directory = database.createDatabase();
        m_gateway.setChildProcessModifier([] { ::prctl(PR_SET_PDEATHSIG, SIGKILL); });
        m_gateway.start(QCoreApplication::applicationDirPath() + "/../../bin/lanewayd",
                        {"gateway", "--port=0", "--default-cluster=keyed",
                         "--database-url=" + m_directory, "--data-dir=" + m_scratch.path("data")});
        if (!m_gateway.waitForReadyRead(60'000))
            return fail("The gateway did not start: " + m_gateway.readAllStandardError());
        m_url = QRegularExpression(R"(http://127\.0\.0\.1:\d+)")
                    .match(m_gateway.readAllStandardOutput())
                    .captured();
        sql("create_cell('c1', ARRAY[$1], $2)", {brokerUrl(), cellSecret});
        return !m_url.isEmpty();
    }

    /// Makes a tenant and a cluster of that name on the plan `free`, whose admin is
    /// ada@<name>.test. Then adds the gateway as a cell, and opens it.
    bool begin(const QString &name, const QMap<QString, QString> &more = {})
    {
        if (m_url.isEmpty() && !startGateway())
            return false;
        m_key = sql("bootstrap_tenant($1, $1, $1, 'free', cell_id('c1'), $2, $3) ->> 'api_key'",
                    {name, "ada@" + name + ".test", passwordHash});
        return ui->show("/cells") && add("cloud", m_url, more) && ui->click("cell:cloud > Open")
               && ui->sees("connection > Sign in to this gateway");
    }

    bool signIn(const QString &email, const QString &secret = password,
                Caller caller = Caller::current())
    {
        return ui->click("Sign in…", caller) && ui->fill("email", email, caller)
               && ui->fill("password", secret, caller) && ui->click("signIn", caller)
               && (secret != password || ui->loses("signIn", caller));
    }

    CellReply call(const QString &token, CellRequest request)
    {
        CellClient client({.urls = {m_url}, .token = token});
        std::optional<CellReply> answer;
        client.send(std::move(request), this, [&](const CellReply &reply) { answer = reply; });
        ui->until([&] { return answer.has_value(); });
        return answer.value_or(CellReply());
    }

    /// Sees the target without waiting for the next poll.
    bool refreshesTo(const QString &target, Caller caller = Caller::current())
    {
        const auto isShown = [&] {
            if (!ui->find(target))
                ui->press("F5");
            return ui->find(target) != nullptr;
        };
        return ui->until(isShown, caller);
    }

    Session &session() { return ui->console().session(); }

    ScratchDirectory m_scratch;
    QProcess m_gateway;
    QString m_directory;
    QString m_url;
    QString m_key;
    QUrl m_browsed;

private slots:
    void signsInSwitchesClusterAndComesBackAfterTheSessionEnds()
    {
        QVERIFY(begin("shop", {{"production", ""}}));
        sql("grant_cluster_role(create_cluster(tenant_id('shop'), 'staging', 'dev', "
            "cell_id('c1')), "
            "'ada@shop.test', 'admin')");
        QVERIFY(signIn("ada@shop.test", "not the password") && ui->sees("refusal"));
        QVERIFY(ui->fill("password", password));
        ui->press("Return");
        QVERIFY(ui->sees("Cluster: shop") && ui->sees("This cluster is ready, and empty"));
        QVERIFY(!isOnDisk(session().address().token) && !isOnDisk(password));

        QVERIFY(ui->click("Cluster: shop") && ui->click("staging") && ui->sees("Cluster: staging"));
        QVERIFY(session().curl("me", {}).contains("x-queen-act-cluster: staging"));
        QVERIFY(ui->click("sidebar > Cells") && ui->click("cell:cloud > Edit…")
                && ui->click("profile > Save") && ui->loses("profile"));
        QCOMPARE(ProfileStore().load()->at(0).cluster, "staging");

        QVERIFY(ui->click("sidebar > Queues") && ui->click("Copy a link to this page"));
        QCOMPARE(ui->clipboard(), m_url + "/?cluster=staging#/queues");
        ui->console().cells().visit({m_url + "/console?cluster=shop"}, {});
        QVERIFY(ui->sees("Cluster: shop") && ui->sees("cellCard > cloud") && ui->click("find"));
        ui->type(m_url + "/?cluster=staging#/account");
        ui->press("Return");
        QVERIFY(ui->sees("~dev plan"));
        sql("end_sessions('ada@shop.test')");
        QVERIFY(refreshesTo("banner > Your session has ended") && ui->click("Sign in…"));
        QCOMPARE(ui->read("email", "text"), "ada@shop.test");
        QVERIFY(ui->fill("password", password) && ui->click("signIn") && ui->sees("~dev plan"));

        const QString token = session().address().token;
        QVERIFY(ui->click("Sign out") && ui->sees("Sign in to this gateway"));
        QVERIFY(ui->until([&] { return call(token, {.target = "/auth/me"}).status == 401; }));
    }

    void signsInThroughTheBrowser()
    {
        QDesktopServices::setUrlHandler("http", this, "browse");
        const auto restore = qScopeGuard([] { QDesktopServices::unsetUrlHandler("http"); });
        QVERIFY(begin("web") && ui->click("Sign in…") && ui->click("throughBrowser"));
        const QString code = ui->read("userCode", "text").toString();
        QCOMPARE(m_browsed, QUrl(m_url + "/auth/device"));

        const QByteArray credentials =
            object({{"email", "ada@web.test"}, {"password", password}}).dump();
        const CellReply browser =
            call({}, {.method = "POST", .target = "/auth/login", .body = credentials});
        const CellRequest approval{.method = "POST",
                                   .target = "/auth/device/approve",
                                   .body = object({{"code", code}}).dump()};
        QCOMPARE(call(browser.json["token"].toString(), approval).status, 200);
        QVERIFY(ui->sees("Cluster: web") && ui->loses("userCode"));
    }

    void managesKeysAndMembersAndShowsAViewerNoControls()
    {
        QVERIFY(begin("team") && signIn("ada@team.test") && ui->click("sidebar > Account"));
        sql("create_user(tenant_id('team'), 'bo@team.test', $1)", {passwordHash});
        QVERIFY(ui->click("tab:keys") && ui->click("New key…") && ui->fill("keyName", "<b>checkout")
                && ui->click("scope:produce") && ui->click("Make the key")
                && ui->click("Copy the key"));
        const QString key = ui->clipboard();
        const QString scopes = "scopes FROM resolve_key(encode(sha256($1::text::bytea), 'hex'))";
        QCOMPARE(sql(scopes, {key}), "{produce}");
        QVERIFY(ui->click("Done") && ui->loses("newKey") && ui->click("revoke:<b>checkout"));
        QVERIFY(ui->fill("confirmName", "checkout")
                && !ui->read("Revoke the key", "enabled").toBool());
        QVERIFY(ui->fill("confirmName", "<b>checkout") && ui->click("Revoke the key")
                && ui->sees("keys > Revoked"));
        QCOMPARE(sql(scopes, {key}), "");

        QVERIFY(ui->click("tab:members") && ui->click("remove:ada@team.test")
                && ui->click("Remove the member") && ui->sees("~remove the last admin")
                && ui->click("Cancel"));
        QVERIFY(ui->click("Add a member…") && ui->fill("memberEmail", "nobody@team.test")
                && ui->click("Add the member") && ui->sees("refusal"));
        QVERIFY(ui->fill("memberEmail", "bo@team.test") && ui->click("roles > Producer")
                && ui->click("Add the member") && ui->sees("members > Producer"));
        QVERIFY(ui->click("change:bo@team.test") && ui->click("roles > Viewer")
                && ui->click("Change the role") && ui->sees("members > Viewer"));
        QVERIFY(ui->click("tab:changes") && ui->sees("changes > ~<b>checkout"));
        QVERIFY(ui->click("sidebar > Overview") && ui->sees("Push a message…"));

        QVERIFY(ui->click("sidebar > Account") && ui->click("Sign out") && signIn("bo@team.test"));
        QVERIFY(ui->sees("~free plan") && ui->loses("tab:keys")
                && ui->loses("sidebar > Workbench"));
        QVERIFY(ui->click("sidebar > Overview") && ui->sees("This cluster is ready, and empty")
                && ui->loses("Push a message…"));
        sql("revoke_cluster_role(cluster_id('team'), 'bo@team.test')");
        QVERIFY(refreshesTo("~You have no role"));
    }

    void saysOnEveryPageWhyPushesAreBlocked()
    {
        QVERIFY(begin("full") && signIn("ada@full.test") && ui->click("sidebar > Cell"));
        QVERIFY(ui->sees("figure:Stored") && !ui->find("figure:Brokers"));
        sql("set_limit_override(cluster_id('full'), $1)", {R"({"monthly_msgs_quota":0})"});
        QVERIFY(refreshesTo("pushBlock > ~month"));
        QVERIFY(ui->click("sidebar > Queues") && ui->click("pushBlock > See the usage")
                && ui->sees("meter:Messages this month > ~of 0"));

        sql("set_cluster_status(cluster_id('full'), 'suspended')");
        QVERIFY(ui->click("sidebar > Queues") && refreshesTo("~This cluster is suspended"));
        QVERIFY(ui->click("sidebar > Account") && ui->sees("~full is suspended")
                && ui->sees("Limits"));
    }

    void anApiKeyPollsSparinglyAndWaitsOutA429()
    {
        QVERIFY(begin("keyed") && ui->click("Sign in…") && ui->click("Use an API key")
                && ui->fill("apiKey", m_key) && ui->click("signIn"));
        QVERIFY(ui->click("sidebar > Account") && ui->sees("~You are using an API key"));
        QCOMPARE(session().paced(2s), 10s);

        sql("set_limit_override(cluster_id('keyed'), $1)",
            {R"({"max_req_per_sec":5,"req_burst":1})"});
        QVERIFY(refreshesTo("throttled"));
        QCOMPARE(session().state(), Session::State::Live);
        QVERIFY(session().paced(2s) > 10s);

        sql("set_limit_override(cluster_id('keyed'), $1)",
            {R"({"max_req_per_sec":null,"req_burst":null})"});
        QVERIFY(ui->click("sidebar > Cell") && ui->sees("figure:Stored") && !ui->find("banner"));
    }
};

LANEWAY_SUITE(GatewayTest)
#include "tst_gateway.moc"
