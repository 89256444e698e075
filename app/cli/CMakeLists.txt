file(GLOB command_sources CONFIGURE_DEPENDS commands/*.cpp)
list(APPEND command_sources
    cell.cpp command.cpp commandline.cpp contexts.cpp invocation.cpp output.cpp reads.cpp writes.cpp
    yamlfile.cpp gatewaydatabase.cpp signin.cpp)

laneway_library(cli
    SOURCES ${command_sources} document.cpp input.cpp interrupt.cpp table.cpp terminal.cpp
            bench/brokertarget.cpp bench/histogram.cpp bench/payload.cpp bench/processes.cpp
            bench/replyreader.cpp bench/report.cpp bench/shape.cpp bench/verifier.cpp
            bench/workload.cpp
    USES model auth client gateway keychain
    PRIVATE CLI11::CLI11 simdjson::simdjson PkgConfig::yaml Qt6::Network)
# Tables of strings are slow to optimise, and these files mostly wait for the broker.
set_source_files_properties(${command_sources} PROPERTIES COMPILE_OPTIONS -O0)

add_executable(lanectl main.cpp)
target_link_libraries(lanectl PRIVATE laneway_cli)
