# npusan_fuzzer(NAME [SOURCES file...] USES library...): the libFuzzer program NAME_fuzzer, from
# NAME_fuzzer.cpp, and a test that gives it every file in inputs/NAME. scripts/fuzz runs one for real.
function(npusan_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;USES")
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp ${fuzzer_SOURCES})
  target_link_libraries(${name}_fuzzer PRIVATE ${fuzzer_USES})
  # What they test is in the libraries.
  target_compile_options(${name}_fuzzer PRIVATE -fno-sanitize=all)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name}_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
  if(inputs)
    add_test(NAME ${name}_fuzzer COMMAND ${name}_fuzzer -timeout=60 ${inputs})
  endif()
endfunction()

add_library(fuzz_harness STATIC harness.cpp)
target_link_libraries(fuzz_harness PUBLIC host_analyzer)

npusan_fuzzer(dump USES fuzz_harness)
npusan_fuzzer(analyzer SOURCES dump_mutator.cpp USES fuzz_harness)
npusan_fuzzer(suppressions USES fuzz_harness)
npusan_fuzzer(rewriter USES rewriter)
