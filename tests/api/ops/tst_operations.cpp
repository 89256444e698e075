#include "actionfixture.h"

using namespace laneway::test;

/// What holds for every action: previews, repeats, long operations and the audit log.
class OperationsTest : public ActionFixture
{
    Q_OBJECT

    /// More than one step of a seek takes.
    static constexpr int widePartitions = 2100;

    /// A seek to the start of many partitions, and a session that stalls its second step until it
    /// rolls back.
    [[nodiscard]] Json stalledSeek(SqlSession &blocker) const
    {
        fillPartitions(widePartitions);
        a.postJson("consumer-groups/g/queues/" + queue + "/seek", object({{"toEnd", true}}));
        Json previewed = preview(request("seek", object({{"group", "g"}, {"to", "start"}})));
        blocker.run("BEGIN");
        blocker.run("SELECT FROM laneway.operation_items WHERE operation_id = $1 AND chunk = 1 "
                    "FOR UPDATE",
                    {previewed["id"].text()});
        return previewed;
    }

    /// The backend that waits for a lock, once there is one.
    [[nodiscard]] QString stalledBackend() const
    {
        QString pid;
        const bool isFound = eventually([&] {
            pid = database.sql("SELECT pid FROM pg_locks WHERE NOT granted LIMIT 1");
            return !pid.isEmpty();
        });
        return isFound ? pid : QString();
    }

    [[nodiscard]] int deliveredCount() const
    {
        int count = 0;
        for (Popped popped;
             !(popped = b.pop(queue, as("g", "autoAck=true&batch=1000&partitions=1000")))
                  .isEmpty();)
            count += popped.messages().size();
        return count;
    }

private slots:
    void aPreviewChangesNothingAndIsNoOperation()
    {
        a.push(queue, "p", "x");
        const Json previewed = preview(request("purge"));
        QVERIFY(secondsUntil(previewed["expiresAt"]) > 60);
        VERIFY_STATUS(a.get("ops/operations/" + previewed["id"].text()), 404);
        VERIFY_STATUS(a.post("ops/operations/" + previewed["id"].text() + "/cancel", object()),
                      404);
        QCOMPARE(audit().size(), 0);
        QCOMPARE(drained("g"), "x");
    }

    void aDestructiveActionNeedsItsNameTyped()
    {
        a.push(queue, "p", "x");
        const Json previewed = preview(request("purge"));
        for (const Json &typed : {Json(), Json(nullptr), Json(queue.toUpper())}) {
            const Response response = start(previewed.with("confirm", typed));
            VERIFY_ERROR(response, 400, "Type " + queue);
            QCOMPARE(response.json()["code"], "confirm_mismatch");
        }
        QCOMPARE(drained("g"), "x");
        VERIFY_FIELDS(start(previewed).json(), {"state", "done"}, {"id", previewed["id"]});
    }

    void repeatsOnBothBrokersActOnce()
    {
        a.push(queue, "p", "x y");
        b.drain(queue, as("g"));
        const Json previewed = preview(request("seek", object({{"group", "g"}, {"to", "start"}})));
        const Json body =
            object({{"previewId", previewed["id"]}, {"confirm", "g"}, {"reason", "bad deploy"}});
        inParallel(6, [&](int i) { (i % 2 == 0 ? a : b).postJson("ops/operations", body); });
        QCOMPARE(drained("g"), "x y");
        VERIFY_FIELDS(a.postJson("ops/operations", body), {"state", "done"}, {"done", 1},
                      {"reason", "bad deploy"});
        QCOMPARE(drained("g"), "");
        QCOMPARE(audit().size(), 1);
        VERIFY_FIELDS(audit()[0], {"action", "seek"}, {"actor", "127.0.0.1"}, {"group", "g"},
                      {"reason", "bad deploy"}, {"operationId", previewed["id"]});
    }

    void aPreviewOfAQueueDoesNotApplyToAnotherOfItsName()
    {
        a.push(queue, "p", "x");
        const Json previewed = preview(request("pause"));
        a.remove("resources/queues/" + queue);
        a.push(queue, "p", "y");
        VERIFY_ERROR(start(previewed), 409, "was deleted");
        QCOMPARE(drained("g"), "y");
    }

    void oldPreviewsAndOperationsAreTrimmed()
    {
        a.push(queue, "p", "x");
        const Json unused = preview(request("purge"));
        const Json old = act(request("purge"));
        const Json recent = act(request("pause"));
        const auto age = [&](const Json &subject, const QString &time) {
            database.sql("UPDATE laneway.operations SET expires_at = expires_at - $2::interval, "
                         "finished_at = finished_at - $2::interval, "
                         "items_expire_at = items_expire_at - $2::interval WHERE id = $1",
                         {subject["id"].text(), time});
        };
        age(unused, "16 min");
        QCOMPARE(start(unused).json()["code"], "preview_expired");

        age(recent, "29 days");
        age(unused, "1 hour");
        age(old, "31 days");
        QVERIFY(
            eventually([&] { return a.get("ops/operations/" + old["id"].text()).status == 404; }));
        QCOMPARE(start(unused).json()["code"], "no_preview");
        VERIFY_STATUS(a.get("ops/operations/" + recent["id"].text()), 200);
        QCOMPARE(database.sql("SELECT count(*) FROM laneway.operation_items "
                              "WHERE operation_id IN ($1, $2)",
                              {unused["id"].text(), old["id"].text()}),
                 "0");
        VERIFY_FIELDS(audit()[1], {"action", "purge"}, {"operationId", nullptr});
    }

    void onlyTheNewestLargePreviewsAreKept()
    {
        a.push(queue, "p", "x");
        const Json small = preview(request("pause"));
        std::vector<Json> large;
        for (int i = 0; i < 21; ++i) {
            large.push_back(preview(request("pause")));
            database.sql(
                "INSERT INTO laneway.operation_items (operation_id, chunk) VALUES ($1, 100)",
                {large.back()["id"].text()});
        }
        QVERIFY(eventually([&] {
            return database.sql("SELECT count(*) FROM laneway.operation_items WHERE chunk = 100")
                   == "20";
        }));
        QCOMPARE(start(large[0]).json()["code"], "preview_expired");
        VERIFY_STATUS(start(large[1]), 200);
        VERIFY_STATUS(start(small), 200);
    }

    void aLongOperationOutlivesItsBroker_data()
    {
        QTest::addColumn<bool>("hasPeer");
        QTest::newRow("a peer takes over") << true;
        QTest::newRow("the restarted one does") << false;
    }

    void aLongOperationOutlivesItsBroker()
    {
        QFETCH(bool, hasPeer);
        SqlSession blocker(database.connectionString());
        const Json previewed = stalledSeek(blocker);
        QVERIFY(b.stop());
        VERIFY_FIELDS(start(previewed).json(), {"state", "running"}, {"done", 2000},
                      {"total", widePartitions}, {"cancellable", true}, {"undoable", false});
        const QString backend = stalledBackend();
        a.kill();
        // The server would otherwise finish the step that the dead broker had sent.
        QCOMPARE(database.sql("SELECT pg_terminate_backend($1, 10000)", {backend}), "t");
        blocker.run("ROLLBACK");

        BrokerProcess &survivor = hasPeer ? b : a;
        QVERIFY(survivor.restart());
        VERIFY_FIELDS(ended(survivor, previewed["id"]), {"state", "done"},
                      {"done", widePartitions});
        QVERIFY(hasPeer || b.restart());
        QCOMPARE(deliveredCount(), widePartitions);
    }

    void aLongOperationOutlivesItsClientAndEachStepReachesOtherBrokers()
    {
        SqlSession blocker(database.connectionString());
        const Json previewed = stalledSeek(blocker);
        QCOMPARE(deliveredCount(), 0);
        HttpConnection client =
            a.begin("POST", "ops/operations",
                    object({{"previewId", previewed["id"]}, {"confirm", "g"}}).dump());
        QVERIFY(!stalledBackend().isEmpty());
        client.hangUp();
        QCOMPARE(b.getJson("ops/operations?state=running")["items"].each("id"),
                 previewed["id"].text());
        QCOMPARE(deliveredCount(), 2000);
        VERIFY_ERROR(start(preview(request("seek", object({{"group", "g"}, {"to", "end"}})))), 409,
                     "still running");

        blocker.run("ROLLBACK");
        VERIFY_FIELDS(ended(b, previewed["id"]), {"state", "done"});
        QCOMPARE(deliveredCount(), widePartitions - 2000);
    }

    void aCancelKeepsWhatWasDoneAndThatCanBeUndone()
    {
        SqlSession blocker(database.connectionString());
        const Json previewed = stalledSeek(blocker);
        const QString id = previewed["id"].text();
        // The first step is taken, and the second is not due for a long time.
        blocker.run("SELECT laneway.start_operation(tenant, 'test', $2) FROM laneway.operations "
                    "WHERE id = $1",
                    {id, object({{"previewId", id}, {"confirm", "g"}}).dump()});
        blocker.run("UPDATE laneway.operations SET due_at = now() + '1 hour' WHERE id = $1", {id});
        blocker.run("COMMIT");

        const QString path = "ops/operations/" + id + "/cancel";
        const Json cancelled = b.postJson(path, object({{"reason", "wrong group"}}));
        VERIFY_FIELDS(cancelled, {"state", "cancelled"}, {"done", 2000}, {"undoable", true});
        QCOMPARE(a.postJson(path, object()), cancelled);
        QCOMPARE(audit().each("action"), "cancel seek seek");
        QCOMPARE(audit()[0]["reason"], "wrong group");
        VERIFY_FIELDS(act(object({{"action", "undo"}, {"operationId", id}})), {"done", 2000});
        QCOMPARE(deliveredCount(), 0);
    }

    void anOperationFailsIfItsTargetGoes()
    {
        fillPartitions(450);
        const Json previewed = preview(request("purge"));
        SqlSession blocker(database.connectionString());
        blocker.run("BEGIN");
        blocker.run("SELECT FROM laneway.partitions WHERE id = (laneway.kept_keys($1, 1))[1] "
                    "FOR UPDATE",
                    {previewed["id"].text()});
        QCOMPARE(start(previewed).json()["state"], "running");
        QVERIFY(!stalledBackend().isEmpty());
        VERIFY_STATUS(a.remove("resources/queues/" + queue), 200);
        blocker.run("ROLLBACK");
        const Json operation = ended(b, previewed["id"]);
        QCOMPARE(operation["state"], "failed");
        VERIFY_CONTAINS(operation["detail"], "was deleted");
    }

    void operationsAndTheAuditArePaged_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("actions");
        for (const QString list : {"operations", "audit"}) {
            QTest::addRow("%s", qPrintable(list)) << list + "?"
                                                  << "purge resume pause";
            QTest::addRow("%s rising", qPrintable(list)) << list + "?order=asc&"
                                                         << "pause resume purge";
        }
    }

    void operationsAndTheAuditArePaged()
    {
        QFETCH(QString, path);
        queue += "-paged";
        a.push(queue, "p", "x");
        for (const char *action : {"pause", "resume", "purge"})
            act(request(action));
        path = "ops/" + path + "limit=2&q=" + queue.toUpper();
        const Json first = b.getJson(path);
        const Json second = b.getJson(path + "&after=" + first["next"].text());
        VERIFY_FIELDS(second, {"next", nullptr}, {"total", 3});
        QTEST(first["items"].each("action") + ' ' + second["items"].each("action"), "actions");
    }

    void badRequestsSayWhatIsWrong()
    {
        VERIFY_ERROR(a.post("ops/previews", object({{"action", "explode"}})), 400, "one of");
        VERIFY_ERROR(a.post("ops/previews", array()), 400, "object");
        VERIFY_ERROR(a.post("ops/previews", object({{"action", "purge"}})), 400,
                     "queue is required");
        VERIFY_ERROR(a.post("ops/previews", request("purge").with("group", "g")), 400, "not known");
        VERIFY_ERROR(a.post("ops/previews?partition=p", request("purge")), 400, "not known");
        VERIFY_ERROR(a.post("ops/previews", request("purge")), 404, "no queue");
        VERIFY_ERROR(a.post("ops/operations", object()), 400, "previewId is required");
        VERIFY_ERROR(a.get("ops/operations/7"), 400, "UUID");
        VERIFY_ERROR(a.get("ops/audit?after=zz"), 400, "after");
    }

    void everyChangeThroughTheOtherRoutesIsAudited()
    {
        const QString group = "consumer-groups/" + queue + "-g";
        const QString onQueue = group + "/queues/" + queue;
        const Json options = object({{"retryLimit", 0}, {"onExhausted", "hold"}});
        a.configure(queue, options);
        a.configure(queue, options);
        a.push(queue, "p", "x y z");
        const auto answer = [&](const QString &id, const QString &status) {
            const Popped popped = a.pop(queue, as(queue + "-g"));
            a.ack(popped.ackItem(id, status));
            return "messages/" + popped.partitionId() + '/' + id;
        };
        const QString retried = answer("x", "dlq");
        const QString deleted = answer("y", "dlq");
        answer("z", "failed");
        a.postJson(retried + "/retry", object());
        VERIFY_STATUS(a.post(retried + "/retry", object()), 404);
        VERIFY_STATUS(a.remove(deleted), 200);
        VERIFY_STATUS(a.remove(deleted), 404);
        a.postJson(onQueue + "/partitions/p/release", object({{"action", "deadLetter"}}));
        for (const QString &scope :
             {"resources/queues/" + queue, onQueue, onQueue + "/partitions/p"}) {
            for (const char *verb : {"/pause", "/pause", "/resume"})
                a.postJson(scope + verb, object());
        }
        a.postJson(onQueue + "/settings", object({{"maxLeases", 2}}));
        a.postJson(onQueue + "/seek", object({{"toEnd", true}}));
        VERIFY_STATUS(a.remove(onQueue), 200);
        HttpConnection deletion(a.port());
        deletion.sendRequest("DELETE", "/api/v1/resources/queues/" + queue.toUtf8(), {},
                             "X-Reason: caf\xE9 closed\r\n");
        VERIFY_STATUS(deletion.receive(), 200);

        QCOMPARE(
            audit().each("action"),
            "deleteQueue deleteGroup seek configureGroup resume pause resume pause resume pause "
            "releaseHold deleteDeadLetter retryDeadLetter configureQueue");
        VERIFY_FIELDS(audit()[0], {"reason", "café closed"}, {"actor", "127.0.0.1"});
        VERIFY_CONTAINS(audit()[3]["summary"], "maxLeases");
    }

    void changesBeyondOneQueueAreAudited()
    {
        const auto latest = [&] { return b.getJson("ops/audit?limit=1")["items"][0]; };
        a.push(queue, "p", "x");
        b.drain(queue, as(queue));
        a.postJson("consumer-groups/" + queue + "/subscription",
                   object({{"subscriptionTimestamp", "2020-01-01T00:00:00Z"}}));
        VERIFY_FIELDS(latest(), {"action", "changeSubscription"}, {"group", queue});
        a.postJson("system/kv-timers", object({{"kv", false}}));
        VERIFY_FIELDS(latest(), {"action", "setSwitch"}, {"queue", nullptr});
        a.postJson("system/kv-timers", object({{"kv", true}}));
        const Json query = object({{"name", queue}, {"source_queue", queue}, {"reset", true}});
        a.postJson("/streams/v1/queries", query.with("config_hash", "one"));
        QCOMPARE(latest()["action"], "setSwitch");
        a.postJson("/streams/v1/queries", query.with("config_hash", "two"));
        QCOMPARE(latest()["action"], "resetStream");
    }

    void aChangeWhoseRecordCannotBeWrittenIsNotMade()
    {
        a.push(queue, "p", "x");
        const Json previewed = preview(request("purge"));
        database.sql("ALTER TABLE laneway.audit ADD CONSTRAINT refused CHECK (false) NOT VALID");
        const int purged = start(previewed).status;
        const int deleted = a.remove("resources/queues/" + queue).status;
        database.sql("ALTER TABLE laneway.audit DROP CONSTRAINT refused");
        QCOMPARE(purged, 500);
        QCOMPARE(deleted, 500);
        QCOMPARE(drained("g"), "x");
    }
};

LANEWAY_SUITE(OperationsTest)
#include "tst_operations.moc"
