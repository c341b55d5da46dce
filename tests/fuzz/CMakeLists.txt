# One program holds every target, since each link takes seconds. scripts/fuzz runs one for real.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(fuzzer EXCLUDE_FROM_ALL)
npusan_sources(fuzzer *.cpp WHOLE)
target_link_libraries(fuzzer PRIVATE host_analyzer rewriter)
# What it tests is in the libraries.
target_compile_options(fuzzer PRIVATE -fno-sanitize=all)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer -no-pie)
# Other builds only lint it.
if(NOT NPUSAN_SANITIZE STREQUAL address)
  return()
endif()
set_property(TARGET fuzzer PROPERTY EXCLUDE_FROM_ALL OFF)

# The readers in programs that this build lacks or that hide their symbols.
set(sources operators/base/*.cpp operators/project/*.cpp operators/cases/*.cpp operators/build/kernel_markers.cpp
            operators/build/template_keys.cpp runtime/recording/ctest.cpp)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(readers STATIC)
npusan_sources(readers ${sources} WHOLE)
target_include_directories(readers SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(readers PUBLIC host_analyzer LLVM ${CSV_LIBRARY})
target_link_libraries(fuzzer PRIVATE readers)

file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/inputs inputs/*)
foreach(name IN LISTS targets)
  file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
  add_test(NAME ${name}_fuzzer COMMAND fuzzer --target=${name} -timeout=60 ${inputs})
endforeach()
