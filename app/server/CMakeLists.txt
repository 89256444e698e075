laneway_library(server
    SOURCES bindings.cpp cellkeys.cpp containers.cpp databaseaddress.cpp gatewayhost.cpp
            gatewaysettings.cpp host.cpp logging.cpp process.cpp settings.cpp settingstable.cpp
            accountsettings.cpp
    USES model auth localcell http api gateway demo
    PRIVATE CLI11::CLI11 PkgConfig::libpq)
laneway_precompile(laneway_server <QCoroTask> <QHostAddress>)

add_executable(lanewayd main.cpp)
target_link_libraries(lanewayd PRIVATE laneway_server)

# Most of what a request allocates is freed on another thread, which glibc's allocator does slowly.
# Sanitizers bring their own.
if(NOT LANEWAY_SANITIZE)
    find_library(MIMALLOC mimalloc REQUIRED)
    target_link_libraries(lanewayd PRIVATE -Wl,--push-state,--no-as-needed ${MIMALLOC} -Wl,--pop-state)
endif()
