#include "harness/planning/variant.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/npy.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "harness/planning/launch_sizes.h"
#include "harness/planning/options.h"
#include "harness/planning/reference_job.h"
#include "harness/planning/user_generator.h"
#include "harness/planning/whole_source.h"
#include "kernels/generator.h"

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
      RequireNpyFits(spec.file, buffer.name, buffer.type.count());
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
    variant.operation = reduce ? kernels::Reduced(stated, variant.bindings) : stated;
    kernels::Generated generated = kernels::Generate(*variant.operation, variant.bindings);
    generated.job.options = Trim(generated.job.options + " " + variant.job.options);
    variant.job = std::move(generated.job);
    variant.method = generated.method;
  });
  variant.reduced = *variant.operation != stated;
  for (int i = 0; i < std::ssize(stated.inputs); ++i) variant.operands.push_back(i);
}

// Any other reference holds for the stated shapes only.
bool IsOwnReference(const Test& test) {
  const auto* stated = std::get_if<OperatorReference>(&test.reference);
  return stated != nullptr ? stated->operation == std::get<BuiltInOperator>(test.subject).operation
                           : std::holds_alternative<NoReference>(test.reference);
}

}  // namespace

Variant DescribeVariant(const Test& test, const Schedule& schedule, bool reduce) {
  Variant variant{.test = &test, .bindings = test.space.Bind(schedule)};
  if (!HasJob(test)) return variant;
  variant.job.options = OptionsFor(test, variant.bindings);
  if (IsBuiltIn(test)) {
    DescribeBuiltIn(variant, reduce && IsOwnReference(test));
  } else {
    DescribeWrittenKernels(variant);
  }
  variant.job.timeout = test.timeout;
  return variant;
}

void RequireKernelNamed(const Test& test) {
  if (WrittenSourceOf(test) == nullptr) return;
  const SourceText& source = *WrittenSourceOf(test);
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

Operation OperationOf(const Test& test, const Bindings& bindings) {
  Operation operation = std::get<BuiltInOperator>(test.subject).operation;
  for (const BufferSpec& spec : test.buffers) operation.inputs.push_back(BufferOf(spec, bindings).type);
  return operation;
}

void AddSources(Variant& variant, std::string_view device_macros) {
  const Test& test = *variant.test;
  const auto adopt = [&](const SourceText& source) {
    WholeSource whole =
        MakeWhole(source, AsMacros(variant.bindings), variant.job.options, test.folder, device_macros);
    variant.job.source = std::move(whole.text);
    variant.job.options = std::move(whole.options);
  };
  if (const auto* source = WrittenSourceOf(test)) adopt(*source);
  if (HasGenerator(test)) adopt(RunUserGenerator(test, variant.bindings, variant.job.launches));
  if (const auto* kernel = std::get_if<KernelReference>(&test.reference))
    variant.reference_job = ReferenceJob(variant, *kernel, device_macros);
}

}  // namespace kcheck
