add_executable(laneway_console_bench
    main.cpp parts.cpp programparts.cpp stallmeter.cpp stallparts.cpp)
set_target_properties(laneway_console_bench PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_link_libraries(laneway_console_bench PRIVATE laneway_testsupport laneway_uidriver)
target_compile_options(laneway_console_bench PRIVATE -O0)
