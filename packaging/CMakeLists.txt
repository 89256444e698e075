# What `cmake --install` copies, as the components server and desktop. The client library installs
# itself, as client-dev.

include(GNUInstallDirs)

# laneway_install_output(<component> <destination> <name> COMMAND <word>... [DEPENDS <file>...])
#
# Installs what the command prints as the file <name>, compressed if that ends in .gz.
function(laneway_install_output component destination name)
    cmake_parse_arguments(arg "" "" "COMMAND;DEPENDS" ${ARGN})
    set(file "${CMAKE_CURRENT_BINARY_DIR}/${component}/${name}")
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${component}")
    set(finish "${CMAKE_COMMAND}" -E rename "${file}.part" "${file}")
    if(name MATCHES "\\.gz$")
        set(finish gzip -9n < "${file}.part" > "${file}")
    endif()
    add_custom_command(OUTPUT "${file}"
        COMMAND ${arg_COMMAND} > "${file}.part"
        COMMAND ${finish}
        DEPENDS ${arg_DEPENDS} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
    target_sources(installable PRIVATE "${file}")
    install(FILES "${file}" DESTINATION "${destination}" COMPONENT ${component})
endfunction()

# Installs <service>.service, which runs as the user <service>, and an example of its settings.
function(laneway_install_service service description command settings data_variable)
    configure_file(server/service.in ${service}.service @ONLY)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${service}.service" DESTINATION lib/systemd/system
            COMPONENT server)
    install(FILES server/${settings} DESTINATION "${CMAKE_INSTALL_DATADIR}/laneway" COMPONENT server)
endfunction()

# Builds all that is installed, and no test.
add_custom_target(installable ALL)
set(data "${CMAKE_INSTALL_DATADIR}")
set(man "${CMAKE_INSTALL_MANDIR}")
set(doc "${CMAKE_INSTALL_DATAROOTDIR}/doc")

set(components server client-dev)
add_dependencies(installable lanewayd lanectl laneway_clientlib)
install(TARGETS lanewayd lanectl COMPONENT server)
laneway_install_service(laneway "Laneway message broker" lanewayd lanewayd.env LANEWAY_DATA_DIR)
laneway_install_service(laneway-gateway "Laneway gateway" "lanewayd gateway" gateway.env
                        LANEWAY_GATEWAY_DATA_DIR)
install(FILES server/laneway.sysusers RENAME laneway.conf DESTINATION lib/sysusers.d
        COMPONENT server)
install(FILES prometheus/alerts.yml DESTINATION "${data}/laneway" COMPONENT server)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" DESTINATION "${doc}/laneway-server"
        COMPONENT server)
laneway_install_output(server "${man}/man8" lanewayd.8.gz
    COMMAND cat server/lanewayd.8 DEPENDS server/lanewayd.8)
laneway_install_output(server "${man}/man1" lanectl.1.gz COMMAND lanectl docs DEPENDS lanectl)
laneway_install_output(server "${data}/bash-completion/completions" lanectl
    COMMAND lanectl completion bash DEPENDS lanectl)
laneway_install_output(server "${data}/zsh/vendor-completions" _lanectl
    COMMAND lanectl completion zsh DEPENDS lanectl)
laneway_install_output(server "${data}/fish/vendor_completions.d" lanectl.fish
    COMMAND lanectl completion fish DEPENDS lanectl)

if(LANEWAY_DESKTOP)
    list(APPEND components desktop)
    add_dependencies(installable laneway)
    install(TARGETS laneway COMPONENT desktop)
    install(FILES desktop/laneway.desktop DESTINATION "${data}/applications" COMPONENT desktop)
    install(FILES desktop/org.laneway.Console.metainfo.xml DESTINATION "${data}/metainfo"
            COMPONENT desktop)
    install(FILES "${PROJECT_SOURCE_DIR}/resources/icons/logo.svg" RENAME laneway.svg
            DESTINATION "${data}/icons/hicolor/scalable/apps" COMPONENT desktop)
    laneway_install_output(desktop "${man}/man1" laneway.1.gz
        COMMAND cat desktop/laneway.1 DEPENDS desktop/laneway.1)
endif()

include(debian/Packages.cmake)
