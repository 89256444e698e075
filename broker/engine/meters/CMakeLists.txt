target_sources(laneway_engine PRIVATE meters.cpp recorder.cpp)
