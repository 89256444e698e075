add_test(NAME docs.links COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_links.py")
set_tests_properties(docs.links PROPERTIES TIMEOUT 300)
