find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
laneway_library(gateway
    SOURCES ${sources}
    USES model auth store engine ops http client
    PRIVATE QCoro6::Core OpenSSL::Crypto)

file(GLOB sql_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sql/gateway/*/*.sql")
qt_add_resources(laneway_gateway gateway_sql
    PREFIX /sql BASE "${PROJECT_SOURCE_DIR}/sql" FILES ${sql_files})

qt_add_resources(laneway_gateway account_pages PREFIX /accounts BASE "${PROJECT_SOURCE_DIR}"
    FILES "${CMAKE_CURRENT_SOURCE_DIR}/accounts/pages.css" "${PROJECT_SOURCE_DIR}/resources/theme.json"
          "${PROJECT_SOURCE_DIR}/resources/icons/logo.svg")
# Signing in waits for scrypt and the database, so optimising it would only slow the build.
file(GLOB account_sources accounts/*.cpp)
set_source_files_properties(${account_sources} PROPERTIES COMPILE_OPTIONS -O0)
