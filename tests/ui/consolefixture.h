#pragma once

#include "support/brokerprocess.h"
#include "support/testdatabase.h"
#include "support/testmain.h"
#include "ui/consoledriver.h"

#include <QTest>

namespace laneway::test {

/// The base of a suite that drives the console against one broker. Each test gets a new console
/// with fresh settings, not yet shown. Any warning, from QML or elsewhere, fails the test.
///
/// Do not redeclare its slots: Qt Test would call only the subclass's.
class ConsoleFixture : public QObject
{
    Q_OBJECT

protected:
    /// What the broker starts with.
    [[nodiscard]] virtual Environment environment() const;

    [[nodiscard]] QString brokerUrl() const;
    /// Connects the console to the broker and shows it.
    bool open(const QString &place, Caller caller = Caller::current());
    /// Replaces the console with a new one that has the same settings, not yet shown.
    void restartConsole();
    /// Types the name if the open action's preview asks for one, applies it, and waits for the
    /// receipt.
    bool confirm(Caller caller = Caller::current());
    /// Confirms, waits for the operation to be done, and closes its receipt.
    bool finish(Caller caller = Caller::current());
    /// Puts a path into the dialog that asks where to save, and presses Return.
    bool saveAs(const QString &path, Caller caller = Caller::current());

    TestDatabase database;
    BrokerProcess broker;
    std::unique_ptr<ConsoleDriver> ui;
    /// A queue name that is new in each test and each data row.
    QString queue;

private slots:
    void init();
    void cleanup();
    void cleanupTestCase();
};

} // namespace laneway::test
