#pragma once

#include "engine/commit/unitoutcome.h"
#include "engine/commit/writer.h"
#include "engine/segmentcache.h"

#include <deque>

namespace laneway {

/// Group commit without a timer: an idle writer sends what has gathered at once, and what arrives
/// meanwhile forms the next commit.
///
/// Under load, half the writers take appends and half take claims and acks. Each kind then waits
/// for the disk while the other works, and a free writer cannot cut either into small commits.
class Committer
{
public:
    Committer(Context &context, JournalTail &tail, SegmentCache &segments);

    /// Called with each commit that landed, before its units' callers resume.
    std::function<void(const JournalEntry &)> onEntry;
    /// Called with the shortest wait among the delayed messages of each append that landed.
    std::function<void(std::chrono::milliseconds)> onDelayed;
    /// Called just before a commit is put together: the last moment to join it.
    std::function<void()> onGather;

    /// The caller holds the locks of the partitions that it appends to, and
    /// keeps the unit alive. Fails as Contended if `epoch`, in which it was planned, has passed.
    /// A patient unit may go alone and wait a little for rows that are locked.
    QCoro::Task<Result<UnitOutcome>> commit(const Unit &unit, int epoch, bool isPatient = false);

    /// Makes sure that onGather is called soon.
    void requestGather();
    /// Whether an append and a claim that are made now will share a commit.
    [[nodiscard]] bool isQuiet() const;

private:
    struct Job {
        const Unit *unit = nullptr;
        int epoch = 0;
        bool isPatient = false;
        bool triesExpress = false;
        /// The most units that it may share a commit with. Halving it corners one that fails.
        std::size_t company = 0;
        Completion<Result<UnitOutcome>> done;
    };
    using Jobs = std::vector<Job *>;

    /// The kinds of unit that a commit takes.
    struct Kinds {
        bool appends = false;
        bool cursors = false;
    };

    [[nodiscard]] Kinds kindsWithRoom() const;
    void gather();
    Jobs takeBatch(Kinds kinds);
    QCoro::Task<> send(Writer *writer, Jobs jobs);
    void deliver(const Jobs &jobs, const JournalEntry &entry, Instant sentAt);
    void noteAppends(const Unit &unit, const UnitOutcome &outcome);
    void requeue(const Jobs &jobs);

    Context &m_context;
    JournalTail &m_tail;
    SegmentCache &m_segments;
    QObject m_receiver;
    std::vector<std::unique_ptr<Writer>> m_writers;
    std::vector<Writer *> m_idle;
    std::deque<Job *> m_queue;
    int m_appendsInFlight = 0;
    int m_cursorsInFlight = 0;
    bool m_isGatherPosted = false;
    bool m_hasPatientInFlight = false;
};

} // namespace laneway
