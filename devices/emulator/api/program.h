// Program objects.
#pragma once

#include <atomic>

#include "devices/emulator/api/context.h"
#include "devices/emulator/engine.h"

namespace kcheck::emulator::api {

struct ProgramObject : Object<ProgramObject, _cl_program, CL_INVALID_PROGRAM> {
  std::shared_ptr<Context> context;
  std::optional<std::string> source;
  bool is_linked = false;  // It has neither a source nor a binary to be built from.
  const uint64_t number = ++Lasting<std::atomic<uint64_t>>();  // Its address may be used again.

  mutable std::mutex mutex;  // Over what a build changes.
  std::shared_ptr<Program> code;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  // A launch adds machine code, and the binary must keep the size that the program was told.
  std::optional<std::string> sized_binary;

  std::atomic<bool> describes_arguments = false;  // By -cl-kernel-arg-info.
  std::atomic<int> kernel_count = 0;
  DestructorCallbacks on_destruction;

  std::string Make() const override;
  // Refuses where it is not built.
  std::shared_ptr<Program> Executable() const;
};

// Refuses, and reports the lack, where `code` is a LackingProgram.
const std::vector<KernelSignature>& KernelsOf(const Program& code);

// Where a driver notices that a kernel's arrays do not fit local memory.
enum class LocalMemoryCheck { kAtBuild, kAtCreateKernel, kAtEnqueue };
LocalMemoryCheck LocalMemoryCheckOf(const Profile& board);

}  // namespace kcheck::emulator::api
