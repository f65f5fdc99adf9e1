// What each extension adds to the API, and which of that the emulator carries out.
#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "core/function_name.h"
#include "devices/emulator/api/board.h"

namespace kcheck::emulator::api {

using Answers = std::map<cl_uint, Info>;

// Where a program passes a number that an extension defines.
enum class Place {
  kDeviceQuery,
  kImageQuery,
  kProfilingQuery,
  kContextProperty,
  kQueueProperty,
  kQueueFlag,
  kMemoryProperty,
  kMemoryFlag,
  kImageType,
  kImageChannels,  // An order or a type.
  kSamplerProperty,
  kSamplerFilter,
  kExecutionInfo,
  kImportType,
};

struct ExtensionFunction {
  std::string_view name;
  void* address = nullptr;
  bool works = true;     // Otherwise it reports its extension as a lack.
  cl_version since = 0;  // Of the extension. Of two rows with one name, the later that applies stands.
};

struct ExtensionCode {
  Place place;
  uint64_t first;
  uint64_t last;
  bool works;                         // Otherwise its use is reported as a lack.
  std::vector<uint64_t> values = {};  // Those that a property may have. Empty for any.
};

struct Extension {
  std::string_view name;
  std::vector<ExtensionFunction> functions = {};
  std::vector<ExtensionCode> codes = {};
  Answers (*device_answers)(const Board&) = nullptr;
  Answers (*platform_answers)(const Board&) = nullptr;
  cl_version version = CL_MAKE_VERSION(1, 0, 0);  // Where the profile gives none.
};

// An extension of the language alone has a row too, with only its name.
const std::vector<Extension>& ExtensionTable();

}  // namespace kcheck::emulator::api
