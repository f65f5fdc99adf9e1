# The emulator: an OpenCL driver. api/ links these parts into libkcheck-emulator.so.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set_target_properties(kcheck_core PROPERTIES POSITION_INDEPENDENT_CODE ON)

# kcheck_emulator_base: the headers of this folder, and device memory.
kcheck_library(kcheck_emulator_base EXCLUDE "/" USES kcheck_core)

foreach(part builtins checks scheduler compiler host api)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
