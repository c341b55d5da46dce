# Helpers for the top-level CMakeLists.txt.

option(NPUSAN_UNITY "Compile each subfolder as one file, which makes a clean build much quicker" OFF)

# npusan_join_sources(LIST): replaces the sources of each subfolder by one file that includes them.
# CMake's own unity files hold absolute paths, so ccache could not share them between checkouts.
function(npusan_join_sources list)
  set(groups)
  set(files)
  foreach(source IN LISTS ${list})
    string(REGEX MATCH "^[^/]+/([^/]+/)?" folder ${source})
    string(MAKE_C_IDENTIFIER ${folder}all group)
    string(APPEND text_${group} "#include \"${source}\"\n")
    list(APPEND groups ${group})
  endforeach()
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    file(CONFIGURE OUTPUT unity/${group}.cpp CONTENT "${text_${group}}" @ONLY)
    list(APPEND files ${PROJECT_BINARY_DIR}/unity/${group}.cpp)
  endforeach()
  set(${list} ${files} PARENT_SCOPE)
endfunction()

# npusan_folder(NAME TYPE [USES library...] [EXCEPT path...]): a library of the folder's sources.
function(npusan_folder name type)
  cmake_parse_arguments(PARSE_ARGV 2 folder "" "" "USES;EXCEPT")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${name}/*.cpp)
  foreach(path IN LISTS folder_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "^${name}/${path}")
  endforeach()
  if(NPUSAN_UNITY)
    npusan_join_sources(sources)
  endif()
  add_library(${name} ${type} ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${folder_USES})
  if(NPUSAN_UNITY)
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
    target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/generated)
  endif()
endfunction()

# npusan_generate(WHAT OUTPUT): the target generate_WHAT, which derives a file from the instruction table.
function(npusan_generate what output)
  get_filename_component(folder ${output} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${output}
    COMMAND npusan-tablegen ${what} ${output}.new
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${output}.new ${output}
    COMMAND ${CMAKE_COMMAND} -E rm ${output}.new
    DEPENDS npusan-tablegen)
  add_custom_target(generate_${what} DEPENDS ${output})
endfunction()

# npusan_stage_headers(DESTINATION FOLDER...): lays the build folder out like an installation.
function(npusan_stage_headers destination)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${folder} ${folder}/*.h)
    foreach(header IN LISTS headers)
      configure_file(${folder}/${header} ${destination}/${header} COPYONLY)
    endforeach()
  endforeach()
endfunction()

# npusan_embed_page(FOLDER OUTPUT): FOLDER/page.html as a C++ string, with each {{NAME}} replaced by that file.
function(npusan_embed_page folder output)
  file(GLOB parts CONFIGURE_DEPENDS ${folder}/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
  file(READ ${folder}/page.html page)
  foreach(part IN LISTS parts)
    cmake_path(GET part FILENAME name)
    file(READ ${part} text)
    string(REPLACE "{{${name}}}" "${text}" page "${page}")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"page(@page@)page\"\n" @ONLY)
endfunction()
