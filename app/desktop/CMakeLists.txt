file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")

laneway_library(desktop
    SOURCES ${sources}
    USES model client server keychain
    PUBLIC Qt6::Quick Qt6::Widgets
    PRIVATE Qt6::Charts Qt6::DBus)
set_target_properties(laneway_desktop PROPERTIES AUTOMOC ON)
# The time goes in Qt's own code.
target_compile_options(laneway_desktop PRIVATE -O1)
laneway_precompile(laneway_desktop
    <QAbstractListModel> <QColor> <QJsonArray> <QJsonDocument> <QJsonObject> <QQmlEngine>)

# The QML module Laneway holds the C++ types. Its generated source includes headers by bare name.
foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" DIRECTORY)
    target_include_directories(laneway_desktop PRIVATE "${folder}")
endforeach()
qt_add_qml_module(laneway_desktop
    URI Laneway VERSION 1.0 DEPENDENCIES QtQuick
    OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/qml/Laneway"
    RESOURCE_PREFIX /qt-project.org/imports
    NO_PLUGIN NO_LINT NO_CACHEGEN NO_IMPORT_SCAN)

# The QML is embedded as text. The engine compiles and caches it at the first start.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS
    "${PROJECT_SOURCE_DIR}/qml/*.qml" "${PROJECT_SOURCE_DIR}/qml/qmldir"
    "${PROJECT_SOURCE_DIR}/resources/icons/*.svg")
qt_add_resources(laneway_desktop desktop PREFIX / BASE "${PROJECT_SOURCE_DIR}"
    FILES ${embedded} "${PROJECT_SOURCE_DIR}/resources/actions.json"
          "${PROJECT_SOURCE_DIR}/resources/theme.json")

add_executable(laneway main.cpp)
target_link_libraries(laneway PRIVATE laneway_desktop)
target_compile_definitions(laneway PRIVATE LANEWAY_VERSION="${PROJECT_VERSION}")
