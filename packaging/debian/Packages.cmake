# Describes to CPack one Debian package for each of `components`.

set(CPACK_PACKAGE_CONTACT "The Laneway authors <laneway@example.org>" CACHE STRING
    "The maintainer named in the Debian packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "message broker on PostgreSQL")
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_COMPONENTS_ALL ${components})
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME laneway-server)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION net)
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS
    "ca-certificates, systemd-standalone-sysusers | systemd-sysusers, tzdata")
set(CPACK_DEBIAN_SERVER_PACKAGE_RECOMMENDS "postgresql (>= 15)")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA
    "${CMAKE_CURRENT_LIST_DIR}/postinst" "${CMAKE_CURRENT_LIST_DIR}/prerm"
    "${CMAKE_CURRENT_LIST_DIR}/postrm")
set(CPACK_DEBIAN_SERVER_DESCRIPTION
"This package has the broker with its web console, a systemd service, and the
command line lanectl. Unless it is given a database, the broker runs a
private PostgreSQL.")

# The QML modules, plugins and fonts, which no program names for the linker.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS dependencies/desktop.txt)
execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/install-dependencies" --print desktop
                OUTPUT_VARIABLE loaded OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" loaded "${loaded}")
list(FILTER loaded EXCLUDE REGEX "-dev")
list(JOIN loaded ", " loaded)
set(CPACK_DEBIAN_DESKTOP_PACKAGE_NAME laneway)
set(CPACK_DEBIAN_DESKTOP_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_DESKTOP_PACKAGE_DEPENDS "ca-certificates, tzdata, ${loaded}")
set(CPACK_DEBIAN_DESKTOP_PACKAGE_RECOMMENDS "postgresql (>= 15), qt6-wayland")
# Its service would take the port that the console's own broker wants.
set(CPACK_DEBIAN_DESKTOP_PACKAGE_SUGGESTS laneway-server)
set(CPACK_DEBIAN_DESKTOP_DESCRIPTION
"This package has the desktop console. It runs a broker for development, and
connects to brokers elsewhere.")

set(CPACK_DEBIAN_CLIENT-DEV_PACKAGE_NAME liblaneway-client-dev)
set(CPACK_DEBIAN_CLIENT-DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_CLIENT-DEV_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/triggers")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_CLIENT-DEV_DESCRIPTION
"This package has the C++ client library with its headers, for
find_package(Laneway).")

# Debian wants these two files in every package. They stay out of a plain install.
string(TIMESTAMP today "%a, %d %b %Y 00:00:00 +0000" UTC)
foreach(component IN LISTS components)
    string(TOUPPER ${component} key)
    set(package ${CPACK_DEBIAN_${key}_PACKAGE_NAME})
    set(changelog "${CMAKE_CURRENT_BINARY_DIR}/${package}/changelog")
    configure_file(debian/changelog.in "${changelog}" @ONLY)
    execute_process(COMMAND gzip -9nkf "${changelog}" COMMAND_ERROR_IS_FATAL ANY)
    install(FILES debian/copyright "${changelog}.gz" DESTINATION "${doc}/${package}"
            COMPONENT ${component} EXCLUDE_FROM_ALL)
endforeach()

include(CPack)
