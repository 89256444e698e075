#include "engine/transactor.h"

#include "engine/support/keys.h"
#include "store/segmentcipher.h"

#include <algorithm>

namespace laneway {
namespace {

using Kind = TransactionOutcome::Kind;

/// An ack that would be a no-op on its own rolls a transaction back: its work was done before.
bool isRejected(const AckOutcome &outcome)
{
    return outcome.refusal || std::ranges::any_of(outcome.effects, [](AckEffect effect) {
               return effect == AckEffect::Noop || effect == AckEffect::TooLate
                      || effect == AckEffect::Unresolvable;
           });
}

std::optional<TransactionOutcome> brokenGuard(const Transaction &transaction, const Unit &unit,
                                              const UnitOutcome &outcome)
{
    const auto broken = std::ranges::find(outcome.guards, Verdict::Gone);
    if (broken == outcome.guards.end())
        return std::nullopt;
    const Guard &guard = unit.guards[std::size_t(broken - outcome.guards.begin())];
    const std::vector<Uuid> &leases = transaction.requiredLeases;
    return TransactionOutcome{
        Kind::LeaseLost, std::size_t(std::ranges::find(leases, guard.leaseId) - leases.begin())};
}

} // namespace

struct Transactor::Run {
    const Transaction &transaction;
    Attempts attempts;
    Unit unit;
    /// One for each push; null while its queue does not exist.
    std::vector<QueuePtr> queues;
    std::vector<AckPlan> plans;
    /// Whether to check against the database rather than memory. Any rollback is decided this
    /// way, because a duplicate outranks every other reason.
    bool isCareful = false;
};

Transactor::Transactor(Context &context, Catalog &catalog, Committer &committer,
                       Deduplicator &deduplicator, AckPlanner &planner)
    : m_context(context),
      m_catalog(catalog),
      m_committer(committer),
      m_deduplicator(deduplicator),
      m_planner(planner)
{
}

QCoro::Task<Result<TransactionOutcome>> Transactor::transact(Transaction transaction)
{
    Run run{transaction, Attempts(m_context, m_committer)};
    std::vector<std::uint64_t> keys;
    for (const PartitionPush &push : transaction.pushes) {
        keys.push_back(laneKey(transaction.tenant, push.queue, push.partition));
        run.unit.appends.push_back(push.toAppend(keys.back()));
    }
    for (const AckSet &set : transaction.ackSets)
        keys.push_back(cursorKey(set.partitionId, set.group));
    KeyLocks::Hold hold(m_context.locks, std::move(keys));
    co_await hold.acquired();

    for (;; run.isCareful = true) {
        if (const Result<> turn = co_await run.attempts.next(); !turn)
            co_return turn.error();
        Step step = co_await tryOnce(run);
        if (!step)
            co_return step.error();
        if (*step)
            co_return std::move(**step);
    }
}

QCoro::Task<Transactor::Step> Transactor::tryOnce(Run &run)
{
    const Transaction &transaction = run.transaction;
    const std::optional<TransactionOutcome> again;
    if (const Result<> opened = co_await openQueues(run, Catalog::IfMissing::Skip); !opened)
        co_return opened.error();
    const bool needsNewQueue = std::ranges::find(run.queues, nullptr) != run.queues.end();
    run.isCareful = run.isCareful || needsNewQueue;

    const Step rejection = co_await planAcks(run);
    if (!rejection)
        co_return rejection;
    run.isCareful = run.isCareful || rejection->has_value();
    const Step duplicate = co_await findDuplicate(run);
    if (!duplicate || *duplicate)
        co_return duplicate;
    if (*rejection)
        co_return rejection;

    // A transaction that is bound to roll back must not leave a queue behind.
    if (needsNewQueue) {
        const Unit leases{.guards = run.unit.guards};
        const Result<std::optional<UnitOutcome>> checked = co_await run.attempts.commit(leases);
        if (!checked)
            co_return checked.error().beforeWriting();
        if (!*checked || !(*checked)->isDone())
            co_return *checked ? brokenGuard(transaction, leases, **checked) : again;
        if (const Result<> opened = co_await openQueues(run, Catalog::IfMissing::Create); !opened)
            co_return opened.error();
    }

    run.unit.tenant = transaction.tenant;
    run.unit.riders = transaction.riders ? &*transaction.riders : nullptr;
    const Result<std::optional<UnitOutcome>> committed = co_await run.attempts.commit(run.unit);
    if (!committed)
        co_return committed.error();
    if (!*committed)
        co_return again;
    const UnitOutcome &outcome = **committed;
    if (outcome.isDone())
        co_return std::optional(settle(run, outcome));

    // A rider is looked at only once all else is in order.
    if (!outcome.riders.empty() && outcome.riders.front().verdict == Verdict::Refused) {
        const TransactionOutcome refused{.kind = Kind::RiderRefused,
                                         .riderResults = outcome.riders.front().results};
        co_return std::optional(refused);
    }
    for (const AppendOutcome &append : outcome.appends) {
        if (append.verdict == Verdict::Gone)
            m_catalog.forget(append.queueId);
    }
    co_return run.isCareful ? brokenGuard(transaction, run.unit, outcome) : again;
}

QCoro::Task<Result<>> Transactor::openQueues(Run &run, Catalog::IfMissing ifMissing)
{
    std::unordered_map<std::string_view, QueuePtr> opened;
    run.queues.clear();
    for (const PartitionPush &push : run.transaction.pushes) {
        if (!opened.contains(push.queue)) {
            const Result<QueuePtr> queue =
                co_await m_catalog.open(run.transaction.tenant, push.queue, ifMissing);
            if (!queue)
                co_return queue.error().beforeWriting();
            opened.emplace(push.queue, *queue);
        }
        Append &append = run.unit.appends[run.queues.size()];
        const QueuePtr &queue = run.queues.emplace_back(opened[push.queue]);
        if (queue && (run.attempts.isNewEpoch() || append.queueId != queue->id)) {
            append.queueId = queue->id;
            append.cleared = {.windowSeconds = queue->options.dedupWindowSeconds};
        }
        if (queue && queue->options.encryptionEnabled) {
            if (const Result<> done = encrypt(append.segments, append.delayed, queue->name); !done)
                co_return done.error();
        }
    }
    co_return Done{};
}

/// Puts the moves, dead letters and lease guards into the unit.
QCoro::Task<Transactor::Step> Transactor::planAcks(Run &run)
{
    const Transaction &transaction = run.transaction;
    const auto source =
        run.isCareful ? AckPlanner::Source::Database : AckPlanner::Source::MemoryFirst;
    const auto planSet = [&](std::size_t i) {
        return m_planner.plan(transaction.tenant, transaction.ackSets[i], source);
    };
    std::vector<Result<AckPlan>> plans = co_await allOf(transaction.ackSets.size(), planSet);

    run.plans.clear();
    run.unit = {.appends = std::move(run.unit.appends)};
    std::set<std::optional<Uuid>> checked;
    std::optional<TransactionOutcome> rejection;
    for (Result<AckPlan> &plan : plans) {
        if (!plan)
            co_return plan.error();
        if (isRejected(plan->outcome)) {
            rejection = {Kind::AckRejected, run.plans.size()};
            rejection->acks.resize(run.plans.size());
            rejection->acks.push_back(plan->outcome);
            co_return rejection;
        }
        plan->addTo(run.unit);
        checked.insert(plan->checkedLease);
        run.plans.push_back(std::move(*plan));
    }
    for (const Uuid &lease : transaction.requiredLeases) {
        if (checked.insert(lease).second)
            run.unit.guards.push_back({.tenant = transaction.tenant, .leaseId = lease});
    }
    co_return rejection;
}

QCoro::Task<Transactor::Step> Transactor::findDuplicate(Run &run)
{
    const auto depth = run.isCareful ? Deduplicator::Depth::Thorough : Deduplicator::Depth::Quick;
    std::vector<std::size_t> screened;
    for (std::size_t i = 0; i < run.queues.size(); ++i) {
        if (run.queues[i])
            screened.push_back(i);
    }
    const auto screen = [&](std::size_t i) {
        return m_deduplicator.screen(run.unit.appends[screened[i]], run.queues[screened[i]], depth);
    };
    const auto repeats = co_await allOf(screened.size(), screen);

    std::optional<TransactionOutcome> duplicate;
    for (std::size_t i = 0; i < repeats.size() && !duplicate; ++i) {
        if (!repeats[i])
            co_return repeats[i].error().beforeWriting();
        if (!repeats[i]->empty())
            duplicate = {Kind::Duplicate, screened[i]};
    }
    co_return duplicate;
}

TransactionOutcome Transactor::settle(Run &run, const UnitOutcome &outcome)
{
    const Transaction &transaction = run.transaction;
    TransactionOutcome committed;
    if (!outcome.riders.empty())
        committed.riderResults = outcome.riders.front().results;
    for (std::size_t i = 0; i < outcome.appends.size(); ++i) {
        const AppendOutcome &appended = outcome.appends[i];
        committed.firstOffsets.push_back(appended.first);
        m_deduplicator.remember(run.unit.appends[i], appended);
    }
    Subject subject{.tenant = transaction.tenant};
    if (!run.unit.moves.empty())
        subject.groupId = run.unit.moves.front().groupId;
    else if (!run.unit.appends.empty())
        subject.queueId = run.unit.appends.front().queueId;
    ++m_context.meters.of(subject)[Counter::Transactions];
    for (AckPlan &plan : run.plans) {
        if (plan.move)
            m_planner.settle(transaction.ackSets[committed.acks.size()], *plan.move);
        committed.acks.push_back(std::move(plan.outcome));
    }
    return committed;
}

} // namespace laneway
