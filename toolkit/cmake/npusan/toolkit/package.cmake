# find_package(ASC) in the folder that `npusan toolkit` made, which is NPUSAN_TOOLKIT.

include("${CMAKE_CURRENT_LIST_DIR}/../npusanPaths.cmake")
set(NPUSAN_COMPILER "${NPUSAN_TOOLKIT}/bin/bisheng")
set(NPUSAN_ASCEND_C "")
set(ASCEND_CANN_PACKAGE_PATH "${NPUSAN_TOOLKIT}" CACHE PATH "The toolkit")
link_directories("${NPUSAN_TOOLKIT}/lib64")
