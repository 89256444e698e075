set(command_sources commandline.cpp commands/bench.cpp commands/token.cpp commands/version.cpp)

laneway_library(cli
    SOURCES ${command_sources} interrupt.cpp table.cpp
            bench/brokertarget.cpp bench/histogram.cpp bench/payload.cpp bench/processes.cpp
            bench/replyreader.cpp bench/report.cpp bench/shape.cpp bench/verifier.cpp
            bench/workload.cpp
    USES model auth client
    PRIVATE CLI11::CLI11 simdjson::simdjson)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(${command_sources} PROPERTIES COMPILE_OPTIONS -O1)

add_executable(lanectl main.cpp)
target_link_libraries(lanectl PRIVATE laneway_cli)
