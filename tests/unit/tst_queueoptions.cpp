#include "model/queueoptions.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <QJsonDocument>
#include <QJsonObject>

using namespace laneway;
using namespace laneway::test;

namespace {

/// In the JSON of this file an apostrophe stands for a double quote.
QByteArray json(std::string_view text)
{
    return bytes(text).replace('\'', '"');
}

Result<QueueChange> configure(const std::string &members)
{
    const std::string body = json("{'queue':'q'," + members + "}").toStdString();
    return QueueChange::parse(JsonDocument::parse(body)->root());
}

QJsonObject objectOf(std::string_view text)
{
    return QJsonDocument::fromJson(json(text)).object();
}

QByteArray joined(const std::vector<std::string> &sentences)
{
    QByteArrayList list;
    for (const std::string &sentence : sentences)
        list << bytes(sentence);
    return list.join('|');
}

} // namespace

class QueueOptionsTest : public QObject
{
    Q_OBJECT

private slots:
    void hasTheDocumentedDefaults()
    {
        QCOMPARE(
            objectOf(QueueOptions().toJson()),
            objectOf("{'leaseTime':300,'retryLimit':3,'deadLetterQueue':true,'dlqAfterMaxRetries':"
                     "true,'delayedProcessing':0,'windowBuffer':0,'minPopWaitTime':0,'"
                     "retentionEnabled':false,'retentionSeconds':0,'completedRetentionSeconds':0,'"
                     "maxWaitTimeSeconds':0,'dedupWindowSeconds':3600,'encryptionEnabled':false,'"
                     "priority':0,'retryDelay':1000,'maxSize':0,'ttl':3600,'retryBackoffMs':0,'"
                     "retryBackoffMultiplier':2,'retryBackoffMaxMs':3600000,'maxDeliveries':0,'"
                     "onExhausted':'deadLetter','deadLetterExpired':false,'dedupByContent':false,'"
                     "deadLetterRetentionSeconds':0,'traceRetentionSeconds':0,'"
                     "shovelIntervalSeconds':0,'shovelRatePerSecond':100,'shovelMaxRedrives':3}"));
        QCOMPARE(QueueOptions::fromJson("{}"), QueueOptions());
        QCOMPARE(QueueOptions::implicit().leaseTime, 60);
    }

    void storesEveryOptionUnderItsOwnName()
    {
        const QueueOptions options{
            1,    2,     false, true, 3,  4,  5,  true, 6,  7,  8,
            9,    true,  10,    11,   12, 13, 14, 1.5,  15, 16, QueueOptions::OnExhausted::Hold,
            true, false, 17,    18,   19, 20, 21};
        const std::string stored =
            "{'leaseTime':1,'retryLimit':2,'deadLetterQueue':false,'dlqAfterMaxRetries':true,'"
            "delayedProcessing':3,'windowBuffer':4,'minPopWaitTime':5,'retentionEnabled':true,'"
            "retentionSeconds':6,'completedRetentionSeconds':7,'maxWaitTimeSeconds':8,'"
            "dedupWindowSeconds':9,'encryptionEnabled':true,'priority':10,'retryDelay':11,'maxSize'"
            ":12,'ttl':13,'retryBackoffMs':14,'retryBackoffMultiplier':1.5,'retryBackoffMaxMs':15,'"
            "maxDeliveries':16,'onExhausted':'hold','deadLetterExpired':true,'dedupByContent':"
            "false,'deadLetterRetentionSeconds':17,'traceRetentionSeconds':18,'"
            "shovelIntervalSeconds':19,'shovelRatePerSecond':20,'shovelMaxRedrives':21}";
        QCOMPARE(objectOf(options.toJson()), objectOf(stored));
        QCOMPARE(QueueOptions::fromJson(json(stored).toStdString()), options);
    }

    void replacingResetsWhatIsOmitted()
    {
        const auto change = configure("'options':{'leaseTime':45,'retryLimit':null}");
        QCOMPARE(bytes(change->queue), "q");
        // Queen's 17, and none of Laneway's own.
        QCOMPARE(objectOf(change->optionsJson).size(), 17);
        QVERIFY(!objectOf(change->optionsJson).contains("maxDeliveries"));
        QCOMPARE(QueueOptions::fromJson(change->optionsJson), QueueOptions{.leaseTime = 45});
        QVERIFY(change->namespaceLabel == "" && change->taskLabel == "");
    }

    void prefersLabelsInOptionsAndMergesOnlyThoseGiven()
    {
        const auto both = configure("'namespace':'out','task':'t','options':{'namespace':'in'}");
        QVERIFY(both->namespaceLabel == "in" && both->taskLabel == "t");
        const auto merged = configure("'mode':'merge','task':'t'");
        QVERIFY(!merged->namespaceLabel && merged->taskLabel == "t");
    }

    void merges_data()
    {
        table({
            {"only what is given", "'options':{'ttl':5}", "{'ttl':5}"},
            {"top-level keys without options", "'ttl':5", "{'ttl':5}"},
            {"options hide top-level keys", "'ttl':5,'options':{}", "{}"},
            {"null is the default", "'ttl':null", "{'ttl':3600}"},
            {"a number as text", "'ttl':' 45 '", "{'ttl':45}"},
            {"a flag as text", "'retentionEnabled':'TRUE'", "{'retentionEnabled':true}"},
            {"a long wait is clamped", "'minPopWaitTime':60001", "{'minPopWaitTime':60000}"},
            {"a negative wait is zero", "'minPopWaitTime':-1", "{'minPopWaitTime':0}"},
            {"a negative window is zero", "'dedupWindowSeconds':-1", "{'dedupWindowSeconds':0}"},
            {"other ranges are not checked", "'retryLimit':-1", "{'retryLimit':-1}"},
        });
    }

    void merges()
    {
        const auto change = configure("'mode':'merge'," + rowInput());
        QVERIFY(change);
        QTEST(bytes(change->optionsJson).replace('"', '\''), "expected");
    }

    void refuses_data()
    {
        const std::string whole = "ttl must be a whole number, at most 2147483647, not ";
        table({
            {"a queue that is no string", "'queue':7", "queue is required"},
            {"a bad queue name", "'queue':'a\\n'", "queue must not hold control characters"},
            {"half a character", "'queue':'\\ud83d'", "queue holds an unpaired surrogate"},
            {"a label that is no string", "'task':7", "task must be a string"},
            {"options in an array", "'options':[]", "options must be an object"},
            {"an unknown mode", "'mode':'patch'", "mode must be \"replace\" or \"merge\""},
            {"a word for a number", "'ttl':'soon'", whole + "\"soon\""},
            {"a fraction", "'ttl':1.5", whole + "1.5"},
            {"a number past 32 bits", "'ttl':2147483648", whole + "2147483648"},
            {"a number for a flag", "'retentionEnabled':2",
             "retentionEnabled must be true or false, not 2"},
        });
    }

    void refuses()
    {
        const auto change = configure(rowInput());
        QVERIFY(!change);
        QTEST(bytes(change.error().message), "expected");
    }

    void warns_data()
    {
        const std::string ignored = " is not an option and was ignored";
        const std::string untilEnabled = " has no effect until retentionEnabled is true";
        table({
            {"not of the defaults that SDKs send",
             "'task':'t','options':{'priority':0,'maxSize':0,'encryptionEnabled':false}"},
            {"not of working retention", "'retentionEnabled':true,'retentionSeconds':9"},
            {"not of dead letters turned off",
             "'deadLetterQueue':false,'dlqAfterMaxRetries':false"},
            {"of a stray key", "'colour':1", "colour" + ignored},
            {"of a misspelling", "'lease_time':1",
             "lease_time" + ignored + "; did you mean leaseTime?"},
            {"of a misplaced option", "'ttl':1,'options':{}",
             "ttl was ignored: it belongs in `options`"},
            {"of a zero lease", "'leaseTime':0", "leaseTime is below 1, so leases last 1 second"},
            {"of retention left off", "'retentionSeconds':9,'completedRetentionSeconds':9",
             "retentionSeconds" + untilEnabled + "|completedRetentionSeconds" + untilEnabled},
            {"of retention without an age", "'retentionEnabled':true",
             "retentionEnabled deletes nothing until retentionSeconds or completedRetentionSeconds "
             "is set"},
            {"of dead letters half off", "'deadLetterQueue':false",
             "dead letters are still kept: deadLetterQueue and dlqAfterMaxRetries must both be "
             "false to turn them off"},
            {"of inert options", "'priority':1,'retryDelay':1,'maxSize':1,'ttl':1",
             "retryDelay is stored but has no effect; retryBackoffMs delays retries|maxSize is "
             "stored but has no effect|ttl is stored but has no effect; a push item takes "
             "ttlSeconds"},
        });
    }

    void warns()
    {
        const auto change = configure(rowInput());
        QTEST(joined(change->warnings)
                  + joined(QueueOptions::fromJson(change->optionsJson).warnings()),
              "expected");
    }

    void boundsItsWarnings()
    {
        std::string members = "'" + std::string(5000, 'k') + "':1";
        for (int key = 0; key < 100; ++key)
            members += ",'k" + std::to_string(key) + "':1";
        const auto change = configure(members);
        QCOMPARE(change->warnings.size(), 20U);
        QVERIFY(change->warnings[0].size() < 200);
    }

    void turnsDeadLettersOffOnlyWithBothFlags()
    {
        for (int flags = 0; flags < 4; ++flags) {
            const QueueOptions options{.retryLimit = 7,
                                       .deadLetterQueue = (flags & 1) != 0,
                                       .dlqAfterMaxRetries = (flags & 2) != 0};
            QCOMPARE(options.retryPolicy().keepsDeadLetters, flags != 0);
            QCOMPARE(options.retryPolicy().retryLimit, 7);
        }
    }
};

LANEWAY_SUITE(QueueOptionsTest)
#include "tst_queueoptions.moc"
