target_sources(laneway_api PRIVATE
    admininput.cpp adminreply.cpp adminroutes.cpp auditentry.cpp browseroutes.cpp
    deadletterroutes.cpp grouproutes.cpp queueroutes.cpp traceroutes.cpp)
