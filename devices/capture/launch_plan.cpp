#include "devices/capture/launch_plan.h"

#include <bit>
#include <cstring>

#include "devices/capture/emulator_ties.h"

namespace kcheck::capture {
namespace {

using ArgumentKind = PlannedArgument::Kind;

MemoryView ViewOf(cl_mem memory) {
  const auto getter = Driver().clGetMemObjectInfo;
  MemoryView view{.memory = memory, .type = Query<cl_mem_object_type>(getter, memory, CL_MEM_TYPE)};
  // An image may lie over a sub-buffer.
  for (cl_mem part = memory; part != nullptr && part != view.root;
       part = Query<cl_mem>(getter, part, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    view.root = part;
    if (Query<cl_mem_object_type>(getter, part, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER)
      view.offset += Query<size_t>(getter, part, CL_MEM_OFFSET);
  }
  if (view.type == CL_MEM_OBJECT_BUFFER) {
    view.size = view.span = Query<size_t>(getter, memory, CL_MEM_SIZE);
    return view;
  }
  const auto size = [&](cl_image_info name) {
    return std::max<size_t>(1, Query<size_t>(Driver().clGetImageInfo, memory, name));
  };
  view.format = Query<cl_image_format>(Driver().clGetImageInfo, memory, CL_IMAGE_FORMAT);
  view.extent = {size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH)};
  if (view.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) view.extent[1] = size(CL_IMAGE_ARRAY_SIZE);
  if (view.type == CL_MEM_OBJECT_IMAGE2D_ARRAY) view.extent[2] = size(CL_IMAGE_ARRAY_SIZE);
  view.size = view.extent[0] * view.extent[1] * view.extent[2] * size(CL_IMAGE_ELEMENT_SIZE);
  view.span = std::max(view.size, size(CL_IMAGE_ROW_PITCH) * view.extent[1] * view.extent[2]);
  return view;
}

PlannedArgument Classify(cl_kernel kernel, cl_uint index, const ArgumentValue& value) {
  if (!value.set) return {};
  if (value.bytes.empty()) return {.kind = ArgumentKind::kEmpty};
  void* handle = nullptr;
  if (value.size == sizeof handle) std::memcpy(&handle, value.bytes.data(), sizeof handle);
  if (handle == nullptr) return {.kind = ArgumentKind::kBytes};

  const auto known = Handles().Find(handle);
  if (known && *known == Handle::kSampler) {
    const auto query = [&](cl_sampler_info name) {
      return Query<cl_uint>(Driver().clGetSamplerInfo, static_cast<cl_sampler>(handle), name);
    };
    return {.kind = ArgumentKind::kSampler,
            .sampler = {query(CL_SAMPLER_NORMALIZED_COORDS), query(CL_SAMPLER_ADDRESSING_MODE),
                        query(CL_SAMPLER_FILTER_MODE)}};
  }
  if (!known) {
    // Extensions make memory objects too, by calls that are not seen here.
    const auto space = Query<cl_uint>(Driver().clGetKernelArgInfo, kernel, index,
                                      ArgumentQuery(kernel, CL_KERNEL_ARG_ADDRESS_QUALIFIER));
    if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL && space != CL_KERNEL_ARG_ADDRESS_CONSTANT) {
      return {.kind = ArgumentKind::kBytes};
    }
  }
  return {.kind = ArgumentKind::kMemory, .view = ViewOf(static_cast<cl_mem>(handle))};
}

bool Overlap(const MemoryView& a, const MemoryView& b) {
  return a.root == b.root && a.offset < b.offset + b.span && b.offset < a.offset + a.span;
}

// A case file cannot lay an image over another argument, so such an image is a region of its own.
bool ShareARegion(const MemoryView& a, const MemoryView& b) {
  return a.memory == b.memory ||
         (a.type == CL_MEM_OBJECT_BUFFER && b.type == CL_MEM_OBJECT_BUFFER && Overlap(a, b));
}

// The pairs of regions that lie over the same memory.
Json Aliases(const std::vector<Region>& regions) {
  Json pairs = Json::array();
  for (size_t i = 0; i < regions.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const auto overlaps = [&](const MemoryView& view) {
        return std::ranges::any_of(regions[j].views,
                                   [&](const MemoryView& other) { return Overlap(view, other); });
      };
      if (std::ranges::any_of(regions[i].views, overlaps)) pairs.push_back({j, i});
    }
  }
  return pairs;
}

// Each region starts at the first argument that has none yet, and takes in all that overlap its members.
void GatherRegions(LaunchPlan& plan) {
  std::vector<PlannedArgument*> left;
  for (PlannedArgument& argument : plan.arguments) {
    if (argument.kind == ArgumentKind::kMemory) left.push_back(&argument);
  }
  while (!left.empty()) {
    Region region{left[0]->view.offset, left[0]->view.size, {left[0]->view}};
    left[0]->region = plan.regions.size();
    left.erase(left.begin());
    for (size_t member = 0; member < region.views.size(); ++member) {
      std::erase_if(left, [&](PlannedArgument* other) {
        const MemoryView& view = other->view;
        if (!ShareARegion(region.views[member], view)) return false;
        other->region = plan.regions.size();
        if (view.memory == region.views[member].memory) return true;
        const size_t end = std::max(region.offset + region.size, view.offset + view.size);
        region.offset = std::min(region.offset, view.offset);
        region.size = end - region.offset;
        region.views.push_back(view);
        return true;
      });
    }
    plan.regions.push_back(std::move(region));
  }
}

template <typename... Values>
void AppendBytes(std::string& key, const Values&... values) {
  (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

std::vector<size_t> SizesOf(const size_t* sizes, cl_uint dimensions) {
  return sizes == nullptr ? std::vector<size_t>() : std::vector<size_t>(sizes, sizes + dimensions);
}

Json DescribeArgument(cl_kernel kernel, cl_uint index, const ArgumentValue& value, const LaunchPlan& plan) {
  const auto getter = Driver().clGetKernelArgInfo;
  Json fields = {{"name", QueryText(getter, kernel, index, ArgumentQuery(kernel, CL_KERNEL_ARG_NAME))},
                 {"type", QueryText(getter, kernel, index, ArgumentQuery(kernel, CL_KERNEL_ARG_TYPE_NAME))},
                 {"space", Query<cl_uint>(getter, kernel, index,
                                          ArgumentQuery(kernel, CL_KERNEL_ARG_ADDRESS_QUALIFIER))},
                 {"access", Query<cl_uint>(getter, kernel, index,
                                           ArgumentQuery(kernel, CL_KERNEL_ARG_ACCESS_QUALIFIER))}};
  fields["const"] =
      (Query<cl_bitfield>(getter, kernel, index, ArgumentQuery(kernel, CL_KERNEL_ARG_TYPE_QUALIFIER)) &
       CL_KERNEL_ARG_TYPE_CONST) != 0;
  const PlannedArgument& argument = plan.arguments[index];
  if (argument.kind == ArgumentKind::kEmpty) fields["empty"] = value.size;
  if (argument.kind == ArgumentKind::kBytes)
    fields["bytes"] = std::vector<uint8_t>(value.bytes.begin(), value.bytes.end());
  if (argument.kind == ArgumentKind::kSampler) fields["sampler"] = argument.sampler;
  if (argument.kind == ArgumentKind::kMemory) {
    fields["region"] = argument.region;
    fields["offset"] = argument.view.offset - plan.regions[argument.region].offset;
    fields["size"] = argument.view.size;
  }
  return fields;
}

Demands DemandsOf(const LaunchCall& call, const KernelState& kernel, const LaunchPlan& plan) {
  const auto power = [](uint64_t size) -> uint64_t { return size == 0 ? 0 : std::bit_width(size - 1); };
  uint64_t group = call.local != nullptr ? 1 : 0, items = 1;
  for (cl_uint i = 0; i < call.dimensions; ++i) {
    if (call.local != nullptr) group *= call.local[i];
    if (call.global != nullptr) items *= call.global[i];
  }
  uint64_t local = 0, largest = 0, total = 0, side = 0, work = power(items);
  for (size_t i = 0; i < plan.arguments.size(); ++i) {
    const PlannedArgument& argument = plan.arguments[i];
    const ArgumentValue& value = kernel.arguments[i];
    if (argument.kind == ArgumentKind::kEmpty) local += value.size;
    largest = std::max<uint64_t>(largest, argument.view.size);
    side = std::max<uint64_t>(side, std::ranges::max(argument.view.extent));
    // A scalar may count a loop's rounds. One this large is more likely a float.
    uint64_t scalar = 0;
    if (argument.kind == ArgumentKind::kBytes)
      value.bytes.copy(reinterpret_cast<char*>(&scalar), sizeof scalar);
    if (scalar < (1U << 29)) work += power(scalar);
  }
  for (const Region& region : plan.regions) total += region.size;
  const uint64_t shared =
      std::ranges::count(plan.arguments, ArgumentKind::kMemory, &PlannedArgument::kind) - plan.regions.size();
  return {group, power(local), power(largest), power(total), power(side), power(items), work, shared};
}

}  // namespace

LaunchPlan PlanLaunch(const LaunchCall& call, const KernelState& kernel) {
  LaunchPlan plan;
  plan.arguments.reserve(kernel.arguments.size());
  for (cl_uint i = 0; i < kernel.arguments.size(); ++i) {
    plan.arguments.push_back(Classify(call.kernel, i, kernel.arguments[i]));
  }
  GatherRegions(plan);

  std::string key = kernel.program.built + kernel.name;
  plan.kernel_key = ShortHashOf(key);
  AppendBytes(key, call.dimensions, kernel.uses_svm);
  for (const size_t* sizes : {call.global, call.local, call.offset}) {
    for (cl_uint i = 0; i < call.dimensions; ++i) AppendBytes(key, sizes != nullptr ? sizes[i] : 0);
  }
  std::string scalars;
  for (size_t i = 0; i < plan.arguments.size(); ++i) {
    const PlannedArgument& argument = plan.arguments[i];
    AppendBytes(key, argument.kind, kernel.arguments[i].size, argument.sampler);
    if (argument.kind == ArgumentKind::kBytes) scalars += kernel.arguments[i].bytes;
    if (argument.kind != ArgumentKind::kMemory) continue;
    const MemoryView& view = argument.view;
    AppendBytes(key, argument.region, view.offset - plan.regions[argument.region].offset, view.size,
                view.type, view.format, view.extent);
  }
  plan.shape_key = ShortHashOf(key);
  plan.key = ShortHashOf(key + scalars);
  plan.demands = DemandsOf(call, kernel, plan);
  return plan;
}

Json DescribeLaunch(const LaunchCall& call, const KernelState& kernel, const LaunchPlan& plan) {
  cl_device_id device = Query<cl_device_id>(Driver().clGetCommandQueueInfo, call.queue, CL_QUEUE_DEVICE);
  const auto required = Query<std::array<size_t, 3>>(Driver().clGetKernelWorkGroupInfo, call.kernel, device,
                                                     CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  Json fields = {{"key", plan.key},
                 {"kernel", kernel.name},
                 {"program", kernel.program.built},
                 {"origin", kernel.program.origin},
                 {"device", QueryText(Driver().clGetDeviceInfo, device, CL_DEVICE_NAME)},
                 {"global", call.global != nullptr ? SizesOf(call.global, call.dimensions)
                                                   : std::vector<size_t>(call.dimensions)},
                 {"local", SizesOf(call.local, call.dimensions)},
                 {"offset", SizesOf(call.offset, call.dimensions)},
                 {"demands", plan.demands},
                 {"fixed_local", required[0] != 0},
                 {"arguments", Json::array()},
                 {"regions", Json::array()}};
  if (kernel.uses_svm) fields["obstacle"] = "svm";
  fields["aliases"] = Aliases(plan.regions);
  for (cl_uint i = 0; i < plan.arguments.size(); ++i) {
    fields["arguments"].push_back(DescribeArgument(call.kernel, i, kernel.arguments[i], plan));
  }
  for (const Region& region : plan.regions) {
    const MemoryView& view = region.views[0];
    const auto is_read_only = [](const MemoryView& each) {
      return (Query<cl_mem_flags>(Driver().clGetMemObjectInfo, each.memory, CL_MEM_FLAGS) &
              CL_MEM_READ_ONLY) != 0;
    };
    fields["regions"].push_back({{"size", region.size},
                                 {"read_only", std::ranges::all_of(region.views, is_read_only)},
                                 {"type", view.type},
                                 {"order", view.format.image_channel_order},
                                 {"channel", view.format.image_channel_data_type},
                                 {"extent", view.extent}});
  }
  return fields;
}

}  // namespace kcheck::capture
