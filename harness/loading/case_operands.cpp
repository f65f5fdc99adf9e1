#include "harness/loading/case_operands.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace kcheck {
namespace {

// A number, or a letter of NCDHW or OIHW.
std::optional<int64_t> AxisNamed(std::string_view name) {
  static const std::map<std::string, int64_t, std::less<>> letters = {
      {"n", 0}, {"o", 0}, {"c", 1}, {"i", 1}, {"d", -3}, {"h", -2}, {"w", -1}};
  if (const auto found = letters.find(Lowercase(name)); found != letters.end()) return found->second;
  const Value value = ParseValue(name);
  const auto* number = std::get_if<int64_t>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

LayoutLevel ReadLayoutLevel(const Yaml& item) {
  const std::string_view text = item.Text();
  const size_t mark = text.find_first_of("/%");
  const std::optional<int64_t> axis = AxisNamed(Trim(text.substr(0, mark)));
  if (!axis) item.FailAsNot("an axis, such as 1 or c, or a part of one, such as c/4 or c%4");
  if (mark == std::string_view::npos) return {*axis};
  return {*axis, text[mark] == '/' ? LayoutLevel::Part::kBlocks : LayoutLevel::Part::kWithinBlock,
          Expression(text.substr(mark + 1), item.where())};
}

std::vector<LayoutLevel> ReadLayout(const Yaml& value) {
  std::vector<LayoutLevel> levels;
  if (value.IsList()) {
    for (const Yaml& item : value.Items()) levels.push_back(ReadLayoutLevel(item));
    return levels;
  }
  if (Lowercase(value.Text()) == "transposed") return {{-1}, {-2}};
  for (const char letter : value.Text()) {
    const std::optional<int64_t> axis = AxisNamed({&letter, 1});
    if (!axis) value.FailAsNot("'transposed', letters such as nhwc, or a list such as [n, h, c/4, w, c%4]");
    levels.push_back({*axis});
  }
  return levels;
}

OperandSpec ReadOperand(const Yaml& item, Test& test, bool is_input) {
  if (item.IsMap()) item.AllowKeys({"buffer", "shape", "layout", "offset"});
  const Yaml name = item.IsMap() ? item.Get("buffer") : item;
  std::vector<std::string> names;
  for (const BufferSpec& buffer : test.buffers) {
    if (is_input ? IsInput(buffer.role) : IsOutput(buffer.role)) names.push_back(buffer.name);
  }
  if (std::ranges::count(names, name.Text()) == 0)
    name.Fail(UnknownName(is_input ? "input" : "output", name.Text(), names));
  OperandSpec operand = {item.where(), name.Text()};
  if (!item.IsMap()) return operand;
  if (const auto shape = item.Find("shape")) operand.shape = ReadExpressions(*shape, test);
  if (const auto layout = item.Find("layout")) operand.layout = ReadLayout(*layout);
  if (const auto offset = item.Find("offset")) operand.offset = {ReadExpression(*offset, test)};
  return operand;
}

}  // namespace

OperandSpecs ReadOperands(const Yaml& reference, Test& test) {
  OperandSpecs operands;
  for (const bool is_input : {true, false}) {
    const std::optional<Yaml> list = reference.Find(is_input ? "inputs" : "outputs");
    if (!list) continue;
    if (IsBuiltIn(test)) list->Fail("a generated kernel's buffers are already in its operator's order");
    if (list->Items().empty()) list->FailAsNot("a list of buffers");
    for (const Yaml& item : list->Items())
      (is_input ? operands.inputs : operands.outputs).push_back(ReadOperand(item, test, is_input));
  }
  // An output that is left out would pass without a look.
  for (const BufferSpec& buffer : test.buffers) {
    if (operands.outputs.empty() || !IsOutput(buffer.role) ||
        std::ranges::count(operands.outputs, buffer.name, &OperandSpec::buffer) == 1)
      continue;
    reference.Get("outputs").Fail(fmt::format("'outputs' must name the output '{}' once", buffer.name));
  }
  return operands;
}

}  // namespace kcheck
