find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

laneway_tests(auth
    SOURCES tokens.cpp tst_access.cpp tst_keys.cpp
    LIBRARIES laneway_api laneway_testsupport OpenSSL::Crypto)
target_compile_definitions(test_auth PRIVATE LANECTL_PATH="$<TARGET_FILE:lanectl>")
add_dependencies(test_auth lanectl)
