#pragma once

#include "engine/ack/acker.h"
#include "engine/cell/upkeep.h"
#include "engine/meters/recorder.h"
#include "engine/movers/movers.h"
#include "engine/pop/popper.h"
#include "engine/push/pusher.h"
#include "engine/transactor.h"

namespace laneway {

/// The parts of the engine, joined together. It is made, used and destroyed on the engine's thread.
struct Core {
    Core(const EngineOptions &options, DatabaseOptions database);

    QCoro::Task<Result<>> start();
    void stopWaiting();
    QCoro::Task<> stop();

    Context context;
    Uuid cellId;
    PartitionIds partitionIds;
    Catalog catalog{context};
    SegmentCache segments{context};
    JournalTail tail{context};
    Committer committer{context, tail, segments};
    Sifter sifter{context, committer, segments};
    Upkeep upkeep{context, tail, sifter};
    Recorder recorder{context};

    Deduplicator deduplicator{context};
    Pusher pusher{context, catalog, committer, deduplicator, segments};
    AckPlanner planner{context, segments};
    Acker acker{context, committer, planner};
    Movers movers{context, pusher};
    Transactor transactor{context, catalog, committer, deduplicator, planner};

    WaitRoom room;
    Groups groups{context, committer, room};
    Scopes scopes{context, catalog, groups};
    Claimer claimer{context, committer, groups, segments, planner, sifter};
    Popper popper{context, tail, scopes, groups, claimer, room};

private:
    QCoro::Task<Result<>> join();
    void apply(const JournalEntry &entry);
    void forgetAll();
    /// Gives back the memory of caches that are no longer in use.
    QCoro::Task<> keepTrimming();

    bool m_isWanted = true;
    bool m_hasJoined = false;
};

} // namespace laneway
