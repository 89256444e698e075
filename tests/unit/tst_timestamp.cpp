#include "model/timestamp.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <QDateTime>
#include <QTimeZone>

using namespace laneway;
using namespace laneway::test;

class TimestampTest : public QObject
{
    Q_OBJECT

private slots:
    void parses_data()
    {
        const std::string nine = "2027-01-05T09:00:00.000000Z";
        table({
            {"UTC", "2027-01-05T09:00:00Z", nine},
            {"no zone means UTC", "2027-01-05T09:00:00", nine},
            {"no seconds", "2027-01-05T09:00", nine},
            {"lower case and padding", " 2027-01-05t09:00:00z\n", nine},
            {"an offset east", "2027-01-05T14:30:00+05:30", nine},
            {"an offset west, across midnight", "2027-01-04T23:30:00-0930", nine},
            {"an offset in hours", "2027-01-05T10:00:00+01", nine},
            {"spaces for T and plus", "2027-01-05 11:00:00 02:00", nine},
            {"a leap second", "2027-01-05T08:59:60Z", nine},
            {"a leap day alone", "2028-02-29", "2028-02-29T00:00:00.000000Z"},
            {"a short fraction after a comma", "2027-01-05T09:00:00,5Z",
             "2027-01-05T09:00:00.500000Z"},
            {"nanoseconds are cut", "2027-01-05T09:00:00.123456999Z",
             "2027-01-05T09:00:00.123456Z"},
            {"not nothing", ""},
            {"not an epoch count", "1799139600"},
            {"not year zero", "0000-01-01"},
            {"not month zero", "2027-00-05"},
            {"not a leap day in 2100", "2100-02-29"},
            {"not single digits", "2027-1-5"},
            {"not hour 24", "2027-01-05T24:00:00Z"},
            {"not minute 60", "2027-01-05T09:60:00Z"},
            {"not an empty fraction", "2027-01-05T09:00:00.Z"},
            {"not a cut offset", "2027-01-05T09:00:00+01:"},
            {"not trailing text", "2027-01-05T09:00:00Zx"},
            {"not an offset that leaves the years it can write", "9999-12-31T23:00:00-05:00"},
        });
    }

    void parses()
    {
        const std::optional<Timestamp> time = parseTime(rowInput());
        QTEST(bytes(time ? formatTime(*time, Fraction::Micros) : ""), "expected");
    }

    void agreesWithQtAndReadsItsOwnText()
    {
        using namespace std::chrono;
        const Timestamp first = sys_days(1y / 1 / 1);
        const microseconds span = sys_days(10000y / 1 / 1) - first;
        Dice dice(1);
        for (int round = 0; round < 5000; ++round) {
            const Timestamp time = first + microseconds(dice.below(span.count()));
            const auto millis = floor<milliseconds>(time).time_since_epoch().count();
            QCOMPARE(bytes(formatTime(time, Fraction::Millis)),
                     QDateTime::fromMSecsSinceEpoch(millis, QTimeZone::utc())
                         .toUTC()
                         .toString(Qt::ISODateWithMs)
                         .toUtf8());
            QCOMPARE(parseTime(formatTime(time, Fraction::Micros)), time);
        }
    }
};

LANEWAY_SUITE(TimestampTest)
#include "tst_timestamp.moc"
