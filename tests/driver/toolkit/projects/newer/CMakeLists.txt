# Written for the vendor's toolkit, with the newer ascendc_library.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201)
set(ENABLE_ACLRT_LAUNCH ON)
find_package(ASC REQUIRED)
project(newer LANGUAGES ASC CXX)

ascendc_library(kernels STATIC kernels.cpp)
ascendc_include_directories(kernels PRIVATE ..)
ascendc_compile_definitions(kernels PRIVATE ONE=1)
ascendc_compile_options(kernels PRIVATE "-DTWO=(1 + 1)" -g -forward-options-to-host-compiler -g)

ascendc_fatbin_library(binary kernels.cpp)
ascendc_include_directories(binary PRIVATE ..)
ascendc_compile_definitions(binary PRIVATE ONE=1 TWO=8)

add_executable(demo main.cpp)
target_include_directories(demo PRIVATE ..)
target_link_libraries(demo PRIVATE kernels)
