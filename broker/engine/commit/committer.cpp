#include "engine/commit/committer.h"

#include <algorithm>
#include <set>

namespace laneway {
namespace {

constexpr std::size_t mostUnits = 1024;
/// One unit that is larger goes alone.
constexpr std::size_t mostBytes = std::size_t(4) << 20;

std::chrono::milliseconds shortestWait(const std::vector<DelayedMessage> &delayed, Timestamp from)
{
    auto shortest = std::chrono::milliseconds::max();
    for (const DelayedMessage &message : delayed) {
        const Timestamp due = message.deliverAt.value_or(from + message.delay);
        shortest = std::min(shortest, std::chrono::ceil<std::chrono::milliseconds>(due - from));
    }
    return std::max(shortest, {});
}

/// Only for a unit that is done.
void countWrites(Meters &meters, const Unit &unit, const UnitOutcome &outcome)
{
    for (std::size_t i = 0; i < unit.appends.size(); ++i) {
        const AppendOutcome &appended = outcome.appends[i];
        Counts &counts = meters.of({.queueId = unit.appends[i].queueId});
        counts[Counter::Pushed] += appended.end - appended.first;
        counts[Counter::PartitionsCreated] += appended.first == 0 && appended.end > 0 ? 1 : 0;
        for (const SegmentPtr &segment : unit.appends[i].segments)
            counts[Counter::BytesIn] += segment->rawBytes;
    }
    for (const Move &move : unit.moves)
        meters.of({.groupId = move.groupId})[Counter::Consumed] += move.consumed;
    // A dead letter names its group, whose key is in the move that passes the message.
    for (const NewDeadLetter &letter : unit.deadLetters) {
        const auto move = std::ranges::find_if(unit.moves, [&](const Move &each) {
            return each.partitionId == letter.partitionId && each.next > letter.offset;
        });
        const std::int64_t groupId = move == unit.moves.end() ? 0 : move->groupId;
        ++meters.of({letter.queueId, groupId})[Counter::DeadLettered];
    }
}

} // namespace

Committer::Committer(Context &context, JournalTail &tail, SegmentCache &segments)
    : m_context(context), m_tail(tail), m_segments(segments)
{
    for (int i = 0; i < context.options.writers; ++i)
        m_idle.push_back(m_writers.emplace_back(std::make_unique<Writer>(context, tail)).get());
}

QCoro::Task<Result<UnitOutcome>> Committer::commit(const Unit &unit, int epoch, bool isPatient)
{
    Job job{.unit = &unit,
            .epoch = epoch,
            .isPatient = isPatient,
            .triesExpress = !isPatient,
            .company = mostUnits};
    m_queue.push_back(&job);
    requestGather();
    co_return co_await job.done.wait();
}

void Committer::requestGather()
{
    if (m_isGatherPosted || m_idle.empty())
        return;
    m_isGatherPosted = true;
    QMetaObject::invokeMethod(
        &m_receiver, [this] { gather(); }, Qt::QueuedConnection);
}

bool Committer::isQuiet() const
{
    constexpr std::size_t fewUnits = 4;
    return m_idle.size() == m_writers.size() && m_queue.size() <= fewUnits;
}

Committer::Kinds Committer::kindsWithRoom() const
{
    const int each = (m_context.options.writers + 1) / 2;
    return {m_appendsInFlight < each, m_cursorsInFlight < each};
}

void Committer::gather()
{
    const bool goesTogether = isQuiet();
    if (kindsWithRoom().cursors)
        onGather();
    m_isGatherPosted = false;
    while (!m_queue.empty() && !m_idle.empty()) {
        const Kinds room = kindsWithRoom();
        Jobs jobs;
        if (!goesTogether && m_idle.size() > 1 && room.appends)
            jobs = takeBatch({.appends = true});
        if (jobs.empty())
            jobs = takeBatch(room);
        if (jobs.empty())
            break;
        Writer *writer = m_idle.back();
        m_idle.pop_back();
        m_context.background.add(send(writer, std::move(jobs)));
    }
}

Committer::Jobs Committer::takeBatch(Kinds kinds)
{
    Jobs jobs;
    Jobs later;
    std::size_t bytes = 0;
    std::size_t room = mostUnits;
    std::set<std::pair<std::int64_t, std::int64_t>> claimed;
    std::set<std::pair<std::int64_t, std::int64_t>> moved;
    const auto isFirstIn = [](auto &cursors) {
        return [&cursors](const auto &each) {
            return cursors.emplace(each.groupId, each.partitionId).second;
        };
    };

    while (!m_queue.empty()) {
        Job *job = m_queue.front();
        if (!(job->unit->appends.empty() ? kinds.cursors : kinds.appends)) {
            later.push_back(job);
            m_queue.pop_front();
            continue;
        }
        job->isPatient = job->isPatient && !m_hasPatientInFlight;
        room = std::min(room, job->isPatient ? 1 : job->company);
        bytes += job->unit->bytes();
        if (!jobs.empty() && (jobs.size() >= room || bytes > mostBytes))
            break;
        m_queue.pop_front();
        const bool fits = std::ranges::all_of(job->unit->claims, isFirstIn(claimed))
                          && std::ranges::all_of(job->unit->moves, isFirstIn(moved));
        (fits ? jobs : later).push_back(job);
    }
    requeue(later);
    return jobs;
}

void Committer::requeue(const Jobs &jobs)
{
    m_queue.insert(m_queue.begin(), jobs.begin(), jobs.end());
}

QCoro::Task<> Committer::send(Writer *writer, Jobs jobs)
{
    const bool isPatient = jobs.front()->isPatient;
    m_hasPatientInFlight = m_hasPatientInFlight || isPatient;
    const auto appendsAny = [](const Job *job) { return !job->unit->appends.empty(); };
    // A patient commit may wait, so it holds up no others of its kind.
    const int appends = !isPatient && std::ranges::any_of(jobs, appendsAny) ? 1 : 0;
    const int cursors = !isPatient && !std::ranges::all_of(jobs, appendsAny) ? 1 : 0;
    m_appendsInFlight += appends;
    m_cursorsInFlight += cursors;
    const Result<> opened = co_await writer->open();

    const auto isCurrent = [this](const Job *job) { return job->epoch == m_context.epoch; };
    const auto firstStale = std::stable_partition(jobs.begin(), jobs.end(), isCurrent);
    const Jobs stale(firstStale, jobs.end());
    jobs.erase(firstStale, jobs.end());

    const Instant sentAt = now();
    Result<JournalEntry> entry = JournalEntry();
    if (!opened) {
        entry = opened.error();
    } else if (!jobs.empty()) {
        std::vector<SentUnit> units;
        units.reserve(jobs.size());
        for (const Job *job : jobs)
            units.push_back({job->unit, job->triesExpress});
        entry = co_await writer->commit(std::move(units), isPatient);
        m_context.meters.time({Series::Family::Operation, {"commit"}}, now() - sentAt);
    }
    if (!entry && entry.error().kind != Error::Kind::Contended)
        ++m_context.meters.of({.tenant = defaultTenant})[Counter::DatabaseErrors];

    m_hasPatientInFlight = m_hasPatientInFlight && !isPatient;
    m_appendsInFlight -= appends;
    m_cursorsInFlight -= cursors;
    m_idle.push_back(writer);
    requestGather();

    const auto isOneUnitsFault = [](Error::Kind kind) {
        return kind != Error::Kind::Unavailable && kind != Error::Kind::InDoubt;
    };
    if (entry && !entry->isVoid) {
        deliver(jobs, *entry, sentAt);
    } else if (entry) {
        requeue(jobs);
    } else if (jobs.size() > 1 && isOneUnitsFault(entry.error().kind)) {
        for (Job *job : jobs)
            job->company = jobs.size() / 2;
        requeue(jobs);
    } else {
        for (Job *job : jobs)
            job->done.finish(entry.error());
    }
    for (Job *job : stale)
        job->done.finish(Error{Error::Kind::Contended, "the database has restarted"});
}

void Committer::deliver(const Jobs &jobs, const JournalEntry &entry, Instant sentAt)
{
    OutcomeDealer dealer(entry, sentAt);
    std::vector<std::pair<Job *, Result<UnitOutcome>>> finished;
    finished.reserve(jobs.size());
    Jobs left;
    for (Job *job : jobs) {
        if (std::optional<UnitOutcome> outcome = dealer.deal(*job->unit)) {
            // Another unit's claim may need these segments, so none resumes before all are kept.
            noteAppends(*job->unit, *outcome);
            finished.emplace_back(job, std::move(*outcome));
        } else if (std::exchange(job->triesExpress, false)) {
            left.push_back(job);
        } else {
            finished.emplace_back(job, Error::internal("a commit gave no verdict on a request"));
        }
    }
    requeue(left);
    onEntry(entry);
    if (entry.seq != 0)
        m_tail.ringBell();

    for (auto &[job, outcome] : finished) {
        if (outcome && outcome->isDone())
            countWrites(m_context.meters, *job->unit, *outcome);
        job->done.finish(std::move(outcome));
    }
}

void Committer::noteAppends(const Unit &unit, const UnitOutcome &outcome)
{
    for (std::size_t i = 0; i < unit.appends.size(); ++i) {
        const Append &append = unit.appends[i];
        const AppendOutcome &appended = outcome.appends[i];
        if (appended.verdict != Verdict::Done)
            continue;
        PlacedSegment placed{.first = appended.first, .writtenAt = appended.writtenAt};
        for (const SegmentPtr &segment : append.segments) {
            placed.segment = segment;
            m_segments.put(appended.partitionId, placed);
            placed.first = placed.end();
        }
        if (!append.delayed.empty())
            onDelayed(shortestWait(append.delayed, appended.writtenAt));
    }
}

} // namespace laneway
