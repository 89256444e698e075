laneway_tests(http
    SOURCES tst_browserguard.cpp tst_bufferbudget.cpp tst_framer.cpp tst_lifecycle.cpp
            tst_limits.cpp tst_protocol.cpp tst_streaming.cpp tst_values.cpp
            rawclient.cpp testserver.cpp
    LIBRARIES laneway_http)
