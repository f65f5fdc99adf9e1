# Only what runs on a board, for ci/cross-build. It needs no library of the board's but the C runtime.
cmake_minimum_required(VERSION 3.25)
project(kcheck_boards LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_C_STANDARD 99)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${KCHECK_BOARD_FILES})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${KCHECK_BOARD_FILES})
add_compile_options(-O2 -g0)
add_link_options(-s)
add_compile_definitions(NDEBUG _FILE_OFFSET_BITS=64 CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
find_package(Threads REQUIRED)

# These headers suit any machine, but the host's others, which lie beside them, must stay out of sight.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
foreach(headers CL nlohmann)
  file(CREATE_LINK /usr/include/${headers} ${PROJECT_BINARY_DIR}/include/${headers} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)

add_subdirectory(../../devices/worker worker)
# The recorder needs dlinfo, and $ORIGIN in a library's name; Android's linker has neither.
if(NOT ANDROID)
  add_subdirectory(../../devices/capture capture)
endif()
