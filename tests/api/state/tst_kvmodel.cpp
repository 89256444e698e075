#include "api/state/statefixture.h"

#include <map>
#include <numeric>
#include <random>
#include <set>

using namespace laneway::test;

namespace {

/// Key/value as a map, run in the order that the API promises.
class Model
{
public:
    struct Entry {
        Json value = nullptr;
        qint64 version = 0;
    };

    [[nodiscard]] Entry at(const QString &key) const
    {
        return m_entries.contains(key) ? m_entries.at(key) : Entry();
    }

    /// The members that the reply to a call must have. New versions are taken from `results`.
    Json run(const std::vector<Json> &ops, const Json &results)
    {
        std::vector<int> order(ops.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](int i) {
            return std::pair(ops[i]["op"] == "getPrefix", ops[i]["key"].text());
        });

        const auto before = m_entries;
        std::vector<Json> expected(ops.size());
        for (const int i : order) {
            expected[i] = apply(ops[i], results[i]["version"].integer());
            if (ops[i]["required"] == true && expected[i]["applied"] == false) {
                m_entries = before;
                return object({{"reason", "kv_precondition"},
                               {"failedIndex", i},
                               {"kvReason", expected[i]["reason"]},
                               {"value", expected[i]["value"]},
                               {"version", expected[i]["version"]}});
            }
        }
        return object({{"results", expected}});
    }

private:
    Json apply(const Json &op, qint64 newVersion)
    {
        const QString key = op["key"].text();
        const Entry old = at(key);
        const Json row = object({{"value", old.value}, {"version", old.version}});
        if (op["op"] == "getPrefix")
            return scan(op);
        if (op["op"] == "get")
            return old.version == 0 ? object({{"found", false}}) : row.with("found", true);

        const auto refused = [&](const char *reason) {
            return row.with("applied", false).with("reason", reason);
        };
        if (op["expect"].isNumber() && op["expect"] != old.version)
            return refused(old.version == 0 ? "absent" : op["expect"] == 0 ? "exists" : "version");
        if (op["op"] == "delete") {
            const bool isApplied = m_entries.erase(key) > 0 || op["expect"] == 0;
            return isApplied ? row.with("applied", true) : refused("absent");
        }

        Json value = op["value"];
        if (op["op"] == "incr") {
            const Json number = old.version == 0 ? Json(0) : old.value;
            if (!number.isNumber())
                return refused("type").with("value", 0);
            value = number.number() + op["delta"].number();
            if (value.number() < op["min"].number() || value.number() > op["max"].number())
                return refused("limit").with("value", number);
        }
        if (newVersion > 0 && !m_versions.insert(newVersion).second)
            fail("A version was used twice");
        m_entries[key] = {value, newVersion};
        return object({{"applied", true}, {"value", value}});
    }

    [[nodiscard]] Json scan(const Json &op) const
    {
        std::vector<Json> rows;
        for (const auto &[key, entry] : m_entries) {
            if (key.startsWith(op["prefix"].text()) && key > op["after"].text())
                rows.push_back(object({{"key", key}, {"value", entry.value}}));
        }
        const bool isTruncated = std::ssize(rows) > op["limit"].integer();
        rows.resize(std::min<std::size_t>(rows.size(), op["limit"].integer()));
        return object({{"rows", rows}, {"truncated", isTruncated}});
    }

    std::map<QString, Entry> m_entries;
    std::set<qint64> m_versions;
};

} // namespace

class KvModelTest : public StateFixture
{
    Q_OBJECT

    int below(int end) { return int(m_random() % unsigned(end)); }
    QString anyKey() { return QStringList{"a", "a/1", "a/2", "ab", "b", "b/1"}[below(6)]; }

    Json anyWrite(const QString &key, qint64 version)
    {
        const Json expect = array({nullptr, 0, version, version + 1})[below(4)];
        const Json value = array({below(5), below(5), "text", nullptr})[below(4)];
        const int kind = below(4);
        if (kind == 0)
            return incr(key, (below(13) - 6) / 2.0, "'min':-2,'max':5");
        const Json write = kind == 1 ? op("delete", key) : put(key, value);
        return expect.isNull() ? write : write.with("expect", expect);
    }

    std::vector<Json> anyCall(const Model &model, bool mayScan)
    {
        std::vector<Json> ops;
        std::set<QString> written;
        for (int count = 1 + below(6); count > 0; --count) {
            const QString key = anyKey();
            if (mayScan && below(5) == 0) {
                ops.push_back(op("getPrefix", "")
                                  .with("prefix", key.left(1 + below(2)))
                                  .with("after", below(2) == 0 ? anyKey() : "")
                                  .with("limit", 1 + below(3)));
            } else if (below(3) > 0 && written.insert(key).second) {
                ops.push_back(anyWrite(key, model.at(key).version).with("required", below(6) == 0));
            } else {
                ops.push_back(op("get", key));
            }
        }
        return ops;
    }

    std::mt19937 m_random;

private slots:
    void agreesWithAMap_data()
    {
        QTest::addColumn<int>("seed");
        for (int seed = 1; seed <= 4; ++seed)
            QTest::addRow("seed %d", seed) << seed;
    }

    void agreesWithAMap()
    {
        QFETCH(int, seed);
        m_random.seed(unsigned(seed));
        Model model;
        for (int step = 0; step < 300; ++step) {
            const bool isRider = below(3) == 0;
            const std::vector<Json> ops = anyCall(model, !isRider);
            const ApiClient &broker = either(below(2));
            const Json reply = isRider ? broker.postJson("transaction", object({{"kv", ops}}))
                                       : broker.postJson("kv", ops);
            const QString mismatch = reply.mismatch(model.run(ops, reply["results"]));
            QVERIFY2(
                mismatch.isEmpty(),
                qPrintable(
                    QString("Step %1: %2 after %3").arg(step).arg(mismatch, Json(ops).dump())));
        }
    }
};

LANEWAY_SUITE(KvModelTest)
#include "tst_kvmodel.moc"
