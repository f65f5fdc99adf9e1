#include "devices/emulator/api/replay.h"

#include <algorithm>

#include "devices/emulator/api/kernel.h"

namespace kcheck::emulator::api {
namespace {

thread_local bool is_rehearsal = false;

constexpr ReplayCalls kOwnCalls = {[](cl_kernel, cl_kernel) {}, clSetKernelArg,
                                   clSetKernelArgSVMPointer,    clSetKernelExecInfo,
                                   clEnqueueNDRangeKernel,      clReleaseKernel};

void RequireSuccess(cl_int code) { Require(code == CL_SUCCESS, code); }

// The events of one replay, which the program never sees.
class StepEvents {
 public:
  StepEvents() = default;
  StepEvents(const StepEvents&) = delete;
  StepEvents& operator=(const StepEvents&) = delete;
  ~StepEvents() {
    for (cl_event event : events_) {
      if (event != nullptr) clReleaseEvent(event);
    }
  }

  cl_event* Add() { return &events_.emplace_back(); }
  const std::vector<cl_event>& all() const { return events_; }

 private:
  std::vector<cl_event> events_;
};

}  // namespace

void Rehearse(const Enqueue& enqueue, cl_command_queue queue) {
  is_rehearsal = true;
  const cl_int code = enqueue(queue, 0, nullptr, nullptr);
  is_rehearsal = false;
  RequireSuccess(code);
}

bool IsRehearsal() { return is_rehearsal; }

std::shared_ptr<Event> Replay(const std::vector<Step>& steps, cl_command_queue queue, cl_command_type type,
                              cl_uint count, const cl_event* needs, cl_event* event) {
  // Not a marker or a barrier, which would order more than the program asked for.
  StepEvents events;
  Command(queue, type, count, needs, events.Add()).Submit({});
  const std::shared_ptr<Event> start = Event::From(events.all()[0]);
  for (const Step& step : steps) {
    std::vector<cl_event> waits = {events.all()[0]};
    for (const size_t earlier : step.after) waits.push_back(events.all()[earlier + 1]);
    if (step.enqueue) {
      RequireSuccess(step.enqueue(queue, waits.size(), waits.data(), events.Add()));
    } else {
      Command(queue, type, waits.size(), waits.data(), events.Add()).Submit({});
    }
  }
  Command whole(queue, type, events.all().size(), events.all().data(), event);
  auto end = std::static_pointer_cast<Event>(whole.event().shared_from_this());
  // Its profile spans all the steps.
  whole.Submit([start, &times = end->times] { std::copy_n(start->times.begin(), 3, times.begin()); });
  return end;
}

RecordedLaunch::RecordedLaunch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                               const size_t* offset, const size_t* global, const size_t* local)
    : kernel_(kernel),
      dimensions_(dimensions),
      offset_(Copy(offset)),
      global_(Copy(global)),
      local_(Copy(local)) {
  RehearseOn(queue);
  const auto original = Kernel::From(kernel);
  calls_ = original->context->replay_calls;
  if (calls_ == nullptr) calls_ = &kOwnCalls;
  const std::shared_ptr<Kernel> clone = CloneOf(*original);
  clone_ = clone;
  kernel_ = clone->Retain();
  calls_->note_clone(kernel, kernel_);
}

RecordedLaunch::~RecordedLaunch() { calls_->release(kernel_); }

void RecordedLaunch::SetArgument(cl_uint index, size_t size, const void* value) {
  RequireSuccess(calls_->set_argument(kernel_, index, size, value));
}

void RecordedLaunch::SetPointer(cl_uint index, const void* pointer) {
  RequireSuccess(calls_->set_pointer(kernel_, index, pointer));
}

void RecordedLaunch::SetExecutionInfo(cl_kernel_exec_info name, size_t size, const void* value) {
  RequireSuccess(calls_->set_execution_info(kernel_, name, size, value));
}

void RecordedLaunch::RehearseOn(cl_command_queue queue) const {
  Rehearse(Through(clEnqueueNDRangeKernel), queue);
}

Enqueue RecordedLaunch::EnqueueOf(std::shared_ptr<const RecordedLaunch> launch) {
  Enqueue enqueue = launch->Through(launch->calls_->launch);
  return [held = std::move(launch), enqueue = std::move(enqueue)](auto... rest) { return enqueue(rest...); };
}

RecordedLaunch::Sizes RecordedLaunch::Copy(const size_t* sizes) const {
  if (sizes == nullptr) return std::nullopt;
  std::array<size_t, 3> copy{};
  // More dimensions are refused, and the caller's array may well be shorter.
  if (dimensions_ <= copy.size()) std::copy_n(sizes, dimensions_, copy.begin());
  return copy;
}

Enqueue RecordedLaunch::Through(decltype(&clEnqueueNDRangeKernel) launch) const {
  return [this, launch](cl_command_queue queue, auto... events) {
    const auto data = [](const Sizes& sizes) { return sizes ? sizes->data() : nullptr; };
    return launch(queue, kernel_, dimensions_, data(offset_), data(global_), data(local_), events...);
  };
}

}  // namespace kcheck::emulator::api
