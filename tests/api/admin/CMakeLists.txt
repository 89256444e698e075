laneway_tests(admin
    SOURCES adminfixture.cpp tst_browse.cpp tst_deadletters.cpp tst_groups.cpp tst_input.cpp
            tst_queues.cpp tst_traces.cpp
    LIBRARIES laneway_testsupport)
