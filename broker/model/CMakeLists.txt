laneway_library(model
    SOURCES ackrule.cpp idhash.cpp json.cpp jsonscanner.cpp jsonwriter.cpp names.cpp
            queueoptions.cpp subscription.cpp text.cpp timestamp.cpp uuid.cpp
    PRIVATE simdjson::simdjson PkgConfig::xxhash)
target_compile_definitions(laneway_model PUBLIC LANEWAY_VERSION="${PROJECT_VERSION}")
