// Saved cells: their file, switching, the production lock, and each way of failing to connect.
// There is no keychain here.

#include "desktop/cells/cells.h"
#include "desktop/session.h"
#include "ui/profilefixture.h"

#include <QDir>
#include <QProcess>
#include <QTcpServer>

using namespace laneway;
using namespace laneway::test;

namespace {

QString closedUrl()
{
    QTcpServer server;
    server.listen(QHostAddress::LocalHost);
    return QString("http://127.0.0.1:%1").arg(server.serverPort());
}

QByteArray contentOf(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

class CellsTest : public ProfileFixture
{
    Q_OBJECT

private slots:
    void showsTheHealthOfAllAndFailsOver()
    {
        QVERIFY(ui->show("/cells") && ui->sees("No remote cells yet"));
        QVERIFY(add("<b>staging", closedUrl() + ", " + brokerUrl(),
                    {{"token", token()}, {"Teal", ""}}));
        QVERIFY(add("away", closedUrl()));
        QVERIFY(ui->sees("cell:<b>staging > Healthy") && ui->sees("cell:away > ~Nothing answers"));
        QVERIFY(ui->sees("verdict > ~1 cell cannot be opened"));

        QVERIFY(ui->click("cell:<b>staging > Open") && ui->sees("cellCard > Connected"));
        Session &session = ui->console().session();
        QCOMPARE(session.url(), brokerUrl());
        QCOMPARE(session.property("cellColor").value<QColor>(), QColor("#1aa3b0"));
        QVERIFY(switchTo("away") && ui->sees("connection > ~Nothing answers"));
    }

    void withoutAKeychainATokenStaysInMemory()
    {
        const QString given = token();
        QVERIFY(ui->show("/cells"));
        QVERIFY(add("staging", brokerUrl(), {{"token", given}}));
        QVERIFY(
            add("proxied", brokerUrl(), {{"proxy", closedUrl().replace("//", "//me:hunter2@")}}));
        QVERIFY(ui->sees("cell:staging > ~kept only until you quit"));
        QVERIFY(switchTo("staging") && ui->sees("cellCard > Connected"));
        QVERIFY(isOnDisk("staging") && !isOnDisk(given) && !isOnDisk("hunter2"));

        restartConsole();
        ui->console().cells().resume();
        QVERIFY(ui->show("/overview") && ui->sees("cellCard > staging"));
        QVERIFY(ui->sees("The broker wants a valid token"));
        QVERIFY(switchTo("proxied") && ui->sees("Change the proxy…"));
    }

    void productionOpensReadOnlyAndLocksAgain()
    {
        QVERIFY(ui->show("/cells"));
        QVERIFY(add("eu", brokerUrl(), {{"token", token()}, {"production", ""}}));
        QVERIFY(switchTo("eu") && ui->sees("Production, read-only"));
        Session &session = ui->console().session();
        Cells &cells = ui->console().cells();
        QVERIFY(session.property("cellColor").value<QColor>().alpha() > 0);
        ui->go("/workbench?queue=" + queue);
        QVERIFY(ui->read("push", "whyNot").toString().contains("eu is a production cell"));

        QDateTime now = QDateTime::currentDateTimeUtc();
        cells.clock = [&now] { return now; };
        const auto unlock = [&] {
            return ui->click("Unlock…") && ui->sees("Unlock eu?")
                   && ui->click("Unlock for 15 minutes") && ui->sees("Production, unlocked");
        };
        QVERIFY(unlock() && ui->click("push") && ui->sees("Pushed to " + queue));
        QCOMPARE(cells.unlockedUntil(), double(now.addSecs(15 * 60).toMSecsSinceEpoch()));
        now = now.addSecs(15 * 60);
        QVERIFY(ui->sees("Production, read-only") && !session.canWrite());

        QVERIFY(unlock() && switchTo("Local") && switchTo("eu")
                && ui->sees("Production, read-only"));

        // Its address is no way round the lock.
        restartConsole();
        ui->console().cells().visit({brokerUrl() + '/'}, token());
        QVERIFY(ui->show("/overview") && ui->sees("Production, read-only"));
    }

    void eachRoleIsToldWhatItLacks()
    {
        QVERIFY(ui->show("/queues"));
        Session &session = ui->console().session();
        ui->console().cells().visit({brokerUrl()}, token(3600, "write-only"));
        QVERIFY(ui->sees("~Insufficient permissions"));
        for (const QString role : {"read-only", "read-write"}) {
            ui->console().cells().visit({brokerUrl()}, token(3600, role));
            QVERIFY(ui->until([&] {
                return session.property("whyNot").toString().contains("has the role " + role);
            }));
            QVERIFY(ui->sees("cellCard > Read-only") && !session.canWrite());
        }
        ui->console().cells().visit({brokerUrl()}, token());
        QVERIFY(ui->until([&] { return session.canWrite(); }));
    }

    void anExpiredTokenCanBeReplaced()
    {
        QVERIFY(ui->show("/cells"));
        ui->console().cells().visit({brokerUrl()}, token(-3600));
        ui->go("/workbench?queue=" + queue);
        QVERIFY(ui->sees("The token has expired") && ui->click("Enter a token…"));
        QVERIFY(ui->fill("token", token(3600, "read-write")) && ui->click("Use this token"));
        QVERIFY(ui->click("push") && ui->sees("Pushed to " + queue));
    }

    void aTokenThatExpiresInUseCanBeReplacedFromTheBanner()
    {
        // The broker allows 30 seconds of skew.
        QVERIFY(ui->show("/queues"));
        ui->console().cells().visit({brokerUrl()}, token(-25));
        QVERIFY(ui->sees("banner > The token has expired") && ui->click("Enter a token…"));
        QVERIFY(ui->fill("token", token()) && ui->click("Use this token"));
        QVERIFY(ui->sees("cellCard > Connected") && ui->loses("banner"));
    }

    void aWrongAddressOrPrefixLeadsToTheForm()
    {
        QVERIFY(ui->show("/cells"));
        ui->console().cells().visit({closedUrl()}, token());
        ui->go("/overview");
        QVERIFY(ui->sees("connection > ~Nothing answers") && ui->click("Change the address…"));
        QVERIFY(ui->fill("addresses", "broker:6632") && ui->click("profile > Save"));
        QVERIFY(ui->until([&] { return ui->read("addresses", "invalid").toBool(); }));
        QVERIFY(!QFile::exists(ProfileStore::defaultPath()));

        QVERIFY(ui->fill("profile > name", "dev") && ui->fill("addresses", brokerUrl()));
        QVERIFY(ui->fill("pathPrefix", "/wrong") && ui->click("profile > Save"));
        ui->go("/overview");
        QVERIFY(ui->sees("This broker has no operations API") && ui->click("Change the address…"));
        QVERIFY(ui->fill("pathPrefix", "/") && ui->click("profile > Save"));
        QVERIFY(ui->sees("cellCard > Connected") && ui->sees("cellCard > dev"));

        QVERIFY(ui->click("cell:dev > Edit…") && ui->click("Remove…"));
        QVERIFY(ui->click("Remove the profile") && ui->sees("No remote cells yet"));
        QVERIFY(ProfileStore().load()->empty());
    }

    void anUntrustedCertificateAsksForItsCa()
    {
        const ScratchDirectory directory;
        const QString key = directory.path("key.pem");
        const QString certificate = directory.path("certificate.pem");
        QProcess openssl;
        openssl.start("openssl", {"req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                                  "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                                  key, "-out", certificate});
        QVERIFY(openssl.waitForFinished());
        Environment settings = environment();
        settings.insert({{"LANEWAY_TLS_CERT_FILE", certificate}, {"LANEWAY_TLS_KEY_FILE", key}});
        BrokerProcess secure;
        QVERIFY(secure.start(settings));

        const QString url = QString("https://127.0.0.1:%1").arg(secure.port());
        QVERIFY(ui->show("/cells") && add("tls", url, {{"token", token()}}));
        QVERIFY(ui->click("cell:tls > Open") && ui->sees("connection > ~is not trusted"));
        QVERIFY(ui->click("Give it a CA…") && ui->fill("caFile", key)
                && ui->click("profile > Save"));
        QVERIFY(ui->sees("~No PEM certificate is in"));
        QVERIFY(ui->click("Choose…") && saveAs(certificate));
        QVERIFY(ui->until([&] { return ui->read("caFile", "text") == certificate; }));
        QVERIFY(ui->click("profile > Save"));
        QVERIFY(ui->sees("cellCard > Connected") && ui->sees("cell:tls > Healthy"));

        QVERIFY(secure.stop());
        QVERIFY(ui->sees("cell:tls > The cell has gone away"));
    }

    void aFileThatCannotBeReadIsNeverOverwritten_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("cause");
        QTest::newRow("newer") << QByteArray(R"({"version":2,"profiles":[]})") << "a newer Laneway";
        QTest::newRow("cut short") << QByteArray(R"({"version":1,)") << "at byte";
        QTest::newRow("no id") << QByteArray(R"({"version":1,"profiles":[{"name":"a"}]})")
                               << "an id";
    }

    void aFileThatCannotBeReadIsNeverOverwritten()
    {
        QFETCH(QByteArray, content);
        QFETCH(QString, cause);
        QFile file(ProfileStore::defaultPath());
        QVERIFY(QDir().mkpath(QFileInfo(file).path()) && file.open(QIODevice::WriteOnly));
        QVERIFY(file.write(content) > 0 && file.flush());
        restartConsole();
        QVERIFY(ui->show("/cells") && ui->sees("The profiles cannot be used")
                && ui->sees("~" + cause));
        QVERIFY(!ProfileStore().save({.id = "1", .name = "a", .addresses = {brokerUrl()}}));
        QCOMPARE(contentOf(file.fileName()), content);
    }

    void twoProgramsShareTheFile()
    {
        QVERIFY(ui->show("/cells"));
        const Profile theirs{
            .id = "1", .name = "theirs", .addresses = {closedUrl()}, .isProduction = true};
        QVERIFY(ProfileStore().save(theirs));
        QVERIFY(!ProfileStore().save({.id = "2", .name = "theirs", .addresses = {closedUrl()}}));
        QVERIFY(add("ours", closedUrl()) && ui->sees("cell:theirs > ~Production"));
        QCOMPARE(ProfileStore().load()->front().toJson(), theirs.toJson());
    }
};

LANEWAY_SUITE(CellsTest)
#include "tst_cells.moc"
