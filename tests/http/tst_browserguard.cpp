#include "http/browserguard.h"
#include "http/target.h"
#include "support/testmain.h"

#include <QTest>

using namespace laneway;

namespace {

struct Case {
    std::string target = "/api/v1/pop";
    std::string host = "localhost:6632";
    std::string origin;
    std::string site;
    bool loopback = true;
    std::vector<std::string> allowed;
};

} // namespace

class BrowserGuardTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void judges_data()
    {
        QTest::addColumn<Case>("given");
        QTest::addColumn<QString>("cause");
        const auto passes = [](const char *name, const Case &given) {
            QTest::newRow(name) << given << QString();
        };
        const auto fails = [](const char *name, const Case &given, const char *cause) {
            QTest::newRow(name) << given << cause;
        };

        passes("a client that is no browser", {});
        passes("the console", {.origin = "http://localhost:6632", .site = "same-origin"});
        passes("an address typed by hand", {.site = "none"});
        fails("a cross-site request", {.site = "cross-site"}, "Sec-Fetch-Site: cross-site");
        fails("a same-site request", {.site = "same-site"}, "Sec-Fetch-Site: same-site");
        fails("streams", {.target = "/streams/v1/cycle", .site = "cross-site"}, "Sec-Fetch-Site");
        fails("internal routes", {.target = "/internal/a", .site = "cross-site"}, "Sec-Fetch-Site");
        fails("a doubled slash", {.target = "//api/v1", .site = "cross-site"}, "Sec-Fetch-Site");
        passes("a link to the console", {.target = "/queues/api", .site = "cross-site"});

        fails("a foreign origin", {.origin = "https://a.example"}, "Origin: https://a.example");
        fails("another local port", {.origin = "http://localhost:3000"}, "Origin");
        fails("an opaque origin", {.origin = "null"}, "Origin: null");
        fails("a foreign origin on any listener", {.origin = "http://a.example", .loopback = false},
              "Origin");
        passes("a default port in Host",
               {.host = "a.example:443", .origin = "https://a.example", .loopback = false});

        passes("loopback addresses", {.host = "127.0.0.2:1"});
        passes("IPv6 loopback", {.host = "[::1]"});
        passes("IPv6 loopback with a port", {.host = "[::1]:6632"});
        passes("names under localhost", {.host = "Broker.LOCALHOST."});
        passes("no Host", {.host = ""});
        fails("a rebound name", {.host = "a.example:6632"}, "Host 'a.example:6632'");
        fails("a rebound name outside the API", {.target = "/status", .host = "a.example"}, "Host");
        fails("a name that starts like loopback", {.host = "127.0.0.1.a.example"}, "Host");
        fails("a name that starts like localhost", {.host = "localhost.a.example"}, "Host");
        fails("a name that ends like localhost", {.host = "notlocalhost"}, "Host");
        passes("any Host on another listener", {.host = "a.example", .loopback = false});

        passes("an allowed host", {.host = "A.example:8443", .allowed = {"a.example"}});
        passes("its origin", {.origin = "https://a.example", .allowed = {"a.example"}});
        fails("its other ports if one is named",
              {.host = "a.example:2", .allowed = {"a.example:1"}}, "Host");
        fails("its cross-site requests",
              {.origin = "https://a.example", .site = "cross-site", .allowed = {"a.example"}},
              "Sec-Fetch-Site");
        passes("any Host with a star", {.host = "a.example", .allowed = {"*"}});
        fails("a foreign origin with a star", {.origin = "http://a.example", .allowed = {"*"}},
              "Origin");
    }

    void judges()
    {
        QFETCH(Case, given);
        QFETCH(QString, cause);
        // Node's fetch sends the first of these with every request.
        Request request{.headers = {{"sec-fetch-mode", "cors"},
                                    {"host", given.host},
                                    {"origin", given.origin},
                                    {"sec-fetch-site", given.site}}};
        std::erase_if(request.headers, [](const auto &header) { return header.second.empty(); });
        decodeTarget(given.target, request);

        const auto objection = browserObjection(request, given.loopback, given.allowed);
        QCOMPARE(objection.has_value(), !cause.isEmpty());
        QVERIFY(QString::fromStdString(objection.value_or("")).contains(cause));
    }
};

LANEWAY_SUITE(BrowserGuardTest)
#include "tst_browserguard.moc"
