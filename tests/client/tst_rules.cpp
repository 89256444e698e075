// What the client works out without a broker: JSON, windows and rate limits.

#include "laneway/gate.h"
#include "streams/windows.h"
#include "support/testmain.h"

#include <QTest>

#include <random>
#include <set>
#include <span>

using namespace laneway::client;
using namespace laneway::client::detail;
using namespace std::chrono_literals;

namespace {

struct Event {
    std::string key;
    std::int64_t timeMs = 0;
};

/// Each window as its key, start, end, and the numbers of its events.
using Results = std::multiset<std::tuple<std::string, std::int64_t, std::int64_t, std::string>>;

/// A partition whose windows live in rows between batches, as they do in the broker.
struct Partition {
    WindowRule rule;
    StateRows rows{};
    std::optional<std::int64_t> watermarkMs{};
    Results results{};
    int dropped = 0;
    int added = 0;

    void feed(std::span<const Event> batch)
    {
        Windows windows(rule, rows, watermarkMs);
        for (const Event &event : batch) {
            const std::string mark = std::to_string(added++) + ' ';
            const auto fold = [&](const Json &soFar) { return Json(soFar.asString() + mark); };
            dropped += windows.add(event.key, event.timeMs, Json(""), fold) ? 0 : 1;
        }
        windows.endBatch();
        store(windows);
    }

    void flush(std::int64_t clockMs)
    {
        Windows windows(rule, rows, watermarkMs);
        windows.closeUntil(clockMs);
        store(windows);
    }

    void store(const Windows &windows)
    {
        for (const auto &[key, value] : windows.changes()) {
            if (value)
                rows[key] = *value;
            else
                rows.erase(key);
        }
        QVERIFY(windows.watermarkMs() >= watermarkMs);
        QVERIFY(!windows.nextClosingMs() || windows.nextClosingMs() > windows.watermarkMs());
        watermarkMs = windows.watermarkMs();
        for (const Window &each : windows.closed())
            results.emplace(each.key, each.startMs, each.endMs, each.accumulated.asString());
    }
};

Results recomputed(const WindowRule &rule, const std::vector<Event> &events)
{
    std::map<std::pair<std::string, std::int64_t>, std::pair<std::int64_t, std::string>> windows;
    std::map<std::string, std::int64_t> sessionStarts;
    for (std::size_t number = 0; number < events.size(); ++number) {
        const auto &[key, time] = events[number];
        const auto join = [&, key = key](std::int64_t start, std::int64_t end) {
            auto &window = windows.try_emplace({key, start}, end, "").first->second;
            window = {std::max(window.first, end), window.second + std::to_string(number) + ' '};
        };
        if (rule.isSession()) {
            if (!sessionStarts.contains(key) || time > windows[{key, sessionStarts[key]}].first)
                sessionStarts[key] = time;
            join(sessionStarts[key], time + rule.sizeMs);
            continue;
        }
        for (std::int64_t start = time - rule.sizeMs + 1; start <= time; ++start) {
            if ((start - rule.originMs) % rule.slideMs == 0)
                join(start, start + rule.sizeMs);
        }
    }
    Results results;
    for (const auto &[place, window] : windows)
        results.emplace(place.first, place.second, window.first, window.second);
    return results;
}

/// The times at which a gate passes a caller who obeys its waits, and who never finds them too
/// long.
std::vector<std::int64_t> passages(const Gate &gate, int count)
{
    Json state = Json::object({});
    std::vector<std::int64_t> times;
    for (Time now(1'000'000ms); std::ssize(times) < count;) {
        if (const Verdict verdict = gate({}, state, now); !verdict.isAllowed) {
            now += verdict.retryAfter;
            Json early = state;
            if (gate({}, early, now - 2ms).isAllowed)
                return {};
        } else {
            times.push_back(now.time_since_epoch().count() - 1'000'000);
        }
    }
    return times;
}

} // namespace

class RulesTest : public QObject
{
    Q_OBJECT

private slots:
    void jsonKeepsItsBytes()
    {
        const std::string inner = "{ \"z\": 1.10, \"data\": {\"a\": 123456789012345678901234} }";
        const Json json = Json::parse(" {\"value\": " + inner + "}\n");
        QCOMPARE(json["value"].text(), inner);
        QCOMPARE(json["value"]["data"]["a"].text(), "123456789012345678901234");
        QVERIFY(json["nothing"]["deeper"].isNull());
        QCOMPARE(json.with({"value", 1e6}).with({"b", true}).text(),
                 "{\"value\":1000000,\"b\":true}");

        const std::string odd = "\"\\\n\x01 é";
        const Json made = Json::object({{odd, odd}, {"list", Json::array({0.5, nullptr, -7})}});
        QCOMPARE(Json::parse(made.text())[odd].asString(), odd);
        QCOMPARE(made["list"].elements()[2].asInteger(), -7);
    }

    void jsonRefusesWhatItCannotHold()
    {
        QVERIFY_THROWS_EXCEPTION(Error, Json::parse("{\"a\":}"));
        QVERIFY_THROWS_EXCEPTION(Error, Json::parse(""));
        QVERIFY_THROWS_EXCEPTION(Error, Json("\xff"));
        QVERIFY_THROWS_EXCEPTION(Error, (void)Json(std::numeric_limits<double>::infinity()));
        QVERIFY_THROWS_EXCEPTION(Error, (void)Json(1.5).asInteger());
        QVERIFY_THROWS_EXCEPTION(Error, (void)Json("1").asNumber());
        QVERIFY_THROWS_EXCEPTION(Error, (void)Json().members());
    }

    void anyBatchingEqualsARecomputation()
    {
        for (unsigned seed = 0; seed < 300; ++seed) {
            std::mt19937 random(seed);
            const auto below = [&](std::int64_t limit) { return std::int64_t(random() % limit); };
            const std::int64_t slide = 1 + below(9);
            const bool usesEventTime = below(4) > 0;
            Partition partition{{.tag = "t",
                                 .sizeMs = slide * (1 + below(3)),
                                 .slideMs = seed % 3 == 0 ? 0 : slide,
                                 .originMs = below(5),
                                 .graceMs = below(2) * below(9),
                                 .usesEventTime = usesEventTime,
                                 .latenessMs = usesEventTime ? below(12) : 0}};
            const std::array<std::string, 3> keys{"", "a\x1f!", "__wm__"};
            std::vector<Event> events(60);
            std::int64_t clock = -100;
            for (Event &event : events)
                event = {keys.at(below(3)),
                         (clock += below(7)) - below(partition.rule.latenessMs + 1)};

            for (std::span<const Event> rest = events; !rest.empty();) {
                const std::size_t size = std::min<std::size_t>(1 + below(8), rest.size());
                partition.feed(rest.first(size));
                rest = rest.subspan(size);
            }
            partition.flush(10'000);
            QVERIFY2(partition.results == recomputed(partition.rule, events)
                         && partition.rows.empty() && partition.dropped == 0,
                     QByteArray::number(seed));
        }
    }

    void aRecordBehindTheWatermarkIsLate()
    {
        for (const bool includesLate : {false, true}) {
            Partition partition{{"t", 10, 10, 0, 0, true, 5, includesLate}};
            partition.feed(std::vector<Event>{{"k", 15}, {"k", 1}});
            QCOMPARE(partition.watermarkMs, 10);
            partition.feed(std::vector<Event>{{"k", 9}, {"k", 10}});
            Results expected{{"k", 0, 10, "1 "}};
            if (includesLate)
                expected.emplace("k", 0, 10, "2 ");
            QVERIFY(partition.results == expected);
            QCOMPARE(partition.dropped, includesLate ? 0 : 1);
        }
    }

    void aClosedWindowOfProcessingTimeNeverReopens()
    {
        Partition partition{{"t", 10, 10}};
        partition.feed(std::vector<Event>{{"k", 5}});
        partition.flush(9);
        QVERIFY(partition.results.empty());
        partition.flush(500);
        QCOMPARE(partition.watermarkMs, 10);
        partition.feed(std::vector<Event>{{"k", 6}});
        partition.flush(500);
        QVERIFY(partition.results == (Results{{"k", 0, 10, "0 "}, {"k", 10, 20, "1 "}}));
    }

    void aSessionThatIsReplacedAndClosedLeavesNoRow()
    {
        Partition partition{{"s", 10}};
        partition.feed(std::vector<Event>{{"k", 0}});
        partition.feed(std::vector<Event>{{"k", 50}, {"other", 100}});
        QCOMPARE(partition.rows.size(), 1U);
        partition.flush(500);
        QCOMPARE(partition.results.size(), 3U);
    }

    void theLimitersSayExactlyHowLongToWait()
    {
        using Times = std::vector<std::int64_t>;
        QCOMPARE(passages(tokenBucket(3, 4), 6), (Times{0, 0, 0, 250, 500, 750}));
        QCOMPARE(passages(slidingLimit(2, 1s), 5), (Times{0, 0, 1500, 2000, 3000}));
        QVERIFY_THROWS_EXCEPTION(Error, tokenBucket(0.5, 1));
        QVERIFY_THROWS_EXCEPTION(Error, slidingLimit(1, 0s));
    }

    void theLimitersHoldTheirRates()
    {
        for (unsigned seed = 0; seed < 20; ++seed) {
            std::mt19937 random(seed);
            const int limit = 1 + int(random() % 6);
            const Gate bucket = tokenBucket(limit, 10);
            const Gate sliding = slidingLimit(limit, 300ms);
            Json tokens = Json::object({});
            Json counts = tokens;
            std::vector<std::int64_t> passed;
            std::map<std::int64_t, int> perWindow;
            for (std::int64_t ms = 0; ms < 5000; ms += std::int64_t(random() % 40)) {
                if (bucket({}, tokens, Time(Duration(ms))).isAllowed)
                    passed.push_back(ms);
                if (sliding({}, counts, Time(Duration(ms))).isAllowed)
                    QVERIFY(++perWindow[ms / 300] <= limit);
            }
            QVERIFY(passed.size() > 35 && perWindow.size() >= 8);
            for (std::size_t last = 0; last < passed.size(); ++last) {
                for (std::size_t first = 0; first < last; ++first)
                    QVERIFY(std::int64_t(last - first)
                            < limit + (passed[last] - passed[first]) / 100);
            }
        }
    }
};

LANEWAY_SUITE(RulesTest)
#include "tst_rules.moc"
