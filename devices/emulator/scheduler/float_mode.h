// Puts the calling thread into a board's floating-point mode, for a scope.
#pragma once

#include <cfenv>
#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace kcheck::emulator {

class FloatMode {
 public:
  FloatMode(bool flushes_denormals, bool rounds_to_zero) {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
    if (rounds_to_zero) std::fesetround(FE_TOWARDZERO);
    if (!flushes_denormals) return;
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);  // FTZ and DAZ.
#elif defined(__aarch64__)
    uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    asm volatile("msr fpcr, %0" : : "r"(control | uint64_t{1} << 24));  // FZ.
#else
#error "the emulator needs a way to flush denormals on this processor"
#endif
  }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;
  ~FloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

}  // namespace kcheck::emulator
