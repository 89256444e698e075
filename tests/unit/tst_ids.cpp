#include "model/idhash.h"
#include "model/uuid.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <QUuid>

using namespace laneway;
using namespace laneway::test;

class IdsTest : public QObject
{
    Q_OBJECT

private slots:
    void parsesUuids_data()
    {
        const std::string uuid = "0190a1b2-c3d4-7e5f-8000-00000000ffee";
        table({
            {"lower case", uuid, uuid},
            {"upper case", "0190A1B2-C3D4-7E5F-8000-00000000FFEE", uuid},
            {"not a short one", uuid.substr(1)},
            {"not a long one", uuid + "0"},
            {"not without hyphens", std::string(36, '0')},
            {"not a moved hyphen", "0190a1b-2c3d4-7e5f-8000-00000000ffee"},
            {"not a letter past f", "g" + uuid.substr(1)},
            {"not a byte past ASCII", uuid.substr(0, 35) + "\xE1"},
        });
    }

    void parsesUuids()
    {
        const std::optional<Uuid> uuid = Uuid::parse(rowInput());
        QTEST(bytes(uuid ? uuid->toString() : ""), "expected");
    }

    void convertsBetweenBytesHalvesAndText()
    {
        QCOMPARE(bytes(Uuid::fromHalves(0x0102030405060708, 0xF1F2F3F4F5F6F7F8).text()),
                 "01020304-0506-0708-f1f2-f3f4f5f6f7f8");
        Dice dice(1);
        for (int round = 0; round < 1000; ++round) {
            const std::string raw = dice.noise(Uuid::size);
            const Uuid uuid = Uuid::fromBytes(raw);
            QCOMPARE(bytes(uuid.text()),
                     QUuid::fromRfc4122(bytes(raw)).toByteArray(QUuid::WithoutBraces));
            QCOMPARE(Uuid::parse(uuid.text()), uuid);
            QCOMPARE(Uuid::fromHalves(uuid.high(), uuid.low()), uuid);
        }
    }

    void mintsRisingVersion7IdsWhateverTheClockDoes()
    {
        std::seed_seq seed{1};
        UuidSource source(seed);
        Dice dice(1);
        std::uint64_t micros = 1800000000000000;
        std::uint64_t latestMillis = 0;
        std::string last;
        for (int round = 0; round < 20000; ++round) {
            micros = micros + dice.below(2000) - 900;
            latestMillis = std::max(latestMillis, micros / 1000);
            const Uuid uuid = source.next(Timestamp(std::chrono::microseconds(micros)));
            QVERIFY(uuid.toString() > last);
            QCOMPARE(uuid.high() >> 12, latestMillis << 4 | 7);
            QCOMPARE(uuid.low() >> 62, 2U);
            last = uuid.toString();
        }
    }

    void sourcesWithDifferentSeedsDiffer()
    {
        std::seed_seq one{1};
        std::seed_seq other{2};
        const Timestamp time(std::chrono::seconds(1800000000));
        QVERIFY(UuidSource(one).next(time) != UuidSource(other).next(time));
    }

    void mapsPartitionKeysWithinOneCell()
    {
        const Uuid salt = Uuid::fromHalves(0xF1F2F3F4F5F64788, 5);
        const PartitionIds ids(salt);
        QCOMPARE(bytes(ids.toUuid(258).text()), "f1f2f3f4-f5f6-4788-8000-000000000102");
        for (const std::int64_t key : {1LL, 1LL << 32, (1LL << 62) - 1}) {
            QCOMPARE(ids.toKey(ids.toUuid(key)), key);
            QVERIFY(!PartitionIds(defaultTenant).toKey(ids.toUuid(key)));
        }
        QVERIFY(!ids.toKey(salt));
    }

    // Hashes are stored: if these change, ids pushed before an upgrade stop being duplicates.
    void hashesIdsAsCanonicalXxh128_data()
    {
        table({
            {"empty", "", "99aa06d3014798d86001c324468d497f"},
            {"short", "o-501", "04514b8c39ff091a680ac63779a17b1a"},
            {"long", std::string(300, 'x'), "125237ea2ad7bc7aa5d1b4607dc83554"},
        });
    }

    void hashesIdsAsCanonicalXxh128()
    {
        const std::vector hashes{IdHash::of(rowInput())};
        QTEST(bytes(hashes[0].view()).toHex(), "expected");
        QTEST(bytes(bytesOf(hashes)).toHex(), "expected");
    }

    void mixesKeysAlikeOnEveryMachine() { QCOMPARE(mixKey(7, "shop.orders"), 0xFA2DD3B045013707U); }
};

LANEWAY_SUITE(IdsTest)
#include "tst_ids.moc"
