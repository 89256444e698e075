target_sources(laneway_api PRIVATE analyticsroutes.cpp exposition.cpp metricsroutes.cpp spoolroutes.cpp
    systemroutes.cpp)
