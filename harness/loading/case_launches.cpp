// A test's buffers, and the launches and arguments that use them.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/loading/case_keys.h"
#include "harness/loading/case_reader.h"

namespace kcheck {
namespace {

constexpr size_t kMostAxes = 32;
constexpr size_t kMostBuffers = 10'000;

std::vector<Expression> ReadShape(const Yaml& list, int lanes, Test& test) {
  if (list.IsNull()) list.FailAsNot("a list of sizes");
  std::vector<Expression> shape = ReadExpressions(list, test);
  if (shape.size() > kMostAxes) list.Fail(fmt::format("a shape may have {} axes at most", kMostAxes));
  if (lanes > 1) shape.emplace_back(lanes);
  Shape known;
  for (const Expression& size : shape) {
    const auto constant = ConstantOf(size, test);
    if (!constant) return shape;
    known.push_back(*constant);
  }
  At(list.where(), [&] { return ElementCount(known); });
  return shape;
}

std::optional<ImageFormat> ReadImageFormat(const Yaml& image, const BufferSpec& buffer, const Test& test) {
  if (!image.IsMap() && !image.Boolean()) return std::nullopt;
  ImageFormat format;
  if (image.IsMap()) {
    image.AllowKeys(case_keys::kImage);
    const auto flag = [&](std::string_view key) { return image.Has(key) && image.Get(key).Boolean(); };
    format = {flag("normalized"), flag("array"), flag("bgra"), flag("buffer")};
  }
  if (SizeOf(buffer.element) == 8) image.Fail(fmt::format("an image cannot hold {}", Name(buffer.element)));
  if (format.normalized && (IsFloat(buffer.element) || SizeOf(buffer.element) > 2)) {
    image.Fail("a normalized image holds char, uchar, short or ushort");
  }
  if (buffer.shape.empty() && !buffer.file.empty()) return format;
  const size_t axes = buffer.shape.size();
  const int64_t channels = axes == 0 ? 0 : ConstantOf(buffer.shape.back(), test).value_or(4);
  if (axes < 2 || axes > 4 || (channels != 1 && channels != 2 && channels != 4)) {
    image.Fail("an image's shape is [W, C], [H, W, C] or [D, H, W, C], where C is 1, 2 or 4 channels");
  }
  if (format.array && axes == 2) image.Fail("an image array's shape starts with its number of layers");
  if (format.buffer && axes != 2) image.Fail("the shape of an image over a buffer is [W, C]");
  if (format.bgra && (channels != 4 || SizeOf(buffer.element) != 1)) {
    image.Fail("a bgra image has 4 channels of char or uchar");
  }
  return format;
}

int AddBuffer(BufferSpec buffer, Test& test) {
  if (Trim(buffer.name).empty()) throw InputError(buffer.where, "a buffer needs a name");
  if (test.buffers.size() == kMostBuffers) {
    throw InputError(buffer.where,
                     fmt::format("a test may have {} at most", Counted(kMostBuffers, "buffer")));
  }
  for (const BufferSpec& other : test.buffers) {
    if (other.name != buffer.name) continue;
    throw InputError(buffer.where,
                     Printable(fmt::format("buffer '{}' is already declared on line {}; to pass it again, "
                                           "give only its name",
                                           buffer.name, other.where.line)));
  }
  test.buffers.push_back(std::move(buffer));
  return static_cast<int>(test.buffers.size()) - 1;
}

int DeclareBuffer(const Yaml& map, std::string name, Role role, Test& test) {
  const VectorType type = ReadVectorType(map);
  BufferSpec buffer{.where = map.where(), .name = std::move(name), .role = role, .element = type.element};
  if (type.lanes == 3 && IsOutput(role)) {
    map.Fail(
        "a vector of 3 has a fourth lane that kernels may or may not write; declare the output by its "
        "elements, as in {shape: [N, 3]} for vstore3");
  }
  if (const auto fill = map.Find("fill")) {
    if (!IsInput(role))
      fill->Fail(fmt::format("'{}' buffers start as poison; use 'inout' to fill one", Name(role)));
    ReadFill(*fill, test, buffer);
  }
  if (buffer.file.empty() || map.Has("shape")) {
    buffer.shape = ReadShape(map.Get("shape"), type.stored_lanes(), test);
  }
  if (const auto image = map.Find("image")) buffer.image = ReadImageFormat(*image, buffer, test);
  return AddBuffer(std::move(buffer), test);
}

int DeclareByRole(const Yaml& map, const std::string& role, Test& test) {
  map.AllowKeys(case_keys::Union({{role}, case_keys::kBuffer}));
  return DeclareBuffer(map, map.Get(role).Text(), FromName<Role>(role).value_or(Role::kIn), test);
}

Argument DeclaredBuffer(const Yaml& name, const Test& test) {
  const auto found = std::find_if(test.buffers.begin(), test.buffers.end(),
                                  [&](const BufferSpec& buffer) { return buffer.name == name.Text(); });
  if (found != test.buffers.end()) return BufferArgument(static_cast<int>(found - test.buffers.begin()));
  std::vector<std::string> known;
  known.reserve(test.buffers.size());
  for (const BufferSpec& buffer : test.buffers) known.push_back(buffer.name);
  name.Fail(UnknownName("buffer", name.Text(), known));
}

ArgumentSpec ReadSubBuffer(const Yaml& map, Test& test) {
  map.AllowKeys(case_keys::kSubBuffer);
  ArgumentSpec spec{map.where(), DeclaredBuffer(map.Get("buffer"), test)};
  if (!map.Has("offset") && !map.Has("size")) return spec;
  if (test.buffers[spec.argument.buffer].image) map.Fail("an image has no sub-buffers");
  const auto offset = map.Find("offset");
  spec.sizes = {offset ? ReadExpression(*offset, test) : Expression(), ReadExpression(map.Get("size"), test)};
  return spec;
}

ArgumentSpec ReadLocalArgument(const Yaml& map, Test& test) {
  map.AllowKeys(case_keys::kLocal);
  const VectorType type = ReadVectorType(map);
  ArgumentSpec spec{map.where(), {.kind = Argument::Kind::kLocal, .name = map.Get("local").Text()}};
  spec.sizes = ReadShape(map.Get("shape"), type.stored_lanes(), test);
  spec.sizes.emplace_back(SizeOf(type.element));
  return spec;
}

ArgumentSpec ReadSampler(const Yaml& map) {
  map.AllowKeys(case_keys::kSampler);
  Sampler sampler;
  if (const auto value = map.Find("normalized")) sampler.normalized = value->Boolean();
  if (const auto value = map.Find("addressing")) sampler.addressing = value->Choice<Addressing>("addressing");
  if (const auto value = map.Find("filter"))
    sampler.linear = value->OneOf("filter", {"nearest", "linear"}) == 1;
  return {map.where(),
          {.kind = Argument::Kind::kSampler, .name = map.Get("sampler").Text(), .sampler = sampler}};
}

ArgumentSpec ReadArgument(const Yaml& item, Test& test) {
  if (item.IsNull()) return {item.where(), {.kind = Argument::Kind::kNull}};
  if (item.IsScalar()) {
    if (item.TryReal() || test.space.params.contains(item.Text())) {
      const bool shadowed = std::any_of(test.buffers.begin(), test.buffers.end(),
                                        [&](const BufferSpec& buffer) { return buffer.name == item.Text(); });
      if (!shadowed)
        item.Fail(fmt::format("a scalar is written {{scalar: n, type: int, value: {}}}", item.Text()));
    }
    return {item.where(), DeclaredBuffer(item, test)};
  }
  static const case_keys::Keys kOthers = case_keys::Union(
      {case_keys::kBuffer, {"value", "bytes", "offset", "size", "normalized", "addressing", "filter"}});
  const std::string kind = KindOf(item, "an argument", case_keys::kArgumentKinds, kOthers);
  if (kind == "scalar") return ReadScalar(item, test);
  if (kind == "local") return ReadLocalArgument(item, test);
  if (kind == "sampler") return ReadSampler(item);
  if (kind == "buffer") return ReadSubBuffer(item, test);
  return {item.where(), BufferArgument(DeclareByRole(item, kind, test))};
}

LaunchSpec ReadLaunch(const Yaml& map, bool needs_global, Test& test) {
  LaunchSpec launch{.where = map.where(), .kernel = ReadKernelName(map)};
  if (const auto global = map.Find("global")) {
    launch.global = ReadGlobalSize(*global, test);
  } else if (needs_global) {
    map.Fail("'global' is missing; give the launch's size, or 'launch: false' to build only");
  }
  const auto like_global = [&](std::string_view key) -> std::vector<Expression> {
    const auto list = map.Find(key);
    if (!list) return {};
    std::vector<Expression> sizes = ReadExpressions(*list, test);
    if (sizes.size() > 3) list->Fail(fmt::format("'{}' takes 1 to 3 sizes", key));
    if (!sizes.empty() && !launch.global.empty() && sizes.size() != launch.global.size()) {
      list->Fail(fmt::format("'{}' has {}, but 'global' has {}", key, Counted(std::ssize(sizes), "size"),
                             launch.global.size()));
    }
    return sizes;
  };
  launch.local = like_global("local");
  launch.offset = like_global("offset");
  if (const auto args = map.Find("args")) {
    for (const Yaml& item : args->Items()) {
      ArgumentSpec& spec = launch.args.emplace_back(ReadArgument(item, test));
      if (spec.argument.buffer >= 0) spec.argument.name = test.buffers[spec.argument.buffer].name;
    }
  }
  return launch;
}

}  // namespace

std::string ReadKernelName(const Yaml& map) {
  const auto name = map.Find("kernel");
  if (name && !IsIdentifier(name->Text())) name->FailAsNot("the name of a kernel function");
  return name ? name->Text() : "";
}

std::vector<Expression> ReadGlobalSize(const Yaml& list, Test& test) {
  std::vector<Expression> sizes = ReadExpressions(list, test);
  if (sizes.empty() || sizes.size() > 3) list.Fail("'global' takes 1 to 3 sizes");
  return sizes;
}

void ReadInputs(const Yaml& list, Test& test) {
  for (const Yaml& item : list.Items()) {
    std::string name = fmt::format("x{}", test.buffers.size());
    if (item.IsList()) {
      AddBuffer({.where = item.where(), .name = std::move(name), .shape = ReadShape(item, 1, test)}, test);
      continue;
    }
    if (!item.IsMap()) item.FailAsNot("a shape such as [1, 3, 224, 224], or a map with 'shape'");
    item.AllowKeys(case_keys::kInput);
    DeclareBuffer(item, item.Has("name") ? item.Get("name").Text() : name, Role::kIn, test);
  }
}

void ReadLaunches(const Yaml& map, Test& test) {
  const bool launched = !map.Has("launch") || map.Get("launch").Boolean();
  // A generator may print the sizes.
  const bool needs_global = launched && WrittenSourceOf(test) != nullptr;
  if (const auto buffers = map.Find("buffers")) {
    for (const Yaml& item : buffers->Items()) {
      DeclareByRole(item, KindOf(item, "a buffer", case_keys::kRoles, case_keys::kBuffer), test);
    }
  }
  if (const auto launches = map.Find("launches")) {
    for (const std::string& key : case_keys::kLaunch) {
      if (map.Has(key)) map.Get(key).Fail(fmt::format("with 'launches', '{}' goes inside each launch", key));
    }
    for (const Yaml& item : launches->Items()) {
      item.AllowKeys(case_keys::kLaunch);
      test.launches.push_back(ReadLaunch(item, needs_global, test));
    }
    if (test.launches.empty()) launches->Fail("'launches' is empty");
  } else if (launched || map.Has("kernel") || map.Has("args") || map.Has("local")) {
    test.launches.push_back(ReadLaunch(map, needs_global, test));
  }

  std::vector<bool> passed(test.buffers.size());
  for (LaunchSpec& launch : test.launches) {
    if (!launched) launch.global.clear();
    for (const ArgumentSpec& spec : launch.args) {
      if (spec.argument.buffer >= 0) passed[spec.argument.buffer] = true;
    }
  }
  for (size_t i = 0; launched && i < passed.size(); ++i) {
    if (passed[i] || test.buffers[i].role != Role::kOut) continue;
    throw InputError(test.buffers[i].where,
                     Printable(fmt::format("no launch is given the output '{}'", test.buffers[i].name)));
  }
}

}  // namespace kcheck
