laneway_tests(control
    SOURCES controlfixture.cpp tst_backoff.cpp tst_combinations.cpp tst_delayed.cpp
            tst_envelope.cpp tst_expiry.cpp tst_filter.cpp tst_input.cpp tst_leaselimit.cpp
            tst_pause.cpp tst_poison.cpp tst_priority.cpp
    LIBRARIES laneway_testsupport)
