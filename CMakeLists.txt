cmake_minimum_required(VERSION 3.22)
project(Laneway VERSION 0.1.0 DESCRIPTION "A message broker on PostgreSQL" LANGUAGES CXX)

option(LANEWAY_TESTS "Build the tests and benchmarks" ON)
option(LANEWAY_WERROR "Treat compiler warnings as errors" OFF)
set(LANEWAY_DESKTOP AUTO CACHE STRING
    "Build the desktop console: ON, OFF, or AUTO for where its packages are installed")
set(LANEWAY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(CompilerSettings)
include(Libraries)
include(Python)
include(WebConsole)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Network HttpServer)
find_package(QCoro6 REQUIRED COMPONENTS Coro Core)
find_package(CLI11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(PkgConfig REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq>=14)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# AUTO is decided at every configuration, so installing the packages later brings the console.
set(desktop_components Charts DBus Quick Widgets)
if(LANEWAY_DESKTOP STREQUAL "AUTO")
    find_package(Qt6 6.4 QUIET COMPONENTS Core OPTIONAL_COMPONENTS ${desktop_components})
    if(NOT TARGET Qt6::Charts OR NOT TARGET Qt6::Quick)
        set(LANEWAY_DESKTOP OFF)
    endif()
elseif(LANEWAY_DESKTOP)
    find_package(Qt6 6.4 REQUIRED COMPONENTS ${desktop_components})
endif()

add_subdirectory(broker)
add_subdirectory(app)

if(LANEWAY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
