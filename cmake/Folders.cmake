# Helpers for the top-level CMakeLists.txt.

# Most of the time goes on headers and their templates, so a clean build is quickest with TARGET.
set(NPUSAN_UNITY OFF CACHE STRING "Compile sources together: not at all (OFF), by subfolder (ON), or by TARGET")

# npusan_sources(TARGET GLOB... [EXCEPT regex...] [APART regex...] [WHOLE]) adds sources, joined as NPUSAN_UNITY says.
# Those that match one regex of APART make a unit of their own. A WHOLE target is not split by subfolder.
# CMake's own unity files hold absolute paths, so ccache could not share them between checkouts.
function(npusan_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given WHOLE "" "EXCEPT;APART")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${given_UNPARSED_ARGUMENTS})
  foreach(regex IN LISTS given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${regex})
  endforeach()
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  if(NOT NPUSAN_UNITY)
    list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
    target_sources(${target} PRIVATE ${sources})
    return()
  endif()
  set(units)
  foreach(source IN LISTS sources)
    set(part all)
    if(NOT NPUSAN_UNITY STREQUAL "TARGET" AND NOT given_WHOLE AND source MATCHES "^[^/]+/([^/]+)/")
      set(part ${CMAKE_MATCH_1})
    endif()
    foreach(regex IN LISTS given_APART)
      if(source MATCHES ${regex})
        string(REGEX MATCH "[a-z]+" word ${regex})
        set(part ${word}_apart)
      endif()
    endforeach()
    string(APPEND text_${part} "#include \"${source}\"\n")
    list(APPEND units ${part})
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(part IN LISTS units)
    set(unit ${PROJECT_BINARY_DIR}/unity/${target}_${part}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${text_${part}}" @ONLY)
    target_sources(${target} PRIVATE ${unit})
  endforeach()
endfunction()

# npusan_folder(NAME TYPE [USES library...] ...): a library of the folder's sources. The rest is for npusan_sources.
function(npusan_folder name type)
  cmake_parse_arguments(PARSE_ARGV 2 given WHOLE "" "USES;EXCEPT;APART")
  add_library(${name} ${type})
  list(FILTER ARGN INCLUDE REGEX ^WHOLE$)
  npusan_sources(${name} ${name}/*.cpp ${ARGN} EXCEPT ${given_EXCEPT} APART ${given_APART})
  target_link_libraries(${name} PUBLIC ${given_USES})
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

# npusan_stage(FOLDER DESTINATION): lays the build folder out like an installation.
function(npusan_stage folder destination)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${folder} ${folder}/*)
  foreach(file IN LISTS files)
    configure_file(${folder}/${file} ${destination}/${file} COPYONLY)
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
