find_package(OpenSSL 3 REQUIRED COMPONENTS SSL)

laneway_tests(http
    SOURCES tst_admission.cpp tst_browserguard.cpp tst_bufferbudget.cpp tst_dispatcher.cpp
            tst_framer.cpp tst_lifecycle.cpp tst_limits.cpp tst_protocol.cpp tst_streaming.cpp
            tst_tls.cpp tst_values.cpp authority.cpp rawclient.cpp testserver.cpp
    LIBRARIES laneway_http OpenSSL::SSL)
