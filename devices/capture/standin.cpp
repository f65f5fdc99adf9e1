// The way in for boards with no loader: this library is opened under the name of the real one.
#include <dlfcn.h>

#include <type_traits>

#include "devices/capture/driver.h"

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
  void* library = dlopen("$ORIGIN/driver.so", RTLD_LAZY);
  cl_icd_dispatch table{};
#define KCHECK_BIND(name) Bind(table.name, library != nullptr ? dlsym(library, #name) : nullptr);
  KCHECK_HOOKED_CALLS(KCHECK_BIND)
  KCHECK_USED_CALLS(KCHECK_BIND)
  dlerror();
  return table;
}

}  // namespace

const cl_icd_dispatch& Driver() {
  static const cl_icd_dispatch kTable = OpenDriver();
  return kTable;
}

}  // namespace kcheck::capture
