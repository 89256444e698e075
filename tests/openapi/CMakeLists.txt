laneway_tests(openapi SOURCES tst_routes.cpp LIBRARIES laneway_testsupport laneway_api)

foreach(name IN ITEMS checker tour tenancy)
    add_test(NAME openapi.${name} COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
    set_tests_properties(openapi.${name} PROPERTIES
        TIMEOUT 300 ENVIRONMENT "LANEWAY_TEST_BROKER=$<TARGET_FILE:lanewayd>")
endforeach()
