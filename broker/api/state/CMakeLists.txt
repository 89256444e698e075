target_sources(laneway_api PRIVATE
    cycleroutes.cpp kvops.cpp kvresults.cpp kvroutes.cpp ratelimit.cpp sinkitems.cpp
    stateroutes.cpp streaminput.cpp streamroutes.cpp switchroutes.cpp transactionriders.cpp)
