// Random schedules, and variants as case files.
#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "tests/operators/random/variants.h"

namespace kcheck::testing {
namespace {

int64_t ProductOf(const Bindings& schedule, std::initializer_list<std::string_view> prefixes) {
  int64_t product = 1;
  for (const auto& [name, value] : schedule) {
    for (const std::string_view prefix : prefixes) {
      if (name.starts_with(prefix)) product *= std::get<int64_t>(value);
    }
  }
  return product;
}

bool IsModest(const Operation& operation, const Bindings& schedule) {
  const int64_t group = ProductOf(schedule, {"WG_"});
  // Unrolled tiles take long to compile, and staged blocks grow with the whole work-group.
  if (group > 256 || ProductOf(schedule, {"TILE_", "UNROLL", "VIRTUAL_THREADS"}) > 16) return false;
  if (ProductOf(schedule, {"TILE_", "VECTOR", "VIRTUAL_THREADS"}) > 64) return false;
  const auto number = [&](const char* name) {
    return schedule.contains(name) ? std::get<int64_t>(schedule.at(name)) : 0;
  };
  if (!schedule.contains("TILE_C"))
    return number("STAGE_DEPTH") * ProductOf(schedule, {"WG_", "TILE_", "VECTOR"}) <= 2048;
  const int64_t filters = std::max<int64_t>(number("TILE_C"), 4) * number("WG_C");
  const bool grouped = operation.Integer("group", 1) > 1 || number("WINOGRAD") != 0;
  const int64_t patch = (ProductOf(schedule, {"WG_X", "TILE_X", "VECTOR"}) + 4) * (number("WG_Y") + 4);
  return number("STAGE_INPUT") * patch * (grouped ? std::min<int64_t>(filters, 8) : 1) <= 1024 &&
         number("STAGE_WEIGHTS") * filters <= 128;
}

std::string AttributeText(const Attribute& attribute) {
  if (const auto* word = std::get_if<std::string>(&attribute)) return *word;
  if (const auto* integers = std::get_if<Shape>(&attribute)) return ToString(*integers);
  return fmt::format("[{}]", fmt::join(std::get<std::vector<double>>(attribute), ", "));
}

}  // namespace

Bindings RandomSchedule(const Operation& operation, Random& random, bool half_arithmetic) {
  const kernels::ScheduleSpace space = kernels::SpaceOf(operation);
  while (true) {
    Bindings schedule;
    for (const Knob& knob : space.knobs) {
      schedule[knob.name] = random.OneIn(4) ? knob.values.front() : random.Pick(knob.values);
    }
    const auto holds = [&](const Expression& rule) { return rule.Evaluate(schedule) != 0; };
    const bool needs_half = schedule.contains("PRECISION") && ToString(schedule["PRECISION"]) == "half";
    if (std::all_of(space.where.begin(), space.where.end(), holds) && (half_arithmetic || !needs_half) &&
        IsModest(operation, schedule)) {
      return schedule;
    }
  }
}

std::vector<RandomVariant> RandomVariants(uint64_t seed, int rounds, bool half_arithmetic) {
  const std::map<std::string, int> weights = {{"conv", 12},    {"matmul", 2}, {"gemm", 2}, {"add", 2},
                                              {"max_pool", 2}, {"sort", 2},   {"nms", 2},  {"resize", 2}};
  Random random(seed);
  std::vector<RandomVariant> variants;
  for (int round = 0; round < rounds; ++round) {
    for (const std::string& name : kernels::OperatorNames()) {
      for (int i = 0; i < (weights.contains(name) ? weights.at(name) : 1); ++i) {
        const Operation operation = RandomOperation(name, random);
        variants.push_back({operation, RandomSchedule(operation, random, half_arithmetic)});
      }
    }
  }
  return variants;
}

std::string CaseLine(const std::string& name, const RandomVariant& variant) {
  std::vector<std::string> inputs;
  std::vector<std::string> attributes;
  std::vector<std::string> knobs;
  inputs.reserve(variant.operation.inputs.size());
  for (const TensorType& input : variant.operation.inputs) {
    inputs.push_back(fmt::format("{{shape: {}, type: {}}}", ToString(input.shape), Name(input.element)));
  }
  attributes.reserve(variant.operation.attributes.size());
  knobs.reserve(variant.schedule.size());
  for (const auto& [key, value] : variant.operation.attributes)
    attributes.push_back(key + ": " + AttributeText(value));
  for (const auto& [knob, value] : variant.schedule) knobs.push_back(knob + ": " + ToString(value));
  return fmt::format("  - {{name: {}, op: {}, inputs: [{}], attributes: {{{}}}, schedule: {{{}}}}}\n", name,
                     variant.operation.name, Join(inputs, ", "), Join(attributes, ", "), Join(knobs, ", "));
}

std::string CaseText(const std::vector<RandomVariant>& variants) {
  std::string text = "tests:\n";
  for (size_t i = 0; i < variants.size(); ++i) {
    text += CaseLine(fmt::format("{}-{}", variants[i].operation.name, i), variants[i]);
  }
  return text;
}

}  // namespace kcheck::testing
