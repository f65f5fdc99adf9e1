# The archive, so that blas.cpp can configure OpenBLAS before it starts.
find_library(OPENBLAS_ARCHIVE libopenblas.a REQUIRED)
kcheck_library(kcheck_reference USES kcheck_core PRIVATE ${OPENBLAS_ARCHIVE})
# These let loops be vectorised, and change no value.
target_compile_options(kcheck_reference PRIVATE -ftree-vectorize -fno-math-errno -fno-trapping-math)
