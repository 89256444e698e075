laneway_tests(http
    SOURCES tst_protocol.cpp
            rawclient.cpp testserver.cpp
    LIBRARIES laneway_http QCoro6::Core)
