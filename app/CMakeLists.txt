add_subdirectory(client)
add_subdirectory(server)
add_subdirectory(cli)
