kcheck_test(emulator_builtins_test kcheck_emulator_builtins kcheck_llvm)
target_compile_definitions(emulator_builtins_test PRIVATE KCHECK_CLANG="${KCHECK_LLVM_PREFIX}/bin/clang")
add_subdirectory(kernels)
