// libFuzzer's entry for the part of the emulator that KCHECK_FUZZ names: `api` or `passes`.
#include "tests/fuzz/emulator.h"

#include <cstdio>
#include <cstdlib>

#include "core/portable/emulator_link.h"

namespace kcheck {
namespace {

FuzzedDevice OpenFuzzedDevice() {
  setenv(KC_EMULATOR_REPORT, "/dev/null", 0);
  FuzzedDevice on;
  cl_platform_id platform = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &on.device, nullptr);
  on.context = clCreateContext(nullptr, 1, &on.device, nullptr, nullptr, nullptr);
  on.queue = clCreateCommandQueue(on.context, on.device, 0, nullptr);
  Demand(on.queue != nullptr, "the emulator did not start");
  return on;
}

// The API turns an exception of the emulator's into an error code, and says so only in its report.
void DemandNoOwnError(const FuzzedDevice& on) {
  static cl_uint lacks_seen = 0;
  cl_uint lacks = 0;
  clGetDeviceInfo(on.device, KC_DEVICE_LACK_COUNT, sizeof lacks, &lacks, nullptr);
  if (lacks == lacks_seen) return;
  lacks_seen = lacks;
  size_t size = 0;
  clGetDeviceInfo(on.device, KC_DEVICE_REPORT, 0, nullptr, &size);
  std::string report(size, '\0');
  clGetDeviceInfo(on.device, KC_DEVICE_REPORT, size, report.data(), nullptr);
  const size_t error = report.find("its own error");
  if (error != std::string::npos) Demand(false, report.substr(error));
}

}  // namespace

void Demand(bool truth, const std::string& complaint) {
  if (truth) return;
  std::fprintf(stderr, "%s\n", complaint.c_str());
  std::abort();
}

cl_program BuildOn(const FuzzedDevice& on, const std::string& source) {
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(on.context, 1, &text, nullptr, nullptr);
  if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS) return program;
  clReleaseProgram(program);
  return nullptr;
}

}  // namespace kcheck

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const kcheck::FuzzedDevice kOn = kcheck::OpenFuzzedDevice();
  static const auto kFuzz =
      std::getenv("KCHECK_FUZZ") == std::string("api") ? kcheck::FuzzApi : kcheck::FuzzPasses;
  kFuzz(kOn, kcheck::Choices({bytes, size}));
  kcheck::DemandNoOwnError(kOn);
  return 0;
}
