set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Line tables are enough for profiles and backtraces, and cost little build time.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")

# A designated initialiser may leave fields at their defaults.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# GCC 14 warns about a branch that cannot be taken when a long literal is added to a std::string.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
    add_compile_options(-Wno-array-bounds -Wno-stringop-overflow)
endif()
if(LANEWAY_WERROR)
    add_compile_options(-Werror)
endif()
if(LANEWAY_SANITIZE)
    add_compile_options(-fsanitize=${LANEWAY_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${LANEWAY_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE)
    # ccache needs this leeway to cache code that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
        "${CCACHE}")
endif()

if(LANEWAY_TESTS)
    # Qt Test passes the checkout's path in two macros, which would keep ccache from sharing the
    # tests' objects between checkouts.
    find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
    set_property(TARGET Qt6::Test PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)
endif()
