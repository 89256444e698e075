#include "store/segment.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <algorithm>
#include <deque>

using namespace laneway;
using namespace laneway::test;

namespace {

std::string fromHex(const char *hex)
{
    return QByteArray::fromHex(hex).toStdString();
}

constexpr std::uint64_t idHigh = 0x0190A1B2C3D47E5F;
constexpr std::uint64_t idLow = 0x8000000000000000;
constexpr std::string_view secondId = "0190a1b2-c3d4-7e5f-8000-000000000002";

/// Databases hold bodies like these two, so every later broker must read them.
std::string plainVersion1()
{
    return fromHex("01 00"
                   "0190a1b2c3d47e5f8000000000000001 01 03 6f2d31 02 01 74 03 01 70 00 02 7b7d"
                   "0190a1b2c3d47e5f8000000000000002 00 8201")
           + std::string(130, '7');
}

std::string compressedVersion1()
{
    return fromHex(
        "01 01 28b52ffd60e506d50000880190a1b2c3d47e5f80000200d20f2261220200cc835f048004");
}

/// Messages and the text that they point into.
struct Batch {
    std::deque<std::string> texts;
    std::vector<Message> messages;

    std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }

    /// With a minted transaction id.
    Message &add(std::string payload)
    {
        const Uuid id = Uuid::fromHalves(idHigh, idLow + messages.size() + 1);
        return messages.emplace_back(Message{id, keep(id.toString()), keep(std::move(payload))});
    }

    [[nodiscard]] std::vector<SegmentPtr> encode() const
    {
        SegmentWriter writer;
        for (const Message &message : messages)
            writer.add(message, IdHash::of(message.transactionId));
        return writer.finish();
    }
};

Batch goldenBatch()
{
    Batch batch;
    Message &first = batch.add("{}");
    first = {first.id, "o-1", "{}", "t", "p"};
    batch.add(std::string(130, '7'));
    return batch;
}

Batch randomBatch(Dice &dice)
{
    Batch batch;
    const bool compresses = dice.oneIn(2);
    for (std::size_t left = 1 + dice.below(40); left > 0; --left) {
        const std::size_t length = dice.below(dice.oneIn(5) ? 40000 : 200);
        Message &message = batch.add(compresses ? std::string(length, 'a') : dice.noise(length));
        if (dice.oneIn(2))
            message.transactionId = batch.keep(std::to_string(left) + dice.noise(dice.below(200)));
        message.traceId = batch.keep(dice.noise(dice.below(3)));
        message.producerSub = batch.keep(dice.noise(dice.below(3)));
    }
    return batch;
}

bool holds(std::string_view body, std::span<const Message> messages)
{
    const Result<SegmentReader> reader = SegmentReader::open(body);
    return reader && std::ranges::equal(reader->messages(), messages);
}

/// The error, or nothing once the messages are found to fit in what a body could hold.
QByteArray faultOf(std::string_view body)
{
    const std::vector<char> exact(body.begin(), body.end());
    const Result<SegmentReader> reader = SegmentReader::open({exact.data(), exact.size()});
    if (!reader)
        return bytes(reader.error().message);
    for (const Message &message : reader->messages()) {
        // Copying them lets a sanitizer check where they point.
        for (const std::string_view field :
             {message.transactionId, message.payload, message.traceId, message.producerSub}) {
            if (bytes(field).size() > 100000)
                return "a field is longer than the body";
        }
    }
    return {};
}

std::vector<int> countsOf(const Batch &batch)
{
    std::vector<int> counts;
    for (const SegmentPtr &segment : batch.encode())
        counts.push_back(segment->count());
    return counts;
}

} // namespace

class SegmentTest : public QObject
{
    Q_OBJECT

private slots:
    void writesFormatVersion1()
    {
        const SegmentPtr segment = goldenBatch().encode().at(0);
        QCOMPARE(bytes(segment->body).toHex(), bytes(plainVersion1()).toHex());
        QCOMPARE(segment->rawBytes, 31 + 149);
        QCOMPARE(segment->widestBytes, 149);
    }

    void readsFormatVersion1()
    {
        QVERIFY(holds(plainVersion1(), goldenBatch().messages));
        const std::string payload = "\"" + std::string(2000, 'a') + "\"";
        const std::vector<Message> messages{{*Uuid::parse(secondId), secondId, payload}};
        QVERIFY(holds(compressedVersion1(), messages));
    }

    void readsBackWhatItWrote()
    {
        for (unsigned seed = 1; seed <= 100; ++seed) {
            Dice dice(seed);
            const Batch batch = randomBatch(dice);
            std::span<const Message> rest = batch.messages;
            for (const SegmentPtr &segment : batch.encode()) {
                QVERIFY2(segment->hashes.size() <= rest.size(), dice.label());
                const auto own = rest.first(segment->hashes.size());
                QVERIFY2(holds(segment->body, own) && holds(segment->readableBody(), own),
                         dice.label());
                QVERIFY2(std::ranges::equal(segment->hashes, own, {}, {},
                                            [](const Message &message) {
                                                return IdHash::of(message.transactionId);
                                            }),
                         dice.label());
                rest = rest.subspan(own.size());
            }
            QVERIFY2(rest.empty(), dice.label());
        }
    }

    void takesOnlyAnExactMatchForAMintedId()
    {
        Batch batch;
        batch.add("1").transactionId = {};
        batch.add("2").transactionId = "0190A1B2-C3D4-7E5F-8000-000000000002";
        batch.add("3").transactionId = secondId;
        batch.add("4");
        QVERIFY(holds(batch.encode().at(0)->body, batch.messages));
    }

    void cutsAtAThousandMessages()
    {
        Batch batch;
        QVERIFY(batch.encode().empty());
        while (batch.messages.size() < 2001)
            batch.add("1");
        QCOMPARE(countsOf(batch), (std::vector{1000, 1000, 1}));
    }

    void cutsBySizeAndLeavesALargeMessageAlone()
    {
        Batch batch;
        for (const int kibibytes : {60, 60, 60, 3000, 1, 1})
            batch.add(std::string(kibibytes << 10, '7'));
        QCOMPARE(countsOf(batch), (std::vector{2, 1, 1, 2}));
        QVERIFY(holds(batch.encode().at(2)->body, std::span(batch.messages).subspan(3, 1)));
    }

    void compressesOnlyWhereItPays()
    {
        const auto isCompressed = [](std::string payload) {
            Batch batch;
            batch.add(std::move(payload));
            const SegmentPtr segment = batch.encode().at(0);
            return int(segment->body.size()) < segment->rawBytes;
        };
        QVERIFY(isCompressed(std::string(5000, '7')));
        QVERIFY(!isCompressed(std::string(500, '7')));
        QVERIFY(!isCompressed(Dice(1).noise(5000)));
    }

    void passesOverAnUnknownField()
    {
        QVERIFY(holds(plainVersion1().insert(2 + Uuid::size, fromHex("09 02 0000")),
                      goldenBatch().messages));
    }

    void refuses_data()
    {
        const std::string later = "a stored segment has a format that this broker does not know";
        const std::string damaged = "a stored segment is damaged";
        const std::string throughId = plainVersion1().substr(0, 2 + Uuid::size);
        table({
            {"a later version", "\x02" + plainVersion1().substr(1), later},
            {"a later codec", "\x01\x03" + plainVersion1().substr(2), later},
            {"a length past the end", throughId + fromHex("00 ffffffff7f 31"), damaged},
            {"an endless length", throughId + fromHex("00 8080808080808080808000"), damaged},
            {"bytes after the last frame", plainVersion1() + "x", damaged},
            {"bytes after the compressed frames", compressedVersion1() + "x", damaged},
            {"a claim to expand to a terabyte",
             fromHex("01 01 28b52ffd e0 0000000000010000 010000"), damaged},
        });
    }

    void refuses() { QTEST(faultOf(rowInput()), "expected"); }

    void refusesABodyCutInsideAFrame()
    {
        const std::string plain = plainVersion1();
        for (std::size_t length = 0; length < plain.size(); ++length)
            QCOMPARE(faultOf(plain.substr(0, length)).isEmpty(), length == 2 || length == 2 + 31);
        const std::string compressed = compressedVersion1();
        for (std::size_t length = 0; length < compressed.size(); ++length)
            QVERIFY(faultOf(compressed.substr(0, length)).contains("damaged"));
    }

    void survivesAnyFlippedBit()
    {
        for (const std::string &intact : {plainVersion1(), compressedVersion1()}) {
            for (std::size_t bit = 0; bit < 8 * intact.size(); ++bit) {
                std::string body = intact;
                body[bit / 8] = char(body[bit / 8] ^ (1 << bit % 8));
                const QByteArray fault = faultOf(body);
                QVERIFY2(fault.isEmpty() || fault.startsWith("a stored segment")
                             || fault.contains("encrypted with the key"),
                         fault.constData());
            }
        }
    }
};

LANEWAY_SUITE(SegmentTest)
#include "tst_segment.moc"
