#pragma once

#include "ops/ops.h"
#include "ops/quotaoptions.h"

#include <map>
#include <mutex>

namespace laneway {

struct PartitionPush;

/// Holds each tenant's key/value entries and timers to their quotas. It goes by counts that it
/// takes now and then, so a tenant can overshoot by what it writes between two.
class Quotas
{
public:
    enum class Store { Kv, Timers };

    explicit Quotas(OpsContext &context) : m_engine(context.engine) {}

    /// Only before requests are served.
    void limitTo(const QuotaOptions &options) { m_options = options; }

    /// Why the tenant may not add `growth`, as a sentence; nothing if it may. Any thread may call
    /// it.
    QCoro::Task<std::optional<std::string>> objection(Uuid tenant, Store store, StateUsage growth);
    /// The same for the delayed messages among `pushes`, which wait as timers do.
    QCoro::Task<Result<>> admitDelayed(Uuid tenant, const std::vector<PartitionPush> &pushes);

private:
    using Key = std::pair<Uuid, Store>;

    struct Ledger {
        /// The last count, and all that this broker has let in since.
        StateUsage estimate;
        std::optional<Instant> countedAt;
        Instant::duration countCost{};
        bool isCounting = false;
        bool isFull = false;
    };

    [[nodiscard]] const StateUsage &limitOf(Store store) const;
    /// Whether a count is due, which the caller must then take.
    [[nodiscard]] bool claimCount(const Key &key);
    QCoro::Task<> count(Key key);

    Engine &m_engine;
    QuotaOptions m_options;
    std::mutex m_mutex;
    std::map<Key, Ledger> m_ledgers;
};

} // namespace laneway
