find_package(GTest REQUIRED)
# Debian's, which is where its pytest is installed.
find_program(NPUSAN_PYTHON python3 HINTS /usr/bin REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# One GoogleTest program of a folder's .cpp files.
function(npusan_unit_tests folder)
  add_executable(${folder}_tests)
  npusan_sources(${folder}_tests ${folder}/*.cpp WHOLE EXCEPT /released/ /projects/)
  target_link_libraries(${folder}_tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
endfunction()

npusan_unit_tests(recorder recorder)

# The parts of the compiler that work on text, and need none of Clang but its lexer.
set(sources driver/rewrite.cpp driver/tokens.cpp driver/library/thread_library.cpp compiler_pass/ir/statements.cpp)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(rewriter STATIC)
npusan_sources(rewriter ${sources} WHOLE)
target_include_directories(rewriter SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(rewriter PUBLIC LLVM ${CLANG_LIBRARY})
npusan_unit_tests(driver rewriter)

add_library(oracle STATIC oracle/explorer.cpp oracle/thread_explorer.cpp)
target_link_libraries(oracle PUBLIC host_analyzer)
# It is a judge and not the product, and under a sanitizer its search takes minutes.
target_compile_options(oracle PRIVATE -O2 -fno-sanitize=all)
add_executable(schedule-oracle EXCLUDE_FROM_ALL oracle/main.cpp)
target_link_libraries(schedule-oracle PRIVATE oracle)
target_compile_options(schedule-oracle PRIVATE -O0)
npusan_unit_tests(host_analyzer oracle)

# These hold the model against the analyzer's footprints, so they use both.
npusan_unit_tests(emulator runtime emulator plugin host_analyzer ${CMAKE_DL_LIBS})

add_subdirectory(fuzz)

add_library(own_code_only MODULE EXCLUDE_FROM_ALL lint/own_code_only.cpp)
target_include_directories(own_code_only SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(own_code_only PRIVATE -O0)

# Behind env, npusan does not recognise the command, and so does not name findings after this test.
set(pytest env ${NPUSAN_PYTHON} -m pytest -q -n auto --durations=25)
if(NOT NPUSAN_SANITIZE)
  # What the two tests below run, besides the product.
  add_custom_target(test_tools ALL DEPENDS schedule-oracle npusan-formatgen)
  add_test(NAME compiler_pass
           COMMAND ${NPUSAN_PYTHON} ${NPUSAN_LLVM_ROOT}/build/utils/lit/lit.py -sv ${CMAKE_CURRENT_SOURCE_DIR}/compiler_pass
                   --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR})
  add_test(NAME programs COMMAND ${pytest} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(programs PROPERTIES ENVIRONMENT NPUSAN_BUILD=${PROJECT_BINARY_DIR})
  return()
endif()

if(NPUSAN_SANITIZE STREQUAL thread)
  # The ring is tested with a real writer thread and a real reader thread.
  add_executable(ring_tests recorder/ring_test.cpp)
  target_link_libraries(ring_tests PRIVATE GTest::gmock GTest::gtest_main recorder -fsanitize=thread)
  target_compile_options(ring_tests PRIVATE -fsanitize=thread -O1)
  add_test(NAME ring COMMAND ring_tests --gtest_brief=1)
endif()
add_test(NAME programs COMMAND ${pytest} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# A report from any process goes to a file, because a test may expect that process to fail.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reports)
# Kernels crash and leak on purpose; npusan may do neither.
set(options "log_path='${PROJECT_BINARY_DIR}/reports/report' exitcode=66 allocator_may_return_null=1 malloc_context_size=2 \
handle_segv=0 handle_sigbus=0 handle_sigfpe=0 detect_leaks=0 include_if_exists='${CMAKE_CURRENT_BINARY_DIR}/%b.options'")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/npusan.options "detect_leaks=1 handle_segv=1 handle_sigfpe=1 handle_sigill=1 malloc_context_size=20\n")
# A guarded page faults at the program's own access, never inside the allocator, so its handler may allocate.
set_property(TEST programs PROPERTY ENVIRONMENT NPUSAN_BUILD=${NPUSAN_RELEASE} NPUSAN_SANITIZE=${NPUSAN_SANITIZE}
             NPUSAN_SANITIZED_BUILD=${PROJECT_BINARY_DIR} NPUSAN_SANITIZER_LIBRARY=${SANITIZER_LIBRARY}
             "ASAN_OPTIONS=${options}" "UBSAN_OPTIONS=${options}"
             "TSAN_OPTIONS=${options} atexit_sleep_ms=0 report_signal_unsafe=0")
# The release stage has run these property tests in full.
set_property(TEST programs APPEND PROPERTY ENVIRONMENT NPUSAN_CUTS=4 NPUSAN_SHUFFLES=2 NPUSAN_SCHEDULE_PROGRAMS=40)
# LLVM's libraries are not instrumented, and do not unpoison what the allocators in its headers poison.
set_property(TEST driver PROPERTY ENVIRONMENT ASAN_OPTIONS=allow_user_poisoning=0)
