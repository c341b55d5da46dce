# CMake reads this the first time a build folder enables ASC.

set(CMAKE_ASC_COMPILER "${NPUSAN_COMPILER}" CACHE FILEPATH "The ASC compiler" FORCE)
set(CMAKE_ASC_COMPILER_ENV_VAR "")
find_program(CMAKE_AR ar)
find_program(CMAKE_RANLIB ranlib)
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in"
               "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
