# libkcheck-emulator.so: OpenCL's entry points over the engine.
kcheck_library(kcheck_emulator_api USES kcheck_emulator_base kcheck_emulator_builtins kcheck_emulator_host)
target_compile_definitions(kcheck_emulator_api PRIVATE CL_USE_DEPRECATED_OPENCL_1_0_APIS
                           CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)

add_library(kcheck-emulator SHARED $<TARGET_OBJECTS:kcheck_emulator_api>)
target_link_libraries(kcheck-emulator PRIVATE kcheck_emulator_compiler kcheck_emulator_host kcheck_lasting_statics)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The loader has functions of the same names, which ours must not call. Threads outlive a dlclose.
target_link_options(kcheck-emulator PRIVATE LINKER:-Bsymbolic,-z,nodelete,--version-script,${exports})
set_target_properties(kcheck-emulator PROPERTIES LINK_DEPENDS ${exports})
install(TARGETS kcheck-emulator DESTINATION libexec/kcheck)
