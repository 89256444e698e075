laneway_tests(state
    SOURCES statefixture.cpp tst_kv.cpp tst_kvmodel.cpp tst_kvrefusals.cpp tst_riders.cpp
            tst_streams.cpp
    LIBRARIES laneway_testsupport)
