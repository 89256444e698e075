#include "ops/quotas.h"

namespace laneway {
namespace {

/// What other brokers write shows only in a count.
constexpr std::chrono::seconds countLifetime(30);
/// Near its limit a tenant is counted as often as leaves the connection free this much longer.
constexpr int restFactor = 20;

bool reaches(const StateUsage &usage, const StateUsage &limit)
{
    return (limit.rows > 0 && usage.rows >= limit.rows)
           || (limit.bytes > 0 && usage.bytes >= limit.bytes);
}

bool exceedsNineTenths(const StateUsage &usage, const StateUsage &limit)
{
    return (limit.rows > 0 && usage.rows * 10 > limit.rows * 9)
           || (limit.bytes > 0 && usage.bytes * 10 > limit.bytes * 9);
}

std::string refusalText(Quotas::Store store, const StateUsage &limit)
{
    std::string quota;
    if (limit.rows > 0)
        quota = std::to_string(limit.rows) + (store == Quotas::Store::Kv ? " keys" : " timers");
    if (limit.bytes > 0)
        quota += (quota.empty() ? "" : " or ") + std::to_string(limit.bytes) + " bytes";
    return "the quota of " + quota + " is used up; more is taken once usage is back to 90% of it";
}

} // namespace

const StateUsage &Quotas::limitOf(Store store) const
{
    return store == Store::Kv ? m_options.kv : m_options.timers;
}

QCoro::Task<std::optional<std::string>> Quotas::objection(Uuid tenant, Store store,
                                                          StateUsage growth)
{
    const StateUsage limit = limitOf(store);
    if (growth.rows == 0 || (limit.rows == 0 && limit.bytes == 0))
        co_return std::nullopt;
    const Key key(tenant, store);
    if (claimCount(key))
        co_await count(key);

    const std::lock_guard lock(m_mutex);
    Ledger &ledger = m_ledgers[key];
    if (ledger.isFull)
        co_return refusalText(store, limit);
    ledger.estimate.rows += growth.rows;
    ledger.estimate.bytes += growth.bytes;
    co_return std::nullopt;
}

QCoro::Task<Result<>> Quotas::admitDelayed(Uuid tenant, const std::vector<PartitionPush> &pushes)
{
    StateUsage growth;
    for (const PartitionPush &push : pushes) {
        for (const DelayedMessage &message : push.delayed) {
            ++growth.rows;
            growth.bytes += std::ssize(message.segment->body);
        }
    }
    if (growth.rows == 0)
        co_return Done{};
    const std::optional<std::string> overQuota = co_await objection(tenant, Store::Timers, growth);
    if (overQuota)
        co_return Error{Error::Kind::Forbidden, *overQuota, R"({"code":"timers_quota_exceeded"})"};
    co_return Done{};
}

bool Quotas::claimCount(const Key &key)
{
    const std::lock_guard lock(m_mutex);
    Ledger &ledger = m_ledgers[key];
    if (ledger.isCounting)
        return false;
    const bool mayBeFull = ledger.isFull || reaches(ledger.estimate, limitOf(key.second));
    const Instant::duration rest = mayBeFull ? ledger.countCost * restFactor : countLifetime;
    ledger.isCounting =
        !ledger.countedAt
        || now() - *ledger.countedAt >= std::min<Instant::duration>(rest, countLifetime);
    return ledger.isCounting;
}

QCoro::Task<> Quotas::count(Key key)
{
    const Instant began = now();
    const char *sql = key.second == Store::Kv ? "SELECT * FROM laneway.kv_usage($1)"
                                              : "SELECT * FROM laneway.timer_usage($1)";
    const Result<Rows> rows = co_await m_engine.adminPool().query(sql, key.first);

    const std::lock_guard lock(m_mutex);
    Ledger &ledger = m_ledgers[key];
    ledger.isCounting = false;
    ledger.countedAt = now();
    ledger.countCost = now() - began;
    if (!rows)
        co_return;
    ledger.estimate = {(*rows)[0]["entries"].integer(), (*rows)[0]["bytes"].integer()};
    const StateUsage &limit = limitOf(key.second);
    ledger.isFull =
        ledger.isFull ? exceedsNineTenths(ledger.estimate, limit) : reaches(ledger.estimate, limit);
}

} // namespace laneway
