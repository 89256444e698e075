laneway_tests(demo SOURCES tst_shop.cpp LIBRARIES laneway_testsupport)
