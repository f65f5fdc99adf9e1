kcheck_library(kcheck_emulator_host USES kcheck_emulator_base PRIVATE kcheck_llvm)
# It runs once for a finding, and LLVM's headers are slow to optimise.
target_compile_options(kcheck_emulator_host PRIVATE -O0)
