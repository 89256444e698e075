laneway_tests(cli
    SOURCES fakeserver.cpp lanectl.cpp shell.cpp tst_bench.cpp tst_commandline.cpp tst_contexts.cpp
            tst_histogram.cpp tst_httpconnection.cpp tst_messages.cpp tst_operating.cpp
            tst_payload.cpp tst_processes.cpp tst_replyparser.cpp tst_verifier.cpp tst_workload.cpp
    LIBRARIES laneway_cli laneway_localcell laneway_testsupport Qt6::Network PkgConfig::libpq
              PkgConfig::zstd)
target_compile_definitions(test_cli PRIVATE LANECTL_PATH="$<TARGET_FILE:lanectl>")
configure_file(queenctl-script "${PROJECT_BINARY_DIR}/tests/bin/queenctl-script" COPYONLY)
add_dependencies(test_cli lanectl)
