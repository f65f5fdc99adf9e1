// The way in for boards with no loader: this library is opened under the name of the real one.
#include "devices/capture/standin.h"

#include <dlfcn.h>

#include <type_traits>

#include "core/vendor_library.h"
#include "devices/capture/ways_in.h"

namespace kcheck::capture {
namespace {

// An older driver lacks the newer functions.
template <typename Result, typename... Parameters>
void Bind(Result (*&function)(Parameters...), void* symbol) {
  function = reinterpret_cast<Result (*)(Parameters...)>(symbol);
  if (function != nullptr) return;
  function = [](Parameters... parameters) -> Result {
    if constexpr (std::is_pointer_v<Result>) {
      const auto report = [](auto parameter) {
        if constexpr (std::is_same_v<decltype(parameter), cl_int*>) {
          if (parameter != nullptr) *parameter = CL_INVALID_OPERATION;
        }
      };
      (report(parameters), ...);
      return nullptr;
    } else {
      (static_cast<void>(parameters), ...);
      return CL_INVALID_OPERATION;
    }
  };
}

cl_icd_dispatch OpenDriver() {
  cl_icd_dispatch table{};
#define KCHECK_BIND(name) Bind(table.name, DriverSymbol(#name));
  KCHECK_HOOKED_CALLS(KCHECK_BIND)
  KCHECK_USED_CALLS(KCHECK_BIND)
  return table;
}

}  // namespace

void* DriverSymbol(const char* name) {
  static void* const kLibrary = dlopen(kOnAndroid ? kAndroidDriverLink : "$ORIGIN/driver.so", RTLD_LAZY);
  void* symbol = kLibrary != nullptr ? OpenClFunction(kLibrary, name) : nullptr;
  dlerror();
  return symbol;
}

cl_icd_dispatch& DriverTable() {
  static cl_icd_dispatch table = OpenDriver();
  return table;
}

const cl_icd_dispatch& Driver() { return DriverTable(); }

}  // namespace kcheck::capture
