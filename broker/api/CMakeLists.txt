laneway_library(api
    SOURCES broker.cpp consoleroutes.cpp input.cpp openapiroutes.cpp router.cpp statusroutes.cpp
            messages/ackitem.cpp messages/ackroutes.cpp messages/configureroutes.cpp
            messages/envelopeinput.cpp messages/poproutes.cpp messages/pushitems.cpp messages/pushroutes.cpp
            messages/transactionroutes.cpp
    USES model auth store engine ops http)
laneway_precompile(laneway_api <QCoroTask> <QSocketNotifier> <QThread> <random>)

laneway_find_python(python yaml)
set(openapi_yaml "${PROJECT_SOURCE_DIR}/resources/openapi.yaml")
set(openapi_json "${CMAKE_CURRENT_BINARY_DIR}/openapi.json")
set(converter "${PROJECT_SOURCE_DIR}/scripts/yaml-to-json.py")
add_custom_command(OUTPUT "${openapi_json}" DEPENDS "${openapi_yaml}" "${converter}"
    COMMAND "${python}" "${converter}" "${openapi_yaml}" "${openapi_json}" VERBATIM)
set_source_files_properties("${openapi_yaml}" PROPERTIES QT_RESOURCE_ALIAS openapi.yaml)
set_source_files_properties("${openapi_json}" PROPERTIES QT_RESOURCE_ALIAS openapi.json)
qt_add_resources(laneway_api openapi PREFIX /api FILES "${openapi_yaml}" "${openapi_json}")

laneway_embed_console(laneway_api)

add_subdirectory(admin)
add_subdirectory(auth)
add_subdirectory(control)
add_subdirectory(monitoring)
add_subdirectory(ops)
add_subdirectory(state)
add_subdirectory(timers)
