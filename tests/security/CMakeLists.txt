string(REPLACE "," "+" sanitizers "${LANEWAY_SANITIZE}")
foreach(name IN ITEMS budget databasetls https secrets)
    add_test(NAME security.${name} COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
endforeach()
# Sanitizers take far more memory than the cap allows.
add_test(NAME security.memory
    COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/memory.py" --clients 48 --body-mb 12
            --seconds 0.7 --cap-mb $<IF:$<BOOL:${sanitizers}>,0,512>)

get_property(names DIRECTORY PROPERTY TESTS)
set_tests_properties(${names} PROPERTIES TIMEOUT 300
    ENVIRONMENT "LANEWAY_TEST_BROKER=$<TARGET_FILE:lanewayd>;LANEWAY_TEST_LANECTL=$<TARGET_FILE:lanectl>")
