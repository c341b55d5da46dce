cmake_minimum_required(VERSION 3.20)
project(adds LANGUAGES CXX)
find_package(npusan 0.1 REQUIRED)
set(CMAKE_CXX_STANDARD 20)
enable_testing()

npusan_add_executable(right add.cpp)
npusan_add_test(right)

npusan_add_executable(wrong add.asc ARCH dav-2201)
target_compile_definitions(wrong PRIVATE FORGET_A_WAIT)
npusan_add_test(NAME racy COMMAND wrong OPTIONS --report sarif:racy.sarif)
