laneway_tests(timers
    SOURCES tst_aging.cpp tst_applications.cpp tst_firing.cpp tst_routes.cpp tst_shovel.cpp
    LIBRARIES laneway_testsupport PkgConfig::zstd)
# The tests give a role the grants that this page lists.
target_compile_definitions(test_timers PRIVATE SQL_PAGE_PATH="${PROJECT_SOURCE_DIR}/docs/sql.md")
