// How long the generator takes to turn an operator and a schedule into a job.
#include <benchmark/benchmark.h>

#include "kernels/generator.h"

namespace kcheck {
namespace {

void Generation(benchmark::State& state, const std::string& name, const std::vector<Shape>& shapes,
                const Bindings& changes) {
  Operation operation{name};
  for (const Shape& shape : shapes) operation.inputs.push_back({ElementType::kFloat, shape});
  Bindings schedule = changes;
  schedule.merge(kernels::SpaceOf(operation).defaults);
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(kernels::Generate(operation, schedule));
}

BENCHMARK_CAPTURE(Generation, conv, "conv", {{1, 64, 56, 56}, {64, 64, 3, 3}, {64}}, {});
BENCHMARK_CAPTURE(Generation, winograd_images, "conv", {{1, 64, 56, 56}, {64, 64, 3, 3}, {64}},
                  {{"WINOGRAD", 4}, {"LAYOUT", "image"}, {"PRECISION", "half_storage"}});
BENCHMARK_CAPTURE(Generation, dense, "dense", {{1, 512}, {1000, 512}, {1000}}, {});
BENCHMARK_CAPTURE(Generation, add, "add", {{1, 64, 56, 56}, {64, 1, 1}}, {});
BENCHMARK_CAPTURE(Generation, nms, "nms", {{1, 6132, 4}, {1, 6132}}, {});

}  // namespace
}  // namespace kcheck
