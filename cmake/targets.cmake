# kcheck_library(NAME [EXCLUDE regex] [USES targets...] [PRIVATE libraries...])
# The current folder's sources as a static library. Only the folders of the targets that it USES are on its
# include path, so a wrong dependency fails the build.
function(kcheck_library name)
  cmake_parse_arguments(arg "" "EXCLUDE" "USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(view ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${folder} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${view})
endfunction()

# kcheck_interface(NAME LIBRARY headers...)
# Those headers of LIBRARY alone, for a target that may use its interface and nothing behind it.
function(kcheck_interface name library)
  add_library(${name} INTERFACE)
  set(view ${PROJECT_BINARY_DIR}/include/${name})
  foreach(header IN LISTS ARGN)
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${view}/${folder})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${view}/${header} SYMBOLIC)
  endforeach()
  target_include_directories(${name} INTERFACE ${view})
  target_link_libraries(${name} INTERFACE $<LINK_ONLY:${library}>)
endfunction()

# kcheck_embed(TARGET FUNCTION globs...)
# Defines `kcheck::EmbeddedFiles kcheck::FUNCTION()` (core/embedded.h) over the matching files, by file name.
function(kcheck_embed target function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} "-DFILES=${files}"
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
