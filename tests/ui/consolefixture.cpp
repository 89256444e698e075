#include "ui/consolefixture.h"

#include "client/profiles.h"
#include "support/testapplication.h"

#include <QApplication>
#include <QFile>
#include <QLineEdit>
#include <QSettings>

namespace laneway::test {
namespace {

[[maybe_unused]] const bool registered = (applicationFactory = makeConsoleApplication);

} // namespace

Environment ConsoleFixture::environment() const
{
    return {{"DATABASE_URL", database.connectionString()}};
}

QString ConsoleFixture::brokerUrl() const
{
    return QString("http://127.0.0.1:%1").arg(broker.port());
}

bool ConsoleFixture::open(const QString &place, Caller caller)
{
    return ui->open(brokerUrl(), place, caller);
}

void ConsoleFixture::restartConsole()
{
    ui.reset();
    ui = std::make_unique<ConsoleDriver>(
        [](const QString &problem, Caller caller) { fail(problem, caller); });
}

bool ConsoleFixture::confirm(Caller caller)
{
    if (!ui->sees("actionPanel", caller)
        || !ui->until([&] { return ui->read("actionPanel", "ready").toBool(); }, caller)) {
        return false;
    }
    // What will happen must be laid out, below its heading, before anyone could confirm it.
    if (!ui->until([&] { return ui->read("actionPanel > preview", "y").toReal() > 0; }, caller))
        return false;
    if (ui->find("confirmName")
        && !ui->fill("confirmName", ui->read("actionPanel", "nameToType").toString(), caller)) {
        return false;
    }
    return ui->click("apply", caller) && ui->sees("receipt", caller);
}

bool ConsoleFixture::finish(Caller caller)
{
    return confirm(caller) && ui->sees("receipt > Done", caller)
           && ui->click("closeReceipt", caller);
}

bool ConsoleFixture::saveAs(const QString &path, Caller caller)
{
    QLineEdit *field = nullptr;
    const auto isAsked = [&] {
        const QWidget *dialog = QApplication::activeModalWidget();
        field = dialog ? dialog->findChild<QLineEdit *>("fileNameEdit") : nullptr;
        return field != nullptr;
    };
    if (!ui->until(isAsked, caller))
        return false;
    field->setText(path);
    QKeyEvent press(QEvent::KeyPress, Qt::Key_Return, {});
    return QApplication::sendEvent(field, &press);
}

void ConsoleFixture::init()
{
    queue = uniqueName();
    QVERIFY(database.start() && (broker.isRunning() || broker.start(environment())));
    QSettings().clear();
    QFile::remove(ProfileStore::defaultPath());
    restartConsole();
}

void ConsoleFixture::cleanup()
{
    if (QTest::currentTestFailed())
        broker.showLog();
    ui.reset();
}

void ConsoleFixture::cleanupTestCase()
{
    broker.stop();
    database.stop();
}

} // namespace laneway::test

#include "moc_consolefixture.cpp"
