laneway_library(model
    SOURCES ackrule.cpp envelope.cpp idhash.cpp json.cpp jsonscanner.cpp jsonwriter.cpp
            messagefilter.cpp names.cpp origin.cpp queueoptions.cpp subscription.cpp text.cpp
            timestamp.cpp uuid.cpp
    PRIVATE simdjson::simdjson PkgConfig::xxhash)
target_compile_definitions(laneway_model PUBLIC LANEWAY_VERSION="${PROJECT_VERSION}")
