laneway_library(server
    SOURCES databaseaddress.cpp logging.cpp process.cpp settings.cpp settingstable.cpp
    USES model http api
    PRIVATE CLI11::CLI11 PkgConfig::libpq)
laneway_precompile(laneway_server <QCoroTask> <QHostAddress>)

add_executable(lanewayd main.cpp)
target_link_libraries(lanewayd PRIVATE laneway_server laneway_localcell)
