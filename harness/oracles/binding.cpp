#include "harness/oracles/binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "core/npy.h"
#include "core/text.h"
#include "harness/oracles/normalized.h"
#include "harness/oracles/operator_buffers.h"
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
  const std::vector<OperandSpec>& specs = OperandSpecsOf(variant).inputs;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Buffer& buffer = variant.job.buffers[operands[i]];
    Shape& shape = operation.inputs.emplace_back(buffer.type).shape;
    if (IsNormalized(buffer) && !outputs.empty())
      operation.inputs.back().element = TypeOfValues(buffer, variant.job.buffers[outputs[0]]);
    if (merge_channels && buffer.image) {
      shape[shape.size() - 2] *= shape.back();
      shape.pop_back();
    }
    if (specs.empty()) continue;
    shape = specs[i].shape.empty() ? Layout::ShapeIn(specs[i], shape)
                                   : Evaluate(specs[i].shape, variant.bindings);
  }
  variant.operation = std::move(operation);
  variant.operands = operands;
  const OperatorBuffers buffers(variant);
  // Its spare places and gaps need not be written, so they start with values and not with poison.
  for (size_t i = 0; i < buffers.results().size(); ++i) {
    if (!buffers.IsWhole(i)) variant.job.buffers[buffers.results()[i]].role = Role::kInout;
  }
}

// Unless the case names them, the `in` buffers as they are declared come first. Where the operator cannot
// take those, an image's channels may be part of its rows, and a kernel may work in place.
void BindOperator(Variant& variant, const Operation& operation) {
  std::vector<int> plain = BuffersWhere(variant.job, [](Role role) { return role == Role::kIn; });
  if (operation.Has("beta") && plain.size() == 2) {
    for (const int addend : BuffersWhere(variant.job, [](Role role) { return role == Role::kInout; }))
      plain.push_back(addend);
  }
  std::vector<int> named;
  for (const OperandSpec& spec : OperandSpecsOf(variant).inputs)
    named.push_back(BufferNamed(variant.job, spec.buffer));
  std::exception_ptr first_fault;
  for (const std::vector<int>& operands : named.empty()
                                              ? std::vector{plain, BuffersWhere(variant.job, IsInput)}
                                              : std::vector<std::vector<int>>{named}) {
    for (const bool merge_channels : {false, true}) {
      try {
        return TryOperands(variant, operation, operands, merge_channels);
      } catch (const InputError&) {
        if (!first_fault) first_fault = std::current_exception();
      }
    }
  }
  std::rethrow_exception(first_fault);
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
    const OperatorBuffers placing(variant);
    for (size_t i = 0; i < suited.size(); ++i) {
      Buffer& buffer = buffers[variant.operands[i]];
      if (buffer.type.element == variant.operation->inputs[i].element)
        buffer.fill = placing.Placed(i, suited[i]);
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
  if (!HasJob(*variant.test)) return;
  if (!variant.reduced) At(variant.test->reference_where, [&] { BindStatedReference(variant); });
  ChooseFills(variant);
}

void RequireValid(const Operation& operation) { reference::OutputTypes(operation); }

}  // namespace kcheck
