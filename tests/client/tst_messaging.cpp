#include "clientfixture.h"

#include <random>

using namespace laneway::test;

class MessagingTest : public ClientFixture
{
    Q_OBJECT

    [[nodiscard]] lw::Subscription source() const
    {
        return {.queue = name(), .group = "g", .wait = 100ms};
    }

    /// Whether the group has finished every message.
    [[nodiscard]] bool isCaughtUp() const
    {
        return database.sql("SELECT sum(lag) FROM laneway.lag_view WHERE queue = $1", {queue})
               == "0";
    }

private slots:
    void aMessageComesBackAsItWasSent()
    {
        const lw::Client client = connect();
        const lw::NewMessage sent{.queue = name() + "/ü &?%",
                                  .partition = "p \"1\"",
                                  .payload =
                                      lw::Json::parse("{\"b\": 1.10,\n\"a\":9007199254740993}"),
                                  .transactionId = "t",
                                  .headers = {{"a\"b", "c"}, {"value", "x"}, {"data", "y\n"}},
                                  .traceId = "trace",
                                  .timeToLive = 1h,
                                  .priority = 3};
        const lw::Receipt receipt = client.push(sent);
        QCOMPARE(receipt.status, lw::Receipt::Status::Stored);
        QCOMPARE(client.push(sent).status, lw::Receipt::Status::Duplicate);

        const std::vector<lw::Message> batch = client.pop({.queue = sent.queue, .group = "a+b"});
        QCOMPARE(batch.size(), 1U);
        QCOMPARE(batch[0].id, receipt.messageId);
        QCOMPARE(batch[0].partition, sent.partition);
        QCOMPARE(batch[0].payload.text(), sent.payload.text());
        QCOMPARE(batch[0].traceId, "trace");
        QVERIFY(batch[0].headers == sent.headers);
        client.extendLease(batch[0], 1min);
        client.ack(batch[0]);
        thrown(Kind::LeaseLost, [&] { client.ack(batch[0]); });
        thrown(Kind::Invalid, [&] { client.ack({}); });
        QCOMPARE(thrown(Kind::Invalid, [&] { client.push({}); }), "queue is required");
    }

    void aProducerKeepsOrderAndStoresOnceThroughLostReplies()
    {
        std::mt19937 random(1);
        int lost = 0;
        const auto lossy = [&](const ApiClient &broker) {
            return [&](const QByteArray &request) -> FakeServer::Answer {
                const unsigned fate = random() % 6;
                if (fate == 0)
                    return {.hangsUp = true};
                const FakeServer::Answer answer = relayed(broker, request);
                lost += fate == 1 ? 1 : 0;
                return fate == 1 ? FakeServer::Answer{.hangsUp = true} : answer;
            };
        };
        const FakeServer toA(lossy(a));
        const FakeServer toB(lossy(b));
        QStringList expected;
        whileServing([&] {
            const lw::Client client({.urls = {toA.url().toStdString(), toB.url().toStdString()}});
            lw::Producer producer(client, {.bufferBytes = 3000});
            std::vector<std::future<lw::Receipt>> receipts;
            for (int number = 0; number < 300; ++number) {
                receipts.push_back(producer.send({.queue = name(), .payload = number}));
                expected.append(QString::number(number));
            }
            producer.flush();
            for (std::future<lw::Receipt> &receipt : receipts)
                QCOMPARE(receipt.get().status, lw::Receipt::Status::Stored);
        });
        QVERIFY(lost > 0);
        QCOMPARE(takeAll(name()), expected);
    }

    void aProducerSinglesOutARefusedMessage()
    {
        Notes errors;
        std::future<lw::Receipt> refused;
        {
            lw::Producer producer(connect(), {.onError = errors.handler()});
            for (int number = 0; number < 8; ++number) {
                auto receipt = producer.send(
                    {.queue = name(), .payload = number, .priority = number == 5 ? 99 : 0});
                if (number == 5)
                    refused = std::move(receipt);
            }
        }
        QVERIFY(thrown(Kind::Invalid, [&] { refused.get(); }).contains("priority"));
        QCOMPARE(errors.lines().size(), 1);
        QCOMPARE(takeAll(name()).join(' '), "0 1 2 3 4 6 7");
    }

    void aProducerSendsFailedItemsAgainInOrder()
    {
        // As a broker does, it stores the other partitions of a request in which one fails.
        int failuresLeft = 3;
        QStringList passedOn;
        const FakeServer flaky([&](const QByteArray &request) {
            const lw::Json body =
                lw::Json::parse(request.mid(request.indexOf("\r\n\r\n")).toStdString());
            const bool fails = request.contains("\"sick\"") && failuresLeft-- > 0;
            std::vector<lw::Json> results;
            for (const lw::Json &item : body["items"].elements()) {
                if (fails && item["partition"] == lw::Json("sick")) {
                    results.push_back(lw::Json::parse("{\"status\":\"failed\"}"));
                    continue;
                }
                passedOn.append(item["payload"].text().c_str());
                const std::string one = "{\"items\":[" + item.text() + "]}";
                const Response stored = a.call("POST", "/api/v1/push", one.c_str());
                results.push_back(lw::Json::parse(stored.body.toStdString()).elements().at(0));
            }
            return FakeServer::reply(201, lw::Json::array(results).text().c_str());
        });
        // Nothing is answered until this thread serves, so these gather behind the first.
        lw::Producer producer(lw::Client(flaky.url().toStdString()));
        std::vector<std::future<lw::Receipt>> receipts;
        for (int number = 0; number < 6; ++number)
            receipts.push_back(producer.send({name(), number % 2 == 0 ? "well" : "sick", number}));
        whileServing([&] { producer.flush(); });

        QCOMPARE(passedOn.join(' '), "0 2 4 1 3 5");
        QCOMPARE(a.popPartition(queue, "sick", "batch=9").messages().each("data"), "1 3 5");
        for (std::future<lw::Receipt> &receipt : receipts)
            QCOMPARE(receipt.get().status, lw::Receipt::Status::Stored);
    }

    void aHandlerThatThrowsFailsOnlyItsMessage()
    {
        const lw::Client client = connect();
        QVERIFY(client.configure(name(), lw::Json::object({{"retryLimit", 1}})).empty());
        pushAll("1 2 3 4 5");
        Notes seen;
        Notes errors;
        const auto handle = [&](const lw::Message &message) {
            seen.add(message.payload.text());
            if (message.payload == 2)
                throw std::runtime_error("no two");
            if (message.payload == 4)
                client.deadLetter(message, "no four");
        };
        const lw::Consumer consumer(client, source(), handle, {.onError = errors.handler()});
        QVERIFY(eventually([&] { return isCaughtUp(); }));
        QCOMPARE(seen.joined(), "1 2 2 3 4 5");
        QCOMPARE(errors.lines().size(), 2);
        QCOMPARE(a.deadLetters(queue).each("errorMessage"), "no four no two");
    }

    void theWorkerCountChangesWhileItRuns()
    {
        for (const char *partition : {"p", "q", "r"})
            pushAll("1", partition);
        Notes begun;
        std::atomic<bool> mayEnd = false;
        const auto handle = [&](const lw::Message &message) {
            begun.add(message.partition);
            (void)eventually([&] { return mayEnd.load(); });
        };
        lw::Consumer consumer(connect(), source(), handle);
        QVERIFY(begun.await(1));
        consumer.setWorkers(3);
        QVERIFY(begun.await(3));
        consumer.setWorkers(0);
        QCOMPARE(consumer.workers(), 0);
        mayEnd = true;
        QVERIFY(eventually([&] { return isCaughtUp(); }));

        pushAll("2");
        const Popped untouched = a.pop(queue, "consumerGroup=g&wait=true&timeout=10000");
        QCOMPARE(untouched.messages().size(), 1);
        a.ackAll(untouched);
        consumer.setWorkers(1);
        pushAll("3");
        QVERIFY(begun.await(4));
    }

    void aSlowHandlerKeepsItsLease()
    {
        pushAll("1");
        const auto expiry = [&] {
            return database.sql(
                "SELECT lease_expires_at FROM laneway.cursors c JOIN laneway.groups g "
                "ON g.id = group_id JOIN laneway.queues q ON q.id = queue_id "
                "WHERE q.name = $1",
                {queue});
        };
        Notes begun;
        std::atomic<bool> mayEnd = false;
        lw::Subscription brief = source();
        brief.leaseTime = 3s;
        const lw::Consumer consumer(connect(), brief, [&](const lw::Message &) {
            begun.add("");
            (void)eventually([&] { return mayEnd.load(); });
        });
        QVERIFY(begun.await(1));
        const QString first = expiry();
        QVERIFY(eventually([&] { return expiry() > first; }));
        mayEnd = true;
    }

    void aLostLeaseEndsTheBatch()
    {
        pushAll("1 2 3");
        pushAll("0", "other");
        // Leases are renewed one by one, so a renewal after the refused one shows that it was read.
        std::atomic<bool> wasRefused = false;
        std::atomic<bool> isNoticed = false;
        const FakeServer relay([&](const QByteArray &request) {
            const FakeServer::Answer answer = relayed(a, request);
            if (request.contains("/extend"))
                isNoticed = wasRefused.exchange(wasRefused || answer.bytes.contains("false"));
            return answer;
        });
        Notes seen;
        Notes errors;
        const auto handle = [&](const lw::Message &message) {
            if (message.partition == "p")
                seen.add(message.payload.text());
            if (message.payload != 1)
                (void)eventually([&] { return isNoticed.load(); });
        };
        lw::Subscription brief = source();
        brief.leaseTime = 4s;
        whileServing([&] {
            const lw::Consumer consumer(lw::Client(relay.url().toStdString()), brief, handle,
                                        {.workers = 2, .onError = errors.handler()});
            QVERIFY(seen.await(2));
            const QString lease = database.sql(
                "SELECT lease_id FROM laneway.cursors JOIN laneway.partitions p ON p.id = "
                "partition_id JOIN laneway.queues q ON q.id = p.queue_id "
                "WHERE q.name = $1 AND p.name = 'p'",
                {queue});
            const Json preview = b.postJson(
                "/api/v1/ops/previews", object({{"action", "releaseLease"}, {"leaseId", lease}}));
            b.post("/api/v1/ops/operations", object({{"previewId", preview["id"]}}));
            QVERIFY(eventually([&] { return isCaughtUp(); }));
        });
        QCOMPARE(seen.joined(), "1 2 1 2 3");
        QVERIFY2(errors.joined().contains("was refused"), qPrintable(errors.joined()));
    }

    void aLeaseThatCannotBeRenewedEndsTheBatch()
    {
        pushAll("1 2 3");
        const FakeServer relay([&](const QByteArray &request) {
            return request.contains("/extend") ? FakeServer::reply(503, "") : relayed(a, request);
        });
        lw::Subscription brief = source();
        brief.leaseTime = 1s;
        const lw::Subscription rival{.queue = name(), .group = "g", .wait = patience};
        Notes seen;
        Notes errors;
        std::atomic<std::size_t> takenOver = 0;
        const auto handle = [&](const lw::Message &message) {
            const Stopwatch watch;
            seen.add(message.payload.text());
            if (message.payload == 1) {
                takenOver = connect().pop(rival).size();
                watch.waitUntil(brief.leaseTime);
            }
        };
        whileServing([&] {
            const lw::Consumer consumer(lw::Client(relay.url().toStdString()), brief, handle,
                                        {.onError = errors.handler()});
            QVERIFY(eventually([&] { return errors.joined().contains("was refused"); }));
        });
        QCOMPARE(takenOver, 3U);
        QCOMPARE(seen.joined(), "1");
    }

    void aStopAcksWhatWasHandledAndHandsBackTheRest()
    {
        pushAll("1 2 3 4");
        lw::Subscription patient = source();
        patient.leaseTime = 1h;
        lw::Consumer consumer(connect(), patient,
                              [&consumer](const lw::Message &message) {
                                  if (message.payload == 2)
                                      consumer.stop();
                              },
                              {.workers = 0});
        consumer.setWorkers(1);
        consumer.wait();
        patient.wait = patience;
        const std::vector<lw::Message> rest = connect().pop(patient);
        QCOMPARE(rest.size(), 2U);
        QCOMPARE(rest[0].payload.text(), "3");
    }

    void aConsumerMovesToAnotherBroker()
    {
        Notes seen;
        const lw::Consumer consumer(
            lw::Client({.urls = {urlOf(b), urlOf(a)}}), source(),
            [&](const lw::Message &message) { seen.add(message.payload.text()); });
        QVERIFY(eventually([&] { return b.waitingPops() > 0; }));
        QVERIFY(b.stop());
        pushAll("1");
        QVERIFY(seen.await(1));
    }

    void aTransactionIsAllOrNothing()
    {
        const lw::Client client = connect();
        pushAll("1 2");
        const std::vector<lw::Message> batch = client.pop(source());
        const auto charge = [&](const lw::Message &message) {
            return client.commit(
                lw::Transaction()
                    .ack(message)
                    .push({.queue = name() + ".out", .payload = message.payload})
                    .write(lw::Write::put(name(), "charged", true, 1h).ifAbsent())
                    .write(lw::Write::remove(name(), "nothing"))
                    .schedule({.queue = name(), .key = message.payload.text(), .delay = 1h})
                    .cancelTimer(name(), "none"));
        };
        QCOMPARE(charge(batch.at(0)), lw::Commit::Done);
        QCOMPARE(charge(batch.at(1)), lw::Commit::ConditionFailed);
        QCOMPARE(takeAll(name() + ".out").join(' '), "1");
        QVERIFY(client.findTimer(name(), "1") && !client.findTimer(name(), "2"));

        a.ack(object({{"transactionId", batch[1].transactionId.c_str()},
                      {"partitionId", database.sql("SELECT laneway.partition_uuid(p.id) FROM "
                                                   "laneway.partitions p JOIN laneway.queues q ON "
                                                   "q.id = queue_id WHERE q.name = $1",
                                                   {queue})},
                      {"consumerGroup", "g"}}));
        thrown(Kind::LeaseLost, [&] { (void)client.commit(lw::Transaction().ack(batch[1])); });
    }

    void aTransactionWhoseReplyIsLostCommitsOnce()
    {
        bool losesReply = true;
        const FakeServer lossy([&](const QByteArray &request) {
            const FakeServer::Answer answer = relayed(a, request);
            return std::exchange(losesReply, false) ? FakeServer::Answer{.hangsUp = true} : answer;
        });
        lw::Transaction steps;
        steps.push({.queue = name()}).write(lw::Write::increment(name(), "n", 1, lw::noExpiry));
        const lw::Client client(lossy.url().toStdString());
        whileServing([&] { QCOMPARE(client.commit(steps), lw::Commit::Done); });
        QCOMPARE(connect().commit(steps), lw::Commit::Duplicate);
        QCOMPARE(connect().get(name(), "n")->value.text(), "1");
    }

    void keyValue()
    {
        using lw::Write;
        const lw::Client client = connect();
        QVERIFY(!client.get(name(), "a/1"));
        const lw::Written first =
            client.write(Write::put(name(), "a/1", lw::Json::parse("1.10"), 1h));
        const lw::Entry entry = client.get(name(), "a/1").value();
        QVERIFY(first && entry.version == first.version && entry.expiresAt);
        QCOMPARE(entry.value.text(), "1.10");
        QCOMPARE(client.write(Write::remove(name(), "a/1").ifVersion(first.version + 1)).reason,
                 "version");

        const Write add = Write::increment(name(), "a/2", 0.1, lw::noExpiry).within({}, 0.3);
        QVERIFY(client.write(add) && client.write(add) && client.write(add));
        QCOMPARE(client.write(add).reason, "limit");
        QCOMPARE(client.list(name(), "a/").size(), 2U);
        QCOMPARE(client.list(name(), "a/", 1).size(), 1U);
        QCOMPARE(client.list(name(), "a/", 9, "a/1").at(0).value.text(), "0.3");
        QVERIFY(client.write(Write::remove(name(), "a/1")));
        QVERIFY(thrown(Kind::Invalid, [&] { (void)client.get("Bad Space", "k"); }).contains("ns"));
    }

    void timers()
    {
        const lw::Client client = connect();
        const lw::Json payload = lw::Json::parse("{\"n\": 1.10}");
        const lw::Time due = client.schedule({name(), "order/4 2", 1h, "p", payload});
        const lw::PendingTimer pending = client.findTimer(name(), "order/4 2").value();
        QVERIFY(pending.deliverAt == due && pending.partition == "p");
        QCOMPARE(pending.payload.text(), payload.text());
        QVERIFY(client.cancelTimer(name(), "order/4 2"));
        QVERIFY(!client.cancelTimer(name(), "order/4 2"));

        client.schedule({.queue = name(), .key = "now", .payload = payload});
        QCOMPARE(client.pop({.queue = name(), .wait = patience}).at(0).payload.text(),
                 payload.text());
    }
};

LANEWAY_SUITE(MessagingTest)
#include "tst_messaging.moc"
