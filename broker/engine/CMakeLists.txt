laneway_library(engine
    SOURCES catalog.cpp core.cpp engine.cpp mint.cpp segmentcache.cpp transactor.cpp
            ack/acker.cpp ack/ackplanner.cpp ack/cursorstate.cpp
            cell/journaltail.cpp cell/upkeep.cpp
            commit/attempts.cpp commit/committer.cpp commit/unitoutcome.cpp commit/writer.cpp
            pop/claimer.cpp pop/groups.cpp pop/popper.cpp pop/readyset.cpp pop/scopes.cpp
            pop/sifter.cpp pop/waitroom.cpp
            push/cuckoofilter.cpp push/deduplicator.cpp push/idfilter.cpp push/pusher.cpp
            support/alarms.cpp support/keylocks.cpp
    USES model store)
laneway_precompile(laneway_engine <QCoroTask> <QSocketNotifier> <QThread> <random>)

add_subdirectory(meters)
add_subdirectory(movers)
