laneway_tests(gateway SOURCES tst_rules.cpp LIBRARIES laneway_gateway)
add_dependencies(test_gateway laneway_api)
target_compile_definitions(test_gateway PRIVATE
    LANEWAY_OPENAPI_JSON="${PROJECT_BINARY_DIR}/broker/api/openapi.json")

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "gateway.\\1" name "${script}")
    add_test(NAME ${name} COMMAND "${python}" -B "${script}")
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
        "LANEWAY_TEST_BROKER=$<TARGET_FILE:lanewayd>;LANEWAY_TEST_LANECTL=$<TARGET_FILE:lanectl>")
endforeach()
