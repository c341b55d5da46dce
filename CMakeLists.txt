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
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(NPUSAN_MARCH x86-64-v3 CACHE STRING "The oldest processor to run on; v3 has F16C and AVX2")
  add_compile_options(-march=${NPUSAN_MARCH})
endif()
add_compile_definitions(NPUSAN_VERSION="${PROJECT_VERSION}")
# libgcc 12 cannot convert to bfloat16.
add_link_options(-fuse-ld=lld --rtlib=compiler-rt --unwindlib=libgcc)

find_package(LLVM 19.1 REQUIRED CONFIG PATHS ${NPUSAN_LLVM_ROOT} NO_DEFAULT_PATH)
find_library(CLANG_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(utf8cpp REQUIRED)
find_package(ZLIB REQUIRED)
# Its CRC-32 uses carry-less multiplication.
find_library(DEFLATE_LIBRARY deflate REQUIRED)

include(cmake/Folders.cmake)
include(cmake/Sanitizers.cmake)

npusan_folder(recorder STATIC USES fmt::fmt ZLIB::ZLIB ${DEFLATE_LIBRARY} EXCEPT generator/)
add_executable(npusan-formatgen recorder/generator/main.cpp)
target_link_libraries(npusan-formatgen PRIVATE recorder)

npusan_folder(plugin STATIC USES recorder EXCEPT generator/)
add_executable(npusan-tablegen plugin/generator/main.cpp plugin/generator/emitters.cpp plugin/generator/docs.cpp)
target_link_libraries(npusan-tablegen PRIVATE plugin)
set(GENERATED ${PROJECT_BINARY_DIR}/generated)
set(HEADERS ${PROJECT_BINARY_DIR}/include/npusan)
npusan_generate(hooks ${GENERATED}/hooks.inc)
npusan_generate(probes ${GENERATED}/probes.inc)
npusan_generate(model ${GENERATED}/model.inc)
npusan_generate(prototypes ${HEADERS}/npusan_intrinsics.h)
add_custom_target(docs COMMAND npusan-tablegen docs ${PROJECT_SOURCE_DIR}/docs/instructions.md
                       COMMAND npusan-formatgen ${PROJECT_SOURCE_DIR}/docs/dump-format.md)

npusan_folder(compiler_pass STATIC USES plugin LLVM EXCEPT entry/)
target_include_directories(compiler_pass SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
add_library(npusan_pass MODULE compiler_pass/entry/plugin.cpp)
target_link_libraries(npusan_pass PRIVATE compiler_pass)

npusan_folder(driver STATIC USES compiler_pass ${CLANG_LIBRARY} EXCEPT main.cpp)
add_executable(npusan-cc driver/main.cpp)
target_link_libraries(npusan-cc PRIVATE driver)
target_compile_definitions(npusan-cc PRIVATE NPUSAN_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
npusan_stage_headers(${HEADERS} toolkit/include)
add_dependencies(npusan-cc npusan_rt generate_prototypes)

npusan_folder(emulator STATIC USES plugin)
npusan_folder(runtime OBJECT USES emulator nlohmann_json::nlohmann_json)
target_include_directories(runtime PUBLIC toolkit/include ${GENERATED})
target_compile_definitions(runtime PRIVATE NPUSAN_PLATFORM_HEADER="emulator/launch/platform.h")
add_dependencies(runtime generate_hooks generate_probes generate_model)
add_library(npusan_rt SHARED)
target_link_libraries(npusan_rt PRIVATE runtime)

npusan_folder(host_analyzer STATIC USES recorder CLI11::CLI11 nlohmann_json::nlohmann_json
              EXCEPT cli/main.cpp compare/)
target_link_libraries(host_analyzer PRIVATE utf8cpp)
npusan_embed_page(host_analyzer/report/page ${GENERATED}/report_page.inc)
set_source_files_properties(host_analyzer/report/html.cpp PROPERTIES INCLUDE_DIRECTORIES ${GENERATED})

# diff and info are always compiled as one file, as most of the time would go on the same headers.
file(GLOB_RECURSE compare_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} host_analyzer/compare/*.cpp)
npusan_join_sources(compare_sources)
add_library(compare STATIC ${compare_sources})
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
target_include_directories(compare SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(compare PUBLIC host_analyzer)
set_target_properties(compare PROPERTIES UNITY_BUILD OFF)
# As shared libraries, these would slow the start of every command.
foreach(name IN ITEMS csv expat minizip sqlite3)
  find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
  target_link_libraries(compare PRIVATE ${${name}_ARCHIVE})
endforeach()

add_executable(npusan host_analyzer/cli/main.cpp)
target_link_libraries(npusan PRIVATE host_analyzer compare)

include(cmake/Install.cmake)

add_executable(npusan-probes EXCLUDE_FROM_ALL bench/probes.cpp)
target_link_libraries(npusan-probes PRIVATE host_analyzer)
add_executable(npusan-recording EXCLUDE_FROM_ALL bench/recording.cpp)
target_link_libraries(npusan-recording PRIVATE npusan_rt recorder)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
