laneway_library(api
    SOURCES broker.cpp input.cpp router.cpp statusroutes.cpp
            messages/ackitem.cpp messages/ackroutes.cpp messages/configureroutes.cpp
            messages/envelopeinput.cpp messages/poproutes.cpp messages/pushitems.cpp messages/pushroutes.cpp
            messages/transactionroutes.cpp
    USES model store engine ops http)
laneway_precompile(laneway_api <QCoroTask> <QSocketNotifier> <QThread> <random>)

add_subdirectory(admin)
foreach(part control state timers)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
        add_subdirectory(${part})
    endif()
endforeach()
