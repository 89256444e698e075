#include "engine/ack/acker.h"

#include "engine/support/keys.h"

namespace laneway {

QCoro::Task<Result<AckOutcome>> Acker::ack(Uuid tenant, AckSet set, bool isFirstOfRequest)
{
    KeyLocks::Hold hold(m_context.locks, {cursorKey(set.partitionId, set.group)});
    co_await hold.acquired();

    for (Attempts attempts(m_context, m_committer);;) {
        if (const Result<> turn = co_await attempts.next(); !turn)
            co_return turn.error();
        const auto source =
            attempts.isFirst() ? AckPlanner::Source::MemoryFirst : AckPlanner::Source::Database;
        Result<AckPlan> plan = co_await m_planner.plan(tenant, set, source);
        if (!plan)
            co_return plan.error();
        if (std::exchange(isFirstOfRequest, false)) {
            const Subject subject =
                plan->move ? Subject{.groupId = plan->move->groupId} : Subject{.tenant = tenant};
            ++m_context.meters.of(subject)[Counter::AckRequests];
        }
        if (!plan->move)
            co_return std::move(plan->outcome);

        Unit unit;
        plan->addTo(unit);
        const Result<std::optional<UnitOutcome>> committed = co_await attempts.commit(unit);
        if (!committed)
            co_return committed.error();
        if (*committed && (*committed)->isDone()) {
            m_planner.settle(set, *plan->move);
            co_return std::move(plan->outcome);
        }
    }
}

} // namespace laneway
