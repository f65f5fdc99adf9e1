# A folder with a CMakeLists.txt of its own is a separate program or library.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM programs REPLACE "/CMakeLists.txt" "")
list(JOIN programs "|" apart)
kcheck_library(kcheck_devices EXCLUDE "^(${apart})/" USES kcheck_core kcheck_dialect
               PRIVATE nlohmann_json::nlohmann_json ${RE2_LIBRARY})
kcheck_embed(kcheck_devices FarmScripts farm/*.sh farm/*.cl)
kcheck_embed(kcheck_devices QuirkFiles compilers/quirks.json compilers/quirks.cl)
kcheck_embed(kcheck_devices MesaGuestFiles mesa/guest/*)
# `kcheck mesa` builds these in Mesa's own tree. Here they only get the compiler's warnings.
add_library(kcheck_mesa_guests OBJECT mesa/guest/preload.c mesa/guest/server.c)
set_target_properties(kcheck_mesa_guests PROPERTIES UNITY_BUILD OFF)
foreach(program IN LISTS programs)
  add_subdirectory(${program})
endforeach()
add_dependencies(kcheck_devices kcheck-clang kcheck-inspect)
# What ci/cross-build has made.
install(DIRECTORY ${PROJECT_BINARY_DIR}/boards DESTINATION libexec/kcheck USE_SOURCE_PERMISSIONS OPTIONAL)
