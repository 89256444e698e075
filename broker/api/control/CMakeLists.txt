target_sources(laneway_api PRIVATE controlroutes.cpp settingsroutes.cpp)
