find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto SSL)

laneway_library(store
    SOURCES commit.cpp connection.cpp journal.cpp keyring.cpp pool.cpp pooler.cpp rows.cpp
            schema.cpp segment.cpp segmentcipher.cpp statement.cpp
    USES model
    PUBLIC Qt6::Core QCoro6::Coro
    PRIVATE OpenSSL::Crypto PkgConfig::libpq PkgConfig::zstd OpenSSL::SSL)

file(GLOB sql_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sql/*/*.sql")
qt_add_resources(laneway_store sql PREFIX /sql BASE "${PROJECT_SOURCE_DIR}/sql" FILES ${sql_files})
