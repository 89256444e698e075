laneway_tests(unit
    SOURCES jsongrammar.cpp tst_ackrule.cpp tst_deliveryrules.cpp
            tst_idfilter.cpp tst_ids.cpp tst_jsonscanner.cpp
            tst_jsonvalue.cpp tst_jsonwriter.cpp tst_keylocks.cpp tst_keyring.cpp
            tst_lrucache.cpp tst_names.cpp
            tst_queueoptions.cpp tst_readyset.cpp tst_segment.cpp tst_subscription.cpp
            tst_timestamp.cpp tst_typedtime.cpp
            tst_transferfiles.cpp
    LIBRARIES laneway_model laneway_store laneway_engine laneway_ops)
