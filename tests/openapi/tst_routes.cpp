#include "api/routes.h"
#include "support/brokerprocess.h"
#include "support/testmain.h"

#include <QRegularExpression>
#include <QTest>

using namespace laneway::test;

namespace {

/// Like "GET /api/v1/pop/queue/{queue} readWrite".
QString describe(const laneway::Route &route)
{
    static const QRegularExpression parameter("/[:*](\\w+)");
    static const QStringList levels{"public", "readOnly", "writeOnly", "readWrite", "admin"};
    QString path = QString::fromStdString(std::string(route.pattern));
    // This handler finds the last segment itself, because the id before it may hold slashes.
    path.replace("*transactionIdAndAction", ":transactionId/retry");
    return QString::fromStdString(std::string(route.method)) + ' '
           + path.replace(parameter, "/{\\1}") + ' ' + levels.at(int(route.access));
}

} // namespace

class RoutesTest : public QObject
{
    Q_OBJECT

private slots:
    void theTableAndTheDescriptionAgree()
    {
        BrokerProcess broker;
        QVERIFY(broker.start({}));
        const Json paths = broker.getJson("openapi.json")["paths"];
        QStringList described;
        for (const QString &path : paths.keys()) {
            for (const QString &method : paths[path].keys())
                described << method.toUpper() + ' ' + path + ' '
                                 + paths[path][method]["x-access"].text();
        }

        QStringList differences;
        for (const laneway::Route &route : laneway::allRoutes()) {
            if (!described.removeOne(describe(route)))
                differences << "not described: " + describe(route);
        }
        for (const QString &route : std::as_const(described))
            differences << "not served: " + route;
        QVERIFY2(differences.isEmpty(), qUtf8Printable(differences.join('\n')));
    }
};

LANEWAY_SUITE(RoutesTest)
#include "tst_routes.moc"
