// Where a vendor's OpenCL library lies on Android, and how its functions are found. For the worker and the
// recorder, so it needs only the C runtime.
#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

namespace kcheck {

#ifdef __ANDROID__
inline constexpr bool kOnAndroid = true;
#else
inline constexpr bool kOnAndroid = false;
#endif

// First those that the linker searches for a program in /data/local/tmp. It does not search the last two,
// where some phones keep their only OpenCL library, Mali's.
inline std::vector<std::string> AndroidLibraryFolders() {
  const std::string lib = sizeof(void*) == 8 ? "/lib64/" : "/lib/";
  return {"/system" + lib,          "/system_ext" + lib,     "/odm" + lib, "/vendor" + lib, "/product" + lib,
          "/vendor" + lib + "egl/", "/system" + lib + "egl/"};
}

// Null where the library lacks it. A Pixel's library gives its functions only once it is enabled, and only
// through loadOpenCLPointer.
inline void* OpenClFunction(void* library, const char* name) {
  const auto enable = reinterpret_cast<void (*)()>(dlsym(library, "enableOpenCL"));
  const auto load = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "loadOpenCLPointer"));
  static const void* enabled = nullptr;
  if (enable != nullptr && __atomic_exchange_n(&enabled, library, __ATOMIC_RELAXED) != library) enable();
  void* function = dlsym(library, name);
  return function == nullptr && load != nullptr ? load(name) : function;
}

}  // namespace kcheck
