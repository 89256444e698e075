#include "model/json.h"
#include "ops/typedtime.h"
#include "support/testmain.h"

#include <QDateTime>
#include <QLocale>
#include <QTest>
#include <QTimeZone>

#include <random>

using namespace laneway;

namespace {

const Timestamp now = *parseTime("2027-01-05T23:30:00Z");

/// The time, or the readings of an ambiguous one, or "refused".
QString read(const QString &text, const QString &zone = {})
{
    const Result<Timestamp> time =
        readTypedTime("time", text.toStdString(), zone.toStdString(), now);
    if (time)
        return formatTime(*time, Fraction::Millis).c_str();
    const Result<JsonDocument> details = JsonDocument::parse(time.error().details);
    QStringList readings;
    for (const JsonValue reading : details->root()["readings"])
        readings += std::string(reading["time"].text()).c_str();
    return readings.isEmpty() ? "refused" : readings.join(" or ");
}

std::mt19937_64 seeded()
{
    return std::mt19937_64(qEnvironmentVariableIntValue("LANEWAY_TEST_SEED"));
}

} // namespace

class TypedTimeTest : public QObject
{
    Q_OBJECT

private slots:
    void reads_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("zone");
        QTest::addColumn<QString>("expected");
        const auto rows = [](const QString &expected, const QString &zone, const QStringList &all) {
            for (const QString &text : all)
                QTest::newRow(qUtf8Printable(text + " in " + zone)) << text << zone << expected;
        };
        rows("2027-01-05T02:10:03.000Z", "Asia/Tokyo",
             {"2027-01-05T02:10:03Z",
              "2027-01-05 02:10:03 UTC",
              "2027-01-05 03:10:03 +01:00",
              "2027-01-05T03:10:03 01:00",
              "2027-01-04 21:10:03 −05:00",
              "2027-01-05 11:10:03",
              "2027-01-05 03:10:03+01",
              "2027-01-05 03:10:03 europe/rome",
              "20270105T021003Z",
              "2027-01-05T03:10:03+01:00[Europe/Rome]",
              "2027-01-05 03:10:03 +0100 CET",
              "2027-01-05 07:40:03 Asia/Calcutta",
              "2027-01-05 07:40:03 UTC+5:30",
              "Tue, 05 Jan 2027 02:10:03 GMT",
              "Tue Jan  5 02:10:03 UTC 2027",
              "Tue Jan 05 2027 03:10:03 GMT+0100 (Central European Standard Time)",
              "05/Jan/2027:02:10:03 +0000",
              "January 4th, 2027 at 9:10:03 p.m. EST",
              "4 Jan 6:10:03pm PT",
              "5.1.2027 03:10:03 CET",
              "2027/01/05 02:10:03z",
              "1799115003",
              "1799115003000",
              "1799115003000000",
              "@1799115003",
              " \"2027-01-05T02:10:03Z\"\n"});
        rows("2027-01-05T02:10:03.120Z", "",
             {"2027-01-05 02:10:03.120 UTC", "2027-01-05 03:10:03.120 +01:00", "1799115003.12",
              "2027-01-05 02:10:03,12"});
        rows("2027-03-13T00:00:00.000Z", "",
             {"2027-03-13", "20270313", "13/03/2027", "3/13/2027", "13-Mar-2027", "Mar 13",
              "2027-Mar-13", "13 March 2027 12am", "2027-03-12 24:00"});
        rows("2026-12-30T00:00:00.000Z", "", {"30 Dec"});
        rows("2027-01-05T23:30:00.000Z", "", {"now", "NOW", "23:30", "today 11:30 pm"});
        rows("2027-01-06T13:00:00.000Z", "Europe/Rome", {"14:00", "2pm", "today at 14:00"});
        rows("2027-01-05T11:00:00.000Z", "Europe/Rome", {"yesterday noon", "11:00 UTC"});
        rows("2027-01-05T22:00:00.000Z", "",
             {"90m ago", "1.5 hours ago", "1h30m ago", "1 hour and 30 minutes ago", "-90min",
              "now-5400s"});
        rows("2027-01-06T01:30:00.000Z", "", {"in 2 h", "+2h", "2 hours from now", "now + 2h"});
        rows("2027-01-04T23:30:00.000Z", "", {"a day ago"});

        rows("2027-04-03T00:00:00.000Z or 2027-03-04T00:00:00.000Z", "", {"03/04/2027"});
        rows("2027-04-03T00:00:00.000Z", "", {"Sat 03/04/2027"});
        rows("2027-10-31T00:30:00.000Z or 2027-10-31T01:30:00.000Z", "Europe/Rome",
             {"2027-10-31 02:30"});
        rows("2027-03-28T01:30:00.000Z or 2027-03-28T00:30:00.000Z", "Europe/Rome",
             {"2027-03-28 02:30"});
        rows("2027-01-05T04:30:00.000Z or 2027-01-05T09:00:00.000Z or 2027-01-05T08:00:00.000Z", "",
             {"2027-01-05 10:00 IST"});
        rows("2027-01-05T23:15:00.000Z or 2027-01-05T23:45:00.000Z", "", {"15m"});
        rows("2024-03-10T05:00:00.000Z", "America/Havana", {"2024-03-10"});

        rows("refused", "",
             {"",
              "soon",
              "UTC",
              "2027",
              "2027-02-30",
              "25:00",
              "10:60",
              "13pm",
              "1/2/27",
              "monday",
              "Mon 2027-01-05",
              "10:00 UTC CET",
              "10:00 Mars/Olympus",
              "10:00 +25:00",
              "1M ago",
              "in 5m ago",
              "999999999 weeks ago",
              "10:00 11:00",
              "9999999999999999999",
              "Jan 2027",
              "2027-01-05 ../../etc/UTC",
              "2027-01-05 14",
              "0000-01-01"});
        rows("refused", "Mars/Olympus", {"now"});
        rows("refused", "IST", {"10:00"});
    }

    void reads()
    {
        QFETCH(QString, text);
        QFETCH(QString, zone);
        QTEST(read(text, zone), "expected");
    }

    void readsAnyTimeBackFromHowItIsShown()
    {
        const QStringList zones{"Europe/Rome",         "America/New_York", "Asia/Kathmandu",
                                "Australia/Lord_Howe", "America/St_Johns", "Pacific/Kiritimati"};
        const QStringList formats{"yyyy-MM-dd HH:mm:ss.zzz", "ddd, d MMM yyyy HH:mm:ss.zzz",
                                  "MMMM d, yyyy h:mm:ss.zzz AP", "dd.MM.yyyy HH:mm:ss.zzz"};
        std::mt19937_64 random = seeded();
        for (int round = 0; round < 1000; ++round) {
            const QTimeZone zone(zones[qsizetype(random() % 6)].toLatin1());
            auto millis = qint64(1'000'000'000'000 + random() % 1'100'000'000'000);
            // Half of them within two hours of a change of the clocks.
            const QDateTime change =
                zone.nextTransition(QDateTime::fromMSecsSinceEpoch(millis)).atUtc;
            if (round % 2 == 0 && change.isValid())
                millis = change.toMSecsSinceEpoch() - 7'200'000 + qint64(random() % 14'400'000);
            const QDateTime utc = QDateTime::fromMSecsSinceEpoch(millis, QTimeZone::utc());
            const QDateTime local = utc.toOffsetFromUtc(zone.offsetFromUtc(utc));
            const QString expected = utc.toString("yyyy-MM-dd'T'HH:mm:ss.zzz'Z'");
            const QString clock = QLocale::c().toString(local, formats[qsizetype(random() % 4)]);
            const QString iso = local.toString(Qt::ISODateWithMs);

            QCOMPARE(read(iso, "Asia/Tokyo"), expected);
            QCOMPARE(read(clock + ' ' + iso.mid(23)), expected);
            QCOMPARE(read(QString::number(millis)), expected);
            const QString inZone = read(clock, zone.id());
            QVERIFY2(inZone.split(" or ").contains(expected), qPrintable(clock + ' ' + zone.id()));
            QCOMPARE(read(clock + ' ' + zone.id()), inZone);
            for (const QString &reading : inZone.split(" or ")) {
                const QDateTime other = QDateTime::fromString(reading, Qt::ISODateWithMs);
                QCOMPARE(other.addSecs(zone.offsetFromUtc(other)),
                         utc.addSecs(local.offsetFromUtc()));
            }
        }
    }

    void readsOrRefusesAnyJumble()
    {
        const QStringList pieces{"2027", "01", "5",   "31",  "99999999999", "-",     "/",  ":",
                                 ".",    " ",  " ",   "T",   "Z",           "+",     "pm", "ago",
                                 "in ",  "h",  "Jan", "Tue", "IST",         "today", "é",  "@"};
        std::mt19937_64 random = seeded();
        int accepted = 0;
        for (int round = 0; round < 20'000; ++round) {
            QString text;
            for (auto count = 1 + random() % 7; count > 0; --count)
                text += pieces[qsizetype(random() % std::size_t(pieces.size()))];
            const QString outcome = read(text, "Europe/Rome");
            if (outcome == "refused")
                continue;
            ++accepted;
            for (const QString &reading : outcome.split(" or "))
                QCOMPARE(read(reading), reading);
        }
        QVERIFY(accepted > 100);
    }
};

LANEWAY_SUITE(TypedTimeTest)
#include "tst_typedtime.moc"
