# Only what runs on a board, for ci/cross-build and `kcheck ndk`. It needs no library of the board's but the C runtime.
cmake_minimum_required(VERSION 3.22)
# For the NDK's toolchain file. Android 9 is the first with glob().
set(ANDROID_PLATFORM android-28)
set(ANDROID_STL c++_static)
project(kcheck_boards LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_C_STANDARD 99)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${KCHECK_BOARD_FILES})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${KCHECK_BOARD_FILES})
add_compile_options(-O2 -g0)
add_link_options(-s)
add_compile_definitions(NDEBUG _FILE_OFFSET_BITS=64 CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
if(ANDROID)
  # From Android 15 on, a phone may have pages of 16 KiB.
  add_link_options(LINKER:-z,max-page-size=16384)
endif()
find_package(Threads REQUIRED)

# These headers suit any machine, but the host's others, which lie beside them, must stay out of sight.
# An installed kcheck has its own copy.
cmake_path(SET all_headers NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../include)
if(EXISTS ${all_headers}/xxhash.h)
  set(XXHASH_INCLUDE ${all_headers} CACHE PATH "")
else()
  set(all_headers /usr/include)
endif()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
foreach(headers CL nlohmann)
  file(CREATE_LINK ${all_headers}/${headers} ${PROJECT_BINARY_DIR}/include/${headers} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)

add_subdirectory(../../devices/worker worker)
add_subdirectory(../../devices/capture capture)
