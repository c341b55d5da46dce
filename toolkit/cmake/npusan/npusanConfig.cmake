# find_package(npusan), after project(). See docs/getting-started.md.

if(NOT PROJECT_NAME)
  message(FATAL_ERROR "Call find_package(npusan) after project()")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/npusanPaths.cmake")
enable_language(ASC)

if(NOT TARGET npusan::npusan)
  add_executable(npusan::npusan IMPORTED GLOBAL)
  set_target_properties(npusan::npusan PROPERTIES IMPORTED_LOCATION "${NPUSAN_EXECUTABLE}")
  # For host code that another compiler builds: acl/acl.h and the functions in it.
  add_library(npusan::runtime SHARED IMPORTED GLOBAL)
  set_target_properties(npusan::runtime PROPERTIES IMPORTED_LOCATION "${NPUSAN_PREFIX}/lib/libnpusan_rt.so"
                                                   INTERFACE_INCLUDE_DIRECTORIES "${NPUSAN_INCLUDE_DIR}")
  target_link_libraries(npusan::runtime INTERFACE "${NPUSAN_PREFIX}/lib/libnpusan_platform.so")
endif()

# npusan_add_executable(TARGET SOURCE... [ARCH dav-2201])
# Kernels may be in .cpp files too, so npusan-cc compiles those as well.
function(npusan_add_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH" "")
  if(NOT CMAKE_ASC_COMPILER_ID STREQUAL "npusan")
    message(FATAL_ERROR "npusan_add_executable: this build folder compiles ASC with ${CMAKE_ASC_COMPILER}. "
                        "Configure another with -DCMAKE_PREFIX_PATH=${NPUSAN_PREFIX}")
  endif()
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
  list(FILTER arg_UNPARSED_ARGUMENTS INCLUDE REGEX "\\.(cpp|cc|cxx)$")
  set_source_files_properties(${arg_UNPARSED_ARGUMENTS} PROPERTIES LANGUAGE ASC)
  if(CMAKE_CXX_STANDARD MATCHES "^2" AND NOT CMAKE_ASC_STANDARD)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:ASC>:-std=c++${CMAKE_CXX_STANDARD}>")
  endif()
  if(arg_ARCH)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${arg_ARCH}>")
  endif()
endfunction()

# npusan_add_test([NAME] NAME [COMMAND PROGRAM ARG...] [OPTIONS OPTION...] [WORKING_DIRECTORY DIR])
# Without COMMAND it runs the target of that name. $NPUSAN_OPTIONS adds options when the test runs.
function(npusan_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS")
  list(APPEND arg_NAME ${arg_UNPARSED_ARGUMENTS})
  list(LENGTH arg_NAME names)
  if(NOT names EQUAL 1)
    message(FATAL_ERROR "npusan_add_test takes one name, then COMMAND, OPTIONS or WORKING_DIRECTORY; got '${arg_NAME}'")
  endif()
  if(NOT DEFINED arg_COMMAND)
    set(arg_COMMAND "${arg_NAME}")
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(NOT arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  add_test(NAME "${arg_NAME}"
           COMMAND npusan::npusan run ${arg_OPTIONS} -- "${program}" ${arg_COMMAND}
           WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
  set_tests_properties("${arg_NAME}" PROPERTIES LABELS npusan)
endfunction()
