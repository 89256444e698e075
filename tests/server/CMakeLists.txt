laneway_tests(server
    SOURCES tst_settings.cpp tst_tenancy.cpp
    LIBRARIES laneway_server laneway_testsupport)
# The manual is checked against the table of settings.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/docs/configuration.md"
                 "${PROJECT_BINARY_DIR}/tests/bin/configuration.md" SYMBOLIC)
