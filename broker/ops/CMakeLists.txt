laneway_library(ops
    SOURCES control.cpp deadletters.cpp groups.cpp messages.cpp ops.cpp queues.cpp report.cpp
            services.cpp storedmessage.cpp traces.cpp typedtime.cpp
    USES model store engine)
laneway_precompile(laneway_ops <QCoroTask> <QSocketNotifier> <QThread> <random>)
