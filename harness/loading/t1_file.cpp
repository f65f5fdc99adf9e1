#include "harness/loading/t1_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "core/text.h"
#include "harness/loading/python_expression.h"
#include "harness/loading/yaml.h"

namespace kcheck {
namespace {

constexpr int64_t kLargestT1Data = int64_t{1} << 30;

// JSON's null counts as absent.
std::optional<Yaml> Stated(const Yaml& map, std::string_view key) {
  const std::optional<Yaml> value = map.Find(key);
  return value && !value->IsNull() ? value : std::nullopt;
}
std::string StatedText(const Yaml& map, std::string_view key) {
  const std::optional<Yaml> value = Stated(map, key);
  return value ? value->Text() : "";
}
std::vector<Yaml> StatedItems(const Yaml& map, std::string_view key) {
  const std::optional<Yaml> value = Stated(map, key);
  return !value ? std::vector<Yaml>() : value->IsList() ? value->Items() : std::vector{*value};
}

// To the preprocessor the word `true` is 0.
Value KnobValue(const std::string& text) {
  const std::string lower = Lowercase(text);
  return ParseValue(lower == "true" ? "1" : lower == "false" ? "0" : text);
}

template <typename Translate>
auto FromPython(const Yaml& value, Translate translate) {
  try {
    return translate(value.Text());
  } catch (const InputError& error) {
    // A fault in arithmetic comes with an empty place.
    const std::string_view reason = error.what();
    value.Fail(fmt::format("in '{}': {}", Printable(value.Text()),
                           reason.substr(reason.starts_with(":1: ") ? 4 : 0)));
  }
}

// The element and the lanes. T1's int8 is 8 bits, but its float8 is 8 floats.
std::pair<ElementType, int> T1Type(const Yaml& type) {
  const std::vector<std::string> integers = SplitWords("int8 uint8 int16 uint16 int32 uint32 int64 uint64");
  const std::string& name = type.Text();
  if (const auto found = std::ranges::find(integers, name); found != integers.end())
    return {static_cast<ElementType>(found - integers.begin()), 1};
  if (name == "bool") return {ElementType::kUchar, 1};
  for (const ElementType element : {ElementType::kHalf, ElementType::kFloat, ElementType::kDouble}) {
    for (const int lanes : {1, 2, 4, 8, 16}) {
      if (name == fmt::format("{}{}", Name(element), lanes > 1 ? std::to_string(lanes) : ""))
        return {element, lanes};
    }
  }
  type.FailAsNot("a numeric type of T1, such as float4 or int32");
}

// An integer of 64 bits does not survive the way through a double. Null for any other value.
Blob LongBytes(const Yaml& value, ElementType element) {
  const std::string& text = value.Text();
  const auto read = [&](auto number) -> Blob {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) return nullptr;
    return MakeBlob(std::string(reinterpret_cast<const char*>(&number), sizeof number));
  };
  if (element == ElementType::kLong) return read(int64_t{});
  return element == ElementType::kUlong ? read(uint64_t{}) : nullptr;
}

// One tolerance serves all of a case's outputs, so it must be as strict as each of T1's thresholds.
class StrictestTolerance {
 public:
  void Add(bool is_relative, double threshold, const Tensor& expected) {
    (is_relative ? has_relative_ : has_absolute_) = true;
    double least = 1;
    if (is_relative) {
      relative_ = std::min(relative_, threshold);
      least = kNone;
      for (const double value : ToDoubles(expected)) least = std::min(least, std::fabs(value));
    }
    absolute_ = std::min(absolute_, threshold * least);
  }

  bool is_mixed() const { return has_absolute_ && has_relative_; }
  std::optional<Tolerance> tolerance() const {
    if (has_absolute_) return Tolerance{.absolute = absolute_};
    return has_relative_ ? std::optional(Tolerance{.relative = relative_}) : std::nullopt;
  }

 private:
  static constexpr double kNone = std::numeric_limits<double>::max();
  double absolute_ = kNone, relative_ = kNone;
  bool has_absolute_ = false, has_relative_ = false;
};

class T1Reader {
 public:
  T1Reader(const Path& path, const Path& case_folder)
      : file_(Yaml::Load(path)), kernel_(KernelOf(file_)), folder_(path.parent_path()) {
    test().folder = case_folder;
  }

  ImportedTuning Take() {
    const Yaml language = kernel_.Get("Language");
    if (language.Text() != "OpenCL")
      language.Fail(
          fmt::format("the kernel is in {}, and kcheck checks only OpenCL", Printable(language.Text())));
    test().name = kernel_.Get("KernelName").Text();
    const Path source = std::filesystem::weakly_canonical(FileNamed(kernel_.Get("KernelFile")));
    test().subject = SourceText{.file = source};
    reads_grid_ = Contains(ReadFile(source, kLargestT1Data), "grid_size_");
    for (const Yaml& option : StatedItems(kernel_, "CompilerOptions")) AddOption(option.Text());
    ReadSpace(file_.Get("ConfigurationSpace"));
    LaunchSpec launch = ReadSizes();
    for (const Yaml& argument : StatedItems(kernel_, "Arguments"))
      launch.args.push_back(ReadArgument(argument));
    test().launches = {std::move(launch)};
    ReadReferences();
    return std::move(result_);
  }

 private:
  static Yaml KernelOf(const Yaml& file) {
    if (!file.IsMap() || !file.Has("KernelSpecification"))
      file.Fail("this is not a T1 file: it has no 'KernelSpecification'");
    return file.Get("KernelSpecification");
  }
  Test& test() { return result_.entry.test; }
  void AddOption(const std::string& option) {
    test().options += (test().options.empty() ? "" : " ") + option;
  }
  void Remark(const std::string& text) { result_.entry.comments.push_back(text); }

  // Where Kernel Tuner looks.
  Path FileNamed(const Yaml& name) const {
    for (const Path& folder : {folder_, folder_ / "..", Path()}) {
      const Path path = std::filesystem::absolute(folder / name.Text());
      if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) return path;
    }
    name.Fail(fmt::format("there is no file {} beside this one", Printable(name.Text())));
  }

  Expression Checked(const Yaml& value, const std::string& text) const {
    Expression expression(text, value.where());
    for (const std::string& name : expression.Names()) {
      if (!lists_.contains(name) || name == "ProblemSize")
        value.Fail(fmt::format("'{}' is no tuning parameter", name));
    }
    return expression;
  }
  Expression SizeIn(const Yaml& value) const {
    return Checked(value,
                   FromPython(value, [&](const std::string& text) { return PythonSize(text, lists_); }));
  }
  static std::string Factor(const Expression& size) {
    return Contains(size.text(), " ") ? "(" + size.text() + ")" : size.text();
  }

  void ReadSpace(const Yaml& space) {
    Bindings defaults;
    for (const Yaml& parameter : StatedItems(space, "TuningParameters")) {
      const Yaml name = parameter.Get("Name"), values = parameter.Get("Values");
      if (!IsIdentifier(name.Text()) || lists_.contains(name.Text()))
        name.FailAsNot("a new name for a macro");
      Knob knob{name.Text()};
      std::vector<Value> listed;
      if (!values.IsList()) listed = FromPython(values, PythonValues);
      for (const Yaml& item : values.IsList() ? values.Items() : std::vector<Yaml>())
        listed.push_back(KnobValue(item.Text()));
      for (const Value& value : listed) {
        if (std::ranges::count(knob.values, value) == 0) knob.values.push_back(value);
      }
      if (knob.values.empty()) values.Fail("a tuning parameter needs a value");
      if (const Value chosen = KnobValue(StatedText(parameter, "Default"));
          std::ranges::count(knob.values, chosen) > 0)
        defaults[knob.name] = chosen;
      lists_[knob.name] = knob.values;
      test().space.knobs.push_back(std::move(knob));
    }
    for (const Yaml& condition : StatedItems(space, "Conditions")) {
      const Yaml rule = condition.Get("Expression");
      test().space.where.push_back(
          Checked(rule, FromPython(rule, [&](const std::string& text) { return PythonRule(text, lists_); })));
    }
    const auto holds = [&](const Expression& rule) { return rule.Evaluate(defaults) != 0; };
    if (defaults.size() < test().space.knobs.size() || !std::ranges::all_of(test().space.where, holds))
      return;
    for (const Knob& knob : test().space.knobs) test().schedule.emplace_back(knob.name, defaults[knob.name]);
    if (!defaults.empty())
      Remark("`schedule` holds the defaults. Remove it to sweep, perhaps with --sample.");
  }

  LaunchSpec ReadSizes() {
    const std::vector<Yaml> problem = StatedItems(kernel_, "ProblemSize");
    std::vector<Value> extents;
    extents.reserve(problem.size());
    for (const Yaml& extent : problem) extents.push_back(ParseValue(Factor(SizeIn(extent))));
    lists_["ProblemSize"] = extents;
    const std::string kind = StatedText(kernel_, "GlobalSizeType");
    LaunchSpec launch{.kernel = test().name};
    for (size_t axis = 0; axis < 3; ++axis) {
      const std::string letter(1, "XYZ"[axis]);
      const auto size_of = [&](std::string_view key) {
        const std::optional<Yaml> size = Stated(kernel_.Get(key), letter);
        return size ? SizeIn(*size) : Expression(1);
      };
      const Expression local = size_of("LocalSize");
      std::string groups = "1", groups_in_c = "1";
      if (axis < extents.size()) {
        // Kernel Tuner then ignores GlobalSize.
        std::vector<std::string> divisors;
        for (const Yaml& divisor : StatedItems(kernel_, "GridDiv" + letter))
          divisors.push_back(Factor(SizeIn(divisor)));
        const std::string divisor = divisors.empty() ? local.text() : Join(divisors, " * ");
        groups = fmt::format("ceil_div({}, {})", ToString(extents[axis]), divisor);
        groups_in_c = fmt::format("(({0}+({1})-1)/({1}))", ToString(extents[axis]), divisor);
      } else if (extents.empty()) {
        groups = Factor(size_of("GlobalSize"));
      }
      // Kernel Tuner defines these. The knobs in them are macros too.
      if (reads_grid_ && !extents.empty())
        AddOption(fmt::format("-Dgrid_size_{}={}", "xyz"[axis], ReplaceAll(groups_in_c, " ", "")));
      const bool counts_groups = !extents.empty() || kind == "CUDA" || kind == "Vulkan";
      launch.global.emplace_back(
          !counts_groups || local.text() == "1" ? groups : groups + " * " + Factor(local), kernel_.where());
      launch.local.push_back(local);
    }
    while (launch.global.size() > 1 && launch.global.back().text() == "1" &&
           launch.local.back().text() == "1") {
      launch.global.pop_back();
      launch.local.pop_back();
    }
    // Kernels that are written for Kernel Tuner test this before they define their parameters' defaults.
    if (!extents.empty()) test().space.params["kernel_tuner"] = int64_t{1};
    return launch;
  }

  // Its FillType is Constant or BinaryRaw.
  Path AddData(const Yaml& source, const BufferSpec& buffer, const std::string& folder) {
    for (const Expression& size : buffer.shape) {
      if (!size.Names().empty())
        source.Fail(fmt::format("the size of {} changes with the tuning parameters, so no file can hold it",
                                buffer.name));
    }
    const TensorType type{buffer.element, Evaluate(buffer.shape, {})};
    if (type.bytes() > kLargestT1Data) source.Fail(fmt::format("{} is larger than 1 GiB", buffer.name));
    Tensor tensor{type};
    if (StatedText(source, "FillType") == "Constant") {
      tensor = Materialize(type, ConstantFill(source, buffer.element));
    } else {
      const Yaml name = source.Get("DataSource");
      tensor.data = MakeBlob(ReadFile(FileNamed(name), kLargestT1Data));
      if (std::ssize(*tensor.data) != type.bytes())
        name.Fail(fmt::format("the file has {} bytes, and {} has {}", tensor.data->size(), buffer.name,
                              type.bytes()));
    }
    Path path = test().folder / folder / (buffer.name + ".npy");
    result_.data[path] = std::move(tensor);
    return path;
  }

  static Fill ConstantFill(const Yaml& source, ElementType element) {
    const Yaml value = source.Get("FillValue");
    if (const Blob exact = LongBytes(value, element)) return {.data = exact};
    const Blob data = FromDoubles({element, {1}}, std::vector{value.Real()}).data;
    if (!ExactTexts(element, *data)) value.FailAsNot("a number that the type can hold");
    return {.data = data};
  }

  ArgumentSpec ReadArgument(const Yaml& argument) {
    std::string name = StatedText(argument, "Name");
    if (!IsIdentifier(name) || !names_.insert(name).second) name = fmt::format("argument_{}", ++unnamed_);
    const auto [element, lanes] = T1Type(argument.Get("Type"));
    const size_t memory = argument.Get("MemoryType").OneOf("memory type", {"Scalar", "Local", "Vector"});
    if (memory == 0) {
      ArgumentSpec scalar{.argument = {.kind = Argument::Kind::kScalar, .name = name, .element = element}};
      if (const Blob exact = LongBytes(argument.Get("FillValue"), element)) {
        scalar.argument.bytes = *exact;
      } else {
        scalar.lanes.assign(lanes, argument.Get("FillValue").Real());
      }
      return scalar;
    }
    std::vector<Expression> shape = {SizeIn(argument.Get("Size"))};
    if (lanes > 1) shape.emplace_back(lanes);
    if (memory == 1) {
      shape.emplace_back(SizeOf(element));
      return {.argument = {.kind = Argument::Kind::kLocal, .name = name, .element = element}, .sizes = shape};
    }
    // T1 fills an output too, and does not promise that all of it is written.
    BufferSpec buffer{.name = name,
                      .role = StatedText(argument, "AccessType") == "ReadOnly" ? Role::kIn : Role::kInout,
                      .element = element,
                      .shape = shape};
    if (const std::string fill = StatedText(argument, "FillType"); fill == "Constant") {
      // A case's `fill` holds only what a double can.
      if (const Fill constant = ConstantFill(argument, element); ExactTexts(element, *constant.data)) {
        buffer.fill = constant;
      } else {
        buffer.file = AddData(argument, buffer, "data");
      }
    } else if (fill == "BinaryRaw") {
      buffer.file = AddData(argument, buffer, "data");
    } else if (!fill.empty() && fill != "Random") {
      Remark(fmt::format("Not carried over: the {} fill of {}. It gets seeded values.", fill, name));
    }
    test().buffers.push_back(std::move(buffer));
    return {.argument = BufferArgument(static_cast<int>(test().buffers.size()) - 1)};
  }

  void ReadReferences() {
    FileReference expected;
    StrictestTolerance strictest;
    for (const Yaml& reference : StatedItems(kernel_, "ReferenceArguments")) {
      const Yaml target = reference.Get("TargetName");
      const auto buffer = std::ranges::find(test().buffers, target.Text(), &BufferSpec::name);
      if (buffer == test().buffers.end()) target.FailAsNot("the name of a vector argument");
      const std::string fill = StatedText(reference, "FillType");
      if (fill != "Constant" && fill != "BinaryRaw") {
        Remark(fmt::format("Not carried over: the {} reference of {}.", fill, buffer->name));
        continue;
      }
      const Path path = expected.files[buffer->name] = AddData(reference, *buffer, "outputs");
      const std::optional<Yaml> stated = Stated(reference, "ValidationThreshold");
      if (!stated) continue;
      const Tensor& values = result_.data.at(path);
      const std::string method = StatedText(reference, "ValidationMethod");
      double threshold = stated->Real();
      if (method == "AbsoluteDifference") {
        threshold /= static_cast<double>(std::max<int64_t>(1, values.type.count()));
        Remark(fmt::format("T1 bounds the sum of {}'s differences. Each element gets an equal share of that.",
                           buffer->name));
      }
      strictest.Add(Contains(method, "Relative"), threshold, values);
    }
    test().tolerance = strictest.tolerance();
    if (strictest.is_mixed()) Remark("`tolerance` is the strictest of absolute and relative thresholds.");
    if (expected.files.empty())
      return Remark("No reference: variants are compared with the CPU, or with each other.");
    test().reference = std::move(expected);
  }

  Yaml file_;
  Yaml kernel_;
  Path folder_;
  PythonLists lists_;  // Each tuning parameter's values, and ProblemSize.
  std::set<std::string> names_;
  int unnamed_ = 0;
  bool reads_grid_ = false;
  ImportedTuning result_;
};

}  // namespace

ImportedTuning LoadT1File(const Path& path, const Path& case_folder) {
  return At({path.string()}, [&] {
    return T1Reader(path, std::filesystem::weakly_canonical(std::filesystem::absolute(case_folder))).Take();
  });
}

}  // namespace kcheck
