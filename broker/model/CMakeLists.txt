laneway_library(model
    SOURCES json.cpp jsonscanner.cpp jsonwriter.cpp text.cpp
    PRIVATE simdjson::simdjson PkgConfig::xxhash)
target_compile_definitions(laneway_model PUBLIC LANEWAY_VERSION="${PROJECT_VERSION}")
