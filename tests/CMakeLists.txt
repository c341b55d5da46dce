find_package(GTest REQUIRED)
# Debian's, which is where its pytest is installed.
find_program(NPUSAN_PYTHON python3 HINTS /usr/bin REQUIRED)

# One GoogleTest program of a folder's *_test.cpp files.
function(npusan_unit_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
endfunction()

npusan_unit_tests(recorder recorder)
# The ring is tested with a real writer thread and a real reader thread.
if(NPUSAN_SANITIZE STREQUAL thread)
  target_compile_options(recorder_tests PRIVATE -fsanitize=thread)
  target_link_options(recorder_tests PRIVATE -fsanitize=thread)
endif()
add_library(rewriter STATIC ../driver/rewrite.cpp ../driver/callee.cpp ../driver/tokens.cpp
                            ../compiler_pass/ir/statements.cpp)
target_include_directories(rewriter PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(rewriter SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(rewriter PUBLIC LLVM ${CLANG_LIBRARY})
npusan_unit_tests(driver rewriter)
add_library(oracle STATIC oracle/explorer.cpp)
target_link_libraries(oracle PUBLIC host_analyzer)
# It is a judge and not the product, and under a sanitizer its search takes minutes.
target_compile_options(oracle PRIVATE -O2 -fno-sanitize=all)
add_executable(schedule-oracle oracle/main.cpp)
target_link_libraries(schedule-oracle PRIVATE oracle)
set_target_properties(schedule-oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
npusan_unit_tests(host_analyzer oracle)
# These hold the model against the analyzer's footprints, so they use both.
npusan_unit_tests(emulator runtime emulator plugin host_analyzer ${CMAKE_DL_LIBS})

if(NPUSAN_SANITIZE STREQUAL address)
  add_subdirectory(fuzz)
endif()

add_test(NAME compiler_pass
         COMMAND ${NPUSAN_PYTHON} ${NPUSAN_LLVM_ROOT}/build/utils/lit/lit.py -sv ${CMAKE_CURRENT_SOURCE_DIR}/compiler_pass
                 --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR}
                 --param preload=$<$<STREQUAL:${NPUSAN_SANITIZE},address>:${SANITIZER_LIBRARY}>)

add_test(NAME programs COMMAND ${NPUSAN_PYTHON} -m pytest -q -n auto WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(programs PROPERTIES ENVIRONMENT NPUSAN_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 1500)

# A report from any process goes to a file, because a test may expect that process to fail.
if(NPUSAN_SANITIZE)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reports)
  # Kernels crash and leak on purpose, and Clang never frees; npusan may do neither.
  set(options "log_path='${PROJECT_BINARY_DIR}/reports/report' exitcode=66 allocator_may_return_null=1 malloc_context_size=2 \
handle_segv=0 handle_sigbus=0 handle_sigfpe=0 detect_leaks=0 include_if_exists='${CMAKE_CURRENT_BINARY_DIR}/%b.options'")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/npusan.options "detect_leaks=1 handle_segv=1 handle_sigfpe=1 malloc_context_size=20\n")
  # Nearly all that it allocates is Clang's, and watching that closely would slow every test.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/npusan-cc.options
       "malloc_context_size=0 quarantine_size_mb=16 max_malloc_fill_size=0\n")
  set_property(TEST compiler_pass programs APPEND PROPERTY ENVIRONMENT NPUSAN_SANITIZE=${NPUSAN_SANITIZE}
               "ASAN_OPTIONS=${options} allow_user_poisoning=0" "UBSAN_OPTIONS=${options}" "TSAN_OPTIONS=${options}")
  # LLVM's libraries are not instrumented, and do not unpoison what the allocators in its headers poison.
  set_property(TEST driver PROPERTY ENVIRONMENT ASAN_OPTIONS=allow_user_poisoning=0)
endif()
