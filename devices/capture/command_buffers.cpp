// cl_khr_command_buffer. Memory cannot be read between a buffer's commands, so the first time that one is
// enqueued, its commands are enqueued singly instead, in the order in which they were added.
// The extension is provisional and its headers differ, so its types are spelled out here.
#include <algorithm>
#include <atomic>
#include <functional>
#include <tuple>

#include "core/function_name.h"
#include "devices/capture/extensions.h"
#include "devices/capture/launches.h"
#include "devices/capture/progress.h"

namespace kcheck::capture {
namespace {

constexpr cl_int kInvalidCommandBuffer = -1138;

using Step = std::function<cl_int(cl_command_queue, cl_uint count, const cl_event* waits, cl_event*)>;

struct CommandBuffer {
  cl_platform_id platform = nullptr;
  cl_command_queue queue = nullptr;
  std::atomic<int> references = 1;
  std::mutex mutex;
  std::vector<Step> steps;
  std::vector<std::string> kernels;
  bool opaque = false;  // Its steps do not tell all that it does.
  bool finalized = false, enqueued = false;

  template <typename... Arguments>
  cl_int Call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<cl_int (*)(Arguments...)>(
        Driver().clGetExtensionFunctionAddressForPlatform(platform, name))(arguments...);
  }
};

Registry<CommandBuffer>& CommandBuffers() { return Lasting<Registry<CommandBuffer>>(); }

// A command's operand, kept until it runs. The driver's command buffer holds the memory objects.
template <typename Type>
struct Kept {
  explicit Kept(Type given) : value(given) {}
  Type get() const { return value; }
  Type value;
};

template <>
struct Kept<const size_t*> {
  explicit Kept(const size_t* given, size_t count = 3)
      : sizes(given, given + (given != nullptr ? count : 0)) {}
  const size_t* get() const { return sizes.empty() ? nullptr : sizes.data(); }
  std::vector<size_t> sizes;
};

using Sizes = const size_t*;

template <auto kEnqueue, typename... Operands>
Step CopyStep(Operands... operands) {
  return [... kept = Kept<Operands>(operands)](cl_command_queue queue, auto... events) {
    return (Driver().*kEnqueue)(queue, kept.get()..., events...);
  };
}

Step FillBufferStep(cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size) {
  return [=, bytes = std::string(static_cast<const char*>(pattern), pattern_size)](cl_command_queue queue,
                                                                                   auto... events) {
    return Driver().clEnqueueFillBuffer(queue, buffer, bytes.data(), bytes.size(), offset, size, events...);
  };
}

Step FillImageStep(cl_mem image, const void* colour, Sizes origin, Sizes extent) {
  const auto format = Query<cl_image_format>(Driver().clGetImageInfo, image, CL_IMAGE_FORMAT);
  std::string bytes(static_cast<const char*>(colour), format.image_channel_order == CL_DEPTH ? 4 : 16);
  return [=, from = Kept(origin), size = Kept(extent)](cl_command_queue queue, auto... events) {
    return Driver().clEnqueueFillImage(queue, image, bytes.data(), from.get(), size.get(), events...);
  };
}

template <typename... Operands>
Step NoStep(Operands... /*operands*/) {
  return {};
}

// A clone keeps the arguments as they are now.
Step LaunchStep(cl_kernel kernel, cl_uint dimensions, Sizes offset, Sizes global, Sizes local) {
  cl_kernel made = clCloneKernel(kernel, nullptr);
  if (made == nullptr) return {};
  const std::shared_ptr<_cl_kernel> clone(made, clReleaseKernel);
  const std::array sizes = {Kept<Sizes>(offset, dimensions), Kept<Sizes>(global, dimensions),
                            Kept<Sizes>(local, dimensions)};
  return [=](cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
    return Launch(
        {queue, clone.get(), dimensions, sizes[0].get(), sizes[1].get(), sizes[2].get(), count, waits},
        event);
  };
}

// Every clCommand... function has the same parameters round its operands, which are those of `kMakeStep`.
template <FunctionName kName, auto kMakeStep, typename... Properties>
struct CommandHook;

template <FunctionName kName, typename... Operands, Step (*kMakeStep)(Operands...), typename... Properties>
struct CommandHook<kName, kMakeStep, Properties...> {
  static cl_int Add(void* handle, cl_command_queue queue, Properties... properties, Operands... operands,
                    cl_uint count, const cl_uint* waits, cl_uint* point, void** mutable_command) {
    const auto buffer = CommandBuffers().Find(handle);
    if (!buffer) return kInvalidCommandBuffer;
    const cl_int code = buffer->Call(kName.text, handle, queue, properties..., operands..., count, waits,
                                     point, mutable_command);
    if (code != CL_SUCCESS) return Checked(kName.text, code);
    const std::lock_guard lock(buffer->mutex);
    const bool was_opaque = std::exchange(buffer->opaque, true);
    Quietly([&] {
      if constexpr (std::is_same_v<std::tuple_element_t<0, std::tuple<Operands...>>, cl_kernel>) {
        cl_kernel kernel = std::get<0>(std::tie(operands...));
        buffer->kernels.push_back(QueryText(Driver().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
      }
      const Step& step = buffer->steps.emplace_back(kMakeStep(operands...));
      buffer->opaque = was_opaque || !step || mutable_command != nullptr;
    });
    return code;
  }
};

void* CreateCommandBuffer(cl_uint count, const cl_command_queue* queues, const cl_properties* properties,
                          cl_int* code) {
  cl_device_id device = count > 0 && queues != nullptr
                            ? Query<cl_device_id>(Driver().clGetCommandQueueInfo, queues[0], CL_QUEUE_DEVICE)
                            : nullptr;
  if (device == nullptr) {
    if (code != nullptr) *code = count > 0 && queues != nullptr ? CL_INVALID_COMMAND_QUEUE : CL_INVALID_VALUE;
    return nullptr;
  }
  cl_platform_id platform = Query<cl_platform_id>(Driver().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  void* handle =
      reinterpret_cast<decltype(&CreateCommandBuffer)>(Driver().clGetExtensionFunctionAddressForPlatform(
          platform, "clCreateCommandBufferKHR"))(count, queues, properties, code);
  Quietly([&] {
    const auto buffer = std::make_shared<CommandBuffer>();
    buffer->platform = platform;
    buffer->queue = queues[0];
    buffer->opaque = count > 1;
    CommandBuffers().Put(handle, buffer);
  });
  return handle;
}

cl_int FinalizeCommandBuffer(void* handle) {
  const auto buffer = CommandBuffers().Find(handle);
  if (!buffer) return kInvalidCommandBuffer;
  const std::lock_guard lock(buffer->mutex);
  const cl_int code = buffer->Call("clFinalizeCommandBufferKHR", handle);
  buffer->finalized |= code == CL_SUCCESS;
  return code;
}

cl_int RetainCommandBuffer(void* handle) {
  const auto buffer = CommandBuffers().Find(handle);
  if (!buffer) return kInvalidCommandBuffer;
  ++buffer->references;
  return buffer->Call("clRetainCommandBufferKHR", handle);
}

cl_int ReleaseCommandBuffer(void* handle) {
  const auto buffer = CommandBuffers().Find(handle);
  if (!buffer) return kInvalidCommandBuffer;
  if (--buffer->references == 0) CommandBuffers().Forget(handle);
  return buffer->Call("clReleaseCommandBufferKHR", handle);
}

// Each waits for the one before, since the queue may be out of order.
cl_int EnqueueSingly(const std::vector<Step>& steps, cl_command_queue queue, cl_uint count,
                     const cl_event* waits, cl_event* last) {
  for (const Step& step : steps) {
    cl_event before = std::exchange(*last, nullptr);
    const cl_int code = before != nullptr ? step(queue, 1, &before, last) : step(queue, count, waits, last);
    if (before != nullptr) Driver().clReleaseEvent(before);
    if (code != CL_SUCCESS) return code;
  }
  return CL_SUCCESS;
}

cl_int EnqueueCommandBuffer(cl_uint queue_count, cl_command_queue* queues, void* handle, cl_uint count,
                            const cl_event* waits, cl_event* event_out) {
  constexpr const char* kCall = "clEnqueueCommandBufferKHR";
  const auto buffer = CommandBuffers().Find(handle);
  if (!buffer) return kInvalidCommandBuffer;
  const std::lock_guard lock(buffer->mutex);
  cl_command_queue queue = queue_count == 1 && queues != nullptr ? queues[0] : buffer->queue;
  const bool well_formed = buffer->finalized && queue_count == (queues != nullptr ? 1 : 0);
  const bool wanted = !buffer->enqueued || Settings().value("first_launch", uint64_t{0}) != 0;
  cl_event event = nullptr;
  cl_int code = CL_SUCCESS;
  if (well_formed && wanted && !buffer->opaque && !buffer->kernels.empty()) {
    buffer->enqueued = true;
    code = EnqueueSingly(buffer->steps, queue, count, waits, &event);
  } else {
    code = Checked(kCall, buffer->Call(kCall, queue_count, queues, handle, count, waits, &event));
    Quietly([&] {
      for (size_t i = 0; code == CL_SUCCESS && i < buffer->kernels.size(); ++i) {
        WatchedLaunch launch(buffer->kernels[i], queue);
        launch.Start();
        launch.Until(event);
        if (buffer->opaque) CountMissed(kMissedCommandBuffer, buffer->kernels[i]);
      }
    });
  }
  if (code == CL_SUCCESS) HandOver(event, event_out);
  return code;
}

// From version 0.9.5 on every command takes properties, and before it only a launch did.
bool AllCommandsTakeProperties(cl_platform_id platform) {
  std::array<cl_device_id, 16> devices{};
  Driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  for (cl_device_id device : devices) {
    size_t bytes = 0;
    const auto query = Driver().clGetDeviceInfo;
    if (device == nullptr ||
        query(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, nullptr, &bytes) != CL_SUCCESS)
      continue;
    std::vector<cl_name_version> extensions(bytes / sizeof(cl_name_version));
    query(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, bytes, extensions.data(), nullptr);
    for (const cl_name_version& extension : extensions) {
      if (std::string_view(extension.name) == "cl_khr_command_buffer")
        return extension.version >= CL_MAKE_VERSION(0, 9, 5);
    }
  }
  return false;
}

template <typename Function>
void* Named(std::string_view wanted, std::string_view name, Function* function) {
  return wanted == name ? reinterpret_cast<void*>(function) : nullptr;
}

template <FunctionName kName, auto kMakeStep, typename... Properties>
void* Command(std::string_view wanted) {
  return Named(wanted, kName.text, CommandHook<kName, kMakeStep, Properties...>::Add);
}

// A barrier needs no hook, since the steps run one by one.
template <typename... Properties>
void* FindHook(std::string_view name) {
  using Api = cl_icd_dispatch;
  const std::array found = {
      Named(name, "clCreateCommandBufferKHR", CreateCommandBuffer),
      Named(name, "clFinalizeCommandBufferKHR", FinalizeCommandBuffer),
      Named(name, "clRetainCommandBufferKHR", RetainCommandBuffer),
      Named(name, "clReleaseCommandBufferKHR", ReleaseCommandBuffer),
      Named(name, "clEnqueueCommandBufferKHR", EnqueueCommandBuffer),
      Command<"clCommandNDRangeKernelKHR", LaunchStep, const cl_properties*>(name),
      Command<"clCommandFillBufferKHR", FillBufferStep, Properties...>(name),
      Command<"clCommandFillImageKHR", FillImageStep, Properties...>(name),
      Command<"clCommandCopyBufferKHR",
              CopyStep<&Api::clEnqueueCopyBuffer, cl_mem, cl_mem, size_t, size_t, size_t>, Properties...>(
          name),
      Command<"clCommandCopyBufferRectKHR",
              CopyStep<&Api::clEnqueueCopyBufferRect, cl_mem, cl_mem, Sizes, Sizes, Sizes, size_t, size_t,
                       size_t, size_t>,
              Properties...>(name),
      Command<"clCommandCopyBufferToImageKHR",
              CopyStep<&Api::clEnqueueCopyBufferToImage, cl_mem, cl_mem, size_t, Sizes, Sizes>,
              Properties...>(name),
      Command<"clCommandCopyImageKHR",
              CopyStep<&Api::clEnqueueCopyImage, cl_mem, cl_mem, Sizes, Sizes, Sizes>, Properties...>(name),
      Command<"clCommandCopyImageToBufferKHR",
              CopyStep<&Api::clEnqueueCopyImageToBuffer, cl_mem, cl_mem, Sizes, Sizes, size_t>,
              Properties...>(name),
      Command<"clCommandSVMMemcpyKHR", NoStep<void*, const void*, size_t>, Properties...>(name),
      Command<"clCommandSVMMemFillKHR", NoStep<void*, const void*, size_t, size_t>, Properties...>(name)};
  const auto* hook = std::ranges::find_if(found, std::identity());
  return hook != found.end() ? *hook : nullptr;
}

}  // namespace

void* CommandBufferFunction(cl_platform_id platform, std::string_view name) {
  if (FindHook<>(name) == nullptr) return nullptr;
  return AllCommandsTakeProperties(platform) ? FindHook<const cl_properties*>(name) : FindHook<>(name);
}

}  // namespace kcheck::capture
