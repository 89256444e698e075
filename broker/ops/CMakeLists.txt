laneway_library(ops
    SOURCES control.cpp deadletters.cpp groups.cpp messages.cpp queues.cpp report.cpp
            storedmessage.cpp traces.cpp
    USES model store engine)
laneway_precompile(laneway_ops <QCoroTask> <QSocketNotifier> <QThread> <random>)
