// Puts macros, text, buffers and launches together into a job.
#include "kernels/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/embedded.h"
#include "core/text.h"

namespace kcheck {
EmbeddedFiles KernelSources();
}

namespace kcheck::kernels {
namespace {

// The macro of OpenCL C for an integer type's least or greatest value.
std::string IntegerLimit(ElementType type, bool greatest) {
  if (IsUnsigned(type) && !greatest) return "0";
  return ReplaceAll(MacroPrefix(Name(type)), "SHORT", "SHRT") + (greatest ? "_MAX" : "_MIN");
}

}  // namespace

std::string_view SourceOf(std::string_view place) {
  static const auto sources = [] {
    constexpr std::string_view kMark = "\n//== ";
    std::map<std::string, std::string_view, std::less<>> all;
    for (const auto& [file, text] : KernelSources()) {
      all.emplace(file, Trim(text.substr(text.find("\n\n"))));
      for (size_t mark = text.find(kMark); mark != std::string_view::npos;) {
        const size_t names = mark + kMark.size();
        const size_t start = text.find('\n', names);
        mark = text.find(kMark, start);
        for (const std::string& name : SplitWords(text.substr(names, start - names))) {
          all.emplace(fmt::format("{}:{}", file, name), Trim(text.substr(start, mark - start)));
        }
      }
    }
    return all;
  }();
  return sources.at(std::string(place));
}

std::string MacroPrefix(std::string_view name) {
  std::string upper(name);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  return upper;
}

Program::Program(const Operation& operation, const KnobValues& schedule)
    : operation_(operation), schedule_(schedule), knobs_(schedule.begin(), schedule.end()) {
  method_.half_arithmetic = KnobIs("PRECISION", "half");
  method_.half_storage = method_.half_arithmetic || KnobIs("PRECISION", "half_storage");
  if (!operation.inputs.empty()) ComputeIn(operation.inputs[0].element);
}

int64_t Program::Knob(std::string_view name, int64_t absent) const {
  const auto found = knobs_.find(name);
  return found == knobs_.end() ? absent : std::get<int64_t>(found->second);
}

bool Program::KnobIs(std::string_view name, std::string_view value) const {
  const auto found = knobs_.find(name);
  return found != knobs_.end() && ToString(found->second) == value;
}

void Program::ComputeIn(ElementType type) {
  real_ = method_.half_arithmetic      ? ElementType::kHalf
          : type == ElementType::kHalf ? ElementType::kFloat
                                       : type;
}

std::string Program::Literal(double value) const {
  if (!IsFloat(real_)) {
    const double span = std::ldexp(1, static_cast<int>(8 * SizeOf(real_)) - (IsUnsigned(real_) ? 0 : 1));
    if (value >= span) return IntegerLimit(real_, true);
    if (!(value > (IsUnsigned(real_) ? 0 : -span))) return IntegerLimit(real_, false);
    return fmt::format("((real){:.0f}{})", std::trunc(value), IsUnsigned(real_) ? "u" : "");
  }
  const bool wide = real_ == ElementType::kDouble;
  if (std::isnan(value)) return "((real)NAN)";
  if (std::abs(value) > DBL_MAX || (!wide && std::abs(static_cast<float>(value)) > FLT_MAX)) {
    return value < 0 ? "((real)-INFINITY)" : "((real)INFINITY)";
  }
  std::string text = wide ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  if (!wide) text += "f";
  if (real_ == ElementType::kHalf) return "((real)" + text + ")";
  return std::signbit(value) ? "(" + text + ")" : text;
}

void Program::Define(std::string_view name, std::string_view text) {
  defines_ += fmt::format("#define {} {}\n", name, text);
}

void Program::Define(std::string_view name, int64_t number) {
  Define(name, number < 0 ? fmt::format("({})", number) : std::to_string(number));
}

void Program::Include(std::string_view place, const Bindings& words) {
  Bindings all = words;
  all.insert(knobs_.begin(), knobs_.end());
  body_ += "\n" + Substitute(SourceOf(place), all) + "\n";
}

std::string Program::Load(const Buffer& buffer, std::string_view index) const {
  if (buffer.type.element != ElementType::kHalf) return fmt::format("{}[{}]", buffer.name, index);
  return fmt::format("{}vload_half({}, {})", method_.half_arithmetic ? "(real)" : "", index, buffer.name);
}

std::string Program::Store(const Buffer& buffer, std::string_view index, std::string_view value) {
  if (buffer.type.element != ElementType::kHalf) return fmt::format("{}[{}] = {}", buffer.name, index, value);
  return fmt::format("vstore_half_rte((WIDE)({}), {}, {})", value, index, buffer.name);
}

void Program::Declare(Buffer buffer, bool accessors) {
  RequireIndexable(operation_, buffer.type);
  if (buffer.role == Role::kIn) {
    buffer.fill = DefaultFill(buffer.type.element);
    ++inputs_;
  }
  if (accessors) {
    const std::string prefix = MacroPrefix(buffer.name);
    if (buffer.role != Role::kOut)
      accessors_ += fmt::format("#define {}_LOAD(i) {}\n", prefix, Load(buffer, "i"));
    if (buffer.role != Role::kIn) {
      accessors_ += fmt::format("#define {}_STORE(i, value) {}\n", prefix, Store(buffer, "i", "value"));
    }
  }
  buffers_.push_back(std::move(buffer));
}

const TensorType& Program::NextInput() const { return operation_.inputs.at(inputs_); }

void Program::Input(const std::string& name) { Declare({name, Role::kIn, NextInput()}); }

const Buffer& Program::Find(std::string_view name) const {
  for (const Buffer& buffer : buffers_) {
    if (buffer.name == name) return buffer;
  }
  throw std::logic_error(fmt::format("{} has no buffer {}", operation_.name, name));
}

std::string Program::Parameters(const Names& names, bool written) const {
  Names parameters;
  for (const std::string& name : names) {
    const Buffer& buffer = Find(name);
    parameters.push_back(
        buffer.image
            ? fmt::format("__{}_only image2d_t {}", written ? "write" : "read", name)
            : fmt::format("__global {}{}* {}", written ? "" : "const ", Name(buffer.type.element), name));
  }
  return Join(parameters, ", ");
}

void Program::Add(const Kernel& kernel) {
  Bindings words = kernel.words;
  const std::string inputs = Parameters(kernel.reads, false);
  words["KERNEL"] = kernel.name;
  words["INPUTS"] = Join(kernel.reads, ", ");
  words["INPUT_PARAMETERS"] = inputs;
  words["PARAMETERS"] = inputs + (inputs.empty() ? "" : ", ") + Parameters(kernel.writes, true);
  for (const std::string& place : kernel.places) Include(place, words);

  Launch launch{.kernel = kernel.name, .local = kernel.group};
  for (size_t axis = 0; axis < kernel.items.size(); ++axis) {
    launch.global.push_back(RoundUp(std::max<int64_t>(kernel.items[axis], 1), kernel.group[axis]));
  }
  for (const Names* names : {&kernel.reads, &kernel.writes}) {
    for (const std::string& name : *names) launch.args.push_back({.name = name});
  }
  launch.args.insert(launch.args.end(), kernel.scalars.begin(), kernel.scalars.end());
  launches_.push_back(std::move(launch));
}

std::string Program::Preamble() const {
  const auto holds = [&](ElementType type) {
    return std::any_of(buffers_.begin(), buffers_.end(),
                       [&](const Buffer& buffer) { return buffer.type.element == type; });
  };
  std::string text = "// " + operation_.name + "\n";
  for (const Buffer& buffer : buffers_) {
    text += fmt::format("//   {} {}: {} {}\n", Name(buffer.role), buffer.name, Name(buffer.type.element),
                        ToString(buffer.type.shape));
  }
  if (holds(ElementType::kDouble)) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  if (method_.half_arithmetic) text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  text += "\n// The schedule. Launch sizes and buffers follow it too.\n";
  for (const auto& [name, value] : schedule_) text += fmt::format("#define {} {}\n", name, ToString(value));
  text += fmt::format("\n// The problem.\n#define real {}\n", Name(real_));
  if (Contains(body_, "IS_NAN"))
    text += fmt::format("#define IS_NAN(x) {}\n", IsFloat(real_) ? "isnan(x)" : "((x) != (x))");
  if (holds(ElementType::kHalf)) {
    text += fmt::format("#define WIDE {}\n", real_ == ElementType::kDouble ? "double" : "float");
  }
  return text;
}

Generated Program::Finish() {
  for (const Kernel& kernel : last_) Add(kernel);
  std::stable_sort(buffers_.begin(), buffers_.end(),
                   [](const Buffer& left, const Buffer& right) { return left.role < right.role; });
  for (Launch& launch : launches_) {
    for (Argument& argument : launch.args) {
      if (argument.kind != Argument::Kind::kBuffer) continue;
      argument.buffer = static_cast<int>(&Find(argument.name) - buffers_.data());
    }
  }
  // Half tensors are computed on in float, which earns the tighter bound.
  const auto is_wide = [](const Buffer& buffer) {
    return buffer.role != Role::kScratch && buffer.type.element > ElementType::kHalf;
  };
  if (real_ == ElementType::kFloat && std::ranges::none_of(buffers_, is_wide)) method_.half_storage = true;
  Job job{.source = Preamble() + defines_ + accessors_ + body_};
  job.buffers = std::move(buffers_);
  job.launches = std::move(launches_);
  return {std::move(job), method_};
}

}  // namespace kcheck::kernels
