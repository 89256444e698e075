file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(laneway_api PRIVATE ${sources})
