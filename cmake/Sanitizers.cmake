# Builds of npusan that check npusan itself. docs/developing.md says how they are used.
# They have no compiler: the tests swap their runtime into programs that the release build has compiled.

set(NPUSAN_SANITIZE "" CACHE STRING "address (with UBSan, for the analyzer and the runtime), or thread (for the runtime)")
option(NPUSAN_FUZZ "With NPUSAN_SANITIZE=address, add the coverage that guides libFuzzer" OFF)
if(NOT NPUSAN_SANITIZE)
  return()
endif()

set(NPUSAN_RELEASE ${PROJECT_SOURCE_DIR}/build CACHE PATH "The release build, which has all that is not sanitized")
set(NPUSAN_UNITY TARGET)
# Fuzzing means a rebuild after each fix.
if(NPUSAN_FUZZ)
  set(NPUSAN_UNITY ON)
endif()
# Only what the tests spend their time in is worth optimising.
add_compile_options(-O0)
if(NPUSAN_SANITIZE STREQUAL address)
  set(runtime asan)
  # LLVM's libraries and users' kernels lack what the checks of dynamic types need. A null pointer crashes anyway.
  set(sanitize -fsanitize=address,undefined -fno-sanitize=vptr,function,null -fno-sanitize-recover=all)
  add_compile_options(${sanitize} -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitize})
  # The checks stay the same, and take 40% less time to compile. UBSan's then end in a SIGILL.
  add_compile_options(-fsanitize-trap=undefined)
elseif(NPUSAN_SANITIZE STREQUAL thread)
  set(runtime tsan)
  set(sanitize -fsanitize=thread)
else()
  message(FATAL_ERROR "NPUSAN_SANITIZE is address or thread, not ${NPUSAN_SANITIZE}")
endif()

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${runtime}-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE SANITIZER_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE)

# Called once the targets exist.
function(npusan_sanitize_targets)
  # It is loaded by programs that have no sanitizer of their own.
  cmake_path(GET SANITIZER_LIBRARY PARENT_PATH folder)
  target_link_options(npusan_rt PRIVATE ${sanitize} -shared-libsan -Wl,-rpath,${folder})

  if(NPUSAN_SANITIZE STREQUAL thread)
    # A thread's fibers would unbalance TSan's own call stack, so its reports have one frame.
    foreach(library IN ITEMS emulator runtime)
      target_compile_options(${library} PRIVATE ${sanitize} -gline-tables-only
                             "SHELL:-mllvm -tsan-instrument-func-entry-exit=0")
    endforeach()
    # The runtime looks for npusan beside itself.
    set_target_properties(npusan host_analyzer PROPERTIES EXCLUDE_FROM_ALL ON)
    set_target_properties(npusan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    file(CREATE_LINK ${NPUSAN_RELEASE}/bin/npusan ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/npusan SYMBOLIC)
  else()
    foreach(target IN ITEMS recorder emulator host_analyzer npusan emulator_tests)
      target_compile_options(${target} PRIVATE -O1)
    endforeach()
    # The checks keep some of its loops from being unrolled as they ask.
    target_compile_options(emulator PRIVATE -Wno-pass-failed)
    # A kernel may end in a SIGILL on purpose, so what it links has to write a report.
    foreach(library IN ITEMS recorder plugin emulator runtime)
      target_compile_options(${library} PRIVATE -fno-sanitize-trap=undefined)
    endforeach()
    if(NOT NPUSAN_FUZZ)
      set_source_files_properties(${PROJECT_BINARY_DIR}/unity/host_analyzer_compare_apart.cpp PROPERTIES COMPILE_OPTIONS -O0)
    endif()
    # The tests start it thousands of times, and relocating the checks' tables would be most of that.
    target_link_options(npusan PRIVATE -no-pie)
    # RapidJSON 1.1 adds to a null pointer to see whether its empty stack has room.
    file(CONFIGURE OUTPUT unsanitized.txt CONTENT "[pointer-overflow]\nsrc:*/rapidjson/*\n")
    target_compile_options(host_analyzer PRIVATE -fsanitize-ignorelist=${PROJECT_BINARY_DIR}/unsanitized.txt)
  endif()
  if(NPUSAN_FUZZ)
    foreach(library IN ITEMS recorder host_analyzer rewriter readers)
      target_compile_options(${library} PRIVATE -O1 -fsanitize-coverage=inline-8bit-counters,pc-table)
    endforeach()
    target_compile_options(fuzzer PRIVATE -O1 -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  endif()
endfunction()
cmake_language(DEFER CALL npusan_sanitize_targets)
