kcheck_test(emulator_builtin_kernels_test kcheck_emulator_compiler)
target_sources(emulator_builtin_kernels_test PRIVATE ../../emulator_checks/launcher.cpp)
