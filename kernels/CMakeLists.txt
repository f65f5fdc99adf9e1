kcheck_library(kcheck_kernels USES kcheck_core)
kcheck_embed(kcheck_kernels KernelSources cl/*.cl)

# Each operators/NAME.cpp defines kernels::NAME::Operators(), so a new family needs no other edit.
file(GLOB families CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/operators operators/*.cpp)
list(TRANSFORM families REPLACE "(.*)\\.cpp" "KCHECK_FAMILY(\\1)")
list(JOIN families "\n" families)
file(CONFIGURE OUTPUT families.inc CONTENT "${families}\n")
target_include_directories(kcheck_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
