// Qualcomm's text for this extension is not public, so this follows its sample and the runtimes that use it.
// What none of those shows is reported as a lack.
#include "devices/emulator/api/recording.h"

#include <set>
#include <span>

#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/qualcomm.h"
#include "devices/emulator/api/replay.h"

namespace kcheck::emulator::api {

namespace {

struct Recording : Object<Recording, RecordingHandle, CL_INVALID_VALUE> {
  std::shared_ptr<Context> context;

  std::mutex mutex;
  std::shared_ptr<Queue> open_on;  // Null once it has ended.
  std::vector<std::shared_ptr<RecordedLaunch>> launches;
  std::vector<Step> steps;
};

class OpenRecordings {
 public:
  // Gives false where that queue has one already.
  bool Open(const std::shared_ptr<Recording>& recording) {
    const std::lock_guard lock(mutex_);
    std::erase_if(by_queue_, [](const auto& entry) { return entry.second.expired(); });
    return by_queue_.emplace(recording->open_on.get(), recording).second;
  }
  void Close(const Queue& queue) {
    const std::lock_guard lock(mutex_);
    by_queue_.erase(&queue);
  }
  std::shared_ptr<Recording> Of(const Queue& queue) {
    const std::lock_guard lock(mutex_);
    const auto found = by_queue_.find(&queue);
    return found != by_queue_.end() ? found->second.lock() : nullptr;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const Queue*, std::weak_ptr<Recording>> by_queue_;
};

bool IsRecordable(const Queue& queue) { return (queue.flags & kRecordableQueue) != 0; }

template <typename Update>
std::span<const Update> UpdatesOf(const Recording& recording, std::string_view what, size_t count,
                                  const Update* list) {
  Require(count == 0 || list != nullptr, CL_INVALID_VALUE, "the list of {} changes to {} is null", count,
          what);
  const std::span<const Update> updates(list, count);
  for (const Update& update : updates) {
    Require(update.launch < recording.launches.size(), CL_INVALID_VALUE,
            "a change to {} is for launch {}, counted from 0, and the recording has {}", what, update.launch,
            recording.launches.size());
  }
  return updates;
}

}  // namespace

bool RecordedInstead(const Command& command, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local) {
  const std::shared_ptr<Queue>& recordable = command.event().queue;
  if (!IsRecordable(*recordable) || IsRehearsal()) return false;
  const std::shared_ptr<Recording> recording = Lasting<OpenRecordings>().Of(*recordable);
  Require(recording != nullptr, CL_INVALID_OPERATION, "the queue is recordable, and has no open recording");
  if (command.has_events()) RefuseLacking("events of a launch on a recordable queue");
  auto launch = std::make_shared<RecordedLaunch>(command.queue(), kernel, dimensions, offset, global, local);
  const std::lock_guard lock(recording->mutex);
  const size_t earlier = recording->steps.size();
  Require(earlier < kMostLaunchesInRecording, CL_OUT_OF_RESOURCES,
          "the recording has {} launches, which is all that it can hold", earlier);
  recording->steps.push_back({RecordedLaunch::EnqueueOf(launch), {}});
  if (earlier > 0) recording->steps.back().after = {earlier - 1};
  recording->launches.push_back(std::move(launch));
  return true;
}

bool IsWithheld(const Event& command) {
  if (IsRehearsal()) return true;
  // clFinish enqueues a marker.
  if (IsRecordable(*command.queue) && command.type != CL_COMMAND_MARKER)
    RefuseLacking("commands other than launches on a recordable queue");
  return false;
}

extern "C" {

RecordingHandle* clNewRecordingQCOM(cl_command_queue queue, cl_int* code) {
  return Create(code, [&] {
    const auto recording = Recording::New();
    recording->open_on = Queue::From(queue);
    recording->context = recording->open_on->context;
    Require(IsRecordable(*recording->open_on), CL_INVALID_COMMAND_QUEUE,
            "the queue was made without CL_QUEUE_RECORDABLE_QCOM");
    if (!Lasting<OpenRecordings>().Open(recording)) RefuseLacking("two open recordings on one queue");
    return recording->Retain();
  });
}

cl_int clEndRecordingQCOM(RecordingHandle* handle) {
  return Call([&] {
    const auto recording = Recording::From(handle);
    const std::lock_guard lock(recording->mutex);
    Require(recording->open_on != nullptr, CL_INVALID_OPERATION, "the recording has already ended");
    Lasting<OpenRecordings>().Close(*recording->open_on);
    recording->open_on = nullptr;
  });
}

cl_int clRetainRecordingQCOM(RecordingHandle* recording) {
  return Call([&] { Recording::From(recording)->Retain(); });
}

cl_int clReleaseRecordingQCOM(RecordingHandle* recording) {
  return Call([&] { Recording::From(recording)->Release(); });
}

// A change stays for later calls: Qualcomm's sample relies on that.
cl_int clEnqueueRecordingSVMQCOM(cl_command_queue queue, RecordingHandle* handle, size_t argument_count,
                                 const ArgumentUpdate* arguments, size_t pointer_count,
                                 const ArgumentUpdate* pointers, size_t offset_count,
                                 const OffsetUpdate* offsets, size_t global_count, const SizeUpdate* globals,
                                 size_t local_count, const SizeUpdate* locals, size_t info_count,
                                 const ArgumentUpdate* infos, cl_uint count, const cl_event* needs,
                                 cl_event* event) {
  return Call([&] {
    const auto recording = Recording::From(handle);
    const auto target = Queue::From(queue);
    Require(!IsRecordable(*target), CL_INVALID_COMMAND_QUEUE, "the queue is recordable, and so runs nothing");
    Require(target->context == recording->context, CL_INVALID_CONTEXT,
            "the queue and the recording are of different contexts");
    const std::lock_guard lock(recording->mutex);
    Require(recording->open_on == nullptr, CL_INVALID_OPERATION, "the recording has not been ended");

    std::set<cl_uint> changed;
    const auto launch_of = [&](const auto& update) -> RecordedLaunch& {
      changed.insert(update.launch);
      return *recording->launches[update.launch];
    };
    for (const auto& update : UpdatesOf(*recording, "arguments", argument_count, arguments))
      launch_of(update).SetArgument(update.index, update.size, update.value);
    for (const auto& update : UpdatesOf(*recording, "pointers", pointer_count, pointers))
      launch_of(update).SetPointer(update.index, update.value);
    for (const auto& update : UpdatesOf(*recording, "offsets", offset_count, offsets))
      launch_of(update).SetOffset(update.offset);
    for (const auto& update : UpdatesOf(*recording, "global sizes", global_count, globals))
      launch_of(update).SetGlobal(update.size);
    for (const auto& update : UpdatesOf(*recording, "local sizes", local_count, locals))
      launch_of(update).SetLocal(update.size);
    for (const auto& update : UpdatesOf(*recording, "kernels' settings", info_count, infos))
      launch_of(update).SetExecutionInfo(update.index, update.size, update.value);
    // So that a refused call has enqueued nothing.
    for (const cl_uint launch : changed) recording->launches[launch]->RehearseOn(queue);
    Replay(recording->steps, queue, CL_COMMAND_NDRANGE_KERNEL, count, needs, event);
  });
}

cl_int clEnqueueRecordingQCOM(cl_command_queue queue, RecordingHandle* recording, size_t argument_count,
                              const ArgumentUpdate* arguments, size_t offset_count,
                              const OffsetUpdate* offsets, size_t global_count, const SizeUpdate* globals,
                              size_t local_count, const SizeUpdate* locals, cl_uint count,
                              const cl_event* needs, cl_event* event) {
  const ApiCall call;
  return clEnqueueRecordingSVMQCOM(queue, recording, argument_count, arguments, 0, nullptr, offset_count,
                                   offsets, global_count, globals, local_count, locals, 0, nullptr, count,
                                   needs, event);
}

}  // extern "C"

}  // namespace kcheck::emulator::api
