target_sources(laneway_engine PRIVATE courier.cpp load.cpp movers.cpp sources.cpp)
