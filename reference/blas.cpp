#include "reference/blas.h"

#include <cblas.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <optional>
#include <string>

extern "C" void gotoblas_init();

namespace kcheck::reference {
namespace {

// Sets a variable for a while: drivers and users' programs must inherit the environment as it was.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    if (value != nullptr) setenv(name, value, 1);
  }
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> old_;
};

// OpenBLAS goes by model number, and gives a processor newer than itself slow kernels.
const char* BestBlasCore() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return "Haswell";
#endif
  return nullptr;
}

// Runs before OpenBLAS's own constructor, which would start a spinning thread for each core. The build
// without threads is no alternative: it is not safe to call from several.
__attribute__((constructor(101))) void StartBlas() {
  const ScopedVariable threads("OPENBLAS_NUM_THREADS", "1");
  const ScopedVariable core("OPENBLAS_CORETYPE", BestBlasCore());
  gotoblas_init();
}

template <typename T>
KCHECK_VECTORIZED void MultiplyByRows(int64_t m, int64_t n, int64_t k, const T* a, const T* b,
                                      T* __restrict c) {
  std::fill_n(c, m * n, T{0});
  for (int64_t i = 0; i < m; ++i) {
    for (int64_t term = 0; term < k; ++term) {
      const T factor = a[i * k + term];
      for (int64_t j = 0; j < n; ++j) c[i * n + j] += factor * b[term * n + j];
    }
  }
}

// Packing does not pay for a single row.
bool SuitsBlas(int64_t m, int64_t n, int64_t k) {
  return m > 1 && n > 0 && k > 0 && std::max(m, k) <= INT_MAX;
}

}  // namespace

void Multiply(int64_t m, int64_t n, int64_t k, const float* a, const float* b, float* c) {
  if (!SuitsBlas(m, n, k)) return MultiplyByRows(m, n, k, a, b, c);
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n);
}

void Multiply(int64_t m, int64_t n, int64_t k, const double* a, const double* b, double* c) {
  if (!SuitsBlas(m, n, k)) return MultiplyByRows(m, n, k, a, b, c);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n);
}

void Multiply(int64_t m, int64_t n, int64_t k, const uint64_t* a, const uint64_t* b, uint64_t* c) {
  MultiplyByRows(m, n, k, a, b, c);
}

}  // namespace kcheck::reference
