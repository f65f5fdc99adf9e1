kcheck_library(kcheck_emulator_host USES kcheck_emulator_base PRIVATE kcheck_llvm)
# It runs once for a place, and LLVM's headers are slow to optimise.
set_source_files_properties(symbols.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
