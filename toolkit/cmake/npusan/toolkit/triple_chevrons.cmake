# Writes the header by which plain C++ calls each kernel of FOLDER as NAME(blocks, nullptr, stream, ...).

cmake_minimum_required(VERSION 3.20)
set(own aclrtlaunch_triple_chevrons_func.h)
string(REGEX REPLACE "[[*?]" "[\\0]" pattern "${FOLDER}")
file(GLOB headers RELATIVE "${FOLDER}" "${pattern}/aclrtlaunch_*.h")
list(REMOVE_ITEM headers ${own})
set(text "#define NPUSAN_TRIPLE_CHEVRONS\n")
foreach(header IN LISTS headers)
  string(APPEND text "#include \"${header}\"\n")
endforeach()
file(WRITE "${FOLDER}/${own}" "${text}#undef NPUSAN_TRIPLE_CHEVRONS\n")
