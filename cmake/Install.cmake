# The installation and the Debian package. The build folder has the same layout, so it serves as a
# prefix too, and every part finds the others relative to itself.

include(CMakePackageConfigHelpers)

set(packages ${PROJECT_BINARY_DIR}/lib/cmake)
npusan_stage(toolkit/cmake ${packages})
# The files that `npusan toolkit` copies as they are.
npusan_stage(toolkit/skeleton ${PROJECT_BINARY_DIR}/share/npusan/toolkit)
npusan_stage(toolkit/graph ${PROJECT_BINARY_DIR}/share/npusan/graph)
npusan_stage(host_analyzer/debug/gdb ${PROJECT_BINARY_DIR}/share/npusan/gdb)
# What `npusan op` compiles with an operator's host code.
npusan_stage(toolkit/op ${PROJECT_BINARY_DIR}/share/npusan/op/toolkit/op)
foreach(file IN ITEMS base/reflection.h chip/hardware.h ring/encoder.h dump/wire.h dump/wire.cpp)
  configure_file(recorder/${file} ${PROJECT_BINARY_DIR}/share/npusan/op/recorder/${file} COPYONLY)
endforeach()
include(cmake/PyTorch.cmake)
write_basic_package_version_file(${packages}/npusan/npusanConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)

# The toolkit's libraries that kernel projects link by name. npusan-cc drops them from the linker's command line.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/npusan)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS toolkit/libraries.txt)
file(STRINGS toolkit/libraries.txt vendor_libraries)
list(JOIN vendor_libraries "," joined)
target_compile_definitions(npusan-cc PRIVATE NPUSAN_VENDOR_LIBRARIES="${joined}")
foreach(name IN LISTS vendor_libraries)
  file(CREATE_LINK ../libnpusan_rt.so ${PROJECT_BINARY_DIR}/lib/npusan/lib${name}.so SYMBOLIC)
endforeach()
file(CREATE_LINK ../libnpusan_platform.so ${PROJECT_BINARY_DIR}/lib/npusan/libtiling_api.so SYMBOLIC)

# Debian has LLVM's libraries on the loader's own path.
set_target_properties(npusan-cc npusan-toolkit npusan-op npusan_pass PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
if(NOT NPUSAN_LLVM_ROOT STREQUAL /usr/lib/llvm-19)
  set_target_properties(npusan-cc npusan-toolkit npusan-op npusan_pass PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
endif()
install(TARGETS npusan npusan-cc npusan_rt npusan_platform npusan_services npusan_pass
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(TARGETS npusan-toolkit npusan-op npusan-op-launch DESTINATION libexec)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/npusan DESTINATION share USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${HEADERS} DESTINATION include)
install(DIRECTORY ${packages} ${PROJECT_BINARY_DIR}/lib/npusan DESTINATION lib)
install(FILES scripts/completion.bash DESTINATION share/bash-completion/completions RENAME npusan)
install(DIRECTORY docs/ examples DESTINATION share/doc/npusan)
install(FILES CHANGELOG.md DESTINATION share/doc/npusan)
install(FILES LICENSE DESTINATION share/doc/npusan RENAME copyright)
# The notices of the libraries whose code is in the programs, from an archive or from headers.
foreach(package IN ITEMS libc6-dev libclang-rt-19-dev libcli11-dev libcsv-dev libdeflate-dev libexpat1-dev libfmt-dev
                         libhwy-dev libminizip-dev libsqlite3-dev libstdc++-12-dev libutfcpp-dev linux-libc-dev llvm-19-dev
                         nlohmann-json3-dev rapidjson-dev zlib1g-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  string(REGEX REPLACE -dev$ "" library ${package})
  install(FILES ${notice} DESTINATION share/doc/npusan/notices RENAME ${library})
endforeach()
# GCC's notice leaves this library out.
install(FILES ${backtrace_header} DESTINATION share/doc/npusan/notices RENAME libbacktrace)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The npusan developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Memory sanitizer for Ascend AI Core kernels")
set(CPACK_PACKAGE_DESCRIPTION "Compiles Ascend C and CCE kernels with Clang, runs them on a CPU model, and
reports bad accesses, races, uninitialised reads and deadlocks.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# npusan-cc uses Clang's headers and linker driver, and links programs with compiler-rt. A toolkit offers
# LLVM's linker and tools.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, libclang-rt-19-dev, lld-19, llvm-19")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gdb, lcov")
include(CPack)
