laneway_tests(api
    SOURCES
        tst_ack.cpp tst_badinput.cpp tst_configure.cpp tst_contention.cpp
        tst_dedup.cpp tst_delays.cpp tst_express.cpp tst_lease.cpp
        tst_longpoll.cpp tst_oddinput.cpp tst_pop.cpp tst_push.cpp tst_retention.cpp
        tst_retries.cpp tst_routes.cpp tst_subscription.cpp tst_transaction.cpp
        model/tst_model.cpp model/comparison.cpp model/generator.cpp model/queuemodel.cpp
        model/queuemodelcontrol.cpp
    LIBRARIES laneway_testsupport)

add_subdirectory(admin)
add_subdirectory(auth)
add_subdirectory(control)
add_subdirectory(encryption)
add_subdirectory(ops)
add_subdirectory(state)
add_subdirectory(timers)
