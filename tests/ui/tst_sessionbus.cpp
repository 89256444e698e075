// What needs a desktop's services: the keychain, which is a real gnome-keyring, and notifications.
// Each test runs itself again under dbus-run-session, on a bus of its own.

#include "client/profiles.h"
#include "desktop/cells/cells.h"
#include "keychain/keychain.h"
#include "ui/profilefixture.h"

#include <QDBusConnection>
#include <QDBusConnectionInterface>
#include <QFile>
#include <QProcess>
#include <QScopeGuard>

using namespace laneway;
using namespace laneway::test;

/// Stands in for a desktop's notification daemon.
class NotificationDaemon : public QObject
{
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.Notifications")

public:
    QStringList titles;

public slots:
    uint Notify(const QString &, uint, const QString &, const QString &title, const QString &,
                const QStringList &, const QVariantMap &, int)
    {
        titles.append(title);
        return uint(titles.size());
    }

signals:
    void ActionInvoked(uint id, const QString &action);
};

class SessionBusTest : public ProfileFixture
{
    Q_OBJECT

    /// Unless this process is on a private bus already, runs the test in one that is.
    bool ranElsewhere()
    {
        if (qEnvironmentVariableIsSet("TEST_SESSION_BUS"))
            return false;
        // The bus starts no service by itself, so none of the user's is reached.
        const ScratchDirectory directory;
        QFile configuration(directory.path("bus.conf"));
        configuration.open(QIODevice::WriteOnly);
        configuration.write("<busconfig><listen>unix:tmpdir=/tmp</listen><policy context='default'>"
                            "<allow send_destination='*'/><allow receive_sender='*'/>"
                            "<allow own='*'/></policy></busconfig>");
        configuration.close();
        const int exitCode = QProcess::execute(
            "dbus-run-session",
            {"--config-file", configuration.fileName(), "--", "sh", "-c",
             "TEST_SESSION_BUS=$DBUS_SESSION_BUS_ADDRESS exec \"$0\" sessionbus $1",
             QCoreApplication::applicationFilePath(), QTest::currentTestFunction()});
        if (exitCode != 0)
            fail("It failed under dbus-run-session", Caller::current());
        return true;
    }

    QString keychainEntry(const QString &id)
    {
        QObject owner;
        std::optional<QString> entry;
        keychain::read("profile/" + id, &owner,
                       [&](const Result<QString> &read) { entry = read ? *read : "unreadable"; });
        return ui->until([&] { return entry.has_value(); }) ? *entry : "no answer";
    }

private slots:
    void aTokenLivesInTheKeychainOnly()
    {
        if (ranElsewhere())
            return;
        QProcess keyring;
        keyring.start("gnome-keyring-daemon", {"--foreground", "--unlock", "--components=secrets"});
        const auto stop = qScopeGuard([&] {
            keyring.terminate();
            keyring.waitForFinished();
        });
        keyring.write("the login password");
        keyring.closeWriteChannel();
        QVERIFY(ui->show("/cells") && ui->until([] {
            return QDBusConnection::sessionBus()
                .interface()
                ->isServiceRegistered("org.freedesktop.secrets")
                .value();
        }));

        const QString given = token();
        QVERIFY(add("staging", brokerUrl(), {{"token", given}}) && switchTo("staging"));
        QVERIFY(ui->until([] { return ProfileStore().load()->front().hasSecrets; }));
        const QString id = ProfileStore().load()->front().id;
        QCOMPARE(ProfileSecrets::decode(keychainEntry(id)).token, given);
        QVERIFY(!ui->find("~kept only until you quit"));
        QVERIFY(isOnDisk("staging") && !isOnDisk(given));

        restartConsole();
        ui->console().cells().resume();
        QVERIFY(ui->show("/cells") && ui->sees("cellCard > Connected"));

        QVERIFY(ui->click("cell:staging > Edit…") && ui->click("Remove…"));
        QVERIFY(ui->click("Remove the profile"));
        QCOMPARE(keychainEntry(id), "");
    }

    void aNewCriticalFindingNotifiesOnceAndLeadsToItsCell()
    {
        if (ranElsewhere())
            return;
        NotificationDaemon daemon;
        QDBusConnection bus = QDBusConnection::connectToBus(QDBusConnection::SessionBus, "daemon");
        QVERIFY(bus.registerObject("/org/freedesktop/Notifications", &daemon,
                                   QDBusConnection::ExportAllSlots
                                       | QDBusConnection::ExportAllSignals));
        QVERIFY(bus.registerService("org.freedesktop.Notifications"));

        QVERIFY(ui->show("/cells") && add("eu", brokerUrl(), {{"token", token()}}));
        QVERIFY(ui->sees("cell:eu > Healthy"));
        QVERIFY(daemon.titles.isEmpty());
        database.stop();
        QVERIFY(ui->until([&] { return !daemon.titles.isEmpty(); }));
        QVERIFY2(daemon.titles[0].startsWith("eu: ") && daemon.titles[0].contains("database"),
                 qUtf8Printable(daemon.titles[0]));

        Cells &cells = ui->console().cells();
        int answers = 0;
        connect(&cells, &Cells::healthChanged, &daemon, [&answers] { ++answers; });
        QVERIFY(ui->until([&] {
            cells.poll();
            return answers >= 3;
        }));
        QCOMPARE(daemon.titles.size(), 1);

        emit daemon.ActionInvoked(1, "default");
        QVERIFY(ui->sees("cellCard > eu"));
        QVERIFY(database.start());
    }
};

LANEWAY_SUITE(SessionBusTest)
#include "tst_sessionbus.moc"
