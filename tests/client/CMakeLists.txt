add_subdirectory("${PROJECT_SOURCE_DIR}/examples/cpp" examples)

add_executable(stream_worker streamworker.cpp)
target_link_libraries(stream_worker PRIVATE Laneway::client)
set_target_properties(stream_worker produce_consume revenue_stream PROPERTIES
    COMPILE_OPTIONS -O0 RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

laneway_tests(client
    SOURCES ../cli/fakeserver.cpp clientfixture.cpp tst_examples.cpp tst_messaging.cpp
            tst_rules.cpp tst_streams.cpp tst_transport.cpp
    LIBRARIES Laneway::client laneway_streamrules laneway_testsupport Qt6::Network)
add_dependencies(test_client revenue_stream stream_worker)

set(example_flags "")
if(LANEWAY_SANITIZE)
    set(example_flags -fsanitize=${LANEWAY_SANITIZE})
endif()
set_property(SOURCE tst_examples.cpp PROPERTY COMPILE_DEFINITIONS
    EXAMPLES_PATH="${PROJECT_SOURCE_DIR}/examples" EXAMPLE_FLAGS="${example_flags}"
    CMAKE_PATH="${CMAKE_COMMAND}" NODE_PATH="${LANEWAY_NODE}" PYTHON_PATH="${python}")
