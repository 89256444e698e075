# The public client. It is a shared library that exports only laneway::client, so its users see
# neither Qt nor the broker's classes.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The streams' rules, which do no I/O. The tests also link them directly.
add_library(laneway_streamrules OBJECT streams/cycle.cpp streams/windows.cpp)
target_include_directories(laneway_streamrules PUBLIC include .)
target_link_libraries(laneway_streamrules PUBLIC laneway_model)

add_library(laneway_clientlib SHARED
    calls.cpp client.cpp connection.cpp consumer.cpp encoding.cpp json.cpp producer.cpp
    transaction.cpp transport.cpp workers.cpp
    streams/gates.cpp streams/runner.cpp streams/stream.cpp)
add_library(Laneway::client ALIAS laneway_clientlib)
target_include_directories(laneway_clientlib PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(laneway_clientlib PUBLIC cxx_std_20)
target_link_libraries(laneway_clientlib PRIVATE laneway_streamrules laneway_client Qt6::Network)
target_link_options(laneway_clientlib PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(laneway_clientlib laneway_streamrules PROPERTIES CXX_VISIBILITY_PRESET hidden)
set_target_properties(laneway_clientlib PROPERTIES
    OUTPUT_NAME laneway-client EXPORT_NAME client
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Laneway")
write_basic_package_version_file(LanewayConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS laneway_clientlib EXPORT Laneway LIBRARY COMPONENT client-dev)
install(DIRECTORY include/laneway TYPE INCLUDE COMPONENT client-dev)
install(EXPORT Laneway FILE LanewayConfig.cmake NAMESPACE Laneway:: DESTINATION "${package_dir}"
        COMPONENT client-dev)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/LanewayConfigVersion.cmake" DESTINATION "${package_dir}"
        COMPONENT client-dev)
