laneway_tests(encryption
    SOURCES tst_atrest.cpp tst_rotation.cpp ../ops/actionfixture.cpp
    LIBRARIES laneway_testsupport)
