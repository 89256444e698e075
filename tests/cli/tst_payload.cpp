#include "cli/bench/payload.h"
#include "cli/bench/replyreader.h"
#include "model/json.h"
#include "support/testmain.h"

#include <QJsonDocument>
#include <QTest>

#include <zstd.h>

#include <random>

using namespace laneway;
using namespace laneway::bench;

namespace {

std::string payloadOf(const Stamp &stamp)
{
    std::string payload;
    appendPayload(payload, stamp);
    return payload;
}

QString errorOf(const Result<> &result)
{
    return result ? QString() : QString::fromStdString(result.error().message);
}

} // namespace

class PayloadTest : public QObject
{
    Q_OBJECT

private slots:
    void isExactlySizedJsonThatCarriesItsStamp();
    void batchCompressesToBetweenAThirdAndAHalf();
    void reformattingKeepsTheStampButIsNotIntact();
    void anyDamagedByteIsNoticed();
    void popReplyGivesStampsAndAcksWhateverTheKeyOrder();
    void refusalsInsideSuccessfulRepliesAreErrors();
};

// Defined outside the class, because moc misreads raw strings.

void PayloadTest::isExactlySizedJsonThatCarriesItsStamp()
{
    std::mt19937_64 random(1);
    for (int round = 0; round < 20'000; ++round) {
        const Stamp stamp{std::uint32_t(random() % 10'000'000), random() >> 24,
                          std::int64_t(random() >> 1)};
        const std::string payload = payloadOf(stamp);
        QCOMPARE(payload.size(), 256U);
        QVERIFY2(JsonDocument::parse(payload), payload.c_str());
        QCOMPARE(readStampIfIntact(payload), stamp);
    }
}

void PayloadTest::batchCompressesToBetweenAThirdAndAHalf()
{
    for (const std::uint64_t count : {100, 1000}) {
        std::string batch;
        for (std::uint64_t sequence = 0; sequence < count; ++sequence)
            appendPayload(batch, {7, sequence, 123'456'789'000});
        std::string packed(ZSTD_compressBound(batch.size()), '\0');
        const double ratio =
            double(ZSTD_compress(packed.data(), packed.size(), batch.data(), batch.size(), 1))
            / double(batch.size());
        QVERIFY2(ratio > 0.32 && ratio < 0.5, QByteArray::number(ratio));
    }
}

void PayloadTest::reformattingKeepsTheStampButIsNotIntact()
{
    const Stamp stamp{3, 4, 5};
    const std::string reformatted =
        QJsonDocument::fromJson(payloadOf(stamp).c_str()).toJson().toStdString();
    QCOMPARE(readStamp(reformatted), stamp);
    QCOMPARE(readStampIfIntact(reformatted), Stamp());
    QCOMPARE(readStamp(R"({"stamp":"12"})"), Stamp());
}

void PayloadTest::anyDamagedByteIsNoticed()
{
    const Stamp stamp{3, 4, 5};
    for (std::size_t index = 0; index < payloadBytes; ++index) {
        std::string payload = payloadOf(stamp);
        payload[index] = '~';
        QCOMPARE(readStampIfIntact(payload), Stamp());
    }
}

void PayloadTest::popReplyGivesStampsAndAcksWhateverTheKeyOrder()
{
    const Stamp first{1, 2, 3};
    const Stamp second{4, 5, 6};
    std::string body = R"({"leaseId":"top","messages":[{"id":"x","transactionId":"a\"b","data":)"
                       + payloadOf(first) + R"(,"partitionId":"p","leaseId":"l"}, {"data": )"
                       + payloadOf(second) + R"( , "partition":"n","transactionId":"c"},)"
                       + R"({"data":null,"transactionId":"d"}],"success":true})";
    std::vector<Stamp> stamps;
    std::string acks;
    QCOMPARE(errorOf(readPopReply(body, stamps, acks)), "");
    QCOMPARE(stamps, std::vector({first, second, Stamp()}));
    QCOMPARE(acks.c_str(),
             R"({"transactionId":"a\"b","partitionId":"p","leaseId":"l","status":"completed"},)"
             R"({"transactionId":"c","status":"completed"},)"
             R"({"transactionId":"d","status":"completed"})");
}

void PayloadTest::refusalsInsideSuccessfulRepliesAreErrors()
{
    std::string body = R"([{"index":0,"status":"queued"},{"index":1,"status":"queued"}])";
    QCOMPARE(errorOf(readPushReply(body, 2)), "");
    QVERIFY(errorOf(readPushReply(body, 3)).contains("2 results for 3"));
    body = R"([{"status":"queued"},{"index":1,"status":"buffered","queueName":"q"}])";
    QVERIFY(errorOf(readPushReply(body, 2))
                .endsWith(R"(: {"index":1,"status":"buffered","queueName":"q"})"));

    body = R"([{"success":true}])";
    QCOMPARE(errorOf(readAckReply(body, 1)), "");
    body = R"([{"success":false,"error":"invalid or expired lease"}])";
    QVERIFY(errorOf(readAckReply(body, 1)).contains("expired lease"));

    for (std::string malformed : {"", "<html>", "{}", "[1]", R"([{"success":tr)"})
        QVERIFY(errorOf(readAckReply(malformed, 1)).contains("not what a broker sends"));
}

LANEWAY_SUITE(PayloadTest)
#include "tst_payload.moc"
