#include "harness/running/planning/reference_binding.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/npy.h"
#include "core/text.h"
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

void TryOperands(Variant& variant, Operation operation, const std::vector<int>& operands,
                 bool merge_channels) {
  for (const int index : operands) {
    const Buffer& buffer = variant.job.buffers[index];
    Shape& shape = operation.inputs.emplace_back(buffer.type).shape;
    if (merge_channels && buffer.image) {
      shape[shape.size() - 2] *= shape.back();
      shape.pop_back();
    }
  }
  const std::vector<TensorType> given = reference::OutputTypes(operation);
  const std::vector<int> outputs = BuffersWhere(variant.job, IsOutput);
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

}  // namespace

void RequireFileFits(const Path& npy, const Buffer& buffer) {
  const TensorType stored = ReadNpyType(npy);
  if (stored.count() == buffer.type.count()) return;
  throw InputError(fmt::format("{} has the shape {}, but '{}' has {}", npy.string(), ToString(stored.shape),
                               buffer.name, Counted(buffer.type.count(), "element")));
}

void BindReference(Variant& variant) {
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

}  // namespace kcheck
