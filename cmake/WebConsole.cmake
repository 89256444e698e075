# Builds web/ with the packages that its lock file names.

find_program(LANEWAY_NODE NAMES node nodejs REQUIRED)
find_program(LANEWAY_NPM npm REQUIRED)

set(LANEWAY_WEB_DIR "${PROJECT_SOURCE_DIR}/web")
# npm writes this file last.
set(LANEWAY_WEB_PACKAGES "${LANEWAY_WEB_DIR}/node_modules/.package-lock.json")

add_custom_command(OUTPUT "${LANEWAY_WEB_PACKAGES}"
    COMMAND "${LANEWAY_NPM}" ci --include=dev --prefer-offline --loglevel=error
    DEPENDS "${LANEWAY_WEB_DIR}/package-lock.json"
    WORKING_DIRECTORY "${LANEWAY_WEB_DIR}"
    COMMENT "Installing the web console's packages" VERBATIM)
add_custom_target(web_packages DEPENDS "${LANEWAY_WEB_PACKAGES}")

# laneway_embed_console(<target>): bundles the console into the target's resources, under /console.
function(laneway_embed_console target)
    set(texts index.html gateway.html console.js console.css logo.svg licences.txt)
    list(TRANSFORM texts APPEND .gz OUTPUT_VARIABLE compressed)
    set(fonts inter-latin-wght-normal.woff2 jetbrains-mono-latin-400-normal.woff2)

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/console")
    set(files "")
    foreach(name IN LISTS texts compressed fonts)
        list(APPEND files "${folder}/${name}")
        set_source_files_properties("${folder}/${name}" PROPERTIES QT_RESOURCE_ALIAS "${name}")
    endforeach()

    set(shared "${PROJECT_SOURCE_DIR}/resources")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS
        "${LANEWAY_WEB_DIR}/src/*" "${LANEWAY_WEB_DIR}/scripts/*" "${shared}/icons/*")
    add_custom_command(OUTPUT ${files}
        COMMAND "${LANEWAY_NODE}" "${LANEWAY_WEB_DIR}/scripts/build.js" "${folder}"
        DEPENDS ${sources} "${shared}/theme.json" "${shared}/actions.json"
                "${LANEWAY_WEB_DIR}/package-lock.json" web_packages
        COMMENT "Bundling the web console" VERBATIM)
    qt_add_resources(${target} console PREFIX /console FILES ${files})
endfunction()
