kcheck_test(emulator_passes_test kcheck_emulator_compiler kcheck_llvm)
target_sources(emulator_passes_test PRIVATE ../emulator_checks/launcher.cpp)
