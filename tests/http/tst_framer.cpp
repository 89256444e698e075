#include "http/framer.h"
#include "rawclient.h"
#include "support/testmain.h"

#include <QRandomGenerator>
#include <QTest>

using namespace laneway;
using namespace laneway::test;

namespace {

constexpr Framer::Limits limits{.headBytes = 200, .bodyBytes = 100, .firstChunkedBytes = 20};

struct Framed {
    std::vector<RequestHead> heads;
    QByteArrayList bodies;
    int refusalStatus = 0;
    std::string refusalMessage;
    bool outgrewItsRoom = false;

    bool operator==(const Framed &) const = default;
};

/// Feeds `bytes` whole, or in pieces of random sizes.
Framed frame(const QByteArray &bytes, QRandomGenerator *random = nullptr)
{
    Framer framer(limits);
    Framed framed;
    std::string_view rest(bytes.constData(), std::size_t(bytes.size()));
    std::string_view piece;
    while (true) {
        switch (framer.consume(piece)) {
        case Framer::Status::NeedsInput:
            if (rest.empty())
                return framed;
            piece = rest.substr(0, random ? 1 + random->bounded(1U << random->bounded(8))
                                          : rest.size());
            rest.remove_prefix(piece.size());
            break;
        case Framer::Status::NeedsRoom:
            framer.grantRoom();
            break;
        case Framer::Status::Complete:
            framed.heads.push_back(framer.head());
            framed.bodies.append(QByteArray::fromStdString(framer.takeBody()));
            framed.outgrewItsRoom |= std::size_t(framed.bodies.last().size()) > framer.roomWanted();
            framer.next();
            break;
        case Framer::Status::Refused:
            framed.refusalStatus = framer.refusal().status;
            framed.refusalMessage = framer.refusal().message;
            return framed;
        }
    }
}

char trickyByte(QRandomGenerator &random)
{
    constexpr char bytes[] = "\r\n\r\n0123f :;,/G\t\xFF";
    return bytes[random.bounded(int(sizeof bytes))];
}

QByteArray randomRequest(QRandomGenerator &random, QByteArray &body)
{
    body.resize(random.bounded(int(limits.bodyBytes) + 1));
    std::generate(body.begin(), body.end(), [&random] { return trickyByte(random); });
    if (random.bounded(2))
        return QByteArray("\r\n").repeated(random.bounded(2)) + post("/a?b", body);

    QByteArray request = chunkedHead();
    for (qsizetype sent = 0; sent < body.size();) {
        const QByteArray data = body.mid(sent, 1 + random.bounded(40));
        request += chunk(data);
        sent += data.size();
    }
    return request + (random.bounded(2) ? chunk({}) : "0;name=value\r\nTrailer: x\r\n\r\n");
}

} // namespace

class FramerTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void refuses_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<int>("status");
        const auto row = [](const char *name, const QByteArray &bytes, int status) {
            QTest::newRow(name) << bytes << status;
        };
        const auto header = [&row](const char *name, const QByteArray &lines, int status = 400) {
            row(name, get("/", lines + "\r\n"), status);
        };
        const auto chunks = [&row](const char *name, const QByteArray &body, int status = 400) {
            row(name, chunkedHead() + body, status);
        };

        row("a TLS greeting, at once", "\x16", 400);
        row("no version", "GET /\r\n\r\n", 400);
        row("a malformed version", "GET / HTTP/1.10\r\n\r\n", 400);
        row("HTTP/2", "PRI * HTTP/2.0\r\n\r\n", 505);
        row("a lower-case method", "get / HTTP/1.0\r\n\r\n", 400);
        row("a target that is no path", get("queue"), 400);
        row("a control character in the target", get("/a\rb"), 400);
        row("no Host", "GET / HTTP/1.1\r\n\r\n", 400);
        row("chunks in HTTP/1.0", "POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", 400);
        row("an endless request line", "GET /" + QByteArray(200, 'a'), 414);
        header("an endless header", "A: " + QByteArray(200, 'a'), 431);
        header("two Hosts", "Host: other");
        header("a space before the colon", "Content-Length : 1");
        header("a folded line", "A: b\r\n c: d");
        header("no colon", "A");
        header("a bare CR", "A: b\rContent-Length: 1");
        header("a NUL", QByteArray("A: \0", 4));
        header("a signed length", "Content-Length: +1");
        header("an empty length", "Content-Length:");
        header("lengths that disagree", "Content-Length: 1\r\nContent-Length: 2");
        header("a length past the limit", "Content-Length: 101", 413);
        header("a length past 64 bits", "Content-Length: 18446744073709551617", 413);
        header("a length and chunks", "Content-Length: 0\r\nTransfer-Encoding: chunked");
        header("a last coding that is not chunked", "Transfer-Encoding: chunked, gzip");
        header("chunked twice", "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked");
        header("a compressing coding", "Transfer-Encoding: gzip, chunked", 501);
        header("an unknown expectation", "Expect: miracles", 417);
        chunks("a chunk size that is no number", "x\r\n");
        chunks("a chunk size with a prefix", "0x1\r\n");
        chunks("a negative chunk size", "-1\r\n");
        chunks("a bare LF after a chunk size", "1\na\r\n");
        chunks("a chunk longer than its size", "1\r\nab");
        chunks("a chunk size past 64 bits", "10000000000000001\r\n", 413);
        chunks("a chunk size that would wrap the total", chunk("a") + "ffffffffffffffff\r\n", 413);
        chunks("endless extensions", ("1;" + QByteArray(50, 'e') + "\r\na\r\n").repeated(9), 431);
        chunks("endless trailers", "0\r\n" + QByteArray("a:b\r\n").repeated(99), 431);
    }

    void refuses()
    {
        QFETCH(QByteArray, bytes);
        const Framed framed = frame(bytes);
        QTEST(framed.refusalStatus, "status");
        QVERIFY(framed.heads.empty());
    }

    void takesBareLineFeedsInTheHead()
    {
        const QByteArray request = postHead("/a", 2, "A: b\r\n");
        const Framed framed = frame(QByteArray(request).replace("\r", "") + "ok");
        QCOMPARE(framed.bodies, QByteArrayList{"ok"});
        QVERIFY(framed == frame(request + "ok"));
    }

    void anAbsoluteTargetNamesTheHost()
    {
        const Framed framed = frame(get("http://other:1/a?b") + get("HTTP://other?c"));
        QCOMPARE(framed.heads.size(), 2);
        QCOMPARE(framed.heads[0].target, "/a?b");
        QCOMPARE(framed.heads[0].headerLines, "Host: other:1\r\n");
        QCOMPARE(framed.heads[1].target, "/?c");
    }

    void takesNoBodyBeforeRoomIsGranted()
    {
        Framer framer(limits);
        const std::string request = post("/", "body").toStdString();
        std::string_view input = request;
        QCOMPARE(framer.consume(input), Framer::Status::NeedsRoom);
        QCOMPARE(framer.consume(input), Framer::Status::NeedsRoom);
        QCOMPARE(framer.roomWanted(), 4);
        QCOMPARE(std::string(input), "body");
    }

    void splitsNeverChangeTheResult()
    {
        int refused = 0;
        for (quint32 seed = 0; seed < 3000; ++seed) {
            QRandomGenerator random(seed);
            const QByteArray label = "seed " + QByteArray::number(seed);
            QByteArrayList bodies(1 + random.bounded(4));
            QByteArray bytes;
            for (QByteArray &body : bodies)
                bytes += randomRequest(random, body);

            const Framed intact = frame(bytes, &random);
            QVERIFY2(intact.bodies == bodies && intact == frame(bytes), label);

            for (int damage = 0; damage < 2; ++damage) {
                const QByteArray noise(random.bounded(8) ? 1 : 250, trickyByte(random));
                bytes.replace(random.bounded(bytes.size()), random.bounded(2), noise);
            }
            const Framed damaged = frame(bytes, &random);
            QVERIFY2(damaged == frame(bytes), label);
            QVERIFY2(!intact.outgrewItsRoom && !damaged.outgrewItsRoom, label);
            refused += int(damaged.refusalStatus != 0);
        }
        QVERIFY2(refused > 300 && refused < 2900, "the damage must lead to both outcomes");
    }
};

LANEWAY_SUITE(FramerTest)
#include "tst_framer.moc"
