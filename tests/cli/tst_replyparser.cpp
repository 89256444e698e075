#include "client/replyparser.h"
#include "support/testmain.h"

#include <QTest>

#include <random>

using namespace laneway;

class ReplyParserTest : public QObject
{
    Q_OBJECT

private slots:
    void readsInAnySplit_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<int>("status");
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<bool>("keepsAlive");
        const auto row = [](const char *name, const char *bytes, int status, const char *body,
                            bool keepsAlive = true) {
            QTest::newRow(name) << QByteArray(bytes) << status << QByteArray(body) << keepsAlive;
        };

        row("sized", "HTTP/1.1 201 Created\r\ncontent-LENGTH:  6 \r\n\r\na\r\n\r\nb", 201,
            "a\r\n\r\nb");
        row("empty", "HTTP/1.1 200\r\nContent-Length: 0\r\n\r\n", 200, "");
        row("204 needs no length", "HTTP/1.1 204 No Content\r\n\r\n", 204, "");
        row("204 ignores a length", "HTTP/1.1 204 No Content\r\nContent-Length: 9\r\n\r\n", 204,
            "");
        row("chunks, extensions and trailers",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
            "2;x=y\r\n0\n\r\nA\r\n0123456789\r\n0\r\nExpires: never\r\n\r\n",
            200, "0\n0123456789");
        row("interim reply is skipped",
            "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx", 200, "x");
        row("asked to close", "HTTP/1.1 400 Bad\r\nConnection: close\r\nContent-Length: 1\r\n\r\nx",
            400, "x", false);
        row("HTTP/1.0 closes", "HTTP/1.0 200 OK\r\nContent-Length: 1\r\n\r\nx", 200, "x", false);
    }

    void readsInAnySplit()
    {
        QFETCH(QByteArray, bytes);
        std::mt19937 random(1);
        ReplyParser parser;
        for (std::size_t longest = 1; longest <= 200; ++longest) {
            std::string_view rest(bytes.constData(), std::size_t(bytes.size()));
            while (!rest.empty()) {
                const std::string piece(rest.substr(0, 1 + random() % longest));
                rest.remove_prefix(piece.size());
                const Result<bool> isComplete = parser.feed(piece);
                QVERIFY2(isComplete, isComplete ? "" : isComplete.error().message.c_str());
                QCOMPARE(*isComplete, rest.empty());
            }
            const HttpReply reply = parser.take();
            QTEST(reply.status, "status");
            QTEST(QByteArray::fromStdString(reply.body), "body");
            QTEST(reply.keepsAlive, "keepsAlive");
        }
    }

    void hangUpEndsOnlyAnUnsizedBody()
    {
        ReplyParser parser;
        QVERIFY(!*parser.feed("HTTP/1.1 200 OK\r\n\r\nabc"));
        QVERIFY(parser.endOfStream());
        QCOMPARE(parser.take().body, "abc");

        QVERIFY(!*parser.feed("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nabc"));
        QVERIFY(!parser.endOfStream());
    }

    void surplusBytesEndTheConnection()
    {
        ReplyParser parser;
        QVERIFY(*parser.feed("HTTP/1.1 204 No Content\r\n\r\n{}"));
        QVERIFY(!parser.take().keepsAlive);
    }

    void refuses_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        const QByteArray ok = "HTTP/1.1 200 OK\r\n";
        const QByteArray chunked = ok + "Transfer-Encoding: chunked\r\n\r\n";

        QTest::newRow("another protocol") << QByteArray("SSH-2.0-x\r\n") << "status line";
        QTest::newRow("short status") << QByteArray("HTTP/1.1 20\r\n") << "status line";
        QTest::newRow("no colon") << ok + "oops\r\n"
                                  << "bad header";
        QTest::newRow("negative length") << ok + "Content-Length: -1\r\n"
                                         << "Content-Length";
        QTest::newRow("two lengths") << ok + "Content-Length: 1\r\nContent-Length: 2\r\n"
                                     << "Content-Length";
        QTest::newRow("huge length") << ok + "Content-Length: 99999999999\r\n"
                                     << "larger than";
        QTest::newRow("unknown coding") << ok + "Transfer-Encoding: gzip\r\n"
                                        << "gzip";
        QTest::newRow("endless header") << ok + QByteArray(70'000, 'x') << "too long";
        QTest::newRow("bad chunk size") << chunked + "zz\r\n"
                                        << "chunk size";
        QTest::newRow("overlong chunk") << chunked + "1\r\nab\r\n"
                                        << "chunk end";
    }

    void refuses()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, cause);
        const Result<bool> result = ReplyParser().feed(bytes.toStdString());
        QVERIFY(!result);
        QVERIFY2(QString::fromStdString(result.error().message).contains(cause),
                 result.error().message.c_str());
    }
};

LANEWAY_SUITE(ReplyParserTest)
#include "tst_replyparser.moc"
