#include "harness/diagnosis/limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/launch_rules.h"
#include "core/text.h"

namespace kcheck {
namespace {

// The least that OpenCL 1.2 allows a device to report (tables 4.3 and 10.3 of its specification).
struct Minimums {
  int64_t local, allocation, constant, constant_args, parameters;
  int64_t image2d, image3d, layers, read_images, write_images, samplers, image_buffer;
};
constexpr Minimums kFullMinimums{32768, 128 << 20, 65536, 8, 1024, 8192, 2048, 2048, 128, 8, 16, 65536};
constexpr Minimums kEmbeddedMinimums{1024, 1 << 20, 1024, 4, 256, 2048, 0, 256, 8, 1, 8, 2048};

class NeedList {
 public:
  NeedList(const Job& job, const Profile& device)
      : job_(job), device_(device), least_(device.is_embedded() ? kEmbeddedMinimums : kFullMinimums) {}

  void AddKernel(const Launch& launch, const KernelFigures& figures) {
    kernel_ = launch.kernel.empty() ? figures.kernel : launch.kernel;
    const bool is_required = !figures.required_local.empty() && figures.required_local[0] > 0;
    // Where no compiler was asked, the kernel may yet require its size.
    const bool may_be_larger = device_.max_work_group_size_amd && (is_required || figures.kernel.empty());
    AddWorkGroup(launch.local.empty() ? figures.required_local : launch.local,
                 may_be_larger ? &Profile::max_work_group_size_amd : &Profile::max_work_group_size);
    AddLocalMemory(launch, figures);
    AddConstantMemory(launch, figures);
    AddArguments(launch, figures);
  }

  void AddBuffers() {
    kernel_.clear();
    int64_t total = 0;
    const int64_t guaranteed = std::max(least_.allocation, device_.global_mem_size.value_or(0) / 4);
    for (const Buffer& buffer : job_.buffers) {
      const size_t first = needs_.size();
      if (buffer.image) AddImage(buffer);
      Add(Cause::kAllocation, "one allocation", "bytes", buffer.type.bytes(), &Profile::max_mem_alloc_size,
          guaranteed);
      for (size_t i = first; i < needs_.size(); ++i) {
        needs_[i].details = {
            fmt::format("{} {} of {}", buffer.name, ToString(buffer.type.shape), Name(buffer.type.element))};
      }
      total += buffer.type.bytes();
    }
    Add(Cause::kAllocation, "global memory", "bytes", total, &Profile::global_mem_size,
        device_.max_mem_alloc_size.value_or(least_.allocation));
  }

  Needs Take() { return std::move(needs_); }

 private:
  Need& Add(Cause resource, std::string what, std::string unit, int64_t needed,
            std::optional<int64_t> Profile::*limit, int64_t guaranteed) {
    const auto* query = std::find_if(kNumberQueries.begin(), kNumberQueries.end(),
                                     [&](const auto& known) { return known.field == limit; });
    return needs_.emplace_back(Need{resource, std::move(what), std::move(unit), std::string(query->key),
                                    needed, device_.*limit, guaranteed, kernel_});
  }

  void AddWorkGroup(const Shape& local, std::optional<int64_t> Profile::*limit) {
    if (local.empty()) return;
    const std::string shown = "local size " + ToString(local);
    Add(Cause::kWorkGroupSize, "work-group size", "work-items", ElementCount(local), limit, 1).details = {
        shown};
    for (size_t axis = 0; axis < local.size(); ++axis) {
      Need need{Cause::kWorkGroupSize, fmt::format("work-group axis {}", axis), "work-items",
                "max_work_item_sizes", local[axis]};
      if (axis < device_.max_work_item_sizes.size()) need.limit = device_.max_work_item_sizes[axis];
      // Published devices let either of the first two axes fill a work-group; NVIDIA's third stops at 64.
      need.guaranteed = axis < 2 ? device_.max_work_group_size.value_or(1) : 64;
      need.kernel = kernel_;
      need.details = {shown};
      needs_.push_back(std::move(need));
    }
  }

  void AddLocalMemory(const Launch& launch, const KernelFigures& figures) {
    Need& need = Add(Cause::kLocalMemory, "local memory", "bytes", figures.local_bytes.value_or(0),
                     &Profile::local_mem_size, least_.local);
    need.details = DescribeLocalArrays(figures);
    for (const Argument& argument : launch.args) {
      if (argument.kind != Argument::Kind::kLocal) continue;
      need.needed += argument.size;
      need.details.push_back(fmt::format("argument {}, {} bytes", argument.name, WithCommas(argument.size)));
    }
  }

  void AddConstantMemory(const Launch& launch, const KernelFigures& figures) {
    const auto add = [&](int64_t bytes, std::string detail) {
      Add(Cause::kConstantMemory, "constant memory", "bytes", bytes, &Profile::max_constant_buffer_size,
          least_.constant)
          .details = {std::move(detail)};
    };
    if (figures.constant_bytes) add(*figures.constant_bytes, "`constant` variables in the source");
    for (const size_t position : figures.constant_args) {
      if (position >= launch.args.size() || launch.args[position].kind != Argument::Kind::kBuffer) continue;
      const Argument& argument = launch.args[position];
      const Buffer& buffer = job_.buffers[argument.buffer];
      add(argument.size > 0 ? argument.size : buffer.type.bytes(), "argument " + buffer.name);
    }
    Add(Cause::kConstantMemory, "`constant` pointers", "arguments", std::ssize(figures.constant_args),
        &Profile::max_constant_args, least_.constant_args);
  }

  void AddArguments(const Launch& launch, const KernelFigures& figures) {
    int64_t bytes = 0;
    ParameterCounts counts;
    for (const Argument& argument : launch.args) {
      bytes += argument.kind == Argument::Kind::kScalar ? std::ssize(argument.bytes)
                                                        : device_.address_bits.value_or(64) / 8;
      if (argument.kind == Argument::Kind::kSampler) ++counts.samplers;
      if (argument.kind != Argument::Kind::kBuffer || !job_.buffers[argument.buffer].image) continue;
      // A scratch image is written by one launch and read by another, so only the signature tells.
      const Role role = job_.buffers[argument.buffer].role;
      if (role != Role::kScratch) ++(role == Role::kIn ? counts.read_images : counts.written_images);
    }
    if (figures.parameters) counts = CountParameters(*figures.parameters);
    // With no images at all, it is the feature that is missing.
    if (device_.image_support == 0) counts = {};
    Add(Cause::kArguments, "kernel arguments", "bytes", figures.parameter_bytes.value_or(bytes),
        &Profile::max_parameter_size, least_.parameters);
    Add(Cause::kArguments, "images read", "arguments", counts.read_images, &Profile::max_read_image_args,
        least_.read_images);
    Add(Cause::kArguments, "images written", "arguments", counts.written_images,
        &Profile::max_write_image_args, least_.write_images);
    Add(Cause::kArguments, "samplers", "arguments", counts.samplers, &Profile::max_samplers, least_.samplers);
  }

  void AddImage(const Buffer& buffer) {
    Shape sizes(buffer.type.shape.rbegin() + 1, buffer.type.shape.rend());  // Width first.
    if (buffer.image->buffer) {
      Add(Cause::kImageSize, "image width", "pixels", sizes[0], &Profile::image_max_buffer_size,
          least_.image_buffer);
      return;
    }
    if (buffer.image->array && sizes.size() > 1) {
      Add(Cause::kImageSize, "image array", "layers", sizes.back(), &Profile::image_max_array_size,
          least_.layers);
      sizes.pop_back();
    }
    const bool solid = sizes.size() == 3;
    const std::array limits = {solid ? &Profile::image3d_max_width : &Profile::image2d_max_width,
                               solid ? &Profile::image3d_max_height : &Profile::image2d_max_height,
                               &Profile::image3d_max_depth};
    constexpr std::array kAxes = {"image width", "image height", "image depth"};
    for (size_t axis = 0; axis < std::min(sizes.size(), kAxes.size()); ++axis) {
      Add(Cause::kImageSize, kAxes[axis], "pixels", sizes[axis], limits[axis],
          solid ? least_.image3d : least_.image2d);
    }
  }

  const Job& job_;
  const Profile& device_;
  const Minimums& least_;
  std::string kernel_;
  Needs needs_;
};

}  // namespace

std::span<const Launch> LaunchesAt(const Job& job, int launch) {
  const std::span<const Launch> all = job.launches;
  return launch >= 0 && launch < std::ssize(all) ? all.subspan(launch, 1) : all;
}

Verdict Failure(Cause cause, std::string message, std::string_view sign, std::string kernel) {
  return {.status = Status::kFail,
          .cause = cause,
          .kernel = std::move(kernel),
          .message = std::move(message),
          .signature = fmt::format("{}: {}", Name(cause), sign)};
}

const KernelFigures* FiguresOf(std::span<const KernelFigures> figures, std::string_view kernel) {
  for (const KernelFigures& known : figures) {
    if (known.kernel == kernel || (kernel.empty() && figures.size() == 1)) return &known;
  }
  return nullptr;
}

std::vector<std::string> DescribeLocalArrays(const KernelFigures& figures) {
  std::vector<std::string> lines;
  lines.reserve(figures.local_arrays.size());
  for (const LocalArray& array : figures.local_arrays) {
    lines.push_back(fmt::format("{}, line {}", array.declaration, array.line));
  }
  return lines;
}

int64_t GroupSize(const Launch& launch) { return launch.local.empty() ? 0 : ElementCount(launch.local); }

Needs NeedsOf(const Job& job, std::span<const KernelFigures> figures, const Profile& device, int launch) {
  NeedList list(job, device);
  for (const Launch& one : LaunchesAt(job, launch)) {
    const KernelFigures* known = FiguresOf(figures, one.kernel);
    if (known == nullptr && one.kernel.empty() && job.build_only()) continue;
    list.AddKernel(one, known != nullptr ? *known : KernelFigures{});
  }
  if (job.launches.empty() || (job.build_only() && job.launches[0].kernel.empty() && figures.size() > 1)) {
    for (const KernelFigures& known : figures) list.AddKernel({}, known);
  }
  list.AddBuffers();
  return list.Take();
}

Needs Only(Needs needs, Cause resource) {
  std::erase_if(needs, [&](const Need& need) { return need.resource != resource; });
  return needs;
}

std::optional<Verdict> FindShortfall(const Needs& needs, const Profile& device) {
  const auto first = std::find_if(needs.begin(), needs.end(), [](const Need& n) { return n.exceeded(); });
  if (first == needs.end()) return std::nullopt;
  std::vector<const Need*> alike;
  std::vector<std::string> kernels;
  const Need* worst = &*first;
  for (const Need& need : needs) {
    if (!need.exceeded() || need.what != first->what) continue;
    if (need.needed > worst->needed) worst = &need;
    if (!need.kernel.empty()) {
      if (std::count(kernels.begin(), kernels.end(), need.kernel) > 0) continue;
      kernels.push_back(need.kernel);
    }
    alike.push_back(&need);
  }
  const std::string named = Join(kernels, ", ");
  Verdict verdict =
      Failure(worst->resource,
              fmt::format("{}, {} {} needed, {} available", worst->what, WithCommas(worst->needed),
                          worst->unit, WithCommas(worst->limit.value_or(0))),
              named.empty() ? worst->what : worst->what + " in " + named, named);
  verdict.needed = worst->needed;
  verdict.limit = worst->limit;
  if (kernels.size() < 2) alike = {worst};
  for (const Need* need : alike) {
    if (kernels.size() > 1) {
      verdict.details.push_back(
          fmt::format("{} needs {} {}", need->kernel, WithCommas(need->needed), need->unit));
    }
    for (const std::string& detail : need->details) {
      verdict.details.push_back(kernels.size() > 1 ? "  " + detail : detail);
    }
  }
  if (std::count(device.assumed.begin(), device.assumed.end(), worst->key) > 0) {
    verdict.details.push_back(
        fmt::format("the profile's {} is assumed, not read from this device", worst->key));
  }
  return verdict;
}

std::optional<Verdict> FindUncertainNeed(const Needs& needs) {
  for (const Need& need : needs) {
    if (need.limit || need.needed <= need.guaranteed) continue;
    Verdict verdict =
        Failure(need.resource,
                fmt::format("{}, {} {} needed; the profile has no {}, and OpenCL guarantees {}", need.what,
                            WithCommas(need.needed), need.unit, need.key, WithCommas(need.guaranteed)),
                need.what + " not known", need.kernel);
    verdict.status = Status::kRisk;
    verdict.evidence = Evidence::kPredicted;
    verdict.needed = need.needed;
    verdict.limit = need.guaranteed;
    verdict.details = need.details;
    return verdict;
  }
  return std::nullopt;
}

std::vector<Usage> UsageOf(const Needs& needs) {
  const auto share = [](const Need& need) {
    return static_cast<double>(need.needed) / std::max<int64_t>(1, need.limit.value_or(need.guaranteed));
  };
  std::array<const Need*, NamesOf(Cause{}).size()> tightest{};
  for (const Need& need : needs) {
    const Need*& known = tightest[static_cast<size_t>(need.resource)];
    if (known == nullptr || share(need) > share(*known)) known = &need;
  }
  std::vector<Usage> usage;
  for (const Need* need : tightest) {
    if (need != nullptr) usage.push_back({need->resource, need->needed, need->limit});
  }
  return usage;
}

std::optional<int64_t> WorkItemsFor(int64_t registers, const Profile& device) {
  for (const RegisterStep& step : device.register_steps) {
    if (registers <= step.registers || &step == &device.register_steps.back()) return step.work_items;
  }
  if (device.registers_per_block_nv.value_or(0) == 0) return std::nullopt;
  // NVIDIA hands out registers in eights, to warps of 32, from four equal banks.
  const int64_t per_warp = std::max<int64_t>(1, (registers + 7) / 8) * 8 * 32;
  const int64_t items = device.registers_per_block_nv.value_or(0) / 4 / per_warp * 4 * 32;
  return std::min(items, device.max_work_group_size.value_or(items));
}

}  // namespace kcheck
