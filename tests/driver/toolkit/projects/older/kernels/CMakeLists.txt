include("${ASCEND_CANN_PACKAGE_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake")

ascendc_library(plain SHARED plain.cpp guarded.cpp)
ascendc_include_directories(plain PRIVATE ../..)
ascendc_compile_definitions(plain PRIVATE $<$<STREQUAL:${RUN_MODE},cpu>:NEVER> "FACTOR=(1 + 2)" -DASCENDC_DUMP=0)
ascendc_compile_options(plain PRIVATE "SHELL:-D OFFSET=1" -forward-options-to-host-compiler -Wall)

ascendc_library(with_workspace static with_workspace.cpp)
ascendc_include_directories(with_workspace PRIVATE ../..)
ascendc_compile_definitions(with_workspace PRIVATE HAVE_WORKSPACE HAVE_TILING)

ascendc_fatbin_library(binary guarded.cpp)
ascendc_include_directories(binary PRIVATE ../..)
ascendc_compile_definitions(binary PRIVATE FACTOR=9 OFFSET=0)
