#include "http/bodystream.h"
#include "rawclient.h"
#include "support/curl.h"
#include "support/testmain.h"

#include "http/httpserver.h"

#include <QTest>

#include <atomic>

using namespace laneway;
using namespace laneway::test;
using namespace std::chrono_literals;

namespace {

constexpr std::size_t pieceBytes = 64 << 10;

struct Counts {
    std::atomic<int> pieces = 0;
    std::atomic<int> streams = 0;
};

/// Every other piece is empty. One that `fails` does so in place of its last.
class Pieces : public BodyStream
{
public:
    Pieces(Counts &counts, int count, bool fails) : m_counts(counts), m_left(count), m_fails(fails)
    {
        ++m_counts.streams;
    }
    ~Pieces() override { --m_counts.streams; }

    QCoro::Task<Result<Piece>> next() override
    {
        ++m_counts.pieces;
        if (--m_left == 0 && m_fails)
            co_return Error::unavailable("the source went away");
        co_return Piece{std::string(m_left % 2 == 0 ? pieceBytes : 0, 'x'), m_left == 0};
    }

private:
    Counts &m_counts;
    int m_left;
    bool m_fails;
};

} // namespace

class StreamingTest : public QObject
{
    Q_OBJECT

    QCoro::Task<Reply> handle(Request request)
    {
        const int count = std::stoi(request.path.back());
        co_return Reply{
            .body = "start",
            .rest = std::make_shared<Pieces>(m_counts, count, request.path[0] == "failing")};
    }

    Counts m_counts;
    HttpServer m_server{{.port = 0},
                        [this](Request request) { return handle(std::move(request)); }};
    std::uint16_t m_port = 0;

private Q_SLOTS:
    void initTestCase()
    {
        const auto port = m_server.listen();
        QVERIFY(bool(port));
        m_port = *port;
        m_server.start();
    }

    void aClientOfEitherVersionGetsTheWholeBody()
    {
        for (const char *version : {"--http1.1", "--http1.0"}) {
            const Download download = curl(m_port, "/40", {version});
            QCOMPARE(download.exitCode, 0);
            QVERIFY(download.output == "start" + QByteArray(20 * pieceBytes, 'x'));
        }
    }

    void theConnectionServesTheNextRequest()
    {
        const Download download = curl(
            m_port, "/3",
            {QString("http://127.0.0.1:%1/1").arg(m_port), "--write-out", "[%{num_connects}]"});
        QCOMPARE(QByteArray(download.output).replace("x", ""), "start[1]start[0]");
    }

    void aFailureIsNotMistakenForTheEnd() { QCOMPARE(curl(m_port, "/failing/5").exitCode, 18); }

    void headAsksForNoPiece()
    {
        m_counts.pieces = 0;
        RawClient client(m_port);
        QVERIFY(client.send("HEAD /9 HTTP/1.1\r\nHost: localhost\r\n\r\n"));
        QCOMPARE(client.readReply(false).headers["transfer-encoding"], "chunked");
        QVERIFY(client.isQuietFor(50ms));
        QCOMPARE(m_counts.pieces.load(), 0);
    }

    void aClientThatStopsReadingStopsTheStreamAndItsHangUpEndsIt()
    {
        m_counts.pieces = 0;
        RawClient client(m_port);
        QVERIFY(client.send(get("/100000")));
        QCOMPARE(client.readReply(false).status, 200);
        int seen = -1;
        QTRY_VERIFY(std::exchange(seen, m_counts.pieces.load()) == m_counts.pieces && seen > 0);
        QVERIFY2(seen < 2000, "more than the sockets' buffers hold was made");
        client.close();
        QTRY_COMPARE(m_counts.streams.load(), 0);
    }
};

LANEWAY_SUITE(StreamingTest)
#include "tst_streaming.moc"
