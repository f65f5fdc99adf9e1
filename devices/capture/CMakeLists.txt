# These need only the C and C++ runtimes, so that they can be built for any board.
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
find_path(XXHASH_INCLUDE xxhash.h REQUIRED NO_CMAKE_FIND_ROOT_PATH)
# A folder of its own keeps the host's other headers out of a cross build.
configure_file(${XXHASH_INCLUDE}/xxhash.h include/xxhash.h COPYONLY)
# They go into programs that have no sanitizer, and may bring an older C++ runtime of their own.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all -static-libstdc++ -static-libgcc)
include_directories(${root})
add_compile_definitions(CL_USE_DEPRECATED_OPENCL_1_1_APIS)

add_library(kcheck_recorder OBJECT command_buffers.cpp device_choice.cpp emulator_ties.cpp extensions.cpp includes.cpp
                                   journal.cpp kernels.cpp launch_plan.cpp launches.cpp programs.cpp progress.cpp
                                   snapshot.cpp trace.cpp)
set_target_properties(kcheck_recorder PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(kcheck_recorder SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(kcheck_recorder PUBLIC nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

# The stand-in depends on a `driver.so` beside it, which kcheck-record links to the real library. Every symbol
# that the stand-in does not define is found there, vendors' extensions and OpenGL among them.
add_library(kcheck_driver_name SHARED driver_name.c)
set_target_properties(kcheck_driver_name PROPERTIES NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(kcheck-record record_main.cpp android_way_in.cpp library_file.cpp)
target_link_libraries(kcheck-record PRIVATE ${CMAKE_DL_LIBS})

# Android has the stand-in alone. Its linker finds a loaded library by soname, and a program's symbol versions too.
if(ANDROID)
  target_link_options(kcheck_driver_name PRIVATE LINKER:-soname,libkcheck-driver.so)
  add_library(kcheck-standin MODULE standin.cpp android_standin.cpp)
  target_link_libraries(kcheck-standin PRIVATE kcheck_recorder)
  target_link_options(kcheck-standin PRIVATE
                      LINKER:-soname,libOpenCL.so,-Bsymbolic,-z,nodelete,--version-script,${CMAKE_CURRENT_SOURCE_DIR}/standin.map
                      -Wl,--no-as-needed $<TARGET_FILE:kcheck_driver_name>)
  add_dependencies(kcheck-standin kcheck_driver_name)
  return()
endif()
target_link_options(kcheck_driver_name PRIVATE @${CMAKE_CURRENT_SOURCE_DIR}/driver_name.options)
# Here it only gets the compiler's warnings.
add_library(kcheck_android_standin OBJECT android_standin.cpp)

add_library(kcheck-layer MODULE layer.cpp)
add_library(kcheck-standin MODULE standin.cpp)
add_library(kcheck-wrapper MODULE standin.cpp wrapper.cpp)
add_library(kcheck-auditor MODULE auditor.cpp library_file.cpp)
foreach(way layer standin wrapper auditor)
  if(NOT way STREQUAL auditor)
    target_link_libraries(kcheck-${way} PRIVATE kcheck_recorder)
  endif()
  string(REPLACE wrapper standin map ${way})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${map}.map)
  # A driver may call back after the program has closed the library.
  target_link_options(kcheck-${way} PRIVATE LINKER:-Bsymbolic,-z,nodelete,--version-script,${exports})
  set_target_properties(kcheck-${way} PROPERTIES LINK_DEPENDS ${exports})
endforeach()
target_link_options(kcheck-standin PRIVATE LINKER:-soname,libOpenCL.so.1)
target_link_options(kcheck-auditor PRIVATE LINKER:--gc-sections)
foreach(way standin wrapper)
  target_link_options(kcheck-${way} PRIVATE -Wl,--no-as-needed $<TARGET_FILE:kcheck_driver_name>)
  add_dependencies(kcheck-${way} kcheck_driver_name)
endforeach()

add_dependencies(kcheck-record kcheck-layer kcheck-standin kcheck-wrapper kcheck-auditor)
install(TARGETS kcheck-record kcheck-layer kcheck-standin kcheck-wrapper kcheck-auditor DESTINATION libexec/kcheck)
