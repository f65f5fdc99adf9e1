// Matrix products on the calling thread, and the marker for loops that deserve wide vectors.
#pragma once

#include <cstdint>

// ThreadSanitizer cannot start a program that chooses functions at load time.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define KCHECK_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define KCHECK_VECTORIZED
#endif

namespace kcheck::reference {

// c[m, n] = a[m, k] b[k, n], all dense and row-major. Integers wrap.
void Multiply(int64_t m, int64_t n, int64_t k, const float* a, const float* b, float* c);
void Multiply(int64_t m, int64_t n, int64_t k, const double* a, const double* b, double* c);
void Multiply(int64_t m, int64_t n, int64_t k, const uint64_t* a, const uint64_t* b, uint64_t* c);

}  // namespace kcheck::reference
