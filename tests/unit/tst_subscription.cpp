#include "model/names.h"
#include "model/subscription.h"
#include "support/testmain.h"
#include "unit/table.h"

using namespace laneway;
using namespace laneway::test;

namespace {

using Mode = Subscription::Mode;

QByteArray startOf(std::string_view mode, std::string_view from, Mode fallback = Mode::New,
                   std::string_view group = "mailer")
{
    const Result<Subscription> parsed = Subscription::parse(group, mode, from, fallback);
    if (!parsed)
        return bytes(parsed.error().message);
    return bytes(parsed->modeName())
           + bytes(parsed->from ? " " + formatTime(*parsed->from, Fraction::Millis) : "");
}

} // namespace

class SubscriptionTest : public QObject
{
    Q_OBJECT

private slots:
    void readsTheMode_data()
    {
        table({
            {"new", "new", "new"},
            {"padded and in capitals", " New-Only ", "new"},
            {"with an underscore", "new_only", "new"},
            {"run together", "newonly", "new"},
            {"all", "all", "all"},
            {"any other word means all", "from_beginning", "all"},
        });
    }

    void readsTheMode()
    {
        QTEST(startOf(rowInput(), "", Mode::New), "expected");
        QTEST(startOf(rowInput(), "", Mode::All), "expected");
    }

    void fallsBackWhenNothingIsGiven()
    {
        QCOMPARE(startOf("", "", Mode::New), "new");
        QCOMPARE(startOf(" ", " ", Mode::All), "all");
    }

    void letsAStartOverrideTheMode()
    {
        QCOMPARE(startOf("all", " NOW "), "new");
        QCOMPARE(startOf("new", "2027-01-05T10:00:00+01:00"), "timestamp 2027-01-05T09:00:00.000Z");
    }

    void refusesAnUnreadableStart()
    {
        QVERIFY(startOf("all", "yesterday").startsWith("subscriptionFrom must be"));
    }

    void startsQueueModeAtTheOldestWhateverIsAsked()
    {
        for (const char *from : {"", "now", "2027-01-05", "yesterday"})
            QCOMPARE(startOf("new", from, Mode::New, queueModeGroup), "all");
    }
};

LANEWAY_SUITE(SubscriptionTest)
#include "tst_subscription.moc"
