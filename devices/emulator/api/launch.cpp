// Launching a kernel: what the board would refuse, and the call of the engine.
#include <fmt/format.h>

#include <algorithm>

#include "core/emulator_folder.h"
#include "core/launch_rules.h"
#include "core/text.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/launch_arguments.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/queue.h"
#include "devices/emulator/api/recording.h"
#include "devices/emulator/api/replay.h"

namespace kcheck::emulator::api {
namespace {

constexpr size_t kLargestChosenGroup = 256;

// As many work-items as divide the global size, the first axis first.
std::array<size_t, 3> ChooseLocal(const std::array<size_t, 3>& global) {
  const Board& board = Board::Get();
  size_t room = std::min(kLargestChosenGroup, board.Limit(&Profile::max_work_group_size));
  std::array<size_t, 3> local{};
  for (size_t axis = 0; axis < local.size(); ++axis) {
    size_t size = std::max<size_t>(1, std::min<size_t>(room, board.profile().max_work_item_sizes[axis]));
    while (global[axis] % size != 0) --size;
    local[axis] = size;
    room /= size;
  }
  return local;
}

void RequireGroup(const KernelSignature& signature, const Range& range) {
  const Board& board = Board::Get();
  if (const auto invalid = FindInvalidGroup(range.global, range.local, signature.required_local,
                                            signature.allows_non_uniform_groups)) {
    const size_t axis = invalid->axis;
    Require(invalid->rule != InvalidGroup::Rule::kNotAsRequired, CL_INVALID_WORK_GROUP_SIZE,
            "the work-group is {}, and the kernel requires {}", fmt::join(range.local, " x "),
            fmt::join(signature.required_local, " x "));
    Require(false, CL_INVALID_WORK_GROUP_SIZE,
            "on axis {}, the local size {} does not divide the global size {}", axis, range.local[axis],
            range.global[axis]);
  }
  size_t items = 1;
  for (const size_t size : range.local) items = Times(items, size, CL_INVALID_WORK_GROUP_SIZE);
  Require(items <= board.Limit(&Profile::max_work_group_size), CL_INVALID_WORK_GROUP_SIZE,
          "the work-group has {} work-items, and the board allows {}", items,
          board.Limit(&Profile::max_work_group_size));
  for (size_t axis = 0; axis < range.local.size(); ++axis)
    Require(std::cmp_less_equal(range.local[axis], board.profile().max_work_item_sizes[axis]),
            CL_INVALID_WORK_ITEM_SIZE, "on axis {}, the local size is {}, and the board allows {}", axis,
            range.local[axis], board.profile().max_work_item_sizes[axis]);
  if (items > kMaxWorkGroupSize) RefuseLacking(fmt::format("work-groups of more than {}", kMaxWorkGroupSize));
}

void RequireResources(const Kernel& kernel, const std::vector<Argument>& arguments) {
  const Board& board = Board::Get();
  const auto within = [&](size_t needed, std::optional<int64_t> Profile::*limit, const char* what) {
    Require(needed <= board.Limit(limit), CL_OUT_OF_RESOURCES, "it needs {} {}, and the board allows {}",
            needed, what, board.Limit(limit));
  };
  size_t bytes = 0, constants = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const KernelParameter& parameter = kernel.signature().parameters[i];
    bytes += parameter.size;
    if (parameter.kind != KernelParameter::Kind::kBuffer || parameter.space != AddressSpace::kConstant)
      continue;
    ++constants;
    within(arguments[i].size, &Profile::max_constant_buffer_size, "bytes in a constant buffer");
  }
  within(kernel.LocalBytes(), &Profile::local_mem_size, "bytes of local memory");
  within(kernel.signature().constant_bytes, &Profile::max_constant_buffer_size, "bytes of constants");
  within(bytes, &Profile::max_parameter_size, "bytes of arguments");
  within(constants, &Profile::max_constant_args, "constant buffers");
  const ParameterCounts counts = CountParameters(kernel.signature().parameters);
  within(counts.samplers, &Profile::max_samplers, "samplers");
  within(counts.read_images, &Profile::max_read_image_args, "images to read");
  within(counts.written_images, &Profile::max_write_image_args, "images to write");
}

// What an argument's buffer, or its image without the gaps between rows, held before the launch.
std::vector<std::byte> BytesBefore(const Argument& argument, std::span<const Overwritten> overwritten) {
  if (argument.memory == nullptr) return {};
  const std::byte* const start = argument.memory->data() + argument.offset;
  std::vector<std::byte> bytes(start, start + argument.size);
  for (const auto& [memory, before] : overwritten) {
    const std::byte* const first = std::max<const std::byte*>(start, memory.data());
    const std::byte* const last =
        std::min<const std::byte*>(start + argument.size, memory.data() + memory.size());
    if (first < last) std::copy_n(before + (first - memory.data()), last - first, &bytes[first - start]);
  }
  const ImageLayout& image = argument.image;
  if (image.pixel_bytes == 0) return bytes;
  std::vector<std::byte> pixels;
  for (uint64_t slice = 0; slice < image.size[2] * image.layers; ++slice) {
    for (uint64_t row = 0; row < image.size[1]; ++row) {
      const std::byte* const first = &bytes[slice * image.slice_pitch + row * image.row_pitch];
      pixels.insert(pixels.end(), first, first + image.size[0] * image.pixel_bytes);
    }
  }
  return pixels;
}

void KeepForDump(const std::vector<Argument>& arguments, const LaunchResult& result, Event& event) {
  size_t bytes = 0;
  for (const Argument& argument : arguments) bytes += argument.size;
  if (bytes > kMostDumpedBytes) return;
  for (const Argument& argument : arguments)
    event.arguments_before.push_back(BytesBefore(argument, result.overwritten));
}

void RunLaunch(const Kernel& kernel, const LaunchArguments& arguments, Range range,
               const LaunchOrigin& origin, Event& event) {
  BeginLaunch();
  range.notes_touches = arguments.Prepare(event.order);
  const LaunchResult result = kernel.code->Launch(kernel.index, arguments.plain(), range);
  if (!result.unsupported.empty()) {
    // What it would have written must not count as uninitialized.
    for (const Argument& argument : arguments.plain()) {
      if (argument.memory != nullptr) argument.memory->MarkInitialized(argument.offset, argument.size);
    }
    RefuseLacking(result.unsupported);
  }
  kernel.context->Print(result.printed);
  arguments.Check(event.order, kernel.signature(), result.uses, range.notes_touches);
  NoteMagnitude({origin.number, kernel.signature().name, result.largest_half});
  event.new_findings = ReportLaunch(result, origin);
  if (!event.new_findings.empty()) KeepForDump(arguments.plain(), result, event);
}

LaunchAttempt AttemptOf(const Kernel& kernel, const LaunchArguments& arguments, cl_uint dimensions,
                        const size_t* local, int64_t number) {
  const std::span group(local, local != nullptr ? std::min(dimensions, 3U) : 0);
  return {
      HashNumber(kernel.signature().name) ^ arguments.Hash(),
      HashNumber(fmt::format("{} {} {}", kernel.program->number, kernel.LocalBytes(), fmt::join(group, " "))),
      number};
}

void EnqueueKernel(Command command, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                   const size_t* global, const size_t* local) {
  if (RecordedInstead(command, handle, dimensions, offset, global, local)) return;
  const auto kernel = command.Own<Kernel>(handle);
  // A refused launch has a number too, as it has in a capture.
  const LaunchOrigin origin = IsRehearsal() ? LaunchOrigin() : NextLaunch();
  const KernelSignature& signature = KernelsOf(*kernel->code)[kernel->index];
  command.order()->kernel = signature.name;
  command.order()->launch = origin.number;
  LaunchAttempt attempt{.launch = origin.number};
  try {
    const LaunchArguments arguments(*kernel);
    attempt = AttemptOf(*kernel, arguments, dimensions, local, origin.number);
    const Range range = RangeOf(*kernel, dimensions, offset, global, local);
    // Only recent drivers take a required size that the launch leaves out.
    Require(local != nullptr || Board::Get().generous() ||
                !FindInvalidGroup(range.global, {}, signature.required_local, false),
            CL_INVALID_WORK_GROUP_SIZE, "it gives no local size, and the kernel requires {}",
            fmt::join(signature.required_local, " x "));
    RequireResources(*kernel, arguments.plain());
    NoteAcceptedLaunch(attempt);
    if (std::ranges::count(range.global, 0) > 0) return command.Submit({});
    command.Submit([=, &event = command.event()] { RunLaunch(*kernel, arguments, range, origin, event); });
  } catch (Refusal& refusal) {
    refusal.kernel = signature.name;
    NoteRefusedLaunch(attempt, refusal);
    refusal.is_reported = true;
    throw;
  }
}

}  // namespace

Range RangeOf(const Kernel& kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local) {
  const Board& board = Board::Get();
  Require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "it has {} dimensions, and OpenCL allows 1 to 3", dimensions);
  const size_t largest = board.profile().address_bits == 32 ? UINT32_MAX : SIZE_MAX;
  Range range{.dimensions = dimensions, .sub_group_size = kernel.SubGroupSize()};
  for (size_t axis = 0; axis < dimensions; ++axis) {
    range.global[axis] = global != nullptr ? global[axis] : 0;
    if (offset != nullptr) range.offset[axis] = offset[axis];
    if (local != nullptr) range.local[axis] = local[axis];
    // From OpenCL 2.1 on, an empty launch does nothing.
    Require(range.global[axis] <= largest && (range.global[axis] > 0 || board.version() >= 210),
            CL_INVALID_GLOBAL_WORK_SIZE, "on axis {}, the global size is {}, and the board allows 1 to {}",
            axis, range.global[axis], largest);
    Require(range.offset[axis] <= largest - range.global[axis], CL_INVALID_GLOBAL_OFFSET,
            "on axis {}, the offset {} takes the range past {}", axis, range.offset[axis], largest);
  }
  const KernelSignature& signature = kernel.signature();
  if (board.has_lockstep()) {
    range.lockstep_width = signature.required_sub_group_size != 0
                               ? signature.required_sub_group_size
                               : std::ranges::min(board.profile().sub_group_sizes);
  }
  if (local == nullptr)
    range.local = signature.required_local[0] != 0 ? signature.required_local : ChooseLocal(range.global);
  RequireGroup(signature, range);
  return range;
}

extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                              const cl_event* needs, cl_event* event) {
  return Call([&] {
    EnqueueKernel({queue, CL_COMMAND_NDRANGE_KERNEL, count, needs, event}, kernel, dimensions, offset, global,
                  local);
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* needs,
                     cl_event* event) {
  const size_t one = 1;
  return Call([&] {
    EnqueueKernel({queue, CL_COMMAND_TASK, count, needs, event}, kernel, 1, nullptr, &one, &one);
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* local) {
  return Call([&] {
    Queue::From(queue);
    const Range range = RangeOf(*Kernel::From(kernel), dimensions, offset, global, nullptr);
    Require(local != nullptr, CL_INVALID_VALUE);
    std::copy_n(range.local.begin(), dimensions, local);
  });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
