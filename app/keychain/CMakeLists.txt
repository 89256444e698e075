laneway_library(keychain
    SOURCES keychain.cpp
    USES model
    PUBLIC Qt6::Core
    PRIVATE Qt6Keychain::Qt6Keychain)
