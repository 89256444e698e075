#include "engine/commit/attempts.h"

namespace laneway {

using namespace std::chrono_literals;

QCoro::Task<Result<>> Attempts::next()
{
    constexpr int freeTries = 3;
    if (++m_count > freeTries) {
        const auto limit =
            std::max<std::chrono::milliseconds>(m_context.database.statementTimeout, 1s);
        if (now() - m_began > limit) {
            co_return Error{
                Error::Kind::Contended,
                "timeout: another database session holds a row that this request needs"};
        }
        co_await m_context.alarms.sleep(
            std::chrono::milliseconds(std::min(m_count - freeTries, 50)));
    }
    m_isNewEpoch = std::exchange(m_epoch, m_context.epoch) != m_context.epoch;
    co_return Done{};
}

QCoro::Task<Result<std::optional<UnitOutcome>>> Attempts::commit(const Unit &unit)
{
    // Skipping locked rows could lose every race against a busy peer, so the third try queues for
    // them. Later ones seldom do: a lock that lasts would tie up a writer each time.
    const bool isPatient = m_count % 10 == 3;
    Result<UnitOutcome> outcome = co_await m_committer.commit(unit, m_epoch, isPatient);
    if (outcome)
        co_return std::optional(std::move(*outcome));
    if (outcome.error().kind == Error::Kind::Contended)
        co_return std::optional<UnitOutcome>();
    co_return outcome.error();
}

} // namespace laneway
