#include "harness/running/capture/captured_test.h"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/outcome.h"
#include "core/text.h"
#include "harness/loading/yaml.h"
#include "harness/running/capture/replayed_buffer.h"

namespace kcheck::capture {
namespace {

using GivenAs = RecordedArgument::Kind;
using ParameterSpace = Parameter::Space;

struct CapturedImage {
  ElementType element;
  Shape shape;
  ImageFormat format;
};

// Nothing where a case file cannot state it.
std::optional<CapturedImage> ImageOf(const RecordedRegion& region) {
  using E = ElementType;
  static const std::map<uint32_t, int64_t> kChannels = {{CL_R, 1}, {CL_RG, 2}, {CL_RGBA, 4}, {CL_BGRA, 4}};
  static const std::map<uint32_t, E> kElements = {
      {CL_SNORM_INT8, E::kChar},     {CL_SNORM_INT16, E::kShort},   {CL_UNORM_INT8, E::kUchar},
      {CL_UNORM_INT16, E::kUshort},  {CL_SIGNED_INT8, E::kChar},    {CL_SIGNED_INT16, E::kShort},
      {CL_SIGNED_INT32, E::kInt},    {CL_UNSIGNED_INT8, E::kUchar}, {CL_UNSIGNED_INT16, E::kUshort},
      {CL_UNSIGNED_INT32, E::kUint}, {CL_HALF_FLOAT, E::kHalf},     {CL_FLOAT, E::kFloat}};
  static const std::map<uint32_t, int> kAxes = {{CL_MEM_OBJECT_IMAGE1D, 1},
                                                {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1},
                                                {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2},
                                                {CL_MEM_OBJECT_IMAGE2D, 2},
                                                {CL_MEM_OBJECT_IMAGE2D_ARRAY, 3},
                                                {CL_MEM_OBJECT_IMAGE3D, 3}};
  if (!kChannels.contains(region.order) || !kElements.contains(region.channel) ||
      !kAxes.contains(region.type)) {
    return std::nullopt;
  }
  Shape shape(region.extent.rend() - kAxes.at(region.type), region.extent.rend());
  shape.push_back(kChannels.at(region.order));
  return CapturedImage{
      kElements.at(region.channel),
      shape,
      {.normalized = region.channel <= CL_UNORM_INT16,
       .array = region.type == CL_MEM_OBJECT_IMAGE1D_ARRAY || region.type == CL_MEM_OBJECT_IMAGE2D_ARRAY,
       .bgra = region.order == CL_BGRA,
       .buffer = region.type == CL_MEM_OBJECT_IMAGE1D_BUFFER}};
}

std::string NoSource(const std::string& origin) {
  if (origin == "binary") {
    return "its program was loaded from a binary; empty or switch off the kernel cache of the framework "
           "(CCACHE=0 for tinygrad), so that it builds from source";
  }
  if (origin == "il") return "its program was loaded from SPIR-V; have the framework emit OpenCL C";
  return "its program has no source: it is built into the driver, or came through a vendor's extension";
}

bool IsPointerSpace(ParameterSpace space) {
  return space == ParameterSpace::kGlobal || space == ParameterSpace::kConstant;
}

std::string ObstacleOf(const RecordedLaunch& launch, const Signature& signature) {
  const char* svm =
      "it uses shared virtual memory, or an argument was never set; have the framework use buffers";
  if (launch.obstacle == "svm") return svm;
  if (launch.obstacle == "mixed-alias")
    return "an image shares its memory with another argument; give it a copy";
  if (!launch.obstacle.empty())
    return "it was queued out of order while a user event was open; use an in-order queue";
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const RecordedArgument& argument = launch.arguments[i];
    if (argument.kind == GivenAs::kUnset) return svm;
    if (argument.kind == GivenAs::kBytes && IsPointerSpace(signature.parameters[i].space) &&
        argument.bytes.find_first_not_of('\0') != std::string::npos) {
      return "a buffer came through a vendor's extension; have the framework use clCreateBuffer";
    }
  }
  for (const RecordedRegion& region : launch.regions) {
    if (region.type == CL_MEM_OBJECT_BUFFER || ImageOf(region)) continue;
    return "it uses a pipe, an image1d_buffer_t or a packed image format; have the framework use buffers or "
           "R, RG, RGBA or BGRA images";
  }
  if (!launch.before) return "the process ended before this launch could start";
  if (launch.before->code != 0)
    return "its memory could not be read, after an earlier failure: " + ErrorName(launch.before->code);
  if (launch.failure.empty() && (!launch.before->blobs || (launch.after && !launch.after->blobs))) {
    return "its buffers are past the limit on captured data; raise --max-data";
  }
  return {};
}

// As text that reads back to the same bits; nothing for a NaN, whose payload would be lost.
std::optional<std::string> ExactText(ElementType element, const std::string& bytes, int64_t index) {
  const double value = KcLoad(ToPortable(element), bytes.data(), index);
  if (!std::isfinite(value) || (!IsFloat(element) && std::fabs(value) >= 0x1p53)) return std::nullopt;
  if (!IsFloat(element)) return std::to_string(static_cast<int64_t>(value));
  if (value == 0 && std::signbit(value)) return "-0.0";
  const std::string shortest = fmt::format("{}", static_cast<float>(value));
  const bool enough =
      element != ElementType::kDouble && static_cast<float>(std::strtod(shortest.c_str(), nullptr)) == value;
  return enough ? shortest : fmt::format("{}", value);
}

std::string ScalarYaml(const std::string& name, const std::string& bytes,
                       const std::optional<Layout>& layout) {
  const auto element = layout ? layout->Uniform() : std::nullopt;
  const size_t lanes = layout ? layout->fields.size() : 0;
  std::vector<std::string> values;
  if (element && layout->size == std::ssize(bytes) && !layout->Padded() && lanes <= 16 &&
      (lanes & (lanes - 1)) == 0) {
    for (size_t lane = 0; lane < lanes; ++lane) {
      if (const auto text = ExactText(*element, bytes, static_cast<int64_t>(lane))) values.push_back(*text);
    }
  }
  if (!element || values.size() != lanes) {
    return fmt::format("{{scalar: {}, bytes: \"{:02x}\"}}", name,
                       fmt::join(std::vector<uint8_t>(bytes.begin(), bytes.end()), ""));
  }
  if (lanes == 1) return fmt::format("{{scalar: {}, type: {}, value: {}}}", name, Name(*element), values[0]);
  return fmt::format("{{scalar: {}, type: {}{}, value: [{}]}}", name, Name(*element), lanes,
                     Join(values, ", "));
}

// Divisors of `global` below `most`: the least from each power of two up to the next.
Shape SmallerGroups(int64_t global, int64_t most) {
  Shape sizes;
  for (int64_t power = 1; power < std::min<int64_t>(most, 1 << 16); power *= 2) {
    int64_t size = power;
    while (size < std::min(2 * power, most) && global % size != 0) ++size;
    if (size < std::min(2 * power, most)) sizes.push_back(size);
  }
  return sizes;
}

class LaunchWriter {
 public:
  LaunchWriter(const RecordedLaunch& launch, const CapturedProgram& program, const Signature& signature,
               CaseFolder& folder)
      : launch_(launch), program_(program), signature_(signature), folder_(folder) {
    for (const Parameter& parameter : signature.parameters) {
      const bool usable = IsIdentifier(parameter.name) && Lowercase(parameter.name) != "null";
      names_.push_back(usable ? parameter.name : fmt::format("arg{}", names_.size()));
    }
  }

  CapturedTest Write() {
    test_.name = launch_.kernel;
    if (launch_.repeat) test_.name += fmt::format("-launch-{}", launch_.number);
    if (!launch_.failure.empty())
      Line("# When it was captured, {}", Printable(ReplaceAll(launch_.failure, "\n", " ")));
    Line("source: {}", program_.source);
    Line("kernel: {}", QuoteYaml(launch_.kernel));
    if (!program_.options.empty()) Line("options: {}", QuoteYaml(program_.options));
    Line("global: {}", ToString(launch_.global));
    if (std::any_of(launch_.offset.begin(), launch_.offset.end(), [](int64_t at) { return at != 0; })) {
      Line("offset: {}", ToString(launch_.offset));
    }
    WriteLocalSize();
    if (!launch_.regions.empty()) Line("buffers:");
    for (size_t region = 0; region < launch_.regions.size(); ++region) WriteBuffer(region);
    std::vector<std::string> arguments;
    for (size_t i = 0; i < launch_.arguments.size(); ++i) arguments.push_back(ArgumentYaml(i));
    if (!arguments.empty()) Line("args:");
    for (const std::string& argument : arguments) Line("  - {}", argument);
    WriteReference();
    return std::move(test_);
  }

 private:
  template <typename... Values>
  void Line(fmt::format_string<Values...> format, Values&&... values) {
    test_.lines.push_back(fmt::format(format, std::forward<Values>(values)...));
  }

  bool HasData() const { return launch_.before && launch_.before->blobs; }

  // A smaller group is offered only where wrong numbers would show it up.
  void WriteLocalSize() {
    const Shape& local = launch_.local;
    const bool free = std::all_of(local.begin(), local.end(), [](int64_t size) { return size > 0; }) &&
                      !launch_.fixed_local && !signature_.depends_on_order && HasData();
    if (!free) {
      if (!local.empty()) Line("local: {}", ToString(local));
      return;
    }
    std::vector<std::string> knobs, schedule, sizes;
    const std::string prefix = (program_.mentions_knobs ? "KCHECK_" : "") + std::string(kLocalKnobPrefix);
    for (size_t axis = 0; axis < launch_.global.size(); ++axis) {
      if (local.empty() && axis > 0) {
        sizes.push_back(fmt::format("\"min({}X, 1)\"", prefix));
        continue;
      }
      // 0 leaves the size to the driver, as the program did.
      const int64_t captured = local.empty() ? 0 : local[axis];
      Shape values = SmallerGroups(launch_.global[axis], local.empty() ? 257 : captured);
      values.push_back(captured);
      sizes.push_back(values.size() == 1 ? std::to_string(captured) : prefix + "XYZ"[axis % 3]);
      if (values.size() == 1) continue;
      knobs.push_back(fmt::format("{}: {}", sizes.back(), ToString(values)));
      schedule.push_back(fmt::format("{}: {}", sizes.back(), captured));
    }
    Line("local: [{}]", Join(sizes, ", "));
    if (knobs.empty()) return;
    Line("knobs: {{{}}}", Join(knobs, ", "));
    Line("schedule: {{{}}}", Join(schedule, ", "));
  }

  Blob ContentsOf(const std::optional<RecordedContents>& contents, size_t region) const {
    if (!contents || !contents->blobs) return nullptr;
    Blob blob = MakeBlob(folder_.recording().Blob(contents->blobs->at(region)));
    if (std::ssize(*blob) == launch_.regions[region].size) return blob;
    throw InputError({folder_.recording().folder.string(), 0}, "a buffer of the recording is cut short");
  }

  // A region goes by the name of its first argument, and has the type of the one that writes it.
  ObservedBuffer Observe(size_t region) {
    ObservedBuffer buffer{.may_read = false,
                          .may_write = false,
                          .before = ContentsOf(launch_.before, region),
                          .after = launch_.failure.empty() ? ContentsOf(launch_.after, region) : nullptr};
    std::optional<Layout> layout;
    for (size_t i = 0; i < launch_.arguments.size(); ++i) {
      if (launch_.arguments[i].kind != GivenAs::kMemory || launch_.arguments[i].region != region) continue;
      const Parameter& parameter = signature_.parameters[i];
      if (region_names_.size() == region) region_names_.push_back(names_[i]);
      if (!layout || (parameter.may_write && !buffer.may_write)) layout = parameter.layout;
      buffer.may_read |= parameter.may_read;
      buffer.may_write |= parameter.may_write;
    }
    if (region_names_.size() == region)
      throw InputError({folder_.recording().folder.string(), 0}, "a buffer of the recording has no argument");
    const int64_t size = launch_.regions[region].size;
    if (const auto image = ImageOf(launch_.regions[region])) {
      layout = Layout::Of(image->element);
      buffer.normalized = image->format.normalized;
    }
    // A buffer of vectors need not end with a whole one.
    if (layout && size % layout->size != 0) {
      const auto lane = layout->Uniform();
      layout = lane && size % SizeOf(*lane) == 0 ? std::optional(Layout::Of(*lane)) : std::nullopt;
    }
    if (!layout && buffer.after && (buffer.may_write || *buffer.after != *buffer.before)) {
      layout = Layout::Of(LooksLikeFloats(*buffer.before, *buffer.after) ? ElementType::kFloat
                                                                         : ElementType::kUchar);
      test_.caveats.push_back(fmt::format("the type of {} is not known, and is taken for {} by its values",
                                          region_names_.back(), Name(layout->fields[0].element)));
    }
    buffer.layout = layout.value_or(Layout{});
    return buffer;
  }

  std::string FillYaml(const Tensor& tensor) {
    const std::string& bytes = *tensor.data;
    const size_t size = SizeOf(tensor.type.element);
    const bool constant = !bytes.empty() && std::equal(bytes.begin() + size, bytes.end(), bytes.begin());
    const auto text = constant ? ExactText(tensor.type.element, bytes, 0) : std::nullopt;
    return text ? *text : fmt::format("{{file: {}}}", folder_.Store(tensor));
  }

  void WriteBuffer(size_t region) {
    const ObservedBuffer observed = Observe(region);
    const std::string& name = region_names_.back();
    const ElementType lane = observed.layout.Uniform().value_or(ElementType::kUchar);
    ReplayedBuffer buffer{.role = observed.may_write ? Role::kInout : Role::kIn,
                          .before = {{lane, {launch_.regions[region].size / SizeOf(lane)}}}};
    if (observed.before) buffer = PlanReplay(observed, program_.options, signature_.depends_on_order);
    const auto image = ImageOf(launch_.regions[region]);
    std::string line =
        fmt::format("{}: {}, type: {}, shape: {}", Name(buffer.role), name, Name(buffer.before.type.element),
                    ToString(image ? image->shape : buffer.before.type.shape));
    if (image) {
      const auto [normalized, array, bgra, over_buffer] = image->format;
      line += image->format == ImageFormat{}
                  ? ", image: true"
                  : fmt::format(", image: {{normalized: {}, array: {}, bgra: {}{}}}", normalized, array, bgra,
                                over_buffer ? ", buffer: true" : "");
    }
    if (IsInput(buffer.role)) line += ", fill: " + (observed.before ? FillYaml(buffer.before) : "0");
    Line("  - {{{}}}", line);
    if (!buffer.caveat.empty()) test_.caveats.push_back(fmt::format("in {}, {}", name, buffer.caveat));
    if (buffer.after) outputs_.push_back({name, *buffer.after, buffer.range});
  }

  std::string ArgumentYaml(size_t i) const {
    const RecordedArgument& argument = launch_.arguments[i];
    const Parameter& parameter = signature_.parameters[i];
    if (argument.kind == GivenAs::kMemory) {
      const std::string& buffer = region_names_[argument.region];
      if (argument.size == launch_.regions[argument.region].size) return buffer;
      return fmt::format("{{buffer: {}, offset: {}, size: {}}}", buffer, argument.offset, argument.size);
    }
    if (argument.kind == GivenAs::kSampler) {
      const auto [normalized, addressing, filter] = argument.sampler;
      return fmt::format(
          "{{sampler: {}, normalized: {}, addressing: {}, filter: {}}}", names_[i], normalized != 0,
          Name(static_cast<Addressing>((addressing - CL_ADDRESS_NONE) % NamesOf(Addressing{}).size())),
          filter == CL_FILTER_LINEAR ? "linear" : "nearest");
    }
    if (IsPointerSpace(parameter.space)) return "null";
    if (argument.kind == GivenAs::kEmpty)
      return fmt::format("{{local: {}, type: uchar, shape: [{}]}}", names_[i], argument.size);
    return ScalarYaml(names_[i], argument.bytes, parameter.layout);
  }

  void WriteReference() {
    if (!HasData() && !launch_.regions.empty())
      test_.caveats.emplace_back("its buffers were past --max-data, so zeros stand for them");
    if (outputs_.empty()) return;
    if (signature_.depends_on_order) {
      test_.name += "-range-only";
      test_.caveats.emplace_back(
          "its atomics make the results depend on the order of work-items, so each output is only "
          "checked to lie between the least and the greatest of its recorded values");
    }
    const bool ranges = std::any_of(outputs_.begin(), outputs_.end(),
                                    [](const Output& output) { return bool(output.range); });
    Line("reference:");
    Line("  {}:", ranges ? "ranges" : "files");
    for (const Output& output : outputs_) {
      if (!ranges) {
        Line("    {}: {}", output.name, folder_.Store(output.after));
        continue;
      }
      const Accepted range = output.range ? output.range : UsualRange(output.after, program_.options);
      Line("    {}: [{}, {}]", output.name, folder_.Store({output.after.type, range.low}),
           folder_.Store({output.after.type, range.high}));
    }
  }

  struct Output {
    std::string name;
    Tensor after;
    Accepted range;
  };

  const RecordedLaunch& launch_;
  const CapturedProgram& program_;
  const Signature& signature_;
  CaseFolder& folder_;
  std::vector<std::string> names_, region_names_;
  std::vector<Output> outputs_;
  CapturedTest test_;
};

}  // namespace

CapturedTest TestOfLaunch(const RecordedLaunch& launch, CaseFolder& folder) {
  if (launch.program.empty()) return {.name = launch.kernel, .obstacle = NoSource(launch.origin)};
  const CapturedProgram& program = folder.ProgramOf(launch.program);
  Signature signature = ReportedSignature(launch, program.mentions_atomics);
  if (program.signatures && program.signatures->contains(launch.kernel)) {
    const Signature& compiled = program.signatures->at(launch.kernel);
    if (compiled.parameters.size() == launch.arguments.size()) signature = compiled;
  }
  const std::string obstacle = program.obstacle.empty() ? ObstacleOf(launch, signature) : program.obstacle;
  if (!obstacle.empty()) return {.name = launch.kernel, .obstacle = obstacle};
  return LaunchWriter(launch, program, signature, folder).Write();
}

CapturedTest TestOfBuild(const FailedBuild& build, const CaseFolder& folder) {
  CapturedTest test{.name = build.kernel.empty() ? "build" : "build-" + build.kernel};
  test.obstacle = build.program.empty() ? NoSource("binary") : folder.ProgramOf(build.program).obstacle;
  if (!test.obstacle.empty()) return test;
  const CapturedProgram& program = folder.ProgramOf(build.program);
  test.lines = {"# When it was captured, " + Printable(ReplaceAll(build.failure, "\n", " ")),
                "source: " + program.source};
  if (IsIdentifier(build.kernel)) test.lines.push_back("kernel: " + QuoteYaml(build.kernel));
  if (!program.options.empty()) test.lines.push_back("options: " + QuoteYaml(program.options));
  test.lines.emplace_back("launch: false");
  return test;
}

}  // namespace kcheck::capture
