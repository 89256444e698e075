laneway_library(client
    SOURCES cellclient.cpp endpoint.cpp httpconnection.cpp profiles.cpp replyparser.cpp
    USES model
    PUBLIC Qt6::Core QCoro6::Coro
    PRIVATE Qt6::Network)

add_subdirectory(library)
