# Written for the vendor's toolkit, with the older ascendc_library.
cmake_minimum_required(VERSION 3.16)
project(older)
set(ASCEND_CANN_PACKAGE_PATH "$ENV{ASCEND_HOME_PATH}" CACHE PATH "The toolkit")
add_subdirectory(kernels)

add_executable(demo main.cpp)
target_include_directories(demo PRIVATE ..)
target_link_libraries(demo PRIVATE host_intf_pub plain with_workspace)
install(TARGETS demo)
