# The older ascendc_library. As with the vendor's, kernels are compiled apart from the project's own flags, and
# the project's C++ compiler links them.

cmake_policy(VERSION 3.20...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
include(ExternalProject)  # projects count on this

if(NOT DEFINED RUN_MODE)
  set(RUN_MODE npu)
endif()
set(ASCENDC_DEVKIT_PATH "${NPUSAN_TOOLKIT}/tools")
set(CCEC_PATH "${NPUSAN_TOOLKIT}/tools/ccec_compiler/bin")
set(CCEC_LINKER "${CCEC_PATH}/ld.lld")
npusan_host_interface(host_intf_pub $<$<COMPILE_LANGUAGE:CXX>:-std=c++17>)

function(npusan_require_product toolkit)
  if(NOT SOC_VERSION)
    message(FATAL_ERROR "SOC_VERSION is not set. Name the chip, as in -DSOC_VERSION=Ascend910B1.")
  endif()
  execute_process(COMMAND "${toolkit}/bin/bisheng" "--npu-soc=${SOC_VERSION}" --version
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "SOC_VERSION is '${SOC_VERSION}'. ${complaint}")
  endif()
endfunction()

# npusan_compile_kernels(TARGET OPTION SOURCE...) sets `objects`. Projects order their own steps by the names of
# the targets that this adds, which are the vendor's.
function(npusan_compile_kernels target option)
  get_property(toolkit GLOBAL PROPERTY NPUSAN_TOOLKIT)
  npusan_require_run_mode(RUN_MODE)
  npusan_require_product("${toolkit}")
  if(NOT ARGN)
    message(FATAL_ERROR "The kernel library ${target} has no sources")
  endif()
  set(folder "${CMAKE_BINARY_DIR}/auto_gen/${target}")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile_kernel.cmake")

  add_custom_target(${target}_interface)
  set(settings "set(TOOLKIT [==[${toolkit}]==])\nset(OWN_OPTIONS [==[--npu-soc=${SOC_VERSION};${option}]==])\n")
  foreach(property IN ITEMS OPTIONS HOST_COMPILE_OPTIONS DEFINITIONS INCLUDES)
    string(APPEND settings "set(${property} [==[$<GENEX_EVAL:$<TARGET_PROPERTY:${target}_interface,${property}>>]==])\n")
  endforeach()
  file(GENERATE OUTPUT "${folder}/settings.cmake" CONTENT "${settings}")

  set(objects)
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    # Sources of two folders may have one name.
    string(SHA1 hash "${source}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(object "${folder}/${name}.${hash}.o")
    if(name MATCHES "\\.(h|hpp)$" OR object IN_LIST objects)
      continue()
    endif()
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${CMAKE_COMMAND}" "-DSETTINGS=${folder}/settings.cmake" "-DSOURCE=${source}" "-DOBJECT=${object}"
              -P "${script}"
      DEPENDS "${source}" "${folder}/settings.cmake" "${script}" "${toolkit}/bin/npusan-cc"
      DEPFILE "${object}.d"
      COMMENT "Building the kernels of ${name}"
      VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  add_custom_target(${target}_precompile)
  add_custom_target(${target}_preprocess DEPENDS ${objects})
  add_dependencies(${target}_preprocess ${target}_precompile)
  set(objects "${objects}" PARENT_SCOPE)
endfunction()

function(ascendc_library target type)
  string(TOUPPER "${type}" type)
  if(type STREQUAL "OBJECT")
    npusan_compile_kernels(${target} --cce-aicore-only ${ARGN})
    add_custom_target(${target}_device_obj ALL)
    foreach(object IN LISTS objects)
      get_filename_component(name "${object}" NAME_WE)
      npusan_link_binary(${target} single_objects/${target}/${name}.o "${object}")
    endforeach()
    return()
  elseif(NOT type MATCHES "^(SHARED|STATIC)$")
    message(FATAL_ERROR "ascendc_library(${target}): the type is '${type}'; use SHARED, STATIC or OBJECT")
  endif()
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  file(MAKE_DIRECTORY "${headers}")
  npusan_compile_kernels(${target} "-DGEN_ACLRT=${headers}" ${ARGN})
  add_custom_command(
    OUTPUT "${headers}/aclrtlaunch_triple_chevrons_func.h"
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${headers}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/triple_chevrons.cmake"
    DEPENDS ${objects}
    VERBATIM)

  add_library(${target} ${type} ${objects} "${headers}/aclrtlaunch_triple_chevrons_func.h")
  add_dependencies(${target} ${target}_preprocess)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
                                             LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${headers}>")
  npusan_offer_library(${target})
  install(DIRECTORY "${headers}" DESTINATION include COMPONENT asc-devkit)
endfunction()

# npusan_link_binary(TARGET FILE OBJECT...): a file for aclrtBinaryLoadFromFile. The build itself puts it under
# the install prefix.
function(npusan_link_binary target binary)
  get_property(toolkit GLOBAL PROPERTY NPUSAN_TOOLKIT)
  get_filename_component(binary "${CMAKE_INSTALL_PREFIX}/${binary}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  get_filename_component(folder "${binary}" DIRECTORY)
  add_custom_command(
    OUTPUT "${binary}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${toolkit}/tools/ccec_compiler/bin/ld.lld" -m aicorelinux -Ttext=0 ${ARGN} -static -o "${binary}"
    DEPENDS ${target}_preprocess ${ARGN}
    VERBATIM)
  target_sources(${target}_device_obj PRIVATE "${binary}")
endfunction()

function(ascendc_fatbin_library target)
  npusan_compile_kernels(${target} --cce-aicore-only ${ARGN})
  add_custom_target(${target}_device_obj ALL)
  npusan_link_binary(${target} fatbin/${target}/${target}.o ${objects})
  add_custom_target(${target}_fatbin_obj)
  add_dependencies(${target}_fatbin_obj ${target}_device_obj)
endfunction()

function(npusan_add_setting target property)
  if(NOT TARGET ${target}_interface)
    message(FATAL_ERROR "${target} was not made by ascendc_library or ascendc_fatbin_library")
  endif()
  set_property(TARGET ${target}_interface APPEND PROPERTY ${property} ${ARGN})
endfunction()

function(ascendc_compile_definitions target scope)
  npusan_add_setting(${target} DEFINITIONS ${ARGN})
endfunction()

function(ascendc_compile_options target scope)
  npusan_split_options(${ARGN})
  npusan_add_setting(${target} OPTIONS ${kernel_options})
  npusan_add_setting(${target} HOST_COMPILE_OPTIONS ${host_options})
  target_compile_options(host_intf_pub INTERFACE ${host_options})
endfunction()

function(ascendc_include_directories target scope)
  foreach(folder IN LISTS ARGN)
    if(NOT folder MATCHES "^\\$<")
      get_filename_component(folder "${folder}" ABSOLUTE)
    endif()
    npusan_add_setting(${target} INCLUDES "${folder}")
  endforeach()
endfunction()
