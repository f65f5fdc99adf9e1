// A launch as a replay would make it: its arguments, and the distinct stretches of memory behind them.
#pragma once

#include <array>
#include <vector>

#include "devices/capture/journal.h"
#include "devices/capture/objects.h"

namespace kcheck::capture {

// clEnqueueNDRangeKernel's arguments.
struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const size_t *offset, *global, *local;
  cl_uint wait_count;
  const cl_event* waits;
};

struct MemoryView {
  cl_mem memory = nullptr;
  cl_mem root = nullptr;  // The buffer that it is part of, or itself.
  size_t offset = 0;      // In `root`.
  size_t size = 0;
  size_t span = 0;  // With the gaps between an image's rows.
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_image_format format{};
  std::array<size_t, 3> extent{};  // An image's, as clEnqueueReadImage takes it.
};

// Arguments that overlap share a region, and a sub-buffer's region leaves out the rest of its parent.
struct Region {
  size_t offset = 0;
  size_t size = 0;
  std::vector<MemoryView> views;
};

struct PlannedArgument {
  enum class Kind { kUnset, kEmpty, kBytes, kMemory, kSampler };

  Kind kind = Kind::kUnset;
  size_t region = 0;
  MemoryView view;
  std::array<cl_uint, 3> sampler{};  // Normalized, addressing, filter.
};

// What a launch asks of a board: its work-group, local memory, largest and total buffers, longest side of an
// image, work-items, and a guess at its work, all but the first rounded up to powers of two; and the
// arguments that share memory with an earlier one.
using Demands = std::array<uint64_t, 8>;

struct LaunchPlan {
  std::vector<PlannedArgument> arguments;
  std::vector<Region> regions;
  // Hashes of the kernel; of the kernel and all sizes; and of those and the scalars.
  uint64_t kernel_key = 0, shape_key = 0, key = 0;
  Demands demands{};
};

LaunchPlan PlanLaunch(const LaunchCall& call, const KernelState& kernel);
// The journal's "launch" line.
Json DescribeLaunch(const LaunchCall& call, const KernelState& kernel, const LaunchPlan& plan);

}  // namespace kcheck::capture
