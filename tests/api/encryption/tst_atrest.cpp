#include "encryptionfixture.h"
#include "support/curl.h"

#include <QDirIterator>
#include <QProcess>

using namespace laneway::test;

/// Sends a marker down each path, and looks for it wherever data rests. The payloads are too small
/// to be compressed, which would hide the marker too.
class AtRestTest : public EncryptionFixture
{
    Q_OBJECT

    static constexpr int farOffMs = 3'600'000;

    [[nodiscard]] QString marker() const { return "SECRET-" + queue + '!'; }
    [[nodiscard]] Json secret() const { return object({{"card", marker()}}); }
    [[nodiscard]] QString secretText() const { return QString::fromUtf8(secret().dump()); }
    [[nodiscard]] Json item(const QString &id = "m") const
    {
        return pushItem(queue, "p", id)
            .with("payload", secret())
            .with("headers", object({{"owner", marker()}}));
    }
    [[nodiscard]] bool shows(const QByteArray &bytes) const
    {
        return bytes.contains(marker().toUtf8()) || bytes.contains(marker().toUtf8().toHex());
    }

    [[nodiscard]] QByteArray dump() const
    {
        QProcess process;
        process.start(database.sql("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
                          + "/pg_dump",
                      {"--data-only", "--dbname", database.connectionString()});
        if (!process.waitForFinished(60'000) || process.exitCode() != 0)
            fail("pg_dump failed: " + QString::fromUtf8(process.readAllStandardError()));
        return process.readAllStandardOutput();
    }

    static QByteArray filesUnder(const QString &folder)
    {
        QByteArray bytes;
        for (QDirIterator each(folder, QDir::Files, QDirIterator::Subdirectories);
             each.hasNext();) {
            QFile file(each.next());
            if (file.open(QIODevice::ReadOnly))
                bytes += file.readAll();
        }
        return bytes;
    }

    /// The other broker has to read it from the database.
    void expectDelivery() const
    {
        QCOMPARE(next(b, "autoAck=true").messages()[0]["data"], secret());
    }

    void deadLetter(const Json &pushed) const
    {
        a.push(array({pushed}));
        a.ack(next(a).ackItem("m", "dlq"));
    }

    void expectLetter(const QString &query = {}) const
    {
        QVERIFY(eventually([&] { return letters(query)["items"].size() == 1; }));
        VERIFY_CONTAINS(letters(query)["items"][0]["preview"], marker());
    }

    void merge(const Json &options) const
    {
        a.postJson("configure",
                   object({{"queue", queue}, {"mode", "merge"}, {"options", options}}));
    }

    using Path = std::pair<const char *, std::function<void()>>;

    [[nodiscard]] std::vector<Path> pushPaths() const
    {
        return {
            {"push",
             [this] {
                 a.push(array({item()}));
                 expectDelivery();
             }},
            {"push less a duplicate",
             [this] {
                 a.push(queue, "p", "first");
                 QCOMPARE(next(a, "autoAck=true").ids(), "first");
                 QCOMPARE(b.push(array({item("first"), item()})).each("status"),
                          "duplicate queued");
                 expectDelivery();
             }},
            {"pushes that share a segment",
             [this] {
                 inParallel(8, [this](int i) { a.push(array({item(QString::number(i))})); });
                 expectDelivery();
             }},
            {"delayed push",
             [this] {
                 a.push(array({item("late").with("delayMs", farOffMs), item().with("delayMs", 1)}));
                 expectDelivery();
             }},
            {"transaction",
             [this] {
                 const Json push = object({{"type", "push"}, {"items", array({item()})}});
                 QCOMPARE(a.transact(array({push}))["success"], true);
                 expectDelivery();
             }},
            {"stream cycle",
             [this] {
                 const QString source = uniqueName();
                 a.push(source, "p", "in");
                 const Json query =
                     object({{"name", source}, {"source_queue", source}, {"config_hash", "h"}});
                 a.postJson(
                     "/streams/v1/cycle",
                     object({{"query_id", a.postJson("/streams/v1/queries", query)["query_id"]},
                             {"partition_id", a.pop(source, as("s")).partitionId()},
                             {"consumer_group", "s"},
                             {"push_items", array({item().without("headers")})}}));
                 expectDelivery();
             }},
            {"timer",
             [this] {
                 a.postJson("timers", timers("late", secret(), farOffMs));
                 QCOMPARE(b.getJson("timers/" + queue + "/late")["payload"],
                          secret().dump().toBase64().constData());
                 VERIFY_CONTAINS(b.getJson("ops/timers?queue=" + queue)["items"][0]["preview"],
                                 marker());
                 a.postJson("timers", timers("soon", secret(), 0));
                 expectDelivery();
             }},
            {"timer in a transaction",
             [this] {
                 const Json body = object(
                     {{"operations", array()}, {"timers", timers("late", secret(), farOffMs)}});
                 QCOMPARE(a.postJson("transaction", body)["success"], true);
             }},
            {"spool replay",
             [this] {
                 setMaintenance(true);
                 QCOMPARE(a.push(array({item()})).each("status"), "buffered");
                 setMaintenance(false);
                 expectDelivery();
             }},
            {"import",
             [this] {
                 const QByteArray line = item().without("queue").dump() + '\n';
                 const Response upload = a.call("POST", "ops/imports?queue=" + queue, line);
                 act(request("import", object({{"importId", upload.json()["importId"]}})));
                 VERIFY_FIELDS(next(b).messages()[0], {"data", secret()}, {"transactionId", "m"},
                               {"headers", item()["headers"]});
             }},
            {"push by an operator",
             [this] {
                 const Json inputs =
                     object({{"payload", secretText()}, {"headers", item()["headers"]}});
                 preview(request("push", inputs));
                 act(request("push", inputs));
                 expectDelivery();
             }},
            {"edited resend",
             [this] {
                 a.push(queue, "p", "m");
                 QCOMPARE(next(a, "autoAck=true").ids(), "m");
                 const Json resend = request(
                     "resend",
                     object({{"partition", "p"}, {"offset", 0}, {"payload", secretText()}}));
                 VERIFY_CONTAINS(act(resend)["summary"], "edited");
                 expectDelivery();
             }},
        };
    }

    [[nodiscard]] std::vector<Path> letterPaths() const
    {
        return {
            {"dead letter",
             [this] {
                 deadLetter(item());
                 QCOMPARE(b.deadLetters(queue)[0]["data"], secret());
             }},
            {"expiry",
             [this] {
                 merge(object({{"deadLetterExpired", true}}));
                 QVERIFY(a.pop(queue, as("g")).isEmpty());
                 a.push(array({item().with("ttlSeconds", 1)}));
                 m_later.emplace_back(queue, [this] { expectLetter(); });
             }},
            {"dead letter by an operator",
             [this] {
                 QVERIFY(a.pop(queue, as("g")).isEmpty());
                 a.push(array({item()}));
                 act(request("deadLetterHead", object({{"group", "g"}, {"partition", "p"}})));
                 expectLetter();
             }},
            {"bin",
             [this] {
                 deadLetter(item());
                 act(onLetters("discard"));
                 act(onLetters("restore"));
                 act(onLetters("discard"));
                 expectLetter("bin=true");
             }},
            {"redrive",
             [this] {
                 deadLetter(item());
                 act(onLetters("redrive"));
                 expectDelivery();
             }},
            {"edited redrive",
             [this] {
                 deadLetter(pushItem(queue, "p", "m"));
                 act(onLetters("redrive").with("payload", secretText()));
                 expectDelivery();
             }},
            {"shovel",
             [this] {
                 deadLetter(item());
                 merge(object({{"shovelIntervalSeconds", 1}}));
                 m_later.emplace_back(queue, [this] { expectDelivery(); });
             }},
        };
    }

    /// Checks that take a while to come true, with their queues.
    mutable std::vector<std::pair<QString, std::function<void()>>> m_later;

private slots:
    void noPathLeavesAPayloadReadable_data()
    {
        QTest::addColumn<bool>("isFlagged");
        QTest::addColumn<bool>("isAnnounced");
        QTest::newRow("the check finds every marker without the flag") << false << true;
        QTest::newRow("flagged") << true << true;
        QTest::newRow("flagged before the brokers know") << true << false;
    }

    void noPathLeavesAPayloadReadable()
    {
        QFETCH(bool, isFlagged);
        QFETCH(bool, isAnnounced);
        std::vector<Path> paths = letterPaths();
        std::ranges::move(pushPaths(), std::back_inserter(paths));
        std::map<QString, const char *> queues;
        m_later.clear();
        for (const auto &[name, send] : paths) {
            queues.emplace(queue = uniqueName(), name);
            a.configure(queue, object({{"encryptionEnabled", isFlagged && isAnnounced}}));
            if (!isAnnounced) {
                // A pop makes a broker remember the queue's options.
                QVERIFY(a.pop(queue, as("g")).isEmpty() && b.pop(queue, as("g")).isEmpty());
                database.sql(R"(UPDATE laneway.queues
                                SET options = options || '{"encryptionEnabled": true}' WHERE name = $1)",
                             {queue});
            }
            send();
            QVERIFY2(!QTest::currentTestFailed(), name);
        }
        for (const auto &[itsQueue, check] : m_later) {
            queue = itsQueue;
            check();
            QVERIFY2(!QTest::currentTestFailed(), queues[queue]);
        }

        const QByteArray dumped = dump();
        for (const auto &[itsQueue, name] : queues) {
            queue = itsQueue;
            QVERIFY2(shows(dumped) != isFlagged, name);
        }
        for (const QByteArray &kept : {dumped, a.log().toUtf8(), b.log().toUtf8()})
            QVERIFY(!kept.contains(firstKey.toUtf8()));
    }

    void everyReadGivesThePayload()
    {
        flag();
        const Json pushed = a.push(array({item()}))[0];
        const Popped popped = next(b);
        VERIFY_FIELDS(b.getJson("messages/" + popped.partitionId() + "/m"), {"data", secret()},
                      {"isEncrypted", true});
        VERIFY_FIELDS(b.getJson("messages?queue=" + queue)["messages"][0], {"data", secret()},
                      {"isEncrypted", true});
        QCOMPARE(b.getJson("ops/messages?q=SECRET&queue=" + queue)["items"].each("transactionId"),
                 "m");
        QCOMPARE(b.getJson("ops/search?q=" + pushed["message_id"].text())["items"].each("queue"),
                 queue);
        QCOMPARE(
            b.pop(queue, as("filtered", "filter="
                                            + encoded(QString::fromUtf8(
                                                object({{"headers", item()["headers"]}}).dump()))))
                .ids(),
            "m");
        b.ack(popped.ackItem("m", "dlq"));
        VERIFY_FIELDS(a.deadLetters(queue)[0], {"data", secret()}, {"isEncrypted", true});
        for (const char *what : {"messages", "deadLetters"}) {
            const QString path = "/api/v1/ops/export?queue=" + queue + "&what=" + what;
            QVERIFY2(shows(curl(a.port(), path).output), what);
        }
    }

    void aSearchOfDeadLettersSaysWhatItLeftOut()
    {
        deadLetter(item());
        QCOMPARE(letterIds("q=SECRET"), "m");
        QVERIFY(letters("q=SECRET")["notice"].isNull());

        queue = uniqueName();
        flag();
        a.push(array({item()}));
        QCOMPARE(failAll("g", "declined"), 1);
        QCOMPARE(letterIds("q=SECRET"), "");
        VERIFY_CONTAINS(letters("q=SECRET")["notice"], "not by their payloads");
        QCOMPARE(letterIds("q=declined"), "m");
        VERIFY_CONTAINS(warnings(preview(onLetters("discard", object({{"q", "declined"}})))),
                        "not by their payloads");
    }

    void whatWasStagedBeforeTheFlagIsNotStoredPlain()
    {
        a.configure(queue, object());
        const Response upload =
            a.call("POST", "ops/imports?queue=" + queue, item().without("queue").dump() + '\n');
        const Json import =
            preview(request("import", object({{"importId", upload.json()["importId"]}})));
        flag();
        VERIFY_ERROR(start(import), 409, "flagged for encryption");
    }

    void pushingFromSqlIsRefused()
    {
        flag();
        SqlSession session(database.connectionString());
        session.run(R"(CREATE FUNCTION pg_temp.try(queue text) RETURNS text LANGUAGE plpgsql AS $$
                       BEGIN RETURN laneway.push(queue, 'p', '1', 'stored');
                       EXCEPTION WHEN object_not_in_prerequisite_state THEN RETURN SQLERRM; END $$)");
        VERIFY_CONTAINS(Json(session.run("SELECT pg_temp.try($1)", {queue})),
                        "flagged for encryption");
        QCOMPARE(session.run("SELECT pg_temp.try($1)", {uniqueName()}), "stored");
    }

    void theSpoolIsUnreadableInAnOutage()
    {
        flag();
        const QString plain = uniqueName();
        // It has no key, and a start tells it which queues are flagged.
        QVERIFY(b.start(withKeys({})));
        b.push(plain, "p", "before");
        const auto folderOf = [](const ApiClient &broker) {
            return broker.getJson("ops/summary")["spool"]["folder"].text();
        };
        const QStringList folders{folderOf(a), folderOf(b)};
        database.stop();

        QCOMPARE(a.push(array({item(), item("late").with("delayMs", farOffMs)})).each("status"),
                 "buffered buffered");
        QCOMPARE(b.push(array({item("refused")})).each("status"), "failed");
        QVERIFY(filesUnder(folders[0]).contains(queue.toUtf8()));
        QVERIFY(!shows(filesUnder(folders[0])) && !shows(filesUnder(folders[1])));
        QCOMPARE(b.push(array({item().with("queue", plain)})).each("status"), "buffered");
        QVERIFY(shows(filesUnder(folders[1])));

        QVERIFY(database.start());
        QCOMPARE(next(a).messages()[0]["data"], secret());
        b.stop();
    }
};

LANEWAY_SUITE(AtRestTest)
#include "tst_atrest.moc"
