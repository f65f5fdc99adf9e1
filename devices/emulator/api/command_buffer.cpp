// The extension's headers differ from version to version, so its types and numbers are spelled out here.
#include "devices/emulator/api/command_buffer.h"

#include <numeric>

#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/memory_object.h"
#include "devices/emulator/api/replay.h"

namespace kcheck::emulator::api {
namespace {

constexpr cl_int kInvalidCommandBuffer = -1138, kInvalidSyncPoints = -1139, kIncompatibleQueue = -1140;
constexpr cl_command_type kCommandBufferType = 0x12A8;
constexpr cl_properties kCommandBufferFlags = 0x1293, kSimultaneousUse = 1, kMutable = 2;

// The versions that brought each change.
constexpr cl_version kWithContextQuery = CL_MAKE_VERSION(0, 9, 2);
constexpr cl_version kWithSharedMemory = CL_MAKE_VERSION(0, 9, 4);
constexpr cl_version kWithProperties = CL_MAKE_VERSION(0, 9, 5);
constexpr cl_version kWithQueueQuery = CL_MAKE_VERSION(0, 9, 6);
constexpr cl_version kWithAnyQueue = CL_MAKE_VERSION(0, 9, 7);
constexpr cl_version kWithoutPendingState = CL_MAKE_VERSION(0, 9, 8);

bool HasRevision(cl_version version) { return VersionOf("cl_khr_command_buffer") >= version; }

struct CommandBufferHandle;

struct CommandBuffer : Object<CommandBuffer, CommandBufferHandle, kInvalidCommandBuffer> {
  // Not by clReleaseCommandQueue, whose flush the program cannot count on.
  ~CommandBuffer() override {
    if (queue) queue->CountedObject::Release();
  }

  std::shared_ptr<Queue> queue;
  cl_command_queue queue_handle = nullptr;  // Retained.
  Properties<cl_properties> properties;

  std::mutex mutex;
  std::vector<Step> steps;  // A sync point is an index here, plus 1.
  std::optional<size_t> last_barrier;
  size_t first_unfenced = 0;  // `last_barrier` waits for every step before this one.
  bool finalized = false;
  std::vector<std::shared_ptr<Event>> submissions;

  // Until the program has learnt that it has ended.
  bool IsPending() {
    std::erase_if(submissions,
                  [](const auto& event) { return event->order->awaited() || event->outcome < 0; });
    return !submissions.empty() && !HasRevision(kWithoutPendingState);
  }
};

// The arguments that every clCommand* call has.
struct CommandCall {
  const char* function;
  CommandBufferHandle* buffer;
  cl_command_queue queue;
  const cl_properties* properties;
  cl_uint count;
  const cl_uint* waits;
  cl_uint* point;
  void** mutable_command;
};

// A barrier without sync points waits for all earlier steps, and every barrier holds back all later ones.
std::vector<size_t> StepsBefore(const CommandBuffer& buffer, const CommandCall& call, bool is_barrier) {
  const size_t size = buffer.steps.size();
  Require((call.count == 0) == (call.waits == nullptr), kInvalidSyncPoints,
          "the count of sync points is {}, and their list is {}", call.count,
          call.waits == nullptr ? "null" : "not null");
  std::vector<size_t> after;
  if (is_barrier && call.count == 0) {
    after.resize(size - buffer.first_unfenced);
    std::iota(after.begin(), after.end(), buffer.first_unfenced);
  }
  for (cl_uint i = 0; i < call.count; ++i) {
    Require(call.waits[i] >= 1 && call.waits[i] <= size, kInvalidSyncPoints,
            "sync point {} is not of this command buffer, which has {} commands", call.waits[i], size);
    after.push_back(call.waits[i] - 1);
  }
  if (buffer.last_barrier) after.push_back(*buffer.last_barrier);
  if ((buffer.queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 && size > 0) after = {size - 1};
  return after;
}

// `record` checks its operands against the queue that it is given. It gives nothing for a barrier.
cl_int AddStep(const CommandCall& call, const std::function<Enqueue(cl_command_queue)>& record) {
  const ApiCall named(call.function);
  return Call([&] {
    const auto buffer = CommandBuffer::From(call.buffer);
    if (call.queue != nullptr && Board::Get().Has("cl_khr_command_buffer_multi_device"))
      RefuseLacking("cl_khr_command_buffer_multi_device");
    Require(call.queue == nullptr, CL_INVALID_COMMAND_QUEUE,
            "a command's queue must be null, since the board lacks cl_khr_command_buffer_multi_device");
    const bool has_properties = call.properties != nullptr && *call.properties != 0;
    if ((has_properties || call.mutable_command != nullptr) &&
        Board::Get().Has("cl_khr_command_buffer_mutable_dispatch")) {
      RefuseLacking("cl_khr_command_buffer_mutable_dispatch");
    }
    Require(
        !has_properties && call.mutable_command == nullptr, CL_INVALID_VALUE,
        "a command takes no properties and gives no handle without cl_khr_command_buffer_mutable_dispatch");
    const std::lock_guard lock(buffer->mutex);
    Require(!buffer->finalized, CL_INVALID_OPERATION, "the command buffer is already finalized");
    Step step{record(buffer->queue_handle)};
    step.after = StepsBefore(*buffer, call, !step.enqueue);
    if (!step.enqueue) buffer->last_barrier = buffer->steps.size();
    if (!step.enqueue && call.count == 0) buffer->first_unfenced = buffer->steps.size();
    buffer->steps.push_back(std::move(step));
    if (call.point != nullptr) *call.point = buffer->steps.size();
  });
}

// An operand of a command, kept until the command buffer goes.
template <typename Type>
struct KeptOperand {
  explicit KeptOperand(Type given) : value(given) {}
  Type get() const { return value; }
  Type value;
};

template <>
struct KeptOperand<const size_t*> {
  explicit KeptOperand(const size_t* given) { std::copy_n(given, sizes.size(), sizes.begin()); }
  const size_t* get() const { return sizes.data(); }
  std::array<size_t, 3> sizes{};
};

template <>
struct KeptOperand<cl_mem> {
  explicit KeptOperand(cl_mem given) : object(MemoryObject::From(given)->Retain(), clReleaseMemObject) {}
  cl_mem get() const { return object.get(); }
  std::shared_ptr<_cl_mem> object;
};

// The bytes of a fill.
struct FillValue {
  const void* bytes;
  size_t size;
  operator const void*() const { return bytes; }  // NOLINT(google-explicit-constructor)
};

template <>
struct KeptOperand<FillValue> {
  explicit KeptOperand(FillValue given) : bytes(static_cast<const char*>(given.bytes), given.size) {}
  const void* get() const { return bytes.data(); }
  std::string bytes;
};

// The rehearsal comes first, since only operands that passed it can be copied.
template <auto kEnqueue, typename... Operands>
Enqueue RecordCall(cl_command_queue queue, Operands... operands) {
  Rehearse([&](cl_command_queue on, auto... events) { return kEnqueue(on, operands..., events...); }, queue);
  return [... kept = KeptOperand<Operands>(operands)](cl_command_queue on, auto... events) {
    return kEnqueue(on, kept.get()..., events...);
  };
}

using Sizes = const size_t*;

Enqueue RecordBarrier(cl_command_queue /*queue*/) { return {}; }

Enqueue RecordLaunch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, Sizes offset, Sizes global,
                     Sizes local) {
  return RecordedLaunch::EnqueueOf(
      std::make_shared<RecordedLaunch>(queue, kernel, dimensions, offset, global, local));
}

Enqueue RecordBufferFill(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                         size_t offset, size_t size) {
  return RecordCall<clEnqueueFillBuffer>(queue, buffer, FillValue{pattern, pattern_size}, pattern_size,
                                         offset, size);
}

Enqueue RecordImageFill(cl_command_queue queue, cl_mem image, const void* colour, Sizes origin,
                        Sizes extent) {
  const size_t channels = MemoryObject::From(image)->image.channel_order == CL_DEPTH ? 1 : 4;
  return RecordCall<clEnqueueFillImage>(queue, image, FillValue{colour, channels * sizeof(cl_uint)}, origin,
                                        extent);
}

Enqueue RecordSharedCopy(cl_command_queue queue, void* to, const void* from, size_t size) {
  return RecordCall<clEnqueueSVMMemcpy>(queue, cl_bool{CL_FALSE}, to, from, size);
}

Enqueue RecordSharedFill(cl_command_queue queue, void* start, const void* pattern, size_t pattern_size,
                         size_t size) {
  return RecordCall<clEnqueueSVMMemFill>(queue, start, FillValue{pattern, pattern_size}, pattern_size, size);
}

// The entry point whose operands are those of `kRecord`, with and without a list of properties.
template <FunctionName kName, auto kRecord>
struct CommandEntry;

template <FunctionName kName, typename... Operands, Enqueue (*kRecord)(cl_command_queue, Operands...)>
struct CommandEntry<kName, kRecord> {
  static constexpr std::string_view kFunction = kName.text;

  static cl_int WithProperties(CommandBufferHandle* buffer, cl_command_queue queue,
                               const cl_properties* properties, Operands... operands, cl_uint count,
                               const cl_uint* waits, cl_uint* point, void** mutable_command) {
    return AddStep({kName.text, buffer, queue, properties, count, waits, point, mutable_command},
                   [&](cl_command_queue on) { return kRecord(on, operands...); });
  }
  static cl_int Plain(CommandBufferHandle* buffer, cl_command_queue queue, Operands... operands,
                      cl_uint count, const cl_uint* waits, cl_uint* point, void** mutable_command) {
    return WithProperties(buffer, queue, nullptr, operands..., count, waits, point, mutable_command);
  }
};

void RequireUsableQueue(const Queue& queue) {
  Require((queue.flags & ~Board::Get().queue_flags()) == 0, kIncompatibleQueue,
          "a command buffer cannot use a queue with the properties {:#x}", queue.flags);
}

CommandBufferHandle* CreateCommandBuffer(cl_uint count, const cl_command_queue* queues,
                                         const cl_properties* properties, cl_int* code) {
  const ApiCall call("clCreateCommandBufferKHR");
  return Create(code, [&] {
    const Board& board = Board::Get();
    if (count > 1 && board.Has("cl_khr_command_buffer_multi_device"))
      RefuseLacking("cl_khr_command_buffer_multi_device");
    Require(count == 1 && queues != nullptr, CL_INVALID_VALUE, "a command buffer takes one queue, not {}",
            queues != nullptr ? count : 0);
    const auto queue = Queue::From(queues[0]);
    RequireUsableQueue(*queue);
    const auto buffer = CommandBuffer::New();
    buffer->properties = {properties, {kCommandBufferFlags}, CL_INVALID_VALUE};
    const cl_properties flags = buffer->properties.Get(kCommandBufferFlags, 0);
    if ((flags & kMutable) != 0 && board.Has("cl_khr_command_buffer_mutable_dispatch"))
      RefuseLacking("cl_khr_command_buffer_mutable_dispatch");
    Require((flags & ~kSimultaneousUse) == 0, CL_INVALID_VALUE, "the board has no command buffer flags {:#x}",
            flags & ~kSimultaneousUse);
    buffer->queue_handle = queue->Retain();
    buffer->queue = queue;
    return buffer->Retain();
  });
}

cl_int RetainCommandBuffer(CommandBufferHandle* buffer) {
  const ApiCall call("clRetainCommandBufferKHR");
  return Call([&] { CommandBuffer::From(buffer)->Retain(); });
}

cl_int ReleaseCommandBuffer(CommandBufferHandle* buffer) {
  const ApiCall call("clReleaseCommandBufferKHR");
  return Call([&] { CommandBuffer::From(buffer)->Release(); });
}

cl_int FinalizeCommandBuffer(CommandBufferHandle* handle) {
  const ApiCall call("clFinalizeCommandBufferKHR");
  return Call([&] {
    const auto buffer = CommandBuffer::From(handle);
    const std::lock_guard lock(buffer->mutex);
    Require(!buffer->finalized, CL_INVALID_OPERATION, "the command buffer is already finalized");
    buffer->finalized = true;
  });
}

cl_int EnqueueCommandBuffer(cl_uint queue_count, const cl_command_queue* queues, CommandBufferHandle* handle,
                            cl_uint count, const cl_event* needs, cl_event* event) {
  const ApiCall call("clEnqueueCommandBufferKHR");
  return Call([&] {
    const auto buffer = CommandBuffer::From(handle);
    Require(queue_count == (queues != nullptr ? 1 : 0), CL_INVALID_VALUE,
            "the count of queues is {}, and must be 1 with a list or 0 without", queue_count);
    const auto queue = queues != nullptr ? Queue::From(queues[0]) : buffer->queue;
    Require(queue->context == buffer->queue->context,
            HasRevision(kWithAnyQueue) ? CL_INVALID_CONTEXT : kIncompatibleQueue,
            "the queue and the command buffer are of different contexts");
    RequireUsableQueue(*queue);
    Require(HasRevision(kWithAnyQueue) || queue->flags == buffer->queue->flags, kIncompatibleQueue,
            "the queue has the properties {:#x}, and the command buffer was made for {:#x}", queue->flags,
            buffer->queue->flags);
    const std::lock_guard lock(buffer->mutex);
    Require(buffer->finalized, CL_INVALID_OPERATION, "the command buffer is not finalized");
    Require(!buffer->IsPending() || (buffer->properties.Get(kCommandBufferFlags, 0) & kSimultaneousUse) != 0,
            CL_INVALID_OPERATION,
            "the command buffer may still be running, and was made without "
            "CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR");
    buffer->submissions.push_back(Replay(buffer->steps, queues != nullptr ? queues[0] : buffer->queue_handle,
                                         kCommandBufferType, count, needs, event));
  });
}

Info CommandBufferInfo(CommandBuffer& buffer, cl_uint name) {
  enum Query : cl_uint { kQueues = 0x1294, kQueueCount, kReferences, kState, kProperties, kContext };
  enum State : cl_uint { kRecording, kExecutable, kPending };
  const std::lock_guard lock(buffer.mutex);
  switch (name) {
    case kQueues:
      return buffer.queue->handle();
    case kQueueCount:
      return 1U;
    case kReferences:
      return buffer.references();
    case kState:
      for (const auto& submission : buffer.submissions) Poll(*submission);
      return !buffer.finalized ? kRecording : buffer.IsPending() ? kPending : kExecutable;
    case kProperties:
      return buffer.properties.given();
    default:
      Require(name == kContext && HasRevision(kWithContextQuery), CL_INVALID_VALUE);
      return buffer.queue->context->handle();
  }
}

cl_int GetCommandBufferInfo(CommandBufferHandle* buffer, cl_uint name, size_t room, void* value,
                            size_t* size) {
  const ApiCall call("clGetCommandBufferInfoKHR");
  return Call([&] { CommandBufferInfo(*CommandBuffer::From(buffer), name).Give(room, value, size); });
}

}  // namespace

std::vector<ExtensionFunction> CommandBufferFunctions() {
  std::vector<ExtensionFunction> functions;
  const auto add = [&](std::string_view name, auto* function, cl_version since = 0) {
    functions.push_back({.name = name, .address = reinterpret_cast<void*>(function), .since = since});
  };
  const auto add_command = [&]<typename Entry>(Entry /*entry*/, cl_version since = 0) {
    add(Entry::kFunction, Entry::Plain, since);
    add(Entry::kFunction, Entry::WithProperties, kWithProperties);
  };
  add("clCreateCommandBufferKHR", CreateCommandBuffer);
  add("clRetainCommandBufferKHR", RetainCommandBuffer);
  add("clReleaseCommandBufferKHR", ReleaseCommandBuffer);
  add("clFinalizeCommandBufferKHR", FinalizeCommandBuffer);
  add("clEnqueueCommandBufferKHR", EnqueueCommandBuffer);
  add("clGetCommandBufferInfoKHR", GetCommandBufferInfo);
  add("clCommandNDRangeKernelKHR", CommandEntry<"clCommandNDRangeKernelKHR", RecordLaunch>::WithProperties);
  add_command(CommandEntry<"clCommandBarrierWithWaitListKHR", RecordBarrier>());
  add_command(CommandEntry<"clCommandFillBufferKHR", RecordBufferFill>());
  add_command(CommandEntry<"clCommandFillImageKHR", RecordImageFill>());
  add_command(CommandEntry<"clCommandCopyBufferKHR",
                           RecordCall<clEnqueueCopyBuffer, cl_mem, cl_mem, size_t, size_t, size_t>>());
  add_command(
      CommandEntry<"clCommandCopyBufferRectKHR", RecordCall<clEnqueueCopyBufferRect, cl_mem, cl_mem, Sizes,
                                                            Sizes, Sizes, size_t, size_t, size_t, size_t>>());
  add_command(CommandEntry<"clCommandCopyBufferToImageKHR",
                           RecordCall<clEnqueueCopyBufferToImage, cl_mem, cl_mem, size_t, Sizes, Sizes>>());
  add_command(CommandEntry<"clCommandCopyImageKHR",
                           RecordCall<clEnqueueCopyImage, cl_mem, cl_mem, Sizes, Sizes, Sizes>>());
  add_command(CommandEntry<"clCommandCopyImageToBufferKHR",
                           RecordCall<clEnqueueCopyImageToBuffer, cl_mem, cl_mem, Sizes, Sizes, size_t>>());
  add_command(CommandEntry<"clCommandSVMMemcpyKHR", RecordSharedCopy>(), kWithSharedMemory);
  add_command(CommandEntry<"clCommandSVMMemFillKHR", RecordSharedFill>(), kWithSharedMemory);
  return functions;
}

Answers CommandBufferAnswers(const Board& board) {
  enum Query : cl_uint { kSupportedQueues = 0x129A, kCapabilities = 0x12A9, kRequiredQueues = 0x12AA };
  enum Capability : cl_bitfield { kPrintf = 1, kSimultaneous = 4, kOutOfOrder = 8 };
  cl_bitfield capabilities = kPrintf;
  if (!HasRevision(kWithoutPendingState)) capabilities |= kSimultaneous;
  if (!HasRevision(kWithQueueQuery) && (board.queue_flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    capabilities |= kOutOfOrder;
  Answers answers = {{kCapabilities, capabilities}, {kRequiredQueues, cl_bitfield{0}}};
  if (HasRevision(kWithQueueQuery)) answers.emplace(kSupportedQueues, board.queue_flags());
  return answers;
}

}  // namespace kcheck::emulator::api
