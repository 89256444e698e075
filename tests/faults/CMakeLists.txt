laneway_tests(faults
    SOURCES
        tst_connections.cpp tst_deployments.cpp tst_kill.cpp tst_outage.cpp tst_rowlock.cpp tst_shutdown.cpp
        tst_spool.cpp tst_startup.cpp databaserelay.cpp pushload.cpp
    LIBRARIES laneway_testsupport)

set(run "${LANEWAY_NODE}" "${LANEWAY_WEB_DIR}/scripts/run.js")
foreach(suite IN ITEMS availability checker guarantees)
    add_test(NAME faults.${suite} COMMAND ${run} "${CMAKE_CURRENT_SOURCE_DIR}/${suite}.test.ts")
endforeach()
# Every kind of fault once.
add_test(NAME faults.round
    COMMAND ${run} "${CMAKE_CURRENT_SOURCE_DIR}/harness/faults.ts" --seed 1 --encrypt)
set_tests_properties(faults.availability faults.round PROPERTIES TIMEOUT 300
    ENVIRONMENT "LANEWAY_BUILT_BROKER=$<TARGET_FILE:lanewayd>")
