#include "http/reply.h"
#include "http/target.h"
#include "support/testmain.h"

#include <QTest>

using namespace laneway;

class ValuesTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void anErrorChoosesItsStatus_data()
    {
        using enum Error::Kind;
        QTest::addColumn<Error::Kind>("kind");
        QTest::addColumn<int>("status");

        QTest::newRow("bad input") << Invalid << 400;
        QTest::newRow("a missing thing") << NotFound << 404;
        QTest::newRow("a bug") << Internal << 500;
        QTest::newRow("no database") << Unavailable << 503;
        QTest::newRow("a commit in doubt") << InDoubt << 503;
        QTest::newRow("a held lock") << Contended << 503;
    }

    void anErrorChoosesItsStatus()
    {
        QFETCH(Error::Kind, kind);
        QFETCH(int, status);
        const Reply reply = Reply::failure(Error{kind, "a\tb"});
        QCOMPARE(reply.status, status);
        QCOMPARE(reply.body, R"({"error":"a\tb"})");
        QCOMPARE((reply.headers == NamedValues{{"Retry-After", "1"}}), status == 503);
    }

    void theLastParameterCounts()
    {
        Request request;
        decodeTarget("/?a=1&a=2=3?&empty", request);
        QVERIFY(request.path == std::vector<std::string>{""});
        QVERIFY(request.parameter("a") == "2=3?");
        QVERIFY(request.parameter("empty") == "");
        QVERIFY(!request.parameter("absent"));
    }
};

LANEWAY_SUITE(ValuesTest)
#include "tst_values.moc"
