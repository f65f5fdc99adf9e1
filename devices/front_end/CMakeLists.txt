# What the emulator, which runs clang in its own process, shares with kcheck, which must never load LLVM.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
kcheck_library(kcheck_dialect EXCLUDE "^parameters" USES kcheck_core)
kcheck_embed(kcheck_dialect DialectHeaders vendor_builtins.cl
             ${KCHECK_LLVM_PREFIX}/lib/clang/${KCHECK_LLVM_VERSION}/include/opencl-c-base.h)
kcheck_library(kcheck_parameters EXCLUDE "^dialect" USES kcheck_core kcheck_llvm)
