#include "harness/oracles/operator_buffers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/text.h"
#include "reference/output.h"

namespace kcheck {
namespace {

// `values` are repeated where they are fewer than the places.
void PutAtPlaces(const std::string& values, const std::vector<int64_t>& places, int64_t size,
                 std::string& buffer) {
  for (size_t i = 0; i < places.size(); ++i)
    std::memcpy(&buffer[places[i] * size], &values[i * size % values.size()], size);
}

Blob TakeFromPlaces(const std::string& buffer, const std::vector<int64_t>& places, int64_t size) {
  std::string values;
  values.reserve(places.size() * size);
  for (const int64_t place : places) values.append(buffer, place * size, size);
  return MakeBlob(std::move(values));
}

// A buffer that is updated in place keeps the layout that it had as an input.
std::vector<OperandSpec> OutputSpecs(const Variant& variant) {
  const OperandSpecs& stated = OperandSpecsOf(variant);
  std::vector<OperandSpec> specs = stated.outputs;
  for (const Buffer& buffer : variant.job.buffers) {
    if (!stated.outputs.empty() || !IsOutput(buffer.role)) continue;
    const auto input = std::ranges::find(stated.inputs, buffer.name, &OperandSpec::buffer);
    specs.push_back(input != stated.inputs.end() ? *input : OperandSpec{.buffer = buffer.name});
  }
  return specs;
}

}  // namespace

const OperandSpecs& OperandSpecsOf(const Variant& variant) {
  static const OperandSpecs none;
  const auto* reference = std::get_if<OperatorReference>(&variant.test->reference);
  return reference != nullptr ? reference->operands : none;
}

int BufferNamed(const Job& job, const std::string& name) {
  return static_cast<int>(std::ranges::find(job.buffers, name, &Buffer::name) - job.buffers.begin());
}

OperatorBuffers::OperatorBuffers(const Variant& variant)
    : types_(variant.operation.value().inputs), operands_(variant.operands), inputs_(operands_.size()) {
  const Operation& operation = variant.operation.value();
  for (const Buffer& buffer : variant.job.buffers) stored_.push_back(buffer.type);
  const std::vector<OperandSpec>& inputs = OperandSpecsOf(variant).inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].is_plain())
      inputs_[i].emplace(inputs[i], types_[i].shape, stored_[operands_[i]].count(), variant.bindings);
  }
  const std::vector<TensorType> given = reference::OutputTypes(operation);
  const std::vector<OperandSpec> outputs = OutputSpecs(variant);
  if (outputs.empty() || outputs.size() > given.size()) {
    throw InputError(fmt::format("{} gives {}, but the test has {}", operation.name,
                                 Counted(std::ssize(given), "output"), outputs.size()));
  }
  outputs_.resize(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const OperandSpec& spec = outputs[i];
    const int64_t room = stored_[results_.emplace_back(BufferNamed(variant.job, spec.buffer))].count();
    const Shape shape = spec.shape.empty() ? given[i].shape : Evaluate(spec.shape, variant.bindings);
    const int64_t count = spec.is_plain() ? room : ElementCount(shape);
    if (count != given[i].count()) {
      throw InputError(fmt::format("{} gives the shape {}, but '{}' has {}", operation.name,
                                   ToString(given[i].shape), spec.buffer, Counted(count, "element")));
    }
    if (!spec.is_plain()) outputs_[i].emplace(spec, shape, room, variant.bindings);
    if (!IsWhole(i) && variant.test->buffers.at(results_[i]).role == Role::kOut) with_gaps_.push_back(i);
  }
}

bool OperatorBuffers::has_spare_inputs() const {
  return std::ranges::any_of(
      inputs_, [](const std::optional<Layout>& layout) { return layout && layout->has_spare_places(); });
}

Tensor OperatorBuffers::Input(size_t operand, const Round& round) const {
  const int index = operands_[operand];
  const TensorType type = {stored_[index].element, types_[operand].shape};
  const std::optional<Layout>& layout = inputs_[operand];
  if (!layout) return Materialize(type, round.fills[index]);
  return {type, TakeFromPlaces(*Materialize(stored_[index], round.fills[index]).data, layout->Places(),
                               SizeOf(type.element))};
}

Tensor OperatorBuffers::Output(size_t result, const Blob& buffer) const {
  const TensorType& type = stored_[results_[result]];
  const std::optional<Layout>& layout = outputs_[result];
  const Blob values = layout ? TakeFromPlaces(*buffer, layout->Places(), SizeOf(type.element)) : buffer;
  return {{type.element, {std::ssize(*values) / SizeOf(type.element)}}, values};
}

Fill OperatorBuffers::Placed(size_t operand, Fill fill) const {
  const std::optional<Layout>& layout = inputs_[operand];
  if (!layout || !fill.data) return fill;
  const TensorType& type = stored_[operands_[operand]];
  std::string bytes(type.bytes(), '\0');
  PutAtPlaces(*fill.data, layout->Places(), SizeOf(type.element), bytes);
  fill.data = MakeBlob(std::move(bytes));
  return fill;
}

void OperatorBuffers::ZeroSparePlaces(Round& round) const {
  std::map<int, std::string> zeroed;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const std::optional<Layout>& layout = inputs_[i];
    const TensorType& type = stored_[operands_[i]];
    const Fill& fill = round.fills[operands_[i]];
    if (!layout || !layout->has_spare_places() || (fill.data && std::ssize(*fill.data) == type.bytes()))
      continue;
    std::string& bytes = zeroed.try_emplace(operands_[i], *Materialize(type, fill).data).first->second;
    PutAtPlaces(std::string(SizeOf(type.element), '\0'), layout->SparePlaces(), SizeOf(type.element), bytes);
  }
  for (auto& [index, bytes] : zeroed) round.fills[index].data = MakeBlob(std::move(bytes));
}

void OperatorBuffers::PoisonOutputs(Round& round) const {
  for (const size_t result : with_gaps_) {
    const TensorType& type = stored_[results_[result]];
    Fill& fill = round.fills[results_[result]];
    std::string bytes = *Materialize(type, fill).data, poison(SizeOf(type.element), '\0');
    KcFillPoison(ToPortable(type.element), poison.data(), 1, static_cast<KcPoison>(round.poison),
                 results_[result]);
    PutAtPlaces(poison, outputs_[result].value().Places(), SizeOf(type.element), bytes);
    fill.data = MakeBlob(std::move(bytes));
  }
}

Accepted OperatorBuffers::Placed(size_t result, const Accepted& ranges, ElementType element,
                                 const Round& round) const {
  const std::optional<Layout>& layout = outputs_[result];
  if (!layout) return ranges;
  const TensorType& type = stored_[results_[result]];
  reference::Output one(element, 1, {}, std::nullopt);
  one.Put(0, reference::kAnything);
  const Accepted anything = one.Finish();
  const std::vector<int64_t> places = layout->Places(), spare = layout->SparePlaces();
  const auto placed = [&](Blob Accepted::*end) {
    const Fill rest = element == type.element ? round.fills[results_[result]] : Fill{.data = anything.*end};
    std::string bytes = *Materialize({element, type.shape}, rest).data;
    PutAtPlaces(*(anything.*end), spare, SizeOf(element), bytes);
    PutAtPlaces(*(ranges.*end), places, SizeOf(element), bytes);
    return MakeBlob(std::move(bytes));
  };
  return {placed(&Accepted::low), placed(&Accepted::high)};
}

std::vector<double> OperatorBuffers::Placed(size_t result, std::vector<double> values,
                                            const Round& round) const {
  const std::optional<Layout>& layout = outputs_[result];
  if (!layout) return values;
  std::vector<double> all = ToDoubles(Materialize(stored_[results_[result]], round.fills[results_[result]]));
  for (const int64_t place : layout->SparePlaces()) all[place] = reference::kNan;
  const std::vector<int64_t> places = layout->Places();
  for (size_t i = 0; i < places.size(); ++i) all[places[i]] = values[i];
  return all;
}

void OperatorBuffers::AddTo(Digest& digest) const {
  if (!std::ranges::is_sorted(results_)) digest.Add(Shape(results_.begin(), results_.end()));
  if (!with_gaps_.empty()) digest.Add(Shape(with_gaps_.begin(), with_gaps_.end()));
  int64_t place = 0;
  for (const auto* layouts : {&inputs_, &outputs_}) {
    for (const std::optional<Layout>& layout : *layouts) {
      if (layout) layout->AddTo(digest.Add(place));
      ++place;
    }
  }
}

}  // namespace kcheck
