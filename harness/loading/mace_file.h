// MACE's deployment files. Every fault is an InputError that starts with file:line.
#pragma once

#include <string>
#include <vector>

#include "core/expression.h"
#include "core/files.h"
#include "core/tensor.h"
#include "harness/loading/yaml.h"

namespace kcheck {

// An input or an output as the file declares it.
struct DeployedTensor {
  Location where;  // Of its name.
  Location shape_where;
  std::string name;
  Shape shape;
  bool channels_last = false;  // It has four axes, in the order NHWC.
  bool format_stated = false;
  std::optional<ElementType> element;
  bool bfloat16 = false;  // `element` is then float, and a file may hold only the upper half of each.
  std::optional<std::pair<double, double>> range;
  Path data;  // Its values for validation, in the declared order.
};

struct DeployedGraph {
  std::string name;
  Location where;  // Of the model's path.
  Path model;
  std::string sha256;
  std::vector<DeployedTensor> inputs;
  std::vector<DeployedTensor> outputs;
  Bindings schedule;        // The generator's knobs that the runtime's settings stand for.
  std::string unsupported;  // A setting whose kernels the generator cannot make.
};

struct Deployment {
  std::vector<DeployedGraph> graphs;
  std::vector<std::string> notes;
};

bool IsDeployment(const Yaml& document);
Deployment LoadDeployment(const Path& path);

}  // namespace kcheck
