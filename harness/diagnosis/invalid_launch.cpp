#include "harness/diagnosis/invalid_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/features.h"
#include "core/launch_rules.h"
#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {
namespace {

std::optional<Verdict> JudgeGroup(const Launch& launch, const Shape& required, bool may_be_non_uniform) {
  const auto sizes = [](const Shape& shape) { return std::vector<uint64_t>(shape.begin(), shape.end()); };
  const std::optional<InvalidGroup> invalid =
      FindInvalidGroup(sizes(launch.global), sizes(launch.local), sizes(required), may_be_non_uniform);
  if (!invalid) return std::nullopt;
  const std::string local = ToString(launch.local);
  if (invalid->rule == InvalidGroup::Rule::kDoesNotDivide) {
    return Failure(
        Cause::kWorkGroupSize,
        fmt::format("local size {} does not divide global size {}", local, ToString(launch.global)),
        "does not divide");
  }
  return Failure(Cause::kWorkGroupSize,
                 invalid->rule == InvalidGroup::Rule::kNeedsLocal
                     ? fmt::format("the kernel's reqd_work_group_size is {}, and the launch has no `local`",
                                   ToString(required))
                     : fmt::format("local size {} is not the kernel's reqd_work_group_size {}", local,
                                   ToString(required)),
                 "required size");
}

std::optional<Verdict> FindInvalidMemory(const Job& job, const Launch& launch, const Profile& device) {
  const int64_t alignment = SubBufferAlignment(device);
  for (const Argument& argument : launch.args) {
    if (argument.kind != Argument::Kind::kBuffer) continue;
    const Buffer& buffer = job.buffers[argument.buffer];
    if (buffer.image && device.image_support == 0) {
      return Failure(Cause::kMissingFeature, buffer.name + " is an image, and the device has none", "images");
    }
    if (argument.offset % alignment != 0) {
      return Failure(Cause::kArguments,
                     fmt::format("a sub-buffer of {} starts at byte {}, which is no multiple of {}",
                                 buffer.name, argument.offset, alignment),
                     "misaligned sub-buffer");
    }
  }
  return std::nullopt;
}

// Section 10 of the OpenCL 1.2 specification has the embedded profile's rules.
std::optional<Verdict> FindMissingImages(const KernelFigures& kernel, const Profile& device) {
  for (const KernelParameter& parameter : kernel.parameters.value_or(std::vector<KernelParameter>())) {
    if (parameter.kind != KernelParameter::Kind::kImage) continue;
    const auto lacking = [&](std::string_view what, const std::string& lack) {
      return Failure(Cause::kMissingFeature,
                     fmt::format("{} is {}, and the device {}", parameter.name, what, lack), what,
                     kernel.kernel);
    };
    if (device.image_support == 0) return lacking("an image", "has none");
    if (!device.is_embedded()) continue;
    if (parameter.type_name == "image3d_t" && device.image3d_max_width == 0)
      return lacking("a 3D image", "has none");
    constexpr std::string_view kArrayWrites = "cles_khr_2d_image_array_writes";
    if (parameter.type_name != "image2d_array_t" || !parameter.is_written_image() ||
        HasExtension(device, kArrayWrites) == true || VersionNumber(device.version) >= 300)
      continue;
    const bool known = HasExtension(device, kArrayWrites).has_value();
    Verdict verdict = lacking("a written image array",
                              fmt::format("{} {}", known ? "lacks" : "is not known to have", kArrayWrites));
    if (!known) verdict.status = Status::kRisk;
    return verdict;
  }
  return std::nullopt;
}

// An embedded device's result is undefined where it filters floats or halves linearly.
std::optional<Verdict> FindUndefinedFilter(const Job& job, const Launch& launch, const Profile& device) {
  if (!device.is_embedded()) return std::nullopt;
  const std::vector<SourceToken> tokens =
      Contains(job.source, "CLK_FILTER_LINEAR") ? Tokenize(job.source) : std::vector<SourceToken>();
  bool filters = std::ranges::count(tokens, "CLK_FILTER_LINEAR", &SourceToken::text) > 0;
  std::string floats;
  for (const Argument& argument : launch.args) {
    filters = filters || argument.sampler.linear;
    if (argument.kind != Argument::Kind::kBuffer) continue;
    const Buffer& buffer = job.buffers[argument.buffer];
    if (buffer.image && IsFloat(buffer.type.element) && buffer.role != Role::kOut) floats = buffer.name;
  }
  if (!filters || floats.empty()) return std::nullopt;
  Verdict verdict =
      Failure(Cause::kMissingFeature,
              floats + " is an image of floats, which the embedded profile need not filter linearly",
              "linear filter");
  verdict.status = Status::kRisk;
  return verdict;
}

KernelParameter::Kind KindGiven(const Job& job, const Argument& argument) {
  using Kind = KernelParameter::Kind;
  switch (argument.kind) {
    case Argument::Kind::kBuffer:
      return job.buffers[argument.buffer].image ? Kind::kImage : Kind::kBuffer;
    case Argument::Kind::kNull:
      return Kind::kBuffer;
    case Argument::Kind::kLocal:
      return Kind::kLocal;
    case Argument::Kind::kSampler:
      return Kind::kSampler;
    default:
      return Kind::kValue;
  }
}

std::optional<Verdict> FindWrongArgument(const Job& job, const Launch& launch,
                                         const std::vector<KernelParameter>& parameters) {
  const auto declared = [&](size_t i) {
    return fmt::format("argument {} ({} {})", i, parameters[i].type_name, parameters[i].name);
  };
  if (launch.args.size() != parameters.size()) {
    const std::string counts = fmt::format("the kernel takes {}, and `args` gives {}",
                                           Counted(std::ssize(parameters), "argument"), launch.args.size());
    const std::string odd_one = launch.args.size() < parameters.size()
                                    ? declared(launch.args.size()) + " is missing"
                                    : fmt::format("'{}' is too many", launch.args[parameters.size()].name);
    return Failure(Cause::kArguments, odd_one + ": " + counts, "count");
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    const KernelParameter::Kind given = KindGiven(job, launch.args[i]);
    if (given != parameters[i].kind) {
      return Failure(Cause::kArguments,
                     fmt::format("{} is of the kind '{}', and `args` gives '{}'", declared(i),
                                 Name(parameters[i].kind), Name(given)),
                     "kind of " + parameters[i].name);
    }
    const size_t bytes = launch.args[i].bytes.size();
    if (given == KernelParameter::Kind::kValue && bytes != parameters[i].size) {
      return Failure(Cause::kArguments,
                     fmt::format("{} takes {}, and `args` gives {}", declared(i),
                                 Counted(static_cast<int64_t>(parameters[i].size), "byte"), bytes),
                     "size of " + parameters[i].name);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Verdict> FindInvalidLaunch(const Job& job, std::span<const KernelFigures> figures,
                                         const Profile& device, int launch) {
  for (const KernelFigures& kernel : figures) {
    const auto names_it = [&](const Launch& one) {
      return one.kernel.empty() || one.kernel == kernel.kernel;
    };
    if (!job.launches.empty() && std::ranges::none_of(LaunchesAt(job, launch), names_it)) continue;
    if (std::optional<Verdict> verdict = FindMissingImages(kernel, device)) return verdict;
  }
  for (const Launch& one : LaunchesAt(job, launch)) {
    const KernelFigures* known = FiguresOf(figures, one.kernel);
    std::optional<Verdict> verdict = JudgeGroup(one, known != nullptr ? known->required_local : Shape(),
                                                AllowsNonUniformGroups(job.options, device));
    if (!verdict) verdict = FindInvalidMemory(job, one, device);
    if (!verdict && known != nullptr && known->parameters && !one.global.empty())
      verdict = FindWrongArgument(job, one, *known->parameters);
    if (!verdict && known != nullptr && known->parameters) verdict = FindUndefinedFilter(job, one, device);
    if (!verdict) continue;
    verdict->kernel = known != nullptr ? known->kernel : one.kernel;
    return verdict;
  }
  return std::nullopt;
}

}  // namespace kcheck
