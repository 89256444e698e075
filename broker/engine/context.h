#pragma once

#include "engine/meters/meters.h"
#include "engine/options.h"
#include "engine/support/alarms.h"
#include "engine/support/keylocks.h"
#include "engine/support/tasks.h"
#include "store/pool.h"

#include <functional>
#include <map>

namespace laneway {

/// What the parts of the engine share. All of it belongs to the engine's thread.
struct Context {
    Context(EngineOptions engineOptions, DatabaseOptions databaseOptions, const Uuid &id)
        : options(std::move(engineOptions)),
          database(std::move(databaseOptions)),
          brokerId(id),
          messagePool(database, std::max(database.poolSize / 2, 1)),
          adminPool(database, std::max(database.poolSize - database.poolSize / 2, 1)),
          backgroundPool(database, 2)
    {
    }

    /// Call with pg_postmaster_start_time() on each new connection that caches depend on. A
    /// different server may have lost commits, and given their offsets to others.
    void noteServer(Timestamp startedAt)
    {
        if (std::exchange(serverStartedAt, startedAt).value_or(startedAt) != startedAt)
            forget();
    }

    /// Drops all that was learnt from the database.
    void forget()
    {
        ++epoch;
        switchesSeq = 0;
        onForget();
    }

    /// Call with the switch as it stood at that number of laneway.announce().
    void notePopMaintenance(bool isOn, std::int64_t seq)
    {
        if (seq < switchesSeq)
            return;
        switchesSeq = seq;
        if (!std::exchange(isPopMaintenance, isOn) && isOn)
            onPopMaintenance();
    }

    const EngineOptions options;
    const DatabaseOptions database;
    const Uuid brokerId;

    Meters meters;
    Alarms alarms;
    KeyLocks locks;
    Background background;
    Pool messagePool;
    Pool adminPool;
    Pool backgroundPool;

    /// Rises with each forget(). Work that was planned in an earlier epoch is planned again.
    int epoch = 0;
    std::function<void()> onForget;
    std::optional<Timestamp> serverStartedAt;

    bool isPopMaintenance = false;
    std::int64_t switchesSeq = 0;
    std::function<void()> onPopMaintenance;
};

} // namespace laneway
