#pragma once

#include "support/brokerprocess.h"
#include "support/testdatabase.h"
#include "support/testmain.h"

#include <QTest>

namespace laneway::test {

/// The base of a suite that shares one database and two brokers among its tests. Each test begins
/// with all three running, whatever the last one did to them.
///
/// Do not redeclare its slots: Qt Test would call only the subclass's.
class CellFixture : public QObject
{
    Q_OBJECT

protected:
    /// What the brokers start with. By default retention runs every 100 ms.
    [[nodiscard]] virtual Environment environment() const;

    TestDatabase database;
    BrokerProcess a;
    BrokerProcess b;
    /// A queue name that is new in each test and each data row.
    QString queue;

private slots:
    void initTestCase();
    void init();
    void cleanup();
    void cleanupTestCase();

private:
    bool startCell();
};

} // namespace laneway::test
