// A model's graph, run through the reference: its layers, with the values that reach each.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/test.h"
#include "harness/importers/lowering.h"

namespace kcheck {

using NamedTensors = std::map<std::string, Tensor>;

struct Layer {
  std::string name;
  importers::Step step;
  std::string unsupported;  // Why it has no kernel.
  // The reference's. Only the first of the layers that have one operation keeps them.
  std::optional<std::vector<Tensor>> inputs;
  Tensor host_output;  // The reference's, of a step on the host. The later layers' shapes rest on it.

  bool has_kernel() const { return unsupported.empty() && !step.on_host; }
};

struct Network {
  std::vector<Layer> layers;
  NamedTensors given;    // What layers read and no kernel writes: inputs, weights, and what fills a gap.
  NamedTensors outputs;  // The reference's; one that nothing is known of is left out.
  std::map<std::string, Shape> output_shapes;  // Known for more of them.
  NamedTensors stored;                         // What the user's own files say that the outputs are.
  Bindings schedule;                           // Knobs for each layer that has them.
  // How many values its layers round to levels. Two right runs may differ by a level in any of them.
  int64_t quantized_values = 0;
  bool stored_as_bfloat16 = false;

  // Whether right outputs may be far from the stored ones. Among a few values, hardly any lies at a tie.
  bool is_coarse() const { return quantized_values >= 1000 || stored_as_bfloat16; }
};

struct NetworkInput {
  std::string name;
  std::optional<Tensor> values;  // None where kernels do not take its type.
  bool invented = false;         // The values are random.
};

// Throws InputError, without a place, where the graph is damaged or does not fit in memory.
Network Trace(const importers::Graph& graph, const std::vector<NetworkInput>& inputs);

// Seeded values for a tensor that nothing gives. Throws InputError where it does not fit in memory.
Tensor Invent(const std::string& name, const TensorType& type,
              std::optional<std::pair<double, double>> range = {});

// The layer as an `op:` test on these values, with those knobs of `schedule` that it has.
Test LayerTest(const Layer& layer, const std::vector<Tensor>& inputs, const Bindings& schedule,
               const Location& where);

// Where `actual` is not what the user's file holds, the worst element. See Network::is_coarse.
std::optional<std::string> DifferenceFromStored(const std::string& name, const Tensor& actual,
                                                const Tensor& stored, bool coarse);

}  // namespace kcheck
