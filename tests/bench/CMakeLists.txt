pkg_check_modules(peer_clients REQUIRED IMPORTED_TARGET hiredis libnats librabbitmq)

add_executable(laneway_bench
    benchdatabase.cpp chart.cpp comparison.cpp consolebench.cpp gatewaytarget.cpp lanewaydtarget.cpp
    largecell.cpp main.cpp opsbench.cpp sqlconnection.cpp summary.cpp tabletarget.cpp
    timedclient.cpp timerbench.cpp
    peers/natstarget.cpp peers/peerserver.cpp peers/rabbittarget.cpp peers/redistarget.cpp
    scale/backlogs.cpp scale/crowds.cpp scale/longruns.cpp scale/rig.cpp scale/scalebench.cpp)
target_include_directories(laneway_bench PRIVATE .)
laneway_precompile(laneway_bench <QCoroTask> <QProcess>)
set_target_properties(laneway_bench PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_link_libraries(laneway_bench PRIVATE
    laneway_cli laneway_localcell laneway_testsupport CLI11::CLI11 PkgConfig::libpq
    PkgConfig::peer_clients Qt6::Network)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
