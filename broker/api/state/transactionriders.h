#pragma once

#include "api/router.h"
#include "api/state/kvops.h"
#include "api/timers/timerops.h"

namespace laneway {

/// Why a transaction did not commit, as its reply says it.
struct Rollback {
    int status = 200;
    std::string_view reason;
    std::string error;

    /// The reply's object, left open.
    [[nodiscard]] JsonWriter begin() const;
    [[nodiscard]] Reply reply() const;
};

/// The `kv` and `timers` of a transaction request. It points into the body.
class TransactionRiders
{
public:
    explicit TransactionRiders(const Call &call);

    [[nodiscard]] std::optional<Rollback> read(JsonValue body);
    [[nodiscard]] bool isEmpty() const { return m_kv.ops().empty() && m_timers.size() == 0; }
    /// Charges the rate limit and the quotas that they count against.
    [[nodiscard]] QCoro::Task<std::optional<Rollback>> admit() const;
    /// Commits a transaction with these as its riders, and their timers encrypted where they must
    /// be.
    QCoro::Task<Result<TransactionOutcome>> commit(Transaction transaction);

    /// Call it once they have committed.
    void announce() const;

    // These take what laneway.apply_rider() gave, and the number of results before the riders'.

    /// Adds their elements to the open array of results.
    void writeResults(JsonWriter &json, JsonValue results, std::size_t firstIndex) const;
    [[nodiscard]] static Reply renderRefusal(JsonValue results, std::size_t firstIndex);

private:
    const Call &m_call;
    KvOps m_kv;
    TimerOps m_timers;
};

} // namespace laneway
