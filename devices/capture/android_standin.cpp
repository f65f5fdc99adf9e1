// What the stand-in has on Android besides: the two functions of a Pixel's library.
#include <string_view>

#include "devices/capture/standin.h"

extern "C" {

// The real library is enabled when its first function is looked for.
void enableOpenCL() {}  // NOLINT(readability-identifier-naming)

void* loadOpenCLPointer(const char* name) {  // NOLINT(readability-identifier-naming)
  void* real = kcheck::capture::DriverSymbol(name);
  if (real == nullptr) return nullptr;
  const std::string_view wanted = name;
#define KCHECK_GIVE_HOOK(call) \
  if (wanted == #call) return reinterpret_cast<void*>(call);
  KCHECK_HOOKED_CALLS(KCHECK_GIVE_HOOK)
  return real;
}

}  // extern "C"
