// Follows programs from their source through builds, links and binaries.
#include <atomic>
#include <cstring>

#include "devices/capture/emulator_ties.h"
#include "devices/capture/includes.h"
#include "devices/capture/objects.h"

namespace kcheck::capture {
namespace {

constexpr size_t kKeptLogBytes = 4096;

cl_program Remembered(cl_program program, const ProgramState& state) {
  Quietly([&] { Programs().Put(program, std::make_shared<ProgramState>(state)); });
  return program;
}

std::string TextOf(cl_program program) {
  const auto state = Programs().Find(program);
  return state && !state->text.empty() ? ReadStored("blobs/" + state->text).value_or("") : "";
}

std::vector<cl_device_id> DevicesOf(cl_program program) {
  std::vector<cl_device_id> devices(
      Query<cl_uint>(Driver().clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  Driver().clGetProgramInfo(program, CL_PROGRAM_DEVICES, devices.size() * sizeof(void*), devices.data(),
                            nullptr);
  return devices;
}

// Some drivers describe a kernel's arguments only where the build asked for that. OpenCL 1.1 lacks the
// option. The emulator needs none, and with it would hide that the program forgot it.
bool NeedsOptionForArguments(cl_program program) {
  if (IsOnEmulator(program)) return false;
  const std::vector<cl_device_id> devices = DevicesOf(program);
  return std::all_of(devices.begin(), devices.end(), [](cl_device_id device) {
    return QueryText(Driver().clGetDeviceInfo, device, CL_DEVICE_VERSION) >= "OpenCL 1.2";
  });
}

// A build is in the journal before the compiler starts, since that may not come back.
class NotedBuild {
 public:
  NotedBuild(const char* call, const std::string& built) {
    static std::atomic<int> builds = 0;
    number_ = ++builds;
    Quietly([&] { Note("build", {{"number", number_}, {"call", call}, {"program", built}}); });
  }

  cl_int End(cl_program program, cl_int code) const {
    Quietly([&] {
      Json fields = {{"number", number_}, {"code", code}};
      for (cl_device_id device : program != nullptr ? DevicesOf(program) : std::vector<cl_device_id>()) {
        const auto getter = Driver().clGetProgramBuildInfo;
        if (Query<cl_build_status>(getter, program, device, CL_PROGRAM_BUILD_STATUS) != CL_BUILD_ERROR)
          continue;
        fields["log"] = QueryText(getter, program, device, CL_PROGRAM_BUILD_LOG).substr(0, kKeptLogBytes);
        // With a callback, the call itself may succeed.
        if (code == CL_SUCCESS) fields["code"] = CL_BUILD_PROGRAM_FAILURE;
      }
      Note("built", fields);
    });
    return code;
  }

 private:
  int number_;
};

template <typename Compile>
cl_int BuildFromSource(const char* call, cl_program program, const char* options,
                       const std::map<std::string, std::string>& headers, Compile compile) {
  ProgramState state{.origin = "unknown"};
  std::string asked;
  Quietly([&] {
    if (const auto known = Programs().Find(program)) state = *known;
    if (state.text.empty()) return;
    const std::string given = options != nullptr ? options : "";
    state.built = StoreJson({{"units", Json::array({GatherSource(TextOf(program), given, headers)})}});
    if (NeedsOptionForArguments(program)) {
      asked = given + " -cl-kernel-arg-info";
      state.options = given;
    }
    Remembered(program, state);
  });
  const NotedBuild build(call, state.built);
  return build.End(program, compile(asked.empty() ? options : asked.c_str()));
}

// Frameworks build from source, fetch the binary, and then run only what they load from that.
void RememberBinaries(cl_program program, const unsigned char* const* binaries, size_t count) {
  const auto state = Programs().Find(program);
  std::vector<size_t> sizes(count);
  Driver().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes.data(), nullptr);
  for (size_t i = 0; state && !state->built.empty() && i < count; ++i) {
    if (sizes[i] == 0 || binaries[i] == nullptr) continue;
    StoreFile("binaries/" + HashOf({reinterpret_cast<const char*>(binaries[i]), sizes[i]}), state->built);
  }
}

}  // namespace

extern "C" {

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* code) {
  cl_program program = Driver().clCreateProgramWithSource(context, count, texts, lengths, code);
  ProgramState state;
  Quietly([&] {
    std::string source;
    for (cl_uint i = 0; program != nullptr && i < count; ++i) {
      const bool measured = lengths != nullptr && lengths[i] != 0;
      source += measured ? std::string_view(texts[i], lengths[i]) : std::string_view(texts[i]);
    }
    // Lengths often count the terminator.
    std::erase(source, '\0');
    state.text = StoreText(source);
  });
  return Remembered(program, state);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* code) {
  cl_int own_code = CL_SUCCESS;
  cl_program program =
      Driver().clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, &own_code);
  if (code != nullptr) *code = own_code;
  ProgramState state{.origin = "binary"};
  Quietly([&] {
    if (program == nullptr)
      return Note("binary", {{"code", own_code}, {"bytes", count > 0 && sizes != nullptr ? sizes[0] : 0}});
    const std::string hash = HashOf({reinterpret_cast<const char*>(binaries[0]), sizes[0]});
    state.built = ReadStored("binaries/" + hash).value_or("");
  });
  return Remembered(program, state);
}

cl_program clCreateProgramWithIL(cl_context context, const void* bytes, size_t size, cl_int* code) {
  return Remembered(Driver().clCreateProgramWithIL(context, bytes, size, code), {.origin = "il"});
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                             const char* names, cl_int* code) {
  return Remembered(Driver().clCreateProgramWithBuiltInKernels(context, count, devices, names, code),
                    {.origin = "built-in"});
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* user) {
  return BuildFromSource("clBuildProgram", program, options, {}, [&](const char* asked) {
    return Driver().clBuildProgram(program, count, devices, asked, notify, user);
  });
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* headers, const char** names,
                        void (*notify)(cl_program, void*), void* user) {
  std::map<std::string, std::string> texts;
  Quietly([&] {
    for (cl_uint i = 0; headers != nullptr && names != nullptr && i < header_count; ++i) {
      texts.emplace(names[i], TextOf(headers[i]));
    }
  });
  return BuildFromSource("clCompileProgram", program, options, texts, [&](const char* asked) {
    return Driver().clCompileProgram(program, count, devices, asked, header_count, headers, names, notify,
                                     user);
  });
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                         cl_uint input_count, const cl_program* inputs, void (*notify)(cl_program, void*),
                         void* user, cl_int* code_out) {
  ProgramState state{.origin = "binary"};
  Quietly([&] {
    Json units = Json::array();
    for (cl_uint i = 0; inputs != nullptr && i < input_count; ++i) {
      const auto input = Programs().Find(inputs[i]);
      if (!input || input->built.empty()) return;
      const Json linked = Json::parse(ReadStored("blobs/" + input->built).value_or(""));
      for (const Json& unit : linked.at("units")) units.push_back(unit);
    }
    state.built = StoreJson({{"units", units}});
  });
  const NotedBuild build("clLinkProgram", state.built);
  cl_int code = CL_SUCCESS;
  cl_program program =
      Driver().clLinkProgram(context, count, devices, options, input_count, inputs, notify, user, &code);
  build.End(Remembered(program, state), code);
  if (code_out != nullptr) *code_out = code;
  return program;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void* value,
                        size_t* size_out) {
  const cl_int code = Driver().clGetProgramInfo(program, name, size, value, size_out);
  if (code == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value != nullptr) {
    Quietly([&] {
      const size_t count = std::min(size / sizeof(void*), DevicesOf(program).size());
      RememberBinaries(program, static_cast<unsigned char**>(value), count);
    });
  }
  return code;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t size,
                             void* value, size_t* size_out) {
  const auto state = name == CL_PROGRAM_BUILD_OPTIONS ? Programs().Find(program) : nullptr;
  if (!state || !state->options)
    return Driver().clGetProgramBuildInfo(program, device, name, size, value, size_out);
  size_t bytes = 0;
  const cl_int code = Driver().clGetProgramBuildInfo(program, device, name, 0, nullptr, &bytes);
  if (code != CL_SUCCESS) return code;
  bytes = state->options->size() + 1;
  if (value != nullptr && size < bytes) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, state->options->c_str(), bytes);
  if (size_out != nullptr) *size_out = bytes;
  return CL_SUCCESS;
}

cl_int clReleaseProgram(cl_program program) {
  if (Programs().Find(program) &&
      Query<cl_uint>(Driver().clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT) == 1) {
    Programs().Forget(program);
  }
  return Driver().clReleaseProgram(program);
}

}  // extern "C"

}  // namespace kcheck::capture
