# The older ascendc_library, which projects include by its path.
get_filename_component(NPUSAN_TOOLKIT "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(NPUSAN_TOOLKIT "${NPUSAN_TOOLKIT}/../../.." ABSOLUTE)
include("${NPUSAN_TOOLKIT}/lib64/cmake/npusan/toolkit/legacy.cmake")
