# Compiles SOURCE to OBJECT for the older ascendc_library, with the library's SETTINGS.

cmake_minimum_required(VERSION 3.20)
include("${SETTINGS}")

# Adds options as target_compile_options reads them.
function(add_options)
  foreach(option IN LISTS ARGN)
    if(option MATCHES "^SHELL:(.*)")
      separate_arguments(option UNIX_COMMAND "${CMAKE_MATCH_1}")
    endif()
    list(APPEND command ${option})
  endforeach()
  set(command "${command}" PARENT_SCOPE)
endfunction()

set(command "${TOOLKIT}/bin/bisheng" -O2 -std=c++17 -fPIC --cce-auto-sync -mllvm -cce-aicore-stack-size=0x8000
            -mllvm -cce-aicore-dcci-insert-for-scalar=false -D__NPUSAN_OLDER_LAUNCH__ -DTILING_KEY_VAR=0
            -include "${TOOLKIT}/include/version/asc_devkit_version.h" ${OWN_OPTIONS})
foreach(folder IN ITEMS impl/adv_api impl/c_api impl/simt_api impl/utils include/aicpu_api include/simt_api
                        include/basic_api/reg_compute impl/basic_api/reg_compute)
  list(APPEND command -idirafter "${TOOLKIT}/asc/${folder}")
endforeach()
# A generator expression may have left an empty item.
list(FILTER DEFINITIONS INCLUDE REGEX .)
list(FILTER INCLUDES INCLUDE REGEX .)
list(TRANSFORM DEFINITIONS PREPEND -D REGEX "^[^-]")
list(TRANSFORM INCLUDES PREPEND -I)
add_options(${DEFINITIONS} ${INCLUDES} ${OPTIONS})
if(HOST_COMPILE_OPTIONS)
  add_options(-Xhost-start ${HOST_COMPILE_OPTIONS} -Xhost-end)
endif()

set(echo NONE)
if(DEFINED ENV{VERBOSE})
  set(echo STDOUT)
endif()
execute_process(COMMAND ${command} -MD -MF "${OBJECT}.d" -c -xcce "${SOURCE}" -o "${OBJECT}"
                COMMAND_ECHO ${echo} COMMAND_ERROR_IS_FATAL ANY)
