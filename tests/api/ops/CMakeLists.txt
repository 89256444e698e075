file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
    laneway_tests(ops SOURCES ${sources} LIBRARIES laneway_testsupport)
endif()
