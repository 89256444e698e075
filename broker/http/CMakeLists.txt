find_package(OpenSSL 3 REQUIRED COMPONENTS SSL)

laneway_library(http
    SOURCES acceptor.cpp admission.cpp browserguard.cpp bufferbudget.cpp certificate.cpp channel.cpp
            connection.cpp connectionoutput.cpp descriptor.cpp eventdispatcher.cpp framer.cpp
            httpserver.cpp reply.cpp request.cpp requesthead.cpp target.cpp tlssession.cpp worker.cpp
    USES model
    PUBLIC Qt6::Network QCoro6::Coro
    PRIVATE Qt6::HttpServer QCoro6::Core OpenSSL::SSL)
laneway_precompile(laneway_http <QTcpSocket> <QThread>)
