// Typed values of a case file: element types, fills and scalar arguments, each checked against its type.
#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "core/text.h"
#include "harness/loading/case_keys.h"
#include "harness/loading/case_reader.h"

namespace kcheck {
namespace {

[[noreturn]] void FailAsUnfit(const Yaml& value, ElementType type) {
  value.Fail(fmt::format("{:.80} does not fit in {}", value.Text(), Name(type)));
}

bool IntegerFits(__int128 number, ElementType type) {
  const __int128 count = __int128{1} << (8 * SizeOf(type));
  const __int128 least = IsUnsigned(type) ? 0 : -count / 2;
  return number >= least && number < least + count;
}

bool RealFits(double number, ElementType type) {
  if (!IsFloat(type)) return std::fabs(number) < 0x1p65 && IntegerFits(static_cast<__int128>(number), type);
  return !std::isfinite(number) || std::isfinite(FromDoubles({type, {}}, {&number, 1}).at(0));
}

// Also the ulongs that are past int64_t.
std::optional<__int128> WideInteger(const Yaml& value) {
  if (const auto integer = value.TryInteger()) return *integer;
  const std::string text = ReplaceAll(Lowercase(value.Text()), "_", "");
  const bool hex = text.starts_with("0x");
  const char* end = text.data() + text.size();
  uint64_t number = 0;
  const auto [stop, error] = std::from_chars(text.data() + (hex ? 2 : 0), end, number, hex ? 16 : 10);
  if (error == std::errc() && stop == end) return number;
  if (const auto boolean = value.TryBoolean()) return *boolean ? 1 : 0;
  return std::nullopt;
}

std::string IntegerBytes(__int128 number, const Yaml& value, ElementType type) {
  if (!IntegerFits(number, type)) FailAsUnfit(value, type);
  std::string bytes(SizeOf(type), '\0');
  std::memcpy(bytes.data(), &number, bytes.size());
  return bytes;
}

std::string RealBytes(double number, const Yaml& value, ElementType type) {
  if (!RealFits(number, type) || (!IsFloat(type) && number != std::floor(number))) FailAsUnfit(value, type);
  return *FromDoubles({type, {}}, {&number, 1}).data;
}

// One element, where the value is a plain number.
std::optional<std::string> LiteralBytes(const Yaml& value, ElementType type, const Test& test) {
  if (!value.IsScalar()) value.FailAsNot("a number");
  // A param or a knob may be called ON or INF.
  if (IsIdentifier(value.Text()) &&
      test.space.Bind(Schedule(test.space.knobs.size(), 0)).contains(value.Text())) {
    return std::nullopt;
  }
  const auto integer = IsFloat(type) ? std::nullopt : WideInteger(value);
  if (integer) return IntegerBytes(*integer, value, type);
  if (const auto real = value.TryReal()) return RealBytes(*real, value, type);
  return std::nullopt;
}

std::variant<Expression, double> ReadLane(const Yaml& value, ElementType type, Test& test) {
  if (IsFloat(type)) {
    const auto param = test.space.params.find(value.Text());
    const bool whole = param != test.space.params.end() && std::holds_alternative<int64_t>(param->second);
    if (const auto real = RealOf(value, test); real && !whole) {
      if (!RealFits(*real, type)) FailAsUnfit(value, type);
      return *real;
    }
    if (value.Text().find_first_of("./") != std::string::npos) {
      value.Fail(fmt::format("'{:.80}' would be worked out in whole numbers; write its value", value.Text()));
    }
  }
  Expression expression = ReadExpression(value, test);
  if (const auto constant = ConstantOf(expression, test)) {
    if (IsFloat(type) ? !RealFits(static_cast<double>(*constant), type) : !IntegerFits(*constant, type)) {
      value.Fail(fmt::format("{} is {}, which does not fit in {}", value.Text(), *constant, Name(type)));
    }
  }
  return expression;
}

std::string FillElement(const Yaml& value, ElementType type, Test& test) {
  if (auto bytes = LiteralBytes(value, type, test)) return std::move(*bytes);
  if (!test.space.params.contains(value.Text())) {
    value.FailAsNot("a number, a param, {uniform: [low, high]} or {file: name.npy}");
  }
  const auto lane = ReadLane(value, type, test);
  if (const auto* real = std::get_if<double>(&lane)) return RealBytes(*real, value, type);
  const int64_t integer = std::get<Expression>(lane).Evaluate(test.space.params);
  return IsFloat(type) ? RealBytes(static_cast<double>(integer), value, type)
                       : IntegerBytes(integer, value, type);
}

double UniformEnd(const Yaml& value, ElementType type, Test& test) {
  std::optional<double> end = RealOf(value, test);
  if (!end) {
    const auto lane = ReadLane(value, type, test);
    const auto constant = ConstantOf(std::get<Expression>(lane), test);
    if (!constant) value.Fail("a fill may depend on params, but not on knobs");
    end = static_cast<double>(*constant);
  }
  if (!std::isfinite(*end)) value.FailAsNot("a finite number");
  // The largest long and ulong round up as doubles.
  if (!IsFloat(type) && SizeOf(type) == 8 && !RealFits(*end, type)) end = std::nextafter(*end, 0.0);
  if (!RealFits(*end, type)) FailAsUnfit(value, type);
  return *end;
}

Fill ReadUniform(const Yaml& map, ElementType type, Test& test) {
  Fill fill = DefaultFill(type);
  if (const auto range = map.Find("uniform")) {
    const std::vector<Yaml> ends = range->Items();
    if (ends.size() != 2) range->Fail("'uniform' takes two numbers: [low, high]");
    fill.low = UniformEnd(ends[0], type, test);
    fill.high = UniformEnd(ends[1], type, test);
    if (fill.low > fill.high) range->Fail("'uniform' has its low end above its high end");
  }
  if (const auto step = map.Find("step")) {
    fill.step = step->Real();
    int exponent = 0;
    if (fill.step != 0 && std::frexp(fill.step, &exponent) != 0.5) step->FailAsNot("a power of two");
  }
  const double grid = IsFloat(type) ? fill.step : std::max(fill.step, 1.0);
  if (grid > 0 && std::ceil(fill.low / grid) > std::floor(fill.high / grid)) {
    map.Fail(fmt::format("no multiple of {} lies in [{}, {}]", grid, fill.low, fill.high));
  }
  if (const auto seed = map.Find("seed")) {
    const auto number = WideInteger(*seed);
    if (!number || *number < 0) seed->FailAsNot("a whole number from 0");
    fill.seed = static_cast<uint64_t>(*number);
  }
  return fill;
}

std::string ReadHexBytes(const Yaml& value) {
  const std::string digits = Join(SplitWords(value.Text()), "");
  if (digits.empty() || digits.size() % 2 != 0 ||
      digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    value.FailAsNot("pairs of hex digits, in memory order");
  }
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  }
  return bytes;
}

}  // namespace

VectorType ReadVectorType(const Yaml& map) {
  const auto value = map.Find("type");
  if (!value) return {};
  const std::string name = ReplaceAll(Lowercase(Trim(value->Text())), "unsigned ", "u");
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  if (const auto element = FromName<ElementType>(name.substr(0, digits))) {
    for (const int lanes : {1, 2, 3, 4, 8, 16}) {
      if (name.substr(digits) == (lanes == 1 ? "" : std::to_string(lanes))) return {*element, lanes};
    }
  }
  constexpr auto kNames = NamesOf(ElementType{});
  if (name.ends_with("32") || name.ends_with("64")) {
    value->FailAsNot("one of OpenCL's: " + Join({kNames.begin(), kNames.end()}, ", "));
  }
  value->Fail(UnknownName("type", value->Text(), {kNames.begin(), kNames.end()}));
}

void ReadFill(const Yaml& fill, Test& test, BufferSpec& buffer) {
  if (!fill.IsMap()) {
    std::string elements;
    for (const Yaml& item : fill.Items()) elements += FillElement(item, buffer.element, test);
    if (elements.empty()) fill.Fail("'fill' is empty");
    buffer.fill = Fill{.data = MakeBlob(std::move(elements))};
    return;
  }
  fill.AllowKeys(case_keys::kFill);
  if (const auto file = fill.Find("file")) {
    if (fill.Entries().size() > 1) fill.Fail("a fill from a file takes no other key");
    buffer.file = ReadExistingFile(*file, test.folder);
  } else {
    buffer.fill = ReadUniform(fill, buffer.element, test);
  }
}

ArgumentSpec ReadScalar(const Yaml& map, Test& test) {
  map.AllowKeys(case_keys::kScalar);
  ArgumentSpec spec{map.where(), {.kind = Argument::Kind::kScalar, .name = map.Get("scalar").Text()}};
  const VectorType type = ReadVectorType(map);
  const size_t size = SizeOf(type.element) * type.stored_lanes();
  if (KindOf(map, "a scalar", {"value", "bytes"}, case_keys::kScalar) == "bytes") {
    spec.argument.bytes = ReadHexBytes(map.Get("bytes"));
    if (!map.Has("type")) return spec;
    if (spec.argument.bytes.size() != size) {
      map.Fail(fmt::format("{} takes {}", map.Get("type").Text(), Counted(size, "byte")));
    }
    spec.argument.element = type.element;
    return spec;
  }

  spec.argument.element = type.element;
  const Yaml value = map.Get("value");
  const std::vector<Yaml> lanes = value.IsList() ? value.Items() : std::vector<Yaml>(type.lanes, value);
  if (std::ssize(lanes) != type.lanes) {
    value.Fail(fmt::format("the type takes {}, not {}", Counted(type.lanes, "value"), lanes.size()));
  }
  bool literal = true;
  for (const Yaml& lane : lanes) {
    const auto bytes = LiteralBytes(lane, type.element, test);
    literal = literal && bytes;
    spec.argument.bytes += bytes.value_or("");
  }
  spec.argument.bytes.resize(literal ? size : 0);
  if (literal) return spec;
  for (const Yaml& lane : lanes) spec.lanes.push_back(ReadLane(lane, type.element, test));
  spec.lanes.resize(type.stored_lanes());
  return spec;
}

}  // namespace kcheck
