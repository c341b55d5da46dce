set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(NOT NPUSAN_SANITIZE STREQUAL address)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

# npusan_fuzzer(NAME [SOURCES file...] USES library...): the libFuzzer program NAME_fuzzer, from
# NAME_fuzzer.cpp, and a test that gives it every file in inputs/NAME. scripts/fuzz runs one for real.
function(npusan_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;USES")
  add_executable(${name}_fuzzer)
  npusan_sources(${name}_fuzzer ${name}_fuzzer.cpp ${fuzzer_SOURCES} WHOLE)
  target_link_libraries(${name}_fuzzer PRIVATE ${fuzzer_USES})
  # What they test is in the libraries.
  target_compile_options(${name}_fuzzer PRIVATE -fno-sanitize=all)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
  if(inputs AND NPUSAN_SANITIZE STREQUAL address)
    add_test(NAME ${name}_fuzzer COMMAND ${name}_fuzzer -timeout=60 ${inputs})
  endif()
endfunction()

add_library(fuzz_harness STATIC harness.cpp)
target_link_libraries(fuzz_harness PUBLIC host_analyzer)

npusan_fuzzer(dump USES fuzz_harness)
npusan_fuzzer(analyzer SOURCES dump_mutator.cpp USES fuzz_harness)
npusan_fuzzer(suppressions USES fuzz_harness)
npusan_fuzzer(rewriter USES rewriter)
