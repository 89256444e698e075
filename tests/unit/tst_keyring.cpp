#include "store/segmentcipher.h"
#include "support/testmain.h"

#include <QRandomGenerator>
#include <QTest>

#include <set>

using namespace laneway;

namespace {

const std::string firstKey = QByteArray("a1").repeated(32).toStdString();
const std::string secondKey = QByteArray("b2").repeated(32).toStdString();

std::string randomBytes(QRandomGenerator &random, int size)
{
    std::string bytes(std::size_t(size), '\0');
    for (char &byte : bytes)
        byte = char(random.bounded(256));
    return bytes;
}

QString faultOf(const Result<std::string> &result)
{
    return result ? QString() : QString::fromStdString(result.error().message);
}

} // namespace

class KeyRingTest : public QObject
{
    Q_OBJECT

private slots:
    void cleanup() { KeyRing::install({}); }

    /// Node's crypto module made this body from the format's description. Every later broker must
    /// read it.
    void readsVersion1()
    {
        const std::string body =
            QByteArray::fromHex("0102d1611732000102030405060708090a0b0c0d0e0f1011121314151617"
                                "64ce34af12ddbc0b50c372bb325f35a7a8e688b9fc33788e024e4f"
                                "ba4c5dba88f078707c2f39b557b598ff")
                .toStdString();
        KeyRing::install(*KeyRing::parse(secondKey, firstKey));
        const Result<SegmentReader> reader = SegmentReader::open(body);
        QVERIFY(reader && reader->messages().size() == 1);
        QVERIFY(reader->messages()[0].transactionId == "o-1");
        QVERIFY(reader->messages()[0].payload == "{}");
        QVERIFY(keyIdOf(body) == "d1611732");
    }

    void givesBackAnyBytesAndNeverRepeatsAHeader()
    {
        QRandomGenerator random(1);
        const KeyRing ring = *KeyRing::parse(firstKey);
        std::set<std::string> headers;
        for (int size = 0; size < 300; ++size) {
            const std::string plain = randomBytes(random, size % 50 == 49 ? size * 700 : size);
            const std::string body = *ring.encrypt(plain);
            QCOMPARE(body.size(), plain.size() + 46);
            QVERIFY(plain.size() < 8 || body.find(plain.substr(0, 8)) == std::string::npos);
            QVERIFY(headers.insert(body.substr(0, 30)).second);
            QVERIFY(*ring.decrypt(body) == plain);
        }
    }

    void refusesEveryChangedBitAndEveryOtherLength()
    {
        QRandomGenerator random(2);
        const KeyRing ring = *KeyRing::parse(firstKey, secondKey);
        for (const int size : {0, 1, 16, 45}) {
            const std::string body = *ring.encrypt(randomBytes(random, size));
            for (std::size_t bit = 0; bit < body.size() * 8; ++bit) {
                std::string changed = body;
                changed[bit / 8] = char(changed[bit / 8] ^ (1 << bit % 8));
                QVERIFY2(!ring.decrypt(changed), qPrintable(QString::number(bit)));
            }
            for (std::size_t length = 0; length < body.size(); ++length)
                QVERIFY(!ring.decrypt(body.substr(0, length)));
            QVERIFY(!ring.decrypt(body + '\0'));
            QVERIFY(ring.decrypt(body));
        }
    }

    void segmentsKeepTheirMessages()
    {
        QRandomGenerator random(3);
        KeyRing::install(*KeyRing::parse(firstKey));
        for (int round = 0; round < 60; ++round) {
            // Every other payload compresses.
            const int size = random.bounded(1, 3000);
            const std::string payload =
                round % 2 == 0 ? randomBytes(random, size) : std::string(std::size_t(size), '7');
            const Message message{.transactionId = "t", .payload = payload, .traceId = "trace"};
            SegmentWriter writer;
            writer.add(message, IdHash::of("t"));
            const SegmentPtr plain = writer.finish().front();
            SegmentPtr segment = plain;
            QVERIFY(encrypt(segment, "q") && encrypt(segment, "q"));
            QVERIFY(*KeyRing::installed()->decrypt(segment->body) == plain->body);
            QVERIFY(segment->readableBody() == plain->readableBody());
            const Result<SegmentReader> reader = SegmentReader::open(segment->body);
            QVERIFY(reader && reader->messages().size() == 1 && reader->messages()[0] == message);
        }
    }

    void namesTheKeyThatItLacks()
    {
        const std::string body = *KeyRing::parse(firstKey)->encrypt("x");
        QCOMPARE(faultOf(KeyRing().decrypt(body)),
                 "stored data is encrypted with the key d1611732, but this broker has no key");
        const Result<std::string> wrong = KeyRing::parse(secondKey)->decrypt(body);
        QVERIFY(faultOf(wrong).endsWith("d1611732, but this broker has only b4bfbbdb"));
        QVERIFY(isMissingKey(wrong.error()));
        QVERIFY(!isMissingKey(KeyRing::parse(firstKey)->decrypt(body + 'x').error()));

        const KeyRing onlyOld = *KeyRing::parse({}, firstKey);
        QVERIFY(onlyOld.decrypt(body) && !onlyOld.encrypt("x"));
    }

    void readsKeys()
    {
        const std::string upper = QByteArray::fromStdString(firstKey).toUpper().toStdString();
        const Result<KeyRing> ring = KeyRing::parse(secondKey + '\n', upper + ", " + secondKey);
        QVERIFY(ring && ring->canEncrypt());
        QVERIFY(ring->ids() == std::vector<std::string>({"b4bfbbdb", "d1611732"}));
        QVERIFY(KeyRing::parse(*KeyRing::generateKey()));
        QVERIFY(*KeyRing::generateKey() != *KeyRing::generateKey());
        for (const std::string &bad :
             {firstKey.substr(1), firstKey + '0', firstKey.substr(1) + 'g'})
            QVERIFY(!KeyRing::parse(bad) && !KeyRing::parse(secondKey, bad));
        QVERIFY(!KeyRing::parse(" ") && !KeyRing::parse(firstKey + ',' + secondKey));
    }
};

LANEWAY_SUITE(KeyRingTest)
#include "tst_keyring.moc"
