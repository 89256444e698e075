target_sources(laneway_api PRIVATE analyticsroutes.cpp exposition.cpp metricsroutes.cpp systemroutes.cpp)
