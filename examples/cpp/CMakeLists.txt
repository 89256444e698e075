cmake_minimum_required(VERSION 3.22)
project(LanewayExamples LANGUAGES CXX)

# Laneway's own build has the target already.
if(NOT TARGET Laneway::client)
    find_package(Laneway REQUIRED)
endif()

add_executable(produce_consume produce_consume.cpp)
target_link_libraries(produce_consume PRIVATE Laneway::client)

add_executable(revenue_stream revenue_stream.cpp)
target_link_libraries(revenue_stream PRIVATE Laneway::client)
