# Written for the vendor's toolkit. It knows nothing of npusan.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES "dav-2201" CACHE STRING "The chip")
find_package(ASC REQUIRED)
find_path(ACL_INCLUDE_DIR acl.h REQUIRED)
find_library(HOOK_LIBRARY ascend_acl_hook REQUIRED)
project(probe LANGUAGES ASC CXX)

add_library(probe_shared SHARED probe.asc)
add_library(probe_static STATIC probe.asc)
foreach(type IN ITEMS shared static)
  target_compile_options(probe_${type} PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>
                                              $<$<COMPILE_LANGUAGE:ASC>:--cce-simd-vf-fusion=false>)
  add_executable(demo_${type} main.cpp)
  target_link_libraries(demo_${type} PRIVATE probe_${type} ascendcl tiling_api register platform m dl ${HOOK_LIBRARY})
endforeach()
