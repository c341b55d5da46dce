# find_package(ASC), for projects written for the vendor's toolkit: `LANGUAGES ASC` then means npusan-cc.

include("${CMAKE_CURRENT_LIST_DIR}/../npusan/npusanPaths.cmake")

# Such projects name the toolkit's headers and libraries without saying where they are. Each library
# in lib/npusan is a link to npusan's runtime.
include_directories(SYSTEM "${NPUSAN_INCLUDE_DIR}")
link_directories("${NPUSAN_PREFIX}/lib/npusan" "${NPUSAN_PREFIX}/lib")
list(APPEND CMAKE_INCLUDE_PATH "${NPUSAN_INCLUDE_DIR}" "${NPUSAN_INCLUDE_DIR}/acl")
list(APPEND CMAKE_LIBRARY_PATH "${NPUSAN_PREFIX}/lib/npusan")
