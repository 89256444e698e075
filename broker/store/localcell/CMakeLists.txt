laneway_library(localcell
    SOURCES binaries.cpp datadirectory.cpp localcell.cpp platformlinux.cpp postmaster.cpp
    USES model
    PUBLIC Qt6::Core)
