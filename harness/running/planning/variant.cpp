#include "harness/running/planning/variant.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/npy.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "harness/running/planning/launch_sizes.h"
#include "harness/running/planning/reference_binding.h"
#include "harness/running/planning/user_generator.h"
#include "harness/running/planning/whole_source.h"
#include "kernels/generator.h"
#include "reference/reference.h"

namespace kcheck {
namespace {

void CheckImage(const Buffer& buffer) {
  const Shape& shape = buffer.type.shape;
  const size_t least = buffer.image->array ? 3 : 2;
  if (shape.size() < least || shape.size() > 4 ||
      (shape.back() != 1 && shape.back() != 2 && shape.back() != 4)) {
    throw InputError(fmt::format(
        "the image '{}' has the shape {}; it needs [height, width, channels], with 1, 2 or 4 channels",
        buffer.name, ToString(shape)));
  }
  if (SizeOf(buffer.type.element) == 8)
    throw InputError(fmt::format("an image cannot hold {}", Name(buffer.type.element)));
}

Buffer BufferOf(const BufferSpec& spec, const Bindings& bindings) {
  return At(spec.where, [&] {
    Buffer buffer{spec.name, spec.role, {spec.element, Evaluate(spec.shape, bindings)}, {}, spec.image};
    if (!spec.file.empty() && spec.shape.empty()) {
      buffer.type.shape = ReadNpyType(spec.file).shape;
    } else if (!spec.file.empty()) {
      RequireFileFits(spec.file, buffer);
    }
    if (buffer.type.bytes() > kMaxTensorBytes) {
      throw InputError(
          fmt::format("'{}' is too large: the limit is {} bytes", spec.name, WithCommas(kMaxTensorBytes)));
    }
    if (buffer.image) CheckImage(buffer);
    return buffer;
  });
}

void DescribeWrittenKernels(Variant& variant) {
  const Test& test = *variant.test;
  for (const BufferSpec& spec : test.buffers) {
    if (variant.job.buffers.emplace_back(BufferOf(spec, variant.bindings)).type.count() == 0) {
      throw InputError(spec.where, fmt::format("'{}' has no elements", spec.name));
    }
  }
  for (const LaunchSpec& spec : test.launches) {
    variant.job.launches.push_back(LaunchOf(spec, variant.job.buffers, variant.bindings));
  }
}

void DescribeBuiltIn(Variant& variant, bool reduce) {
  const Test& test = *variant.test;
  const Operation stated = OperationOf(test, variant.bindings);
  At(test.where, [&] {
    reference::OutputTypes(stated);
    variant.operation = reduce ? kernels::Reduced(stated, variant.bindings) : stated;
    kernels::Generated generated = kernels::Generate(*variant.operation, variant.bindings);
    generated.job.options = Trim(generated.job.options + " " + variant.job.options);
    variant.job = std::move(generated.job);
    variant.method = generated.method;
  });
  variant.reduced = *variant.operation != stated;
  for (int i = 0; i < std::ssize(stated.inputs); ++i) variant.operands.push_back(i);
}

void ChooseFills(Variant& variant) {
  const std::vector<BufferSpec>& specs = variant.test->buffers;
  std::vector<Buffer>& buffers = variant.job.buffers;
  for (Buffer& buffer : buffers) buffer.fill = DefaultFill(buffer.type.element);
  if (variant.operation) {
    const std::vector<Fill> suited = reference::DefaultFills(*variant.operation);
    for (size_t i = 0; i < suited.size(); ++i) buffers[variant.operands[i]].fill = suited[i];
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

// Any other reference holds for the stated shapes only.
bool IsOwnReference(const Test& test) {
  const auto* stated = std::get_if<OperatorReference>(&test.reference);
  return stated != nullptr ? stated->operation == std::get<BuiltInOperator>(test.subject).operation
                           : std::holds_alternative<NoReference>(test.reference);
}

// All but a written kernel's source.
Variant Describe(const Test& test, const Schedule& schedule, bool reduce) {
  Variant variant{.test = &test, .bindings = test.space.Bind(schedule)};
  if (std::holds_alternative<WholeProgram>(test.subject)) return variant;
  variant.job.options = At(test.where, [&] { return Substitute(test.options, variant.bindings); });
  if (std::holds_alternative<BuiltInOperator>(test.subject)) {
    DescribeBuiltIn(variant, reduce && IsOwnReference(test));
  } else {
    DescribeWrittenKernels(variant);
  }
  variant.job.timeout = test.timeout;
  if (!variant.reduced) At(test.reference_where, [&] { BindReference(variant); });
  ChooseFills(variant);
  return variant;
}

void RequireKernelNamed(const Test& test, const SourceText& source) {
  const auto unnamed = std::find_if(test.launches.begin(), test.launches.end(),
                                    [](const LaunchSpec& launch) { return launch.kernel.empty(); });
  // With #if, only the compiler knows how many there are.
  if (unnamed == test.launches.end() || Contains(source.text, "#if") || Contains(source.text, "# if")) return;
  std::vector<std::string> names;
  for (const KernelDefinition& kernel : FindKernels(source.text)) names.push_back(kernel.name);
  if (names.size() > 1) {
    throw InputError(unnamed->where,
                     "the source has several kernels; choose one with 'kernel:': " + Join(names, ", "));
  }
}

}  // namespace

Operation OperationOf(const Test& test, const Bindings& bindings) {
  Operation operation = std::get<BuiltInOperator>(test.subject).operation;
  for (const BufferSpec& spec : test.buffers) operation.inputs.push_back(BufferOf(spec, bindings).type);
  return operation;
}

void CheckVariant(const Test& test, const Schedule& schedule) {
  Describe(test, schedule, false);
  if (const auto* source = std::get_if<SourceText>(&test.subject)) RequireKernelNamed(test, *source);
}

Variant MakeVariant(const Test& test, const Schedule& schedule, bool reduce) {
  Variant variant = Describe(test, schedule, reduce);
  const auto adopt = [&](const SourceText& source) {
    WholeSource whole = MakeWhole(source, variant.bindings, variant.job.options, test.folder);
    variant.job.source = std::move(whole.text);
    variant.job.options = std::move(whole.options);
  };
  if (const auto* source = std::get_if<SourceText>(&test.subject)) adopt(*source);
  if (std::holds_alternative<SourceGenerator>(test.subject))
    adopt(RunUserGenerator(test, variant.bindings, variant.job.launches));
  return variant;
}

}  // namespace kcheck
