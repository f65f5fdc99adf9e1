# A folder with a CMakeLists.txt of its own is a separate program or library.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM programs REPLACE "/CMakeLists.txt" "")
list(JOIN programs "|" apart)
kcheck_library(kcheck_devices EXCLUDE "^(${apart})/" USES kcheck_core PRIVATE nlohmann_json::nlohmann_json ${RE2_LIBRARY})
kcheck_embed(kcheck_devices FarmScripts farm/*.sh farm/*.cl)
foreach(program IN LISTS programs)
  add_subdirectory(${program})
endforeach()
add_dependencies(kcheck_devices kcheck-inspect)
# What ci/cross-build has made.
install(DIRECTORY ${PROJECT_BINARY_DIR}/boards DESTINATION libexec/kcheck USE_SOURCE_PERMISSIONS OPTIONAL)
