# CMake reads this once for each build folder, to learn whether the compiler works.

execute_process(COMMAND "${CMAKE_ASC_COMPILER}" --version RESULT_VARIABLE status OUTPUT_VARIABLE version
                ERROR_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${CMAKE_ASC_COMPILER} does not run: ${status} ${version}")
endif()
message(STATUS "The ASC compiler is ${version}")
set(CMAKE_ASC_COMPILER_WORKS TRUE)
