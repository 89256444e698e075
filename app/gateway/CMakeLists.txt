file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
laneway_library(gateway
    SOURCES ${sources}
    USES model auth store engine ops http client
    PRIVATE QCoro6::Core)

file(GLOB sql_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sql/gateway/*/*.sql")
qt_add_resources(laneway_gateway gateway_sql
    PREFIX /sql BASE "${PROJECT_SOURCE_DIR}/sql" FILES ${sql_files})
