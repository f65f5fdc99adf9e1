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
  // One of several layers rounds to levels, so two right runs may end a level apart, and more after later
  // layers.
  bool quantizes = false;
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

// Where `actual` is not what the user's file holds, the worst element. `quantized` is for the output
// of a model whose roundings to levels may have gone the other way.
std::optional<std::string> DifferenceFromStored(const std::string& name, const Tensor& actual,
                                                const Tensor& stored, bool quantized = false);

}  // namespace kcheck
