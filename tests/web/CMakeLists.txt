# One test, web.<suite>, for each <suite>.test.ts.
file(GLOB suites CONFIGURE_DEPENDS *.test.ts)
foreach(file IN LISTS suites)
    get_filename_component(suite "${file}" NAME_WE)
    add_test(NAME web.${suite}
        COMMAND "${LANEWAY_NODE}" "${LANEWAY_WEB_DIR}/scripts/run.js" "${file}")
    # A browser needs a core to itself.
    set_tests_properties(web.${suite} PROPERTIES TIMEOUT 300 RESOURCE_LOCK browser
        ENVIRONMENT "LANEWAY_BUILT_BROKER=$<TARGET_FILE:lanewayd>")
endforeach()
