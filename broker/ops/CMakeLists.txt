file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
laneway_library(ops SOURCES ${sources} USES model store engine PRIVATE ${CSV_LIBRARY})
laneway_precompile(laneway_ops <QCoroTask> <QSocketNotifier> <QThread> <random>)
