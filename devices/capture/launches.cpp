// Launches. The first of each kind is recorded with its memory before and after; a repeat is only watched.
#include "devices/capture/launches.h"

#include <unistd.h>

#include <atomic>
#include <list>
#include <unordered_set>

#include "core/portable/emulator_link.h"
#include "devices/capture/device_choice.h"
#include "devices/capture/progress.h"
#include "devices/capture/snapshot.h"
#include "devices/capture/trace.h"

namespace kcheck::capture {
namespace {

constexpr const char* kLaunchCall = "clEnqueueNDRangeKernel";

// Decides which launches are recorded. It keeps nothing for the others, so its size has a bound.
class LaunchSieve {
 public:
  bool Admits(const LaunchPlan& plan, uint64_t number, const std::string& kernel) {
    const std::lock_guard lock(mutex_);
    if (WasAskedFor(number)) return true;
    if (watch_only_) return notes_demands_ && DemandsMore(plan);
    if (recorded_.contains(plan.key)) return false;
    if (!kernels_.insert(plan.kernel_key).second &&
        (recorded_.size() >= kMostRecordedLaunches || variants_[plan.shape_key] >= kMostScalarVariants)) {
      ++OwnProgress().left_out;
      CountMissed(kMissedPastLimit, kernel);
      return false;
    }
    ++variants_[plan.shape_key];
    recorded_.insert(plan.key);
    return true;
  }

  bool IsFirstRefusal(const LaunchPlan& plan) {
    const std::lock_guard lock(mutex_);
    return refused_.size() < kMostRecordedLaunches && refused_.insert(plan.shape_key).second;
  }

  bool WasAskedFor(uint64_t number) const { return number >= first_asked_ && number <= last_asked_; }

  bool watch_only() const { return watch_only_; }

 private:
  // Whether it needs more of some resource than any earlier launch of its kernel. Few launches do.
  bool DemandsMore(const LaunchPlan& plan) {
    auto [most, is_more] = most_demanded_.try_emplace(plan.kernel_key, plan.demands);
    for (size_t i = 0; i < plan.demands.size(); ++i) {
      is_more |= plan.demands[i] > most->second[i];
      most->second[i] = std::max(most->second[i], plan.demands[i]);
    }
    return is_more;
  }

  const bool notes_demands_ = Settings().value("notes_demands", false);
  const uint64_t first_asked_ = Settings().value("first_launch", uint64_t{0});
  const uint64_t last_asked_ = Settings().value("last_launch", uint64_t{0});
  const bool watch_only_ = Settings().value("watch_only", false);
  std::mutex mutex_;
  std::unordered_set<uint64_t> recorded_, kernels_, refused_;
  std::unordered_map<uint64_t, int> variants_;
  std::unordered_map<uint64_t, Demands> most_demanded_;
};

// While a user event is open, a launch may be waiting for this very thread, so nothing here may wait for it.
std::atomic<int> open_user_events = 0;

struct DeferredSnapshot {
  const char* event;
  uint64_t number;
  std::unique_ptr<Snapshot> snapshot;  // Null where the memory is not read.
  std::string kernel;
  cl_event launch = nullptr;  // Held for a snapshot that follows it.
};

struct Recorder {
  // One launch is recorded at a time, so that a crash has one suspect.
  std::mutex mutex;
  std::list<DeferredSnapshot> deferred;
  std::atomic<bool> any_deferred = false;
  pid_t process = 0;  // That deferred them.
};

// A driver may implement one call by another, which then arrives here.
thread_local bool inside_recorder = false;

class RecorderLock {
 public:
  RecorderLock() { inside_recorder = true; }
  ~RecorderLock() { inside_recorder = false; }

 private:
  std::lock_guard<std::mutex> lock_{Lasting<Recorder>().mutex};
};

// Stores those that have arrived; with `wait`, and no user event open, all of them. It needs the lock.
void StoreEnded(bool wait) {
  auto& recorder = Lasting<Recorder>();
  recorder.deferred.remove_if([&](DeferredSnapshot& entry) {
    const bool has_ended =
        (!entry.snapshot || entry.snapshot->Ready()) && (entry.launch == nullptr || HasEnded(entry.launch));
    if (!has_ended && !(wait && open_user_events == 0)) return false;
    const cl_int code = entry.launch != nullptr ? AwaitEvent(entry.launch) : CL_SUCCESS;
    if (code != CL_SUCCESS) {
      NoteFailure("its event", code, {{"kernel", entry.kernel}, {"recorded", entry.number}});
    } else if (entry.snapshot) {
      entry.snapshot->Store(entry.event, entry.number);
    } else {
      Note(entry.event, {{"number", entry.number}, {"code", CL_SUCCESS}});
    }
    if (entry.launch != nullptr) Driver().clReleaseEvent(entry.launch);
    return true;
  });
  recorder.any_deferred = !recorder.deferred.empty();
}

void StoreDeferred(bool wait) {
  if (!Lasting<Recorder>().any_deferred || inside_recorder) return;
  Quietly([&] {
    const OwnCalls own;
    const RecorderLock lock;
    StoreEnded(wait);
  });
}

void Defer(DeferredSnapshot snapshot) {
  auto& recorder = Lasting<Recorder>();
  recorder.deferred.push_back(std::move(snapshot));
  recorder.any_deferred = true;
  recorder.process = getpid();
  // Each time, since it must come before the exit handlers that the driver has registered so far.
  std::atexit([] {
    if (Lasting<Recorder>().process == getpid()) StoreDeferred(true);
  });
}

cl_int Enqueue(const LaunchCall& call, cl_event* event) {
  return Driver().clEnqueueNDRangeKernel(call.queue, call.kernel, call.dimensions, call.offset, call.global,
                                         call.local, call.wait_count, call.waits, event);
}

// Such a launch is only noted by the driver, to run when its recording is enqueued. Nothing may wait for it.
bool IsOnRecordableQueue(const LaunchCall& call) {
  constexpr cl_command_queue_properties kRecordable = 1U << 30;  // Of cl_qcom_recordable_queues.
  const OwnCalls own;
  return (Query<cl_bitfield>(Driver().clGetCommandQueueInfo, call.queue, CL_QUEUE_PROPERTIES) &
          kRecordable) != 0;
}

std::string EventBytes(cl_event event, cl_event_info name) {
  size_t size = 0;
  if (Driver().clGetEventInfo(event, name, 0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::string bytes(size, '\0');
  Driver().clGetEventInfo(event, name, size, bytes.data(), nullptr);
  return bytes;
}

// The emulator keeps what a launch with a new finding had overwritten, so no other launch is copied for this.
void NoteLaunchWithFindings(const LaunchCall& call, const KernelState& kernel, const LaunchPlan& plan,
                            uint64_t number, cl_event event) {
  const std::string bytes = EventBytes(event, KC_EVENT_NEW_FINDINGS);
  if (bytes.empty()) return;
  std::vector<uint64_t> slots(bytes.size() / sizeof(uint64_t));
  bytes.copy(reinterpret_cast<char*>(slots.data()), bytes.size());
  Json fields = DescribeLaunch(call, kernel, plan);
  fields.update({{"number", number}, {"repeat", true}, {"findings", slots}});
  Note("launch", std::move(fields));

  std::vector<std::string> contents(plan.regions.size());
  for (size_t i = 0; i < plan.arguments.size(); ++i) {
    const PlannedArgument& argument = plan.arguments[i];
    if (argument.kind != PlannedArgument::Kind::kMemory) continue;
    const std::string before = EventBytes(event, KC_EVENT_ARGUMENT_BEFORE + i);
    if (before.size() != argument.view.size)
      return Note("before", {{"number", number}, {"code", CL_SUCCESS}});
    const Region& region = plan.regions[argument.region];
    contents[argument.region].resize(region.size);
    contents[argument.region].replace(argument.view.offset - region.offset, before.size(), before);
  }
  NoteContents("before", number, CL_SUCCESS, contents);
}

class RecordedLaunch {
 public:
  // Notes the launch and what its memory holds.
  RecordedLaunch(const LaunchCall& call, const KernelState& kernel, const LaunchPlan& plan, uint64_t number,
                 bool distinct)
      : call_(call), kernel_(kernel), plan_(plan), number_(number) {
    Json fields = DescribeLaunch(call, kernel, plan);
    fields["number"] = number;
    fields["repeat"] = !distinct;
    if (gated_ && (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
      fields["obstacle"] = "user-event";
    readable_ =
        !kernel.program.built.empty() && !fields.contains("obstacle") && !Lasting<LaunchSieve>().watch_only();
    Note("launch", std::move(fields));
    Take("before", call.wait_count, call.waits);
    // The launch before this one has ended by now, and this one may end the process.
    StoreEnded(false);
  }

  // The launch is left to run while the program goes on, as it would without the recorder, since a wait here
  // would hide that the program lacks one. Gives the event that the program gets, if it `wants_event`.
  cl_event End(cl_int code, cl_event event, bool wants_event) {
    if (code != CL_SUCCESS) {
      NoteEnd(kLaunchCall, code);
      return event;
    }
    // Some drivers give no event for a launch of size zero.
    if (event == nullptr) {
      Take("after", 0, nullptr);
      return event;
    }
    // Nothing that the program puts behind the event may overtake the snapshot, so it gets a marker's. But a
    // marker has other times. The emulator's checks do not count the recorder's waits.
    const bool keeps_event =
        RunsOnEmulator() || (wants_event && (properties_ & CL_QUEUE_PROFILING_ENABLE) != 0);
    if (keeps_event && !gated_) {
      code = AwaitEvent(event);
      code == CL_SUCCESS ? Take("after", 1, &event) : NoteEnd("its event", code);
      return event;
    }
    auto snapshot = readable_ ? std::make_unique<Snapshot>(call_.queue, plan_.regions, 1, &event) : nullptr;
    cl_event marker =
        snapshot && wants_event && !keeps_event ? snapshot->MarkerBehind(call_.queue, event) : nullptr;
    if (marker == nullptr) Driver().clRetainEvent(event);
    Defer({"after", number_, std::move(snapshot), kernel_.name, event});
    return marker != nullptr ? marker : event;
  }

 private:
  void NoteEnd(const char* call, cl_int code) const {
    Json fields = {{"kernel", kernel_.name}, {"recorded", number_}};
    if (RunsOnEmulator()) {
      const auto device = Query<cl_device_id>(Driver().clGetCommandQueueInfo, call_.queue, CL_QUEUE_DEVICE);
      fields["caller"] = QueryText(Driver().clGetDeviceInfo, device, KC_DEVICE_CALLER);
    }
    NoteFailure(call, code, std::move(fields));
  }

  void Take(const char* event, cl_uint wait_count, const cl_event* waits) {
    if (!readable_) return Note(event, {{"number", number_}, {"code", CL_SUCCESS}});
    auto snapshot = std::make_unique<Snapshot>(call_.queue, plan_.regions, wait_count, waits);
    gated_ ? Defer({event, number_, std::move(snapshot)}) : snapshot->Store(event, number_);
  }

  const RecorderLock lock_;
  const bool gated_ = open_user_events > 0;
  const LaunchCall& call_;
  const cl_bitfield properties_ =
      Query<cl_bitfield>(Driver().clGetCommandQueueInfo, call_.queue, CL_QUEUE_PROPERTIES);
  const KernelState& kernel_;
  const LaunchPlan& plan_;
  uint64_t number_;
  bool readable_;
};

// For calls at which a launch's error may surface.
cl_int Surfaced(const char* call, cl_int code, cl_command_queue queue, cl_bool blocking) {
  if (blocking != CL_FALSE) NoteWait(queue);
  // A launch's own error comes first.
  StoreDeferred(code != CL_SUCCESS);
  Checked(call, code);
  return code;
}

template <typename Function, typename... Arguments>
void* Mapped(const char* call, Function function, cl_int* code_out, cl_command_queue queue, cl_mem memory,
             cl_bool blocking, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  void* pointer = function(queue, memory, blocking, arguments..., &code);
  if (code_out != nullptr) *code_out = code;
  Surfaced(call, code, queue, blocking);
  return pointer;
}

#define KCHECK_SURFACED(blocking, call, ...) Surfaced(#call, Driver().call(__VA_ARGS__), queue, blocking)

}  // namespace

void HandOver(cl_event event, cl_event* event_out) {
  if (event != nullptr && event_out != nullptr) *event_out = event;
  const OwnCalls own;
  if (event != nullptr && event_out == nullptr) Driver().clReleaseEvent(event);
}

cl_int Launch(const LaunchCall& call, cl_event* event_out) {
  const auto kernel = Kernels().Find(call.kernel);
  if (inside_recorder || !kernel || call.dimensions < 1 || call.dimensions > 3) {
    const cl_int code = Checked(kLaunchCall, Enqueue(call, event_out));
    Quietly([&] {
      if (code == CL_SUCCESS && !inside_recorder)
        CountMissed(kMissedKernel, QueryText(Driver().clGetKernelInfo, call.kernel, CL_KERNEL_FUNCTION_NAME));
    });
    return code;
  }
  if (IsOnRecordableQueue(call)) {
    const cl_int code = Checked(kLaunchCall, Enqueue(call, event_out));
    if (code == CL_SUCCESS && !kernel->on_emulator)
      Quietly([&] { CountMissed(kMissedRecordable, kernel->name); });
    return code;
  }
  StoreDeferred(false);

  auto& sieve = Lasting<LaunchSieve>();
  std::optional<LaunchPlan> plan;
  std::optional<WatchedLaunch> watched;
  std::optional<TracedLaunch> traced;
  std::optional<RecordedLaunch> recorded;
  Quietly([&] {
    const OwnCalls own;
    watched.emplace(kernel->name, call.queue);
    plan = PlanLaunch(call, *kernel);
    const uint64_t number = watched->number();
    if (IsTracing())
      traced.emplace(call, *kernel, *plan, number, open_user_events > 0 ? kUntracedUserEvent : nullptr);
    if (sieve.Admits(*plan, number, kernel->name))
      recorded.emplace(call, *kernel, *plan, number, !sieve.WasAskedFor(number));
  });
  if (watched) watched->Start();
  cl_event event = nullptr;
  const cl_int code = Enqueue(call, &event);
  if (code != CL_SUCCESS) event = nullptr;
  cl_event handed_over = event;
  Quietly([&] {
    const OwnCalls own;
    if (watched) watched->Until(event);
    // A refused launch has changed nothing, so it is not too late to record it.
    if (code != CL_SUCCESS && plan && watched && sieve.IsFirstRefusal(*plan) && !recorded) {
      recorded.emplace(call, *kernel, *plan, watched->number(), false);
    }
    if (recorded) handed_over = recorded->End(code, event, event_out != nullptr);
    const bool has_data = recorded && !sieve.watch_only();
    if (event != nullptr && plan && RunsOnEmulator() && watched->on_chosen_device() && !has_data)
      NoteLaunchWithFindings(call, *kernel, *plan, watched->number(), event);
    if (traced) traced->End(event);
  });
  HandOver(handed_over, event_out);
  return code;
}

extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                              const cl_event* waits, cl_event* event) {
  return Launch({queue, kernel, dimensions, offset, global, local, count, waits}, event);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* waits,
                     cl_event* event) {
  const size_t one = 1;
  return Launch({queue, kernel, 1, nullptr, &one, &one, count, waits}, event);
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*function)(void*), void* arguments, size_t size,
                             cl_uint buffer_count, const cl_mem* buffers, const void** places, cl_uint count,
                             const cl_event* waits, cl_event* event) {
  Quietly([] { CountMissed(kMissedNative, "clEnqueueNativeKernel"); });
  return Driver().clEnqueueNativeKernel(queue, function, arguments, size, buffer_count, buffers, places,
                                        count, waits, event);
}

cl_event clCreateUserEvent(cl_context context, cl_int* code) {
  cl_event event = Driver().clCreateUserEvent(context, code);
  if (event != nullptr) ++open_user_events;
  return event;
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
  const cl_int code = Driver().clSetUserEventStatus(event, status);
  if (code == CL_SUCCESS) --open_user_events;
  return code;
}

cl_int clFlush(cl_command_queue queue) { return Checked("clFlush", Driver().clFlush(queue)); }
cl_int clFinish(cl_command_queue queue) { return KCHECK_SURFACED(CL_TRUE, clFinish, queue); }
cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return Surfaced("clWaitForEvents", Driver().clWaitForEvents(count, events), nullptr, CL_TRUE);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* into, cl_uint count, const cl_event* waits, cl_event* event) {
  return KCHECK_SURFACED(blocking, clEnqueueReadBuffer, queue, buffer, blocking, offset, size, into, count,
                         waits, event);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* host_origin, const size_t* extent, size_t row, size_t slice,
                               size_t host_row, size_t host_slice, void* into, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return KCHECK_SURFACED(blocking, clEnqueueReadBufferRect, queue, buffer, blocking, origin, host_origin,
                         extent, row, slice, host_row, host_slice, into, count, waits, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* from, cl_uint count, const cl_event* waits,
                            cl_event* event) {
  return KCHECK_SURFACED(blocking, clEnqueueWriteBuffer, queue, buffer, blocking, offset, size, from, count,
                         waits, event);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* extent, size_t row, size_t slice, void* into, cl_uint count,
                          const cl_event* waits, cl_event* event) {
  return KCHECK_SURFACED(blocking, clEnqueueReadImage, queue, image, blocking, origin, extent, row, slice,
                         into, count, waits, event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint count, const cl_event* waits, cl_event* event,
                         cl_int* code) {
  return Mapped("clEnqueueMapBuffer", Driver().clEnqueueMapBuffer, code, queue, buffer, blocking, flags,
                offset, size, count, waits, event);
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* extent, size_t* row, size_t* slice, cl_uint count,
                        const cl_event* waits, cl_event* event, cl_int* code) {
  return Mapped("clEnqueueMapImage", Driver().clEnqueueMapImage, code, queue, image, blocking, flags, origin,
                extent, row, slice, count, waits, event);
}

}  // extern "C"

}  // namespace kcheck::capture
