#include "gateway/rules/holdings.h"
#include "gateway/rules/tokenbucket.h"
#include "support/testmain.h"

#include <QFile>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTest>

#include <random>

using namespace laneway;
using namespace laneway::gateway;
using namespace std::chrono_literals;

namespace {

std::vector<std::string> partsOf(const QString &path)
{
    std::vector<std::string> parts;
    for (const QString &part : path.mid(1).split('/'))
        parts.push_back(part.toStdString());
    return parts;
}

/// Whether a role that the broker is told may call a route of that `x-access`.
bool brokerAllows(std::string_view role, const QString &access)
{
    return role == "admin" || access == "public" || access == "readOnly"
           || (role == "read-write" && access != "admin");
}

} // namespace

class GatewayRulesTest : public QObject
{
    Q_OBJECT

    std::mt19937 m_random;

    int pick(int lowest, int highest)
    {
        return std::uniform_int_distribution(lowest, highest)(m_random);
    }

private slots:
    void init() { m_random.seed(1); }

    void everyRouteHasAClassThatTheBrokerAgreesWith()
    {
        QFile file(LANEWAY_OPENAPI_JSON);
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QJsonObject paths = QJsonDocument::fromJson(file.readAll())["paths"].toObject();
        QVERIFY(paths.size() > 100);
        const QRegularExpression answeredByGateway("^/($|assets/|auth/)");
        for (const QString &path : paths.keys()) {
            const QJsonObject methods = paths[path].toObject();
            for (const QString &method :
                 path.contains(answeredByGateway) ? QStringList() : methods.keys()) {
                const QByteArray route = (method + ' ' + path).toUtf8();
                const RouteRule *rule = ruleFor(method.toUpper().toStdString(), partsOf(path));
                QVERIFY2(rule != nullptr,
                         route + " needs a row in app/gateway/rules/routeclass.cpp");
                const QString access = methods[method]["x-access"].toString();
                for (const Scopes scopes : {Scopes{.produce = true}, Scopes{.consume = true},
                                            Scopes{.admin = true}, Scopes{.read = true}})
                    QVERIFY2(!permits(scopes, rule->routeClass)
                                 || brokerAllows(scopes.brokerRole(), access),
                             route);
            }
        }
    }

    void onAnyPathAViewerOnlyReadsAndOnlyAnOperatorSeesTheCell()
    {
        const std::vector<std::string> words{
            "ops", "system", "resources",   "queues",   "pop",      "queue",
            "kv",  "status", "maintenance", "messages", "previews", "push",
            "",    "..",     "a/b",         "*",        ":queue"};
        const std::array methods{"GET", "HEAD", "POST", "PUT", "DELETE"};
        int permitted = 0;
        for (int round = 0; round < 20'000; ++round) {
            std::vector<std::string> path{"api", "v1"};
            for (int more = pick(0, 4); more > 0; --more)
                path.push_back(words[std::size_t(pick(0, int(words.size()) - 1))]);
            const std::string_view method = methods[std::size_t(pick(0, 4))];
            const RouteRule *rule = ruleFor(method, path);
            if (rule == nullptr)
                continue;
            QVERIFY(!permits({}, rule->routeClass));
            QVERIFY(path[2] != "system"
                    || !permits(Scopes::of(Role::Admin, false), rule->routeClass));
            QVERIFY(path[2] != "pop" || method != "HEAD"
                    || rule->routeClass == RouteClass::Blocked);
            if (permits(Scopes::of(Role::Viewer, false), rule->routeClass)) {
                ++permitted;
                QVERIFY(path[2] != "pop");
                QVERIFY(method == "GET" || method == "HEAD" || rule->shape == Shape::Preview);
            }
        }
        QVERIFY(permitted > 100);
    }

    void aBucketAdmitsItsRateAndItsWaitIsRight()
    {
        for (int round = 0; round < 200; ++round) {
            const Rate rate{pick(1, 50), pick(1, 100)};
            const Instant start = Instant() + 1h;
            Instant time = start;
            TokenBucket bucket;
            QVERIFY(!bucket.wait(rate, rate.burst, time));
            std::int64_t taken = 0;
            for (int step = 0; step < 200; ++step) {
                time += pick(0, 300) * 1ms;
                const int cost = pick(1, 120);
                if (const auto wait = bucket.wait(rate, cost, time)) {
                    QVERIFY(*wait >= 1s && *wait <= 60s);
                    QVERIFY(TokenBucket(bucket).wait(rate, cost, time + *wait - 1s - 1ms));
                    QVERIFY(*wait == 60s || !TokenBucket(bucket).wait(rate, cost, time + *wait));
                    continue;
                }
                bucket.charge(rate, cost, time);
                taken += cost;
                const std::int64_t refilled = rate.perSecond * ((time - start) / 1ms) / 1000;
                QVERIFY(taken <= std::max<std::int64_t>(rate.burst, cost) + refilled);
            }
        }
    }

    void aRateOfZeroAdmitsNothing()
    {
        QVERIFY(TokenBucket().wait({0, 0}, 1, Instant() + 1h) == 60s);
    }

    /// Requests begin, succeed or fail, and listings arrive late, in any order.
    void holdingsNeverLetACellExceedItsCaps()
    {
        const Plan plan{.queues = 4, .partitionsPerQueue = 3};
        for (int round = 0; round < 200; ++round) {
            Holdings holdings;
            Places cell;
            Places listed;
            Instant time = Instant() + 1h;
            Instant listedAt = time;
            std::vector<std::pair<Places, std::shared_ptr<Holdings::Promise>>> running;
            for (int step = 0; step < 150; ++step) {
                time += 1ms;
                const int event = pick(0, 4);
                if (event < 2) {
                    const Places wanted{{std::to_string(pick(1, 6)), {std::to_string(pick(1, 5))}}};
                    const Holdings::Assessment assessment = holdings.assess(wanted, plan, time);
                    if (assessment.isNew && assessment.excess.empty())
                        running.emplace_back(wanted, holdings.promise(wanted, plan, time));
                } else if (event == 2 && !running.empty()) {
                    const auto ending = running.begin() + pick(0, int(running.size()) - 1);
                    const auto &[queue, partitions] = *ending->first.begin();
                    if (pick(0, 2) > 0)
                        cell[queue].insert(*partitions.begin());
                    QVERIFY(cell.size() <= 4 && (!cell.contains(queue) || cell[queue].size() <= 3));
                    ending->second->endedAt = time;
                    running.erase(ending);
                } else if (event == 3) {
                    std::vector<std::string> names;
                    for (const auto &entry : listed)
                        names.push_back(entry.first);
                    holdings.setQueues(names, listedAt);
                    for (const auto &[queue, partitions] : listed)
                        holdings.setPartitions(queue, {partitions.begin(), partitions.end()},
                                               listedAt);
                    listed = cell;
                    listedAt = time;
                }
            }
            QVERIFY(cell.size() >= 3);
        }
    }

    void aFailedRequestGivesItsPlaceBack()
    {
        const Plan plan{.queues = 1};
        const Instant time = Instant() + 1h;
        Holdings holdings;
        QVERIFY(holdings.assess({{"a", {}}}, plan, time).lacksQueues);
        holdings.setQueues({}, time);
        holdings.promise({{"a", {}}}, plan, time)->endedAt = time;
        const Holdings::Assessment refused = holdings.assess({{"b", {}}}, plan, time + 2s);
        QVERIFY(!refused.excess.empty() && refused.lacksQueues);
        holdings.setQueues({}, time + 2s);
        QCOMPARE(holdings.assess({{"b", {}}}, plan, time + 2s).excess, "");
    }
};

LANEWAY_SUITE(GatewayRulesTest)
#include "tst_rules.moc"
