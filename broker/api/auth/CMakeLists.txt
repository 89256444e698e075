target_sources(laneway_api PRIVATE authenticator.cpp gate.cpp keyset.cpp queuescope.cpp tenancy.cpp)
