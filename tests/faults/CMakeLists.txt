laneway_tests(faults
    SOURCES
        tst_connections.cpp tst_deployments.cpp tst_kill.cpp tst_outage.cpp tst_rowlock.cpp tst_shutdown.cpp
        tst_spool.cpp tst_startup.cpp databaserelay.cpp pushload.cpp
    LIBRARIES laneway_testsupport)
