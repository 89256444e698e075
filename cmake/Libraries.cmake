# The layers, lowest first. A library may use only those listed before it.
set(LANEWAY_LAYERS
    model auth localcell store engine ops http api client gateway demo server keychain cli desktop)

# Headers that nearly every source using Qt includes.
set(LANEWAY_COMMON_HEADERS
    <algorithm> <chrono> <coroutine> <deque> <functional> <map> <memory> <optional> <span>
    <string> <unordered_map> <variant> <vector>
    <QCoreApplication> <QDebug> <QLoggingCategory> <QObject> <QTimer>)

# laneway_library(<name> SOURCES <file>... [USES <layer>...] [PUBLIC <lib>...] [PRIVATE <lib>...])
#
# Makes the static library laneway_<name> from the current folder. Its headers are included as
# "<name>/file.h", and only a target that links the library can find them.
function(laneway_library name)
    cmake_parse_arguments(arg "" "" "SOURCES;USES;PUBLIC;PRIVATE" ${ARGN})
    list(FIND LANEWAY_LAYERS ${name} rank)
    if(rank EQUAL -1)
        message(FATAL_ERROR "${name} is not listed in LANEWAY_LAYERS")
    endif()

    add_library(laneway_${name} STATIC ${arg_SOURCES})
    foreach(layer IN LISTS arg_USES)
        list(FIND LANEWAY_LAYERS ${layer} used_rank)
        if(used_rank EQUAL -1 OR used_rank GREATER_EQUAL rank)
            message(FATAL_ERROR "${name} may not use ${layer}: see LANEWAY_LAYERS")
        endif()
        target_link_libraries(laneway_${name} PUBLIC laneway_${layer})
    endforeach()
    target_link_libraries(laneway_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

    set(include_root "${PROJECT_BINARY_DIR}/include/${name}")
    file(MAKE_DIRECTORY "${include_root}")
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/${name}" SYMBOLIC)
    target_include_directories(laneway_${name} PUBLIC "${include_root}")
endfunction()

# laneway_precompile(<target> [<header>...]): precompiles the common headers and those given.
function(laneway_precompile target)
    target_precompile_headers(${target} PRIVATE ${LANEWAY_COMMON_HEADERS} ${ARGN})
endfunction()
