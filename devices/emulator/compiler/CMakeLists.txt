kcheck_library(kcheck_emulator_compiler USES kcheck_emulator_scheduler kcheck_dialect
               PRIVATE kcheck_emulator_builtins kcheck_parameters kcheck_clang)
# Their headers are heavy, and no other file needs them.
set_source_files_properties(front_end.cpp jit.cpp signed_vectors.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# GCC's notes on code that it inlines from LLVM's headers.
target_compile_options(kcheck_emulator_compiler PRIVATE
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull -Wno-maybe-uninitialized>)
