set(targets fuzztarget.cpp httptarget.cpp importtarget.cpp jsontarget.cpp storedtargets.cpp
            timetarget.cpp tokentarget.cpp ../unit/jsongrammar.cpp)
set(layers laneway_auth laneway_client laneway_gateway laneway_http laneway_ops)

if(NOT LANEWAY_SANITIZE MATCHES "fuzzer-no-link")
    laneway_tests(fuzz SOURCES entry.cpp tst_targets.cpp ${targets} LIBRARIES ${layers})
    return()
endif()

# The parsers are named one by one, because their libraries take ten times as long to instrument.
set(parsers
    app/client/replyparser.cpp app/gateway/accounts/browser.cpp
    broker/http/browserguard.cpp broker/http/framer.cpp broker/http/request.cpp
    broker/http/requesthead.cpp broker/http/target.cpp
    broker/ops/browse/namedzone.cpp broker/ops/spool/spoolrecord.cpp broker/ops/typedtime.cpp
    broker/ops/transfer/csv.cpp broker/ops/transfer/exportwriter.cpp
    broker/ops/transfer/importcsv.cpp broker/ops/transfer/importfile.cpp
    broker/ops/transfer/importjson.cpp
    broker/store/keyring.cpp broker/store/segment.cpp)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
list(TRANSFORM parsers PREPEND "${PROJECT_SOURCE_DIR}/")
add_executable(laneway_fuzz entry.cpp ${targets} ${parsers})
set_target_properties(laneway_fuzz PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_include_directories(laneway_fuzz PRIVATE ..)
foreach(layer IN LISTS layers)
    target_include_directories(laneway_fuzz PRIVATE
        $<TARGET_PROPERTY:${layer},INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()
target_link_libraries(laneway_fuzz PRIVATE
    laneway_auth OpenSSL::Crypto Qt6::Network QCoro6::Coro PkgConfig::zstd ${CSV_LIBRARY})
target_link_options(laneway_fuzz PRIVATE -fsanitize=fuzzer)
