// Commands that are recorded once and enqueued often, for command buffers and Qualcomm's recordings. Each
// step goes through the entry point that a program would call, and so gets the same checks.
#pragma once

#include <array>
#include <optional>

#include "devices/emulator/api/queue.h"

namespace kcheck::emulator::api {

// An entry point with its operands bound. It holds what it uses.
using Enqueue = std::function<cl_int(cl_command_queue, cl_uint count, const cl_event* needs, cl_event*)>;

struct Step {
  Enqueue enqueue;            // Empty for one that only waits.
  std::vector<size_t> after;  // The earlier steps that it waits for.
};

// Refuses what the entry point would refuse, and enqueues nothing.
void Rehearse(const Enqueue& enqueue, cl_command_queue queue);
// Whether the calling thread's command is to be checked and then dropped.
bool IsRehearsal();

// Enqueues the steps as one command of `type`, and gives its event. Only `after` and the queue order them.
std::shared_ptr<Event> Replay(const std::vector<Step>& steps, cl_command_queue queue, cl_command_type type,
                              cl_uint count, const cl_event* needs, cl_event* event);

// A launch with the arguments that its kernel had when it was recorded.
class RecordedLaunch {
 public:
  // Refuses what a launch on `queue` would be refused for.
  RecordedLaunch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                 const size_t* global, const size_t* local);
  RecordedLaunch(const RecordedLaunch&) = delete;
  RecordedLaunch& operator=(const RecordedLaunch&) = delete;
  ~RecordedLaunch();

  void SetArgument(cl_uint index, size_t size, const void* value);
  void SetPointer(cl_uint index, const void* pointer);
  void SetExecutionInfo(cl_kernel_exec_info name, size_t size, const void* value);
  void SetOffset(const size_t* offset) { offset_ = Copy(offset); }
  void SetGlobal(const size_t* global) { global_ = Copy(global); }
  void SetLocal(const size_t* local) { local_ = Copy(local); }

  // Refuses what a launch would be refused for, after those changes.
  void RehearseOn(cl_command_queue queue) const;
  static Enqueue EnqueueOf(std::shared_ptr<const RecordedLaunch> launch);

 private:
  using Sizes = std::optional<std::array<size_t, 3>>;

  Sizes Copy(const size_t* sizes) const;
  Enqueue Through(decltype(&clEnqueueNDRangeKernel) launch) const;

  const ReplayCalls* calls_ = nullptr;
  std::shared_ptr<void> clone_;  // Held, so that it is no leak of its own.
  cl_kernel kernel_;
  cl_uint dimensions_;
  Sizes offset_, global_, local_;
};

}  // namespace kcheck::emulator::api
