// How long the reference, with its bounds, and the comparison take for each layer of a case file.
//   reference_benchmark [Google Benchmark's options] CASE [FOLDER]
// FOLDER gets each layer's inputs, outputs and accepted ranges as .npy files.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "core/npy.h"
#include "harness/loading/case_file.h"
#include "harness/oracles/rounds.h"
#include "harness/running/prepare.h"

namespace kcheck {
namespace {

struct TimedLayer {
  explicit TimedLayer(const PlannedTest& planned) : name(planned.test.name) {
    const Variant variant = MakeVariant(planned.test, planned.variants.at(0));
    operation = variant.operation.value();
    const Round round = PlainRound(variant, Poison::kNan);
    for (const int operand : variant.operands)
      inputs.push_back(Materialize(variant.job.buffers[operand].type, round.fills[operand]));
    outputs = reference::Outputs(operation, inputs);
    for (const Tensor& output : outputs) elements.push_back(output.type.element);
  }

  std::vector<Accepted> Ranges() const { return reference::Expect(operation, inputs, elements, {}, {}); }

  std::string name;
  Operation operation;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<ElementType> elements;
};

void TimeReference(benchmark::State& state, const TimedLayer& layer) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(layer.Ranges());
}

void TimeComparison(benchmark::State& state, const TimedLayer& layer) {
  const std::vector<Accepted> ranges = layer.Ranges();
  for ([[maybe_unused]] auto iteration : state) {
    for (size_t i = 0; i < ranges.size(); ++i) {
      const Tensor& output = layer.outputs[i];
      const KcComparison found =
          KcCompare(ToPortable(output.type.element), output.type.count(), output.data->data(),
                    ranges[i].low->data(), ranges[i].high->data(), nullptr);
      if (found.wrong > 0) throw std::logic_error(layer.name + " is outside its own bounds");
    }
  }
}

void SaveLayer(const TimedLayer& layer, const Path& folder) {
  const auto save = [&](const char* kind, size_t index, const Tensor& tensor) {
    WriteFile(folder / layer.name / fmt::format("{}{}.npy", kind, index), FormatNpy(tensor));
  };
  for (size_t i = 0; i < layer.inputs.size(); ++i) save("input", i, layer.inputs[i]);
  const std::vector<Accepted> ranges = layer.Ranges();
  for (size_t i = 0; i < ranges.size(); ++i) {
    save("output", i, layer.outputs[i]);
    save("low", i, {layer.outputs[i].type, ranges[i].low});
    save("high", i, {layer.outputs[i].type, ranges[i].high});
  }
}

}  // namespace
}  // namespace kcheck

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    if (argc < 2) throw kcheck::InputError("usage: reference_benchmark [OPTIONS] CASE [FOLDER]");
    for (const kcheck::PlannedTest& planned : kcheck::Plan({kcheck::LoadCaseFile(argv[1], {})}, {})) {
      const kcheck::TimedLayer layer(planned);
      if (argc > 2) kcheck::SaveLayer(layer, argv[2]);
      benchmark::RegisterBenchmark(("reference/" + layer.name).c_str(), kcheck::TimeReference, layer);
      benchmark::RegisterBenchmark(("comparison/" + layer.name).c_str(), kcheck::TimeComparison, layer);
    }
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
