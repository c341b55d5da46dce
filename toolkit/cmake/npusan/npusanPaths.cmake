# Where this copy of npusan is, and the ASC language that it provides. Safe to include before project().

get_filename_component(NPUSAN_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(NPUSAN_PREFIX "${NPUSAN_PREFIX}/../../.." ABSOLUTE)
set(NPUSAN_EXECUTABLE "${NPUSAN_PREFIX}/bin/npusan")
set(NPUSAN_COMPILER "${NPUSAN_PREFIX}/bin/npusan-cc")
set(NPUSAN_INCLUDE_DIR "${NPUSAN_PREFIX}/include/npusan")
list(INSERT CMAKE_MODULE_PATH 0 "${CMAKE_CURRENT_LIST_DIR}/language")

option(NPUSAN_SANITIZE "Instrument every ASC source, whatever its own options say" ON)
set(NPUSAN_ASCEND_C "$ENV{ASCEND_HOME_PATH}" CACHE PATH "A CANN toolkit or asc-devkit checkout")
