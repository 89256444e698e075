add_test(NAME packaging.files COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_files.py")
set_tests_properties(packaging.files PROPERTIES TIMEOUT 300 ENVIRONMENT
    "LANEWAY_TEST_BUILD=${PROJECT_BINARY_DIR};LANEWAY_TEST_BROKER=$<TARGET_FILE:lanewayd>")

find_program(PROMTOOL promtool)
add_test(NAME packaging.alerts COMMAND promtool test rules "${CMAKE_CURRENT_SOURCE_DIR}/alerts.yml")
if(NOT PROMTOOL)
    set_tests_properties(packaging.alerts PROPERTIES DISABLED ON)
endif()
