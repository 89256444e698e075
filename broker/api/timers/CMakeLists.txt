target_sources(laneway_api PRIVATE timerops.cpp timerpayload.cpp timerroutes.cpp)
target_link_libraries(laneway_api PRIVATE PkgConfig::zstd)
