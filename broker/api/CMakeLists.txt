laneway_library(api
    SOURCES broker.cpp input.cpp router.cpp statusroutes.cpp
            messages/ackitem.cpp messages/ackroutes.cpp messages/configureroutes.cpp
            messages/envelopeinput.cpp messages/poproutes.cpp messages/pushitems.cpp messages/pushroutes.cpp
            messages/transactionroutes.cpp
    USES model store engine ops http)
laneway_precompile(laneway_api <QCoroTask> <QSocketNotifier> <QThread> <random>)

add_subdirectory(admin)
add_subdirectory(control)
add_subdirectory(ops)
add_subdirectory(state)
add_subdirectory(timers)
