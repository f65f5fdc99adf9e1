#include "devices/capture/extensions.h"

#include "devices/capture/device_choice.h"
#include "devices/capture/emulator_ties.h"
#include "devices/capture/progress.h"

namespace kcheck::capture {
namespace {

void* InPlaceOf(void* real, cl_platform_id platform, const char* name) {
  if (real == nullptr) return nullptr;
  void* ours = LoaderFunction(name);
  Quietly([&] {
    if (IsEmulator(platform)) return;  // Its replays come through the recorder by themselves.
    if (ours == nullptr && platform != nullptr) ours = CommandBufferFunction(platform, name);
    const std::string_view asked = name;
    const bool launches = asked == "clEnqueueCommandBufferKHR" ||
                          (asked.starts_with("clEnqueue") && asked.find("Op") != std::string_view::npos);
    if (ours == nullptr && launches && !RunsOnEmulator()) CountMissed(kMissedFunction, name);
  });
  return ours != nullptr ? ours : real;
}

}  // namespace

// wrapper.cpp has the one that matters.
[[gnu::weak]] void* LoaderFunction(std::string_view /*name*/) { return nullptr; }

extern "C" {

void* clGetExtensionFunctionAddress(const char* name) {
  return InPlaceOf(Driver().clGetExtensionFunctionAddress(name), nullptr, name);
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return InPlaceOf(Driver().clGetExtensionFunctionAddressForPlatform(platform, name), platform, name);
}

}  // extern "C"

}  // namespace kcheck::capture
