# Each folder here adds its own programs.
find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

# kcheck_test(NAME libraries... [SHARDS count]): the current folder's *.cpp as one GoogleTest program.
# CTest runs a long one as NAME_1, NAME_2 and so on, side by side and before the others.
function(kcheck_test name)
  cmake_parse_arguments(arg "" SHARDS "" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${arg_UNPARSED_ARGUMENTS} GTest::gmock_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE KCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             KCHECK_BINARY_DIR="${PROJECT_BINARY_DIR}")
  # Tests spend their time in the product and in drivers, so optimising them only slows the build.
  target_compile_options(${name} PRIVATE -O0)
  target_link_options(${name} PRIVATE ${KCHECK_LINK_WITH_LLD})
  if(NOT arg_SHARDS)
    add_test(NAME ${name} COMMAND ${name})
    return()
  endif()
  foreach(shard RANGE 1 ${arg_SHARDS})
    math(EXPR index "${shard} - 1")
    add_test(NAME ${name}_${shard} COMMAND ${name})
    set_tests_properties(${name}_${shard} PROPERTIES COST 100
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${arg_SHARDS};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
