#include "harness/oracles/binding.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/npy.h"
#include "core/text.h"
#include "harness/oracles/normalized.h"
#include "reference/reference.h"

namespace kcheck {
namespace {

std::vector<int> BuffersWhere(const Job& job, bool (*has_role)(Role)) {
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(job.buffers); ++i) {
    if (has_role(job.buffers[i].role)) indices.push_back(i);
  }
  return indices;
}

// An operator takes a normalised image by its values. Where its output holds plain integers, it takes the
// levels.
ElementType TypeOfValues(const Buffer& image, const Buffer& output) {
  if (output.type.element == ElementType::kHalf) return ElementType::kHalf;
  return IsFloat(output.type.element) || IsNormalized(output) ? ElementType::kFloat : image.type.element;
}

void TryOperands(Variant& variant, Operation operation, const std::vector<int>& operands,
                 bool merge_channels) {
  const std::vector<int> outputs = BuffersWhere(variant.job, IsOutput);
  for (const int index : operands) {
    const Buffer& buffer = variant.job.buffers[index];
    Shape& shape = operation.inputs.emplace_back(buffer.type).shape;
    if (IsNormalized(buffer) && !outputs.empty())
      operation.inputs.back().element = TypeOfValues(buffer, variant.job.buffers[outputs[0]]);
    if (merge_channels && buffer.image) {
      shape[shape.size() - 2] *= shape.back();
      shape.pop_back();
    }
  }
  const std::vector<TensorType> given = reference::OutputTypes(operation);
  if (outputs.empty() || outputs.size() > given.size()) {
    throw InputError(fmt::format("{} gives {}, but the test has {}", operation.name,
                                 Counted(std::ssize(given), "output"), outputs.size()));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Buffer& buffer = variant.job.buffers[outputs[i]];
    if (buffer.type.count() == given[i].count()) continue;
    throw InputError(fmt::format("{} gives the shape {}, but '{}' has {}", operation.name,
                                 ToString(given[i].shape), buffer.name,
                                 Counted(buffer.type.count(), "element")));
  }
  variant.operation = std::move(operation);
  variant.operands = operands;
}

// The `in` buffers as they are declared come first. Where the operator cannot take those, an image's channels
// may be part of its rows, and a kernel may work in place.
void BindOperator(Variant& variant, const Operation& operation) {
  std::vector<int> plain = BuffersWhere(variant.job, [](Role role) { return role == Role::kIn; });
  if (operation.Has("beta") && plain.size() == 2) {
    for (const int addend : BuffersWhere(variant.job, [](Role role) { return role == Role::kInout; }))
      plain.push_back(addend);
  }
  std::string first_fault;
  for (const std::vector<int>& operands : {plain, BuffersWhere(variant.job, IsInput)}) {
    for (const bool merge_channels : {false, true}) {
      try {
        return TryOperands(variant, operation, operands, merge_channels);
      } catch (const InputError& error) {
        if (first_fault.empty()) first_fault = error.what();
      }
    }
  }
  throw InputError(first_fault);
}

// An output with no file would pass without a look.
template <typename Files>
void ForEachOutput(const Job& job, const Files& files, const auto& check) {
  std::vector<std::string> names;
  for (const int index : BuffersWhere(job, IsOutput)) {
    const Buffer& buffer = job.buffers[index];
    const auto found = files.find(names.emplace_back(buffer.name));
    if (found == files.end())
      throw InputError(fmt::format("the reference has no file for the output '{}'", buffer.name));
    check(found->second, buffer);
  }
  for (const auto& entry : files) {
    if (std::find(names.begin(), names.end(), entry.first) == names.end())
      throw InputError(UnknownName("output", entry.first, names));
  }
}

void RequireFileFits(const Path& npy, const Buffer& buffer) {
  RequireNpyFits(npy, buffer.name, buffer.type.count());
}

void BindStatedReference(Variant& variant) {
  const Reference& reference = variant.test->reference;
  if (const auto* op = std::get_if<OperatorReference>(&reference)) BindOperator(variant, op->operation);
  if (const auto* kernel = std::get_if<KernelReference>(&reference))
    ElementCount(Evaluate(kernel->global, variant.bindings));
  if (const auto* given = std::get_if<FileReference>(&reference))
    ForEachOutput(variant.job, given->files, RequireFileFits);
  if (const auto* ranges = std::get_if<RangeReference>(&reference)) {
    ForEachOutput(variant.job, ranges->files, [](const std::pair<Path, Path>& ends, const Buffer& buffer) {
      RequireFileFits(ends.first, buffer);
      RequireFileFits(ends.second, buffer);
    });
  }
}

void ChooseFills(Variant& variant) {
  const std::vector<BufferSpec>& specs = variant.test->buffers;
  std::vector<Buffer>& buffers = variant.job.buffers;
  for (Buffer& buffer : buffers) buffer.fill = DefaultFill(buffer.type.element);
  if (variant.operation) {
    const std::vector<Fill> suited = reference::DefaultFills(*variant.operation);
    for (size_t i = 0; i < suited.size(); ++i) {
      Buffer& buffer = buffers[variant.operands[i]];
      if (buffer.type.element == variant.operation->inputs[i].element) buffer.fill = suited[i];
    }
  }
  variant.files.resize(buffers.size());
  for (size_t i = 0; i < specs.size(); ++i) {
    Fill& fill = buffers[i].fill;
    const bool is_whole_data =
        specs[i].fill && specs[i].fill->data && std::ssize(*specs[i].fill->data) > SizeOf(specs[i].element);
    if (specs[i].fill && !(variant.reduced && is_whole_data)) fill = *specs[i].fill;
    if (!variant.reduced) variant.files[i] = specs[i].file;
    if (fill.seed == 0) fill.seed = HashNumber(specs[i].name) % 1000000000 + 1;
  }
}

}  // namespace

void BindReference(Variant& variant) {
  if (std::holds_alternative<WholeProgram>(variant.test->subject)) return;
  if (!variant.reduced) At(variant.test->reference_where, [&] { BindStatedReference(variant); });
  ChooseFills(variant);
}

void RequireValid(const Operation& operation) { reference::OutputTypes(operation); }

}  // namespace kcheck
