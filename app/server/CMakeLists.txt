laneway_library(server
    SOURCES databaseaddress.cpp logging.cpp process.cpp settings.cpp settingstable.cpp
    USES model http
    PRIVATE CLI11::CLI11 PkgConfig::libpq)
laneway_precompile(laneway_server <QCoroTask> <QHostAddress>)

if(TARGET laneway_api)
    target_link_libraries(laneway_server PUBLIC laneway_api)
    add_executable(lanewayd main.cpp)
else()
    target_include_directories(laneway_server PUBLIC "${PROJECT_SOURCE_DIR}/broker")
    add_library(lanewayd OBJECT main.cpp)
endif()
target_link_libraries(lanewayd PRIVATE laneway_server laneway_localcell)
