# Each folder here adds its own programs.
find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

# kcheck_test(NAME libraries...): the current folder's *.cpp as one GoogleTest program.
function(kcheck_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE KCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             KCHECK_BINARY_DIR="${PROJECT_BINARY_DIR}")
  # Tests spend their time in the product and in drivers, so optimising them only slows the build.
  target_compile_options(${name} PRIVATE -O0)
  target_link_options(${name} PRIVATE ${KCHECK_LINK_WITH_LLD})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
