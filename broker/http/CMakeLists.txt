find_package(OpenSSL 3 REQUIRED COMPONENTS SSL)

laneway_library(http
    SOURCES acceptor.cpp browserguard.cpp bufferbudget.cpp channel.cpp connection.cpp
            descriptor.cpp framer.cpp httpserver.cpp reply.cpp request.cpp requesthead.cpp
            target.cpp worker.cpp
    USES model
    PUBLIC Qt6::Network QCoro6::Coro
    PRIVATE Qt6::HttpServer QCoro6::Core OpenSSL::SSL)
laneway_precompile(laneway_http <QTcpSocket> <QThread>)
