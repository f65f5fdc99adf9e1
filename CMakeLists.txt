cmake_minimum_required(VERSION 3.25)
project(kcheck VERSION 0.2.0 LANGUAGES C CXX)

option(KCHECK_TESTS "Build the tests and benchmarks with the default target" OFF)
option(KCHECK_WERROR "Treat warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile a target's files together: a full build is several times quicker" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KCHECK_WERROR}>:-Werror>)
# GCC 12 sees an overlap in `"text" + std::string` (its bug 105329).
add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-Wno-restrict>)
# On arm64, GCC notes each argument that its releases before 10 passed in another way.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
# The same values on every processor. On ARM, `char` would be unsigned, and a * b + c would be rounded only once.
add_compile_options(-fsigned-char -ffp-contract=off)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)

include(cmake/targets.cmake)
include(cmake/llvm.cmake)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_library(RE2_LIBRARY NAMES libre2.a re2 REQUIRED)

foreach(folder core kernels reference devices reports harness/loading harness/importers harness/planning
        harness/oracles harness/diagnosis harness/targets harness/trial harness/running harness/models harness/capture
        harness/shrinking harness/starting harness/cli)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)

enable_testing()
if(KCHECK_TESTS)
  add_subdirectory(tests)
endif()
