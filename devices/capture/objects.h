// What the recorder knows of the program's programs, kernels, memory objects and samplers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "devices/capture/driver.h"

namespace kcheck::capture {

struct ProgramState {
  std::string text;   // The blob of the source as it was given.
  std::string built;  // The blob of {"units": [see GatherSource]}. Empty where the source is not known.
  const char* origin = "source";
  std::optional<std::string> options;  // As the program gave them, where the driver got others.
};

struct ArgumentValue {
  bool set = false;
  size_t size = 0;
  std::string bytes;  // Empty where the value was a null pointer.
};

// OpenCL lets only one thread at a time use a kernel.
struct KernelState {
  std::string name;
  ProgramState program;
  std::vector<ArgumentValue> arguments;
  bool uses_svm = false;
  bool on_emulator = false;
};

enum class Handle { kMemory, kSampler };

inline Registry<const ProgramState>& Programs() { return Lasting<Registry<const ProgramState>>(); }
inline Registry<KernelState>& Kernels() { return Lasting<Registry<KernelState>>(); }
void NoteClone(cl_kernel original, cl_kernel clone);
// Tells a handle from a number where the driver does not describe a kernel's arguments.
inline Registry<Handle>& Handles() { return Lasting<Registry<Handle>>(); }

}  // namespace kcheck::capture
