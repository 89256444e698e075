// Runs the suites linked into this executable: `test_x [suite [Qt Test arguments]]`.

#include "support/testmain.h"

#include "support/testapplication.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QTest>

#include <map>

namespace laneway::test {
namespace {

std::map<QString, SuiteFactory> &suites()
{
    static std::map<QString, SuiteFactory> all;
    return all;
}

} // namespace

bool registerSuite(const char *file, SuiteFactory factory) noexcept
{
    const QString name = QFileInfo(QString::fromUtf8(file)).baseName().section('_', 1);
    return suites().emplace(name, factory).second;
}

} // namespace laneway::test

int main(int argc, char **argv)
{
    using laneway::test::suites;
    const laneway::test::ApplicationFactory custom = laneway::test::applicationFactory;
    const auto application =
        custom ? custom(argc, argv) : std::make_unique<QCoreApplication>(argc, argv);
    QStringList arguments = QCoreApplication::arguments();

    if (arguments.size() == 1) {
        int failures = 0;
        for (const auto &[name, factory] : suites())
            failures += QTest::qExec(factory().get(), arguments);
        return failures == 0 ? 0 : 1;
    }

    const QString name = arguments.takeAt(1);
    const auto suite = suites().find(name);
    if (suite == suites().end()) {
        qCritical() << "No suite is named" << name;
        return 2;
    }
    return QTest::qExec(suite->second().get(), arguments) == 0 ? 0 : 1;
}
