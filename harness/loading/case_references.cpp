// Operators with their attributes, and the kinds of reference that a test may name.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "harness/loading/case_keys.h"
#include "harness/loading/case_operands.h"
#include "harness/loading/case_reader.h"

namespace kcheck {
namespace {

bool IsAttributeWord(const Yaml& value, const Test& test) {
  return value.IsScalar() && IsIdentifier(value.Text()) && !test.space.params.contains(value.Text()) &&
         !value.TryReal() && !value.TryBoolean();
}

Attribute ReadAttribute(const Yaml& value, Test& test) {
  if (value.IsNull() || value.IsMap()) value.FailAsNot("a number, a list of numbers or a word");
  const auto refuse_knob = [&] { value.Fail("an attribute may depend on params, but not on knobs"); };
  if (IsAttributeWord(value, test)) {
    for (const Knob& knob : test.space.knobs) {
      if (knob.name == value.Text()) refuse_knob();
    }
    return Lowercase(value.Text());
  }
  std::vector<int64_t> integers;
  std::vector<double> reals;
  for (const Yaml& item : value.Items()) {
    std::optional<double> real = RealOf(item, test);
    std::optional<int64_t> integer = item.TryInteger();
    if (!real && item.TryBoolean()) {
      integer = item.Boolean() ? 1 : 0;
    } else if (!real) {
      integer = ConstantOf(ReadExpression(item, test), test);
      if (!integer) {
        if (IsAttributeWord(item, test)) item.FailAsNot("a number or a param");
        refuse_knob();
      }
      if (Contains(item.Text(), ".")) item.FailAsNot("a number, or an expression in whole numbers");
    } else if (!integer && *real == std::floor(*real) && std::fabs(*real) <= 0x1p53) {
      integer = static_cast<int64_t>(*real);
    }
    reals.push_back(real.value_or(static_cast<double>(integer.value_or(0))));
    if (integer) integers.push_back(*integer);
  }
  if (integers.size() == reals.size()) return integers;
  return reals;
}

// The entries of `files:` or `ranges:`, whose keys are outputs.
std::vector<Yaml::Entry> ByOutput(const Yaml& map, const Test& test) {
  std::vector<Yaml::Entry> entries = map.Entries();
  if (entries.empty()) map.Fail("the reference names no output");
  // Only the generator knows a built-in operator's outputs.
  if (IsBuiltIn(test)) return entries;
  std::vector<std::string> outputs;
  for (const BufferSpec& buffer : test.buffers) {
    if (IsOutput(buffer.role)) outputs.push_back(buffer.name);
  }
  for (const Yaml::Entry& entry : entries) {
    if (std::find(outputs.begin(), outputs.end(), entry.key) != outputs.end()) continue;
    throw InputError(entry.where, UnknownName("output", entry.key, outputs));
  }
  return entries;
}

OperatorReference ReadOperatorReference(const Yaml& map, Test& test) {
  std::vector<Yaml::Entry> attributes;
  const auto nested = map.Find("attributes");
  for (const Yaml::Entry& entry : (nested ? map.Inheriting(nested->Entries()) : map).Entries()) {
    if (entry.key != "op" && entry.key != "attributes" && entry.key != "inputs" && entry.key != "outputs")
      attributes.push_back(entry);
  }
  return {ReadOperation(map.Get("op"), attributes, test), ReadOperands(map, test)};
}

RangeReference ReadRangeReference(const Yaml& map, const Test& test) {
  RangeReference reference;
  for (const Yaml::Entry& entry : ByOutput(map, test)) {
    const std::vector<Yaml> ends = entry.value.Items();
    if (ends.size() != 2) entry.value.Fail("a range is two files: [low.npy, high.npy]");
    reference.files[entry.key] = {ReadExistingFile(ends[0], test.folder),
                                  ReadExistingFile(ends[1], test.folder)};
  }
  return reference;
}

}  // namespace

Operation ReadOperation(const Yaml& name, const std::vector<Yaml::Entry>& attributes, Test& test) {
  if (!IsIdentifier(name.Text())) name.FailAsNot("the name of an operator");
  Operation operation{.name = Lowercase(name.Text())};
  for (const Yaml::Entry& entry : attributes)
    operation.attributes[entry.key] = ReadAttribute(entry.value, test);
  return operation;
}

Reference ReadReference(const Yaml& map, Test& test) {
  if (!map.IsMap()) map.FailAsNot("a map such as {op: matmul}");
  const bool has_output = std::any_of(test.buffers.begin(), test.buffers.end(),
                                      [](const BufferSpec& buffer) { return IsOutput(buffer.role); });
  const std::string kind =
      KindOf(map, "a reference", case_keys::kReferenceKinds, case_keys::kReferenceKernel);
  if (!has_output && !IsBuiltIn(test)) {
    map.Fail("the test has a reference, but no 'out' or 'inout' buffer to compare with it");
  }
  if (kind == "op") return ReadOperatorReference(map, test);
  if (kind == "code" || kind == "source") {
    map.AllowKeys(case_keys::Union({{kind}, case_keys::kReferenceKernel}));
    return KernelReference{ReadSource(map, test.folder), ReadKernelName(map),
                           ReadGlobalSize(map.Get("global"), test)};
  }
  map.AllowKeys({kind});
  const Yaml value = map.Get(kind);
  if (kind == "ranges") return ReadRangeReference(value, test);
  if (kind == "command") {
    Bindings buffers;
    for (const BufferSpec& buffer : test.buffers) buffers[buffer.name] = "";
    return CommandReference{ReadArgv(value, test, buffers)};
  }
  FileReference reference;
  for (const Yaml::Entry& entry : ByOutput(value, test)) {
    reference.files[entry.key] = ReadExistingFile(entry.value, test.folder);
  }
  return reference;
}

}  // namespace kcheck
