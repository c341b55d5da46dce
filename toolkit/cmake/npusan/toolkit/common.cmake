# What both forms of ascendc_library need. NPUSAN_TOOLKIT is the folder that `npusan toolkit` made.

# A project may call the functions from a scope that has not included them.
set_property(GLOBAL PROPERTY NPUSAN_TOOLKIT "${NPUSAN_TOOLKIT}")
set(ASCEND_PYTHON_EXECUTABLE python3 CACHE STRING "Python, for the project's own scripts")

function(npusan_require_run_mode variable)
  if(NOT "${${variable}}" MATCHES "^(npu|sim|)$")
    message(FATAL_ERROR "${variable} is '${${variable}}'. Set it to npu or sim, which both run on npusan's model.")
  endif()
endfunction()

# Sets kernel_options and host_options.
function(npusan_split_options)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" -forward-options-to-host-compiler)
  set(kernel_options "${given_UNPARSED_ARGUMENTS}" PARENT_SCOPE)
  set(host_options "${given_-forward-options-to-host-compiler}" PARENT_SCOPE)
endfunction()

# The options for host code that projects take by linking this target. Unlike the vendor's it does not strip
# programs, which would lose the host's lines in a finding.
function(npusan_host_interface name)
  if(TARGET ${name})
    return()
  endif()
  get_property(toolkit GLOBAL PROPERTY NPUSAN_TOOLKIT)
  add_library(${name} INTERFACE)
  target_compile_options(${name} INTERFACE -fPIC $<$<CONFIG:Release>:-O2> ${ARGN})
  target_compile_definitions(${name} INTERFACE _GLIBCXX_USE_CXX11_ABI=0)
  target_include_directories(${name} INTERFACE "${toolkit}/include")
  target_link_directories(${name} INTERFACE "${toolkit}/lib64")
endfunction()

# Gives a library of kernels what its users need, and its install rule.
function(npusan_offer_library target)
  get_property(toolkit GLOBAL PROPERTY NPUSAN_TOOLKIT)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${toolkit}/include>"
                                                 "$<BUILD_INTERFACE:${toolkit}/compiler/tikcpp/tikcfw>")
  target_link_directories(${target} PUBLIC "$<BUILD_INTERFACE:${toolkit}/lib64>")
  target_link_libraries(${target} PUBLIC ascendc_runtime INTERFACE ascendcl tiling_api dl)
  include(GNUInstallDirs)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT asc-devkit
                            ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT asc-devkit)
endfunction()
