#pragma once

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
    struct Traffic {
        std::int64_t pushed = 0;
        std::int64_t processed = 0;
    };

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
        onForget();
    }

    const EngineOptions options;
    const DatabaseOptions database;
    const Uuid brokerId;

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
    /// By tenant, since the last heartbeat.
    std::map<Uuid, Traffic> traffic;
};

} // namespace laneway
