add_library(laneway_uidriver STATIC consoledriver.cpp)
target_include_directories(laneway_uidriver PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(laneway_uidriver PUBLIC laneway_desktop Qt6::Test)
target_compile_options(laneway_uidriver PRIVATE -O0)

add_executable(laneway_screenshots screenshots.cpp)
set_target_properties(laneway_screenshots PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_link_libraries(laneway_screenshots PRIVATE laneway_uidriver)
target_compile_options(laneway_screenshots PRIVATE -O0)

file(GLOB suites CONFIGURE_DEPENDS tst_*.cpp)
laneway_tests(ui
    SOURCES consolefixture.cpp profilefixture.cpp ${suites}
    LIBRARIES laneway_testsupport laneway_uidriver Qt6::DBus Qt6::Network)
target_compile_definitions(test_ui PRIVATE LANEWAY_PATH="$<TARGET_FILE:laneway>")
add_dependencies(test_ui laneway)

add_subdirectory(bench)
