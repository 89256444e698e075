laneway_library(demo
    SOURCES demo.cpp outbox.cpp revenuestream.cpp session.cpp shop.cpp trade.cpp worker.cpp
    USES model client)
laneway_precompile(laneway_demo <QCoroTask> <random>)
