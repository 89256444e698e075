find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

laneway_find_python(python yaml)

add_library(laneway_testmain STATIC support/testmain.cpp)
target_include_directories(laneway_testmain PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(laneway_testmain PUBLIC Qt6::Test)

# laneway_tests(<name> SOURCES tst_<suite>.cpp... [<other source>...] LIBRARIES <lib>...)
#
# Makes the executable test_<name>, and one CTest test <name>.<suite> for each tst_ file.
# A suite that calls brokers also fails if a reply departs from resources/openapi.yaml.
function(laneway_tests name)
    cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(test_${name} ${arg_SOURCES})
    set_target_properties(test_${name} PROPERTIES
        AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
    # AUTOMOC does not notice that a glob has found another file.
    file(REMOVE "${CMAKE_CURRENT_BINARY_DIR}/test_${name}_autogen/timestamp")
    target_link_libraries(test_${name} PRIVATE laneway_testmain ${arg_LIBRARIES})
    # Test code is compiled often and runs briefly.
    target_compile_options(test_${name} PRIVATE -O0)
    laneway_precompile(test_${name} <QTest>)
    set(runner)
    if(laneway_testsupport IN_LIST arg_LIBRARIES)
        set(runner "${python}" -B "${PROJECT_SOURCE_DIR}/tests/openapi/check_suite.py")
    endif()
    foreach(source IN LISTS arg_SOURCES)
        if(source MATCHES "tst_([a-z0-9]+)\\.cpp$")
            add_test(NAME ${name}.${CMAKE_MATCH_1}
                     COMMAND ${runner} $<TARGET_FILE:test_${name}> ${CMAKE_MATCH_1})
            set_tests_properties(${name}.${CMAKE_MATCH_1} PROPERTIES TIMEOUT 300)
        endif()
    endforeach()
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(fuzz)
add_subdirectory(http)
add_subdirectory(localcell)
add_subdirectory(server)
add_subdirectory(cli)
add_subdirectory(client)
add_subdirectory(api)
add_subdirectory(demo)
add_subdirectory(openapi)
add_subdirectory(gateway)
add_subdirectory(faults)
add_subdirectory(security)
add_subdirectory(web)
add_subdirectory(packaging)
add_subdirectory(docs)
add_subdirectory(bench)
if(LANEWAY_DESKTOP)
    add_subdirectory(ui)
endif()
