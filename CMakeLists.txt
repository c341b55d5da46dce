cmake_minimum_required(VERSION 3.25)

# Clang 19 builds npusan as well as its kernels: the model needs _Float16 and __bf16.
set(NPUSAN_LLVM_ROOT /usr/lib/llvm-19 CACHE PATH "Where LLVM and Clang 19 are installed")
set(CMAKE_C_COMPILER ${NPUSAN_LLVM_ROOT}/bin/clang CACHE FILEPATH "")
set(CMAKE_CXX_COMPILER ${NPUSAN_LLVM_ROOT}/bin/clang++ CACHE FILEPATH "")
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "")
project(npusan VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off)
add_compile_definitions(NPUSAN_VERSION="${PROJECT_VERSION}")
# Libraries are compiled as a few large units, so the linker has to drop what a program does not use.
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
# libgcc 12 cannot convert to bfloat16.
add_link_options(-fuse-ld=lld --rtlib=compiler-rt --unwindlib=libgcc)

find_package(LLVM 19.1 REQUIRED CONFIG PATHS ${NPUSAN_LLVM_ROOT} NO_DEFAULT_PATH)
find_library(CLANG_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(utf8cpp REQUIRED)
# Its CRC-32 uses carry-less multiplication.
find_library(DEFLATE_LIBRARY deflate REQUIRED)

include(cmake/Folders.cmake)
include(cmake/Sanitizers.cmake)

npusan_folder(recorder STATIC USES fmt::fmt ${DEFLATE_LIBRARY} EXCEPT /generator/)
add_executable(npusan-formatgen EXCLUDE_FROM_ALL recorder/generator/main.cpp)
target_link_libraries(npusan-formatgen PRIVATE recorder)

npusan_folder(plugin STATIC USES recorder EXCEPT /generator/)
add_executable(npusan-tablegen)
npusan_sources(npusan-tablegen plugin/generator/*.cpp)
target_link_libraries(npusan-tablegen PRIVATE plugin)
# Optimising the generators would take longer than running them.
foreach(generator IN ITEMS npusan-formatgen npusan-tablegen)
  target_compile_options(${generator} PRIVATE -O0)
endforeach()
set(GENERATED ${PROJECT_BINARY_DIR}/generated)
set(HEADERS ${PROJECT_BINARY_DIR}/include/npusan)
npusan_generate(hooks ${GENERATED}/hooks.inc)
npusan_generate(probes ${GENERATED}/probes.inc)
npusan_generate(model ${GENERATED}/model.inc)
npusan_generate(prototypes ${HEADERS}/npusan_intrinsics.h)
add_custom_target(docs COMMAND npusan-tablegen docs ${PROJECT_SOURCE_DIR}/docs/instructions.md
                       COMMAND npusan-formatgen ${PROJECT_SOURCE_DIR}/docs/dump-format.md)

npusan_folder(emulator STATIC USES plugin APART kernels.cpp)
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
target_include_directories(emulator SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
# What the vendor's host libraries need of the runtime. `npusan toolkit` links it into them too.
add_library(npusan_services STATIC)
npusan_sources(npusan_services runtime/standalone/*.cpp WHOLE)
target_include_directories(npusan_services PRIVATE toolkit/include)
set_target_properties(npusan_services PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
npusan_folder(runtime OBJECT USES emulator nlohmann_json::nlohmann_json
              EXCEPT "entry/(hooks|probes|intrinsics)" /standalone/ /platform/)
target_include_directories(runtime PUBLIC toolkit/include ${GENERATED})
# The thousands of generated entry points are slow to compile, so the sanitized builds take the release build's.
if(NPUSAN_SANITIZE)
  set(entry_points ${NPUSAN_RELEASE}/libentry_points.a)
else()
  set(entry_points entry_points)
  add_library(entry_points STATIC)
  npusan_sources(entry_points runtime/entry/hooks.cpp runtime/entry/probes.cpp runtime/entry/intrinsics.cpp WHOLE)
  target_link_libraries(entry_points PRIVATE emulator)
  target_include_directories(entry_points PRIVATE ${GENERATED})
  target_compile_definitions(entry_points PRIVATE NPUSAN_PLATFORM_HEADER="emulator/launch/platform.h")
  add_dependencies(entry_points generate_hooks generate_probes generate_model)
endif()
target_link_libraries(runtime INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${entry_points},npusan_services>")
add_library(npusan_rt SHARED)
target_link_libraries(npusan_rt PRIVATE runtime)
# Its threads and handlers outlast the dlclose of a library of kernels.
target_link_options(npusan_rt PRIVATE LINKER:-z,nodelete)
# A program's copies of inline functions, such as std::mutex::lock, are instrumented to call the runtime.
target_link_options(npusan_rt PRIVATE LINKER:-Bsymbolic-functions)
# GCC's libbacktrace. Its header lies among GCC's own, which Clang must not see.
find_library(BACKTRACE_ARCHIVE libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
cmake_path(REPLACE_FILENAME BACKTRACE_ARCHIVE include/backtrace.h OUTPUT_VARIABLE backtrace_header)
configure_file(${backtrace_header} ${GENERATED}/backtrace.h COPYONLY)
target_link_libraries(runtime PUBLIC ${BACKTRACE_ARCHIVE})
target_link_options(runtime INTERFACE LINKER:--wrap=backtrace_open)
target_link_options(npusan_rt PRIVATE LINKER:--exclude-libs,libbacktrace.a)

npusan_folder(host_analyzer STATIC USES recorder CLI11::CLI11 nlohmann_json::nlohmann_json
              EXCEPT cli/main.cpp APART compare/)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
target_include_directories(host_analyzer SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_include_directories(host_analyzer PRIVATE ${GENERATED})
npusan_embed_page(host_analyzer/report/page ${GENERATED}/report_page.inc)
# libcsv is under the LGPL, so users must be able to replace it.
find_library(CSV_LIBRARY libcsv.so REQUIRED)
target_link_libraries(host_analyzer PRIVATE utf8cpp ${CSV_LIBRARY})
# As shared libraries, these would slow the start of every command.
foreach(name IN ITEMS expat minizip sqlite3 z)
  find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
  target_link_libraries(host_analyzer PRIVATE ${${name}_ARCHIVE})
endforeach()

add_executable(npusan host_analyzer/cli/main.cpp)
target_link_libraries(npusan PRIVATE host_analyzer)

if(NOT NPUSAN_SANITIZE)
  npusan_folder(compiler_pass OBJECT WHOLE USES plugin LLVM)
  target_include_directories(compiler_pass SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  add_library(npusan_pass MODULE)
  target_link_libraries(npusan_pass PRIVATE compiler_pass)

  add_executable(npusan-cc)
  npusan_sources(npusan-cc driver/*.cpp WHOLE EXCEPT /toolkit/)
  target_link_libraries(npusan-cc PRIVATE compiler_pass ${CLANG_LIBRARY})
  target_compile_definitions(npusan-cc PRIVATE NPUSAN_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
  npusan_stage(toolkit/include ${HEADERS})
  # Apart from the runtime, so that it does not hide the vendor's PlatformAscendC in a toolkit that has that.
  add_library(npusan_platform SHARED)
  npusan_sources(npusan_platform runtime/platform/*.cpp WHOLE)
  target_include_directories(npusan_platform PRIVATE toolkit/include)
  target_link_libraries(npusan_platform PRIVATE recorder npusan_rt)
  set_target_properties(npusan_platform PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  add_dependencies(npusan-cc npusan_rt npusan_platform generate_prototypes)

  add_executable(npusan-toolkit)
  npusan_sources(npusan-toolkit driver/toolkit/*.cpp driver/library/cache_folder.cpp WHOLE)
  target_link_libraries(npusan-toolkit PRIVATE compiler_pass)
  execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang --rtlib=compiler-rt -print-libgcc-file-name
                  OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  target_compile_definitions(npusan-toolkit PRIVATE NPUSAN_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang"
                                                    NPUSAN_BUILTINS="${builtins}")
  # It waits for the disk, and would gain nothing from the optimiser.
  target_compile_options(npusan-toolkit PRIVATE -O0)
  set_target_properties(npusan-toolkit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
  add_dependencies(npusan-cc npusan-toolkit)

  add_executable(npusan-op)
  npusan_sources(npusan-op operators/*.cpp driver/library/cache_folder.cpp WHOLE EXCEPT /launcher/)
  target_include_directories(npusan-op SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(npusan-op PRIVATE host_analyzer LLVM ${CSV_LIBRARY})
  target_compile_definitions(npusan-op PRIVATE NPUSAN_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
  # It mostly waits for other processes.
  target_compile_options(npusan-op PRIVATE -O1)
  # An operator's host code calls these.
  target_link_options(npusan-op PRIVATE LINKER:--export-dynamic-symbol=__sanitizer_cov_*)
  add_executable(npusan-op-launch)
  npusan_sources(npusan-op-launch operators/launcher/*.cpp operators/base/fill.cpp operators/base/element_types.cpp WHOLE)
  target_include_directories(npusan-op-launch PRIVATE toolkit/include)
  target_link_libraries(npusan-op-launch PRIVATE npusan_rt recorder)
  set_target_properties(npusan-op-launch PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib)
  set_target_properties(npusan-op npusan-op-launch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
  add_dependencies(npusan-cc npusan-op npusan-op-launch)

  include(cmake/Install.cmake)
endif()

add_executable(npusan-probes EXCLUDE_FROM_ALL bench/probes.cpp)
target_link_libraries(npusan-probes PRIVATE host_analyzer)
add_executable(npusan-recording EXCLUDE_FROM_ALL bench/recording.cpp)
target_link_libraries(npusan-recording PRIVATE npusan_rt recorder)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
