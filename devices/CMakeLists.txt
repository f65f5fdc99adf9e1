# A folder with a CMakeLists.txt of its own is a separate program or library.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM programs REPLACE "/CMakeLists.txt" "")
list(JOIN programs "|" apart)
kcheck_library(kcheck_devices EXCLUDE "^(${apart})/" USES kcheck_core PRIVATE nlohmann_json::nlohmann_json)
foreach(program IN LISTS programs)
  add_subdirectory(${program})
endforeach()
add_dependencies(kcheck_devices kcheck-inspect)
