#include "harness/capture/captured_test.h"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/outcome.h"
#include "core/text.h"
#include "harness/capture/replayed_buffer.h"

namespace kcheck::capture {
namespace {

using GivenAs = RecordedArgument::Kind;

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
  static const std::map<uint32_t, int> kAxes = {
      {CL_MEM_OBJECT_IMAGE1D, 1}, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1}, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2},
      {CL_MEM_OBJECT_IMAGE2D, 2}, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 3},  {CL_MEM_OBJECT_IMAGE3D, 3}};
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

bool IsPointerSpace(AddressSpace space) {
  return space == AddressSpace::kGlobal || space == AddressSpace::kConstant;
}

bool MayWrite(const RecordedLaunch& launch, const Signature& signature, size_t region) {
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const RecordedArgument& argument = launch.arguments[i];
    if (argument.kind == GivenAs::kMemory && argument.region == region && signature.parameters[i].may_write)
      return true;
  }
  return false;
}

std::string ObstacleOf(const RecordedLaunch& launch, const Signature& signature, Likeness likeness) {
  if (likeness == Likeness::kSizes) return {};
  const char* svm =
      "it uses shared virtual memory, or an argument was never set; have the framework use buffers";
  if (launch.obstacle == "svm") return svm;
  // OpenCL does not show a launch its own writes through another object, so one writer may have a copy.
  const auto both_written = [&](const std::array<size_t, 2>& pair) {
    return MayWrite(launch, signature, pair[0]) && MayWrite(launch, signature, pair[1]);
  };
  if (launch.obstacle == "mixed-alias" || std::ranges::any_of(launch.aliases, both_written))
    return "an image shares its memory with another argument, and both are written; give it a copy";
  if (!launch.obstacle.empty())
    return "it was queued out of order while a user event was open; use an in-order queue";
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const RecordedArgument& argument = launch.arguments[i];
    if (argument.kind == GivenAs::kUnset) return svm;
    if (argument.kind == GivenAs::kBytes && IsPointerSpace(signature.parameters[i].declared.space) &&
        argument.bytes.find_first_not_of('\0') != std::string::npos) {
      return "a buffer came through a vendor's extension; have the framework use clCreateBuffer";
    }
  }
  for (const RecordedRegion& region : launch.regions) {
    if (region.type == CL_MEM_OBJECT_BUFFER || ImageOf(region)) continue;
    if (region.type == 0) return "an argument is a memory object that the program had released";
    return "it uses a pipe or a packed image format; have the framework use buffers or "
           "R, RG, RGBA or BGRA images";
  }
  if (!launch.before) return "the process ended before this launch could start";
  if (launch.before->code != 0)
    return "its memory could not be read, after an earlier failure: " + ErrorName(launch.before->code);
  if (likeness == Likeness::kResults && launch.failure.empty() &&
      (!launch.before->blobs || (launch.after && !launch.after->blobs))) {
    return "its buffers are past the limit on captured data; raise --max-data";
  }
  return {};
}

// The type of a scalar's lanes, where it is a number or a vector that a case file can name.
std::optional<ElementType> LaneTypeOf(const std::string& bytes, const std::optional<Layout>& layout) {
  if (!layout || layout->size != std::ssize(bytes) || layout->Padded()) return std::nullopt;
  const size_t lanes = layout->fields.size();
  return lanes <= 16 && (lanes & (lanes - 1)) == 0 ? layout->Uniform() : std::nullopt;
}

CapturedTest Unsupported(std::string name, std::string why) {
  return {{{.name = std::move(name), .unsupported = std::move(why)}}};
}

CaseEntry EntryFor(std::string name, const CapturedProgram& program, const std::string& failure,
                   const CaseFolder& folder) {
  CaseEntry entry{{.folder = folder.path(),
                   .name = std::move(name),
                   .subject = SourceText{.file = folder.path() / program.source},
                   .options = program.options}};
  if (!failure.empty()) entry.comments.push_back("When it was captured, " + failure);
  return entry;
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
    for (const ParameterUse& parameter : signature.parameters) {
      const std::string& name = parameter.declared.name;
      const bool usable = IsIdentifier(name) && Lowercase(name) != "null";
      names_.push_back(usable ? name : fmt::format("arg{}", names_.size()));
    }
  }

  CapturedTest Write() {
    captured_.entry = EntryFor(launch_.kernel, program_, launch_.failure, folder_);
    if (launch_.repeat) test_.name += fmt::format("-launch-{}", launch_.number);
    for (size_t region = 0; region < launch_.regions.size(); ++region) WriteBuffer(region);
    Launch launch{launch_.kernel, launch_.global, launch_.local};
    if (std::ranges::any_of(launch_.offset, [](int64_t at) { return at != 0; }))
      launch.offset = launch_.offset;
    for (size_t i = 0; i < launch_.arguments.size(); ++i) launch.args.push_back(ArgumentAt(i));
    test_.launches = {SpecOf(launch)};
    captured_.launch = std::move(launch);
    WriteLocalSize();
    WriteReference();
    return std::move(captured_);
  }

 private:
  bool HasData() const { return launch_.before && launch_.before->blobs; }

  // A smaller group is offered only where wrong numbers would show it up.
  void WriteLocalSize() {
    const Shape& local = launch_.local;
    const bool free = std::all_of(local.begin(), local.end(), [](int64_t size) { return size > 0; }) &&
                      !launch_.fixed_local && !signature_.depends_on_order && HasData();
    if (!free) return;
    std::vector<Expression>& sizes = test_.launches[0].local;
    sizes.clear();
    const std::string prefix = (program_.mentions_knobs ? "KCHECK_" : "") + std::string(kLocalKnobPrefix);
    for (size_t axis = 0; axis < launch_.global.size(); ++axis) {
      if (local.empty() && axis > 0) {
        sizes.emplace_back(fmt::format("min({}X, 1)", prefix), Location());
        continue;
      }
      // 0 leaves the size to the driver, as the program did.
      const int64_t captured = local.empty() ? 0 : local[axis];
      Shape values = SmallerGroups(launch_.global[axis], local.empty() ? 257 : captured);
      values.push_back(captured);
      sizes.emplace_back(values.size() == 1 ? std::to_string(captured) : prefix + "XYZ"[axis % 3],
                         Location());
      if (values.size() == 1) continue;
      test_.space.knobs.push_back({sizes.back().text(), {values.begin(), values.end()}});
      test_.schedule.emplace_back(sizes.back().text(), captured);
    }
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
      const ParameterUse& parameter = signature_.parameters[i];
      if (region_names_.size() == region) region_names_.push_back(names_[i]);
      if (!layout || (parameter.may_write && !buffer.may_write)) layout = parameter.layout;
      buffer.may_read |= parameter.may_read;
      buffer.may_write |= parameter.may_write;
      buffer.depends_on_order |= signature_.depends_on_order && !parameter.accumulates;
    }
    if (region_names_.size() == region)
      throw InputError({folder_.recording().folder.string(), 0}, "a buffer of the recording has no argument");
    // As an input, so that a replay shows the write.
    if (launch_.regions[region].read_only) {
      buffer.may_write = false;
      buffer.after = buffer.after ? buffer.before : nullptr;
    }
    // What changed here was written through the other object.
    const auto is_aliased = [&](const std::array<size_t, 2>& pair) {
      return std::ranges::count(pair, region) > 0;
    };
    if (!buffer.may_write && buffer.after && std::ranges::any_of(launch_.aliases, is_aliased))
      buffer.after = buffer.before;
    const int64_t size = launch_.regions[region].size;
    if (const auto image = ImageOf(launch_.regions[region])) {
      layout = Layout::Of(image->element);
      buffer.normalized = image->format.normalized;
    }
    // A buffer need not end with a whole vector or struct.
    const auto divides = [&](const Field& field) { return size % SizeOf(field.element) == 0; };
    if (layout && size % layout->size != 0 &&
        (layout->Uniform() || !std::ranges::all_of(layout->fields, divides))) {
      const auto lane = layout->Uniform();
      layout = lane && size % SizeOf(*lane) == 0 ? std::optional(Layout::Of(*lane)) : std::nullopt;
    }
    if (!layout && buffer.after && (buffer.may_write || *buffer.after != *buffer.before)) {
      layout = Layout::Of(LooksLikeFloats(*buffer.before, *buffer.after) ? ElementType::kFloat
                                                                         : ElementType::kUchar);
      captured_.caveats.push_back(
          fmt::format("the type of {} is not known, and is taken for {} by its values", region_names_.back(),
                      Name(layout->fields[0].element)));
    }
    buffer.has_known_layout = layout.has_value();
    buffer.layout = layout.value_or(Layout{});
    return buffer;
  }

  void SetFill(const Tensor& tensor, BufferSpec& spec) {
    const std::string& bytes = *tensor.data;
    const size_t size = SizeOf(tensor.type.element);
    const bool constant = !bytes.empty() && std::equal(bytes.begin() + size, bytes.end(), bytes.begin());
    if (constant && ExactTexts(tensor.type.element, bytes.substr(0, size))) {
      spec.fill = Fill{.data = MakeBlob(bytes.substr(0, size))};
    } else {
      spec.file = folder_.Store(tensor);
    }
  }

  void WriteBuffer(size_t region) {
    const ObservedBuffer observed = Observe(region);
    const std::string& name = region_names_.back();
    const ElementType lane = observed.layout.Uniform().value_or(ElementType::kUchar);
    ReplayedBuffer buffer{.role = observed.may_write ? Role::kInout : Role::kIn,
                          .before = {{lane, {launch_.regions[region].size / SizeOf(lane)}}}};
    if (observed.before) buffer = PlanReplay(observed, program_.options);
    const auto image = ImageOf(launch_.regions[region]);
    const TensorType& type = buffer.before.type;
    BufferSpec& spec =
        test_.buffers.emplace_back(BufferSpec{.name = name,
                                              .role = buffer.role,
                                              .element = type.element,
                                              .shape = Constants(image ? image->shape : type.shape)});
    if (image) spec.image = image->format;
    captured_.buffers.push_back(
        {name, buffer.role, {type.element, image ? image->shape : type.shape}, {}, spec.image});
    ObservedBuffer& use = captured_.uses.emplace_back(observed);
    use.before = use.after = nullptr;
    if (IsInput(buffer.role))
      SetFill(observed.before ? buffer.before : FromDoubles({type.element, {1}}, std::vector{0.0}), spec);
    if (!buffer.caveat.empty()) captured_.caveats.push_back(fmt::format("in {}, {}", name, buffer.caveat));
    if (buffer.after) outputs_.push_back({name, *buffer.after, buffer.range});
  }

  Argument ArgumentAt(size_t i) const {
    const RecordedArgument& given = launch_.arguments[i];
    const ParameterUse& parameter = signature_.parameters[i];
    Argument argument{.name = names_[i]};
    if (given.kind == GivenAs::kMemory) {
      argument.buffer = static_cast<int>(given.region);
      if (given.size == launch_.regions[given.region].size) return argument;
      argument.offset = given.offset;
      argument.size = given.size;
    } else if (given.kind == GivenAs::kSampler) {
      const auto [normalized, addressing, filter] = given.sampler;
      argument.kind = Argument::Kind::kSampler;
      argument.sampler = {
          normalized != 0,
          static_cast<Addressing>((addressing - CL_ADDRESS_NONE) % NamesOf(Addressing{}).size()),
          filter == CL_FILTER_LINEAR};
    } else if (IsPointerSpace(parameter.declared.space)) {
      argument.kind = Argument::Kind::kNull;
    } else if (given.kind == GivenAs::kEmpty) {
      argument.kind = Argument::Kind::kLocal;
      argument.size = given.size;
    } else {
      argument.kind = Argument::Kind::kScalar;
      argument.bytes = given.bytes;
      argument.element = LaneTypeOf(given.bytes, parameter.layout);
    }
    return argument;
  }

  void WriteReference() {
    if (!HasData() && !launch_.regions.empty())
      captured_.caveats.emplace_back("its buffers were past --max-data, so zeros stand for them");
    if (outputs_.empty()) return;
    if (signature_.depends_on_order) test_.name += "-any-order";
    const bool ranges = std::any_of(outputs_.begin(), outputs_.end(),
                                    [](const Output& output) { return bool(output.range); });
    FileReference as_files;
    RangeReference as_ranges;
    for (const Output& output : outputs_) {
      if (!ranges) {
        as_files.files[output.name] = folder_.Store(output.after);
        continue;
      }
      const Accepted range = output.range ? output.range : UsualRange(output.after, program_.options);
      as_ranges.files[output.name] = {folder_.Store({output.after.type, range.low}),
                                      folder_.Store({output.after.type, range.high})};
    }
    test_.reference = ranges ? Reference(std::move(as_ranges)) : Reference(std::move(as_files));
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
  CapturedTest captured_;
  Test& test_ = captured_.entry.test;
};

}  // namespace

CapturedTest TestOfLaunch(const RecordedLaunch& launch, CaseFolder& folder, Likeness likeness) {
  if (launch.program.empty()) return Unsupported(launch.kernel, NoSource(launch.origin));
  const CapturedProgram& program = folder.ProgramOf(launch.program);
  if (program.obstacle.empty() && std::ranges::count(launch.global, 0) > 0) {
    CaseEntry entry = EntryFor(launch.kernel + "-size-zero", program, launch.failure, folder);
    entry.comments.push_back("It was launched with the global size " + ToString(launch.global));
    entry.test.launches = {{.kernel = launch.kernel}};
    return {.entry = std::move(entry), .empty_launch = true};
  }
  Signature signature = ReportedSignature(launch, program.mentions_atomics);
  if (program.signatures && program.signatures->contains(launch.kernel)) {
    const Signature& compiled = program.signatures->at(launch.kernel);
    if (compiled.parameters.size() == launch.arguments.size()) signature = compiled;
  }
  const std::string obstacle =
      program.obstacle.empty() ? ObstacleOf(launch, signature, likeness) : program.obstacle;
  if (!obstacle.empty()) return Unsupported(launch.kernel, obstacle);
  RecordedLaunch stated = launch;
  // Only its sizes matter here, so any format will do for one that a case file cannot state.
  for (RecordedRegion& region : stated.regions) {
    if (region.type != CL_MEM_OBJECT_BUFFER && !ImageOf(region)) {
      region.order = CL_R;
      region.channel = CL_UNORM_INT8;
    }
  }
  return LaunchWriter(stated, program, signature, folder).Write();
}

CapturedTest TestOfBuild(const FailedBuild& build, const CaseFolder& folder) {
  const std::string name = build.kernel.empty() ? "build" : "build-" + build.kernel;
  const std::string obstacle =
      build.program.empty() ? NoSource("binary") : folder.ProgramOf(build.program).obstacle;
  if (!obstacle.empty()) return Unsupported(name, obstacle);
  CaseEntry entry = EntryFor(name, folder.ProgramOf(build.program), build.failure, folder);
  if (IsIdentifier(build.kernel)) entry.test.launches = {{.kernel = build.kernel}};
  return {std::move(entry)};
}

}  // namespace kcheck::capture
