find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

laneway_library(auth
    SOURCES identity.cpp key.cpp samesecret.cpp secretfile.cpp token.cpp
    USES model
    PRIVATE Qt6::Core OpenSSL::Crypto)
