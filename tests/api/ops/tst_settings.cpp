#include "actionfixture.h"

#include <QDateTime>

using namespace laneway::test;

class SettingsTest : public ActionFixture
{
    Q_OBJECT

    [[nodiscard]] Response tryPreview(const Json &body) const
    {
        return a.post("ops/previews", body);
    }
    [[nodiscard]] Json options() const { return b.getJson("ops/queue?queue=" + queue)["options"]; }
    [[nodiscard]] Json groupSettings() const
    {
        return b.getJson("consumer-groups/g/queues/" + queue + "/settings");
    }
    [[nodiscard]] Json entry(const QString &action, const Json &value = {}) const
    {
        return object({{"action", action}, {"namespace", "ns"}, {"key", queue}, {"value", value}});
    }
    void schedule(int delayMs) const
    {
        a.postJson("timers", array({object({{"op", "schedule"},
                                            {"queue", queue},
                                            {"timerKey", "k"},
                                            {"delayMs", delayMs},
                                            {"txn", "t"},
                                            {"payload", "MQ=="}})}));
    }

private slots:
    void createsAQueueOnlyOnceConfirmedAndOnlyOnce()
    {
        const Json body =
            request("createQueue",
                    object({{"namespace", "shop"}, {"options", object({{"retryLimit", 7}})}}));
        const Json first = preview(body);
        const Json second = preview(body);
        QCOMPARE(first["effects"].each("text"), "none → shop 3 → 7");
        VERIFY_STATUS(b.get("resources/queues/" + queue), 404);

        apply(first);
        VERIFY_FIELDS(options(), {"retryLimit", 7}, {"leaseTime", 300});
        VERIFY_ERROR(start(second), 409, "created meanwhile");
        VERIFY_ERROR(tryPreview(body), 409, "already a queue");
        QCOMPARE(audit().each("action"), "createQueue");
    }

    void configuringChangesOnlyWhatItNames()
    {
        a.configure(queue, object({{"leaseTime", 11}, {"retryLimit", 2}}));
        const auto change = [&](const Json &given) {
            return request("configureQueue", object({{"options", given}}));
        };
        const Json done = act(change(object({{"leaseTime", 11}, {"retryLimit", 5}})));
        VERIFY_CONTAINS(done["summary"], "1 option");
        VERIFY_FIELDS(options(), {"retryLimit", 5}, {"leaseTime", 11});

        VERIFY_ERROR(tryPreview(change(object({{"leaseTime", 11}}))), 400,
                     "No option would change");
        VERIFY_ERROR(tryPreview(change(object({{"leaseTim", 5}}))), 400, "leaseTim");
        VERIFY_ERROR(tryPreview(change(object({{"leaseTime", "long"}}))), 400, "leaseTime");
        VERIFY_ERROR(tryPreview(change(object({{"retryBackoffMs", 9}, {"retryBackoffMaxMs", 8}}))),
                     400, "must not be below");
        VERIFY_CONTAINS(warnings(preview(change(object({{"retentionSeconds", 600}})))),
                        "retentionEnabled");
    }

    void retentionThatWouldDeleteAtOnceNeedsTheName()
    {
        a.push(queue, "p", "a b c");
        const Stopwatch pushed;
        const auto keepFor = [&](int seconds) {
            const Json given = object({{"retentionEnabled", true}, {"retentionSeconds", seconds}});
            return preview(request("configureQueue", object({{"options", given}})));
        };
        QVERIFY(keepFor(3600)["confirm"].isNull());
        pushed.waitUntil(1100ms);
        const Json strict = keepFor(1);
        QCOMPARE(strict["confirm"], queue);
        QCOMPARE(effect(strict, "deleted"), 3);
    }

    void deletesThePreviewedQueueAndNotItsSuccessor()
    {
        a.push(queue, "p", "a b");
        const Json first = preview(request("deleteQueue"));
        const Json second = preview(request("deleteQueue"));
        VERIFY_FIELDS(first, {"count", 2}, {"confirm", queue}, {"destructive", true});
        apply(first);
        VERIFY_STATUS(b.get("resources/queues/" + queue), 404);

        a.push(queue, "p", "c");
        VERIFY_ERROR(start(second), 409, "deleted");
        QCOMPARE(drained("g"), "c");
    }

    void deletesAGroupAndSaysWhatItHadNotRead()
    {
        a.push(queue, "p", "a b c");
        a.ackAll(a.pop(queue, as("g", "batch=1")));
        const Json shown = preview(request("deleteGroup", object({{"group", "g"}})));
        QCOMPARE(effect(shown, "lag"), 2);
        QCOMPARE(shown["confirm"], "g");
        apply(shown);
        QCOMPARE(drained("g"), "a b c");
    }

    void limitsAndFiltersAGroup()
    {
        a.push(queue, "eu-1", "a");
        a.push(queue, "us-1", "b");
        a.postJson("consumer-groups/g/queues/" + queue + "/settings", object({{"maxLeases", 9}}));

        act(request("limitWorkers", object({{"group", "g"}, {"maxLeases", 2}})));
        QCOMPARE(groupSettings()["maxLeases"], 2);
        act(request("limitWorkers", object({{"group", "g"}, {"maxLeases", nullptr}})));
        QVERIFY(groupSettings()["maxLeases"].isNull());

        const auto filter = [&](const Json &given) {
            return request("filterGroup", object({{"group", "g"}, {"filter", given}}));
        };
        VERIFY_ERROR(tryPreview(filter(object({{"region", "eu"}}))), 400, "filter.region");
        QCOMPARE(effect(act(filter(object({{"partition", "eu-*"}}))), "partitions"), 1);
        QCOMPARE(drained("g"), "a");
        act(filter(nullptr));
        QVERIFY(groupSettings()["filter"].isNull());
    }

    void cancelsATimerUnlessItWasRescheduled()
    {
        const Json body = request("cancelTimer", object({{"key", "k"}}));
        schedule(600'000);
        const Json outdated = preview(body);
        schedule(700'000);
        VERIFY_ERROR(start(outdated), 409, "rescheduled");
        act(body);
        VERIFY_ERROR(tryPreview(body), 404, "fired or was cancelled");
    }

    void editsAnEntryWithoutLosingBytesOrAnotherWrite()
    {
        const QByteArray exact = "[9007199254740993,1.10]";
        act(entry("putKv", QString(exact)));
        QVERIFY(b.get("kv/ns/" + queue).body.contains(exact));

        const Json outdated = preview(entry("putKv", "1"));
        VERIFY_STATUS(b.call("PUT", "kv/ns/" + queue, R"({"value":2,"ttlSeconds":600})"), 200);
        VERIFY_ERROR(start(outdated), 409, "has changed");
        const Json kept = preview(entry("putKv", "3"))["warnings"][0]["fix"]["request"];
        QVERIFY(effect(act(kept), "ttlSeconds") > 500);

        VERIFY_ERROR(tryPreview(entry("putKv", "{oops")), 400, "value is not JSON");
        VERIFY_ERROR(tryPreview(entry("putKv", "1").with("namespace", "No Such")), 400,
                     "must match");
        act(entry("deleteKv"));
        VERIFY_ERROR(tryPreview(entry("deleteKv")), 404, "has no key");
    }

    void deletesAStreamQuery()
    {
        const Json query = object({{"name", queue}, {"source_queue", queue}, {"config_hash", "1"}});
        a.postJson("/streams/v1/queries", query);
        act(object({{"action", "deleteStream"}, {"name", queue}}));
        QCOMPARE(b.postJson("/streams/v1/queries", query.with("config_hash", "2"))["fresh"], true);
    }

    void setsASwitchForEveryBroker()
    {
        const Json body = object({{"action", "setSwitch"}, {"name", "kv"}, {"on", false}});
        act(body);
        const int whileOff = b.get("kv/ns/any").status;
        act(body.with("on", true));
        QCOMPARE(whileOff, 503);
        QVERIFY(b.get("kv/ns/any").status != 503);
        VERIFY_ERROR(tryPreview(body.with("name", "lights")), 404, "there are");
    }

    void aRequestsZoneHoldsInsideItsFilter()
    {
        a.push(queue, "p", "x");
        a.ack(a.pop(queue, as("g")).ackItem("x", "dlq"));
        // In UTC this is still to come; in Tokyo it was hours ago.
        const QString time =
            QDateTime::currentDateTimeUtc().addSecs(3600).toString("yyyy-MM-dd HH:mm");
        const Json filter = object({{"queue", queue}, {"from", time}});
        QCOMPARE(preview(object(
                     {{"action", "discard"}, {"zone", "Asia/Tokyo"}, {"filter", filter}}))["count"],
                 1);
    }

    void snoozesAFindingAndWakesIt()
    {
        const Json maintenance =
            object({{"action", "setSwitch"}, {"name", "popMaintenance"}, {"on", true}});
        const auto shown = [&] {
            return b.getJson("ops/findings")["items"].find("kind", "popMaintenance");
        };
        act(maintenance);
        QVERIFY(eventually([&] { return !shown().isMissing(); }));
        const Json body = object({{"action", "snooze"}, {"findingId", shown()["id"]}});
        VERIFY_ERROR(tryPreview(body.with("until", "5m ago")), 400, "in the future");
        act(body.with("until", "in 1h"));
        QVERIFY(shown().isMissing());
        act(body.with("until", nullptr));
        act(shown()["fix"]["request"]);
        QCOMPARE(b.getJson("system/maintenance/pop")["popMaintenanceMode"], false);
    }

    void setsAThresholdAndPutsItBack()
    {
        const auto first = [&] { return b.getJson("ops/thresholds")["items"][0]; };
        const Json body = object({{"action", "setThreshold"}, {"name", first()["name"]}});
        act(body.with("value", 12.5));
        QCOMPARE(first()["value"], 12.5);
        act(body.with("value", nullptr));
        QCOMPARE(first()["value"], first()["default"]);
        VERIFY_ERROR(tryPreview(body.with("value", -1)), 400, "number from 0");
    }
};

LANEWAY_SUITE(SettingsTest)
#include "tst_settings.moc"
