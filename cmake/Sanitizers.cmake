# Builds of npusan that check npusan itself. docs/reliability.md says how they are used.

set(NPUSAN_SANITIZE "" CACHE STRING "address (with UBSan, for everything), or thread (for the runtime)")
option(NPUSAN_FUZZ "With NPUSAN_SANITIZE=address, add the coverage that guides libFuzzer" OFF)
if(NOT NPUSAN_SANITIZE)
  return()
endif()

set(NPUSAN_UNITY ON)
if(NPUSAN_SANITIZE STREQUAL address)
  set(runtime asan)
  # LLVM's libraries and users' kernels lack what the checks of dynamic types need.
  set(sanitize -fsanitize=address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  add_compile_options(${sanitize} -O0 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitize})
  set(CMAKE_UNITY_BUILD ON)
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
  # These are loaded by programs that have no sanitizer of their own.
  cmake_path(GET SANITIZER_LIBRARY PARENT_PATH folder)
  cmake_path(GET SANITIZER_LIBRARY FILENAME name)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${SANITIZER_LIBRARY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
  foreach(library IN ITEMS npusan_rt npusan_pass)
    target_link_options(${library} PRIVATE ${sanitize} -shared-libsan -Wl,-rpath,${folder})
  endforeach()
  target_compile_definitions(npusan-cc PRIVATE NPUSAN_LINK_FIRST="${SANITIZER_LIBRARY}")

  if(NPUSAN_SANITIZE STREQUAL thread)
    # A thread's fibers would unbalance TSan's own call stack, so its reports have one frame.
    foreach(library IN ITEMS emulator runtime)
      target_compile_options(${library} PRIVATE ${sanitize} -O1 -gline-tables-only
                             "SHELL:-mllvm -tsan-instrument-func-entry-exit=0")
    endforeach()
  else()
    # RapidJSON 1.1 adds to a null pointer to see whether its empty stack has room.
    target_compile_options(compare PRIVATE -fno-sanitize=pointer-overflow)
    # Optimising the rest would take longer than running it.
    foreach(library IN ITEMS recorder host_analyzer emulator)
      target_compile_options(${library} PRIVATE -O1)
    endforeach()
    foreach(unit IN ITEMS host_analyzer_cli host_analyzer_report host_analyzer_timeline)
      set_source_files_properties(${PROJECT_BINARY_DIR}/unity/${unit}_all.cpp PROPERTIES COMPILE_OPTIONS -O0)
    endforeach()
  endif()
  if(NPUSAN_FUZZ)
    foreach(library IN ITEMS recorder host_analyzer driver)
      target_compile_options(${library} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
    endforeach()
  endif()
endfunction()
cmake_language(DEFER CALL npusan_sanitize_targets)
