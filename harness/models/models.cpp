#include "harness/models/models.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/available_memory.h"
#include "core/npy.h"
#include "core/text.h"
#include "harness/loading/mace_file.h"
#include "harness/models/chain.h"
#include "reference/reference.h"

namespace kcheck {
namespace {

using importers::Declaration;
using importers::Graph;

constexpr uintmax_t kMaxDeploymentBytes = 1 << 20;

bool IsOnnx(const Path& path) { return Lowercase(path.extension().string()) == ".onnx"; }

int64_t RoomForWeights() { return AvailableMemory() / 2; }

struct ModelPart {
  Location where;
  std::string prefix;  // For its tests' names.
  Bindings params;
  Network network;
};

void AddModelTests(ModelPart part, const Bindings& settings, ImportedModel& model) {
  Network& network = part.network;
  for (const auto& [name, value] : settings) network.schedule[name] = value;
  std::vector<Test> tests;
  const auto add_unsupported = [&](const std::string& name, const std::string& reason) {
    tests.push_back({.where = part.where, .name = name, .unsupported = reason});
  };
  int64_t kernels = 0;
  int64_t distinct = 0;
  for (Layer& layer : network.layers) {
    if (!layer.unsupported.empty()) {
      add_unsupported(layer.name, layer.unsupported);
    } else if (layer.inputs) {
      ++distinct;
      tests.push_back(LayerTest(layer, *layer.inputs, network.schedule, part.where));
    }
    kernels += layer.has_kernel() ? 1 : 0;
    layer.inputs.reset();
  }
  // Then kcheck has misread the model, or the files are another model's: either way the verdict is in doubt.
  std::erase_if(network.stored, [&](const auto& stored) {
    const auto output = network.outputs.find(stored.first);
    if (output == network.outputs.end()) return true;
    const auto difference =
        DifferenceFromStored(Printable(stored.first), output->second, stored.second, network.is_coarse());
    if (difference) {
      add_unsupported("stored " + SafeFileName(stored.first),
                      "the reference does not give the stored output: " + *difference);
      tests.back().has_bad_reference = true;
    }
    return difference.has_value();
  });
  for (const auto& [name, tensor] : network.outputs) model.outputs[part.prefix + name] = tensor;
  if (distinct < kernels) {
    model.notes.push_back(fmt::format("{}{}: {} of {} are distinct; the others run in the chain", part.prefix,
                                      part.where.file, distinct, Counted(kernels, "layer")));
  }
  if (kernels > 1 || (kernels == 1 && !network.stored.empty()))
    tests.push_back(ChainTest(std::move(network), part.where));
  for (Test& test : tests) {
    test.name = part.prefix + test.name;
    test.space.params = part.params;
    model.tests.tests.push_back(std::move(test));
  }
}

// What --set calls a dynamic size.
std::string SizeName(const Declaration& input, size_t axis) {
  std::string name = (*input.shape)[axis].name;
  if (name.empty() || name == "?" || name == "None") name = fmt::format("{}_{}", input.name, axis);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return IsIdentifier(name) ? name : "_" + name;
}

Shape InputShape(const Declaration& input, const Bindings& settings, Bindings& params,
                 std::vector<std::string>& notes) {
  if (!input.shape) throw InputError(fmt::format("the input '{}' declares no shape", Printable(input.name)));
  Shape shape;
  std::string missing;
  for (size_t axis = 0; axis < input.shape->size(); ++axis) {
    shape.push_back((*input.shape)[axis].size.value_or(1));
    if ((*input.shape)[axis].size) continue;
    const std::string name = SizeName(input, axis);
    if (const auto setting = settings.find(name); setting != settings.end()) {
      const auto* size = std::get_if<int64_t>(&setting->second);
      if (size == nullptr || *size < 1)
        throw InputError(fmt::format("--set {} must be a whole number from 1", name));
      params[name] = shape.back() = *size;
    } else if (axis == 0 && params.try_emplace(name, int64_t{1}).second) {
      notes.push_back(fmt::format("the batch size was taken as 1; --set {}=N changes it", name));
    } else if (!params.contains(name)) {
      missing += fmt::format(" --set {}=N", name);
    }
  }
  if (!missing.empty())
    throw InputError(
        fmt::format("the input '{}' has dynamic sizes; give them with{}", Printable(input.name), missing));
  return shape;
}

// ONNX's tests and its model zoo keep an example beside each model. It is used only where all of it fits.
std::optional<std::vector<NetworkInput>> ExampleInputs(const Graph& graph, const Path& folder,
                                                       const Bindings& settings, Bindings& params) {
  std::vector<NetworkInput> inputs;
  Bindings sizes;
  for (const Declaration& input : graph.inputs) {
    const Path file = folder / fmt::format("input_{}.pb", inputs.size());
    if (!std::filesystem::exists(file)) return std::nullopt;
    const std::optional<Tensor>& values =
        inputs
            .emplace_back(
                NetworkInput{input.name, input.element ? importers::ReadOnnxTensor(file) : std::nullopt})
            .values;
    if (!input.element) continue;
    if (!values || values->type.element != input.element ||
        (input.shape && input.shape->size() != values->type.shape.size()))
      return std::nullopt;
    for (size_t axis = 0; input.shape && axis < input.shape->size(); ++axis) {
      const Value size = values->type.shape[axis];
      const std::optional<int64_t> fixed = (*input.shape)[axis].size;
      const auto setting = settings.find(SizeName(input, axis));
      if (fixed ? size != Value(*fixed) : setting != settings.end() && setting->second != size)
        return std::nullopt;
      if (!fixed) sizes[SizeName(input, axis)] = size;
    }
  }
  params = sizes;
  return inputs;
}

ModelPart TraceOnnx(const Path& path, const Bindings& settings, std::vector<std::string>& notes) {
  const Graph graph = importers::ReadOnnx(path, RoomForWeights());
  const Path example = path.parent_path() / "test_data_set_0";
  ModelPart part = {{path.string()}};
  if (const auto inputs = ExampleInputs(graph, example, settings, part.params);
      inputs && std::filesystem::is_directory(example)) {
    part.network = Trace(graph, *inputs);
    for (size_t i = 0; i < graph.outputs.size(); ++i) {
      const Path file = example / fmt::format("output_{}.pb", i);
      if (!part.network.outputs.contains(graph.outputs[i]) || !std::filesystem::exists(file)) continue;
      if (const auto stored = importers::ReadOnnxTensor(file))
        part.network.stored[graph.outputs[i]] = *stored;
    }
    notes.push_back(fmt::format("the inputs are those in {}", example.string()));
    return part;
  }
  std::vector<NetworkInput> inputs;
  for (const Declaration& input : graph.inputs) {
    inputs.push_back({input.name, std::nullopt, true});
    if (!input.element) continue;
    const bool pixels = input.element == ElementType::kUchar && !input.is_bool;
    inputs.back().values =
        Invent(input.name, {*input.element, InputShape(input, settings, part.params, notes)},
               pixels ? std::optional(std::pair(0.0, 255.0)) : std::nullopt);
  }
  part.network = Trace(graph, inputs);
  return part;
}

Shape ChannelsFirst(const Shape& shape) { return {shape[0], shape[3], shape[1], shape[2]}; }
Shape ShapeInModel(const DeployedTensor& tensor) {
  return tensor.channels_last ? ChannelsFirst(tensor.shape) : tensor.shape;
}

// The model's sizes; -1 is any.
void RequireDeclaredShape(const DeployedTensor& tensor, const std::string& side, const Shape& actual) {
  const auto fits = [&](const Shape& shape) {
    return std::ranges::equal(shape, actual,
                              [](int64_t size, int64_t wanted) { return wanted < 0 || size == wanted; });
  };
  if (fits(ShapeInModel(tensor))) return;
  const std::string layout = tensor.shape.size() != 4 ? ""
                             : !tensor.channels_last  ? " in NCHW"
                             : tensor.format_stated   ? " in NHWC"
                                                      : " in NHWC, MACE's default";
  std::string message = fmt::format(
      "the {} '{}' is declared as {}{}, but the model has {}{}", side, tensor.name, ToString(tensor.shape),
      layout, ReplaceAll(ToString(actual), "-1", "?"), actual.size() == 4 ? " in NCHW" : "");
  if (tensor.shape.size() == 4 && fits(tensor.channels_last ? tensor.shape : ChannelsFirst(tensor.shape))) {
    message += fmt::format("; the sizes are right, so set `{}_data_formats: [{}]`", side,
                           tensor.channels_last ? "NCHW" : "NHWC");
  }
  throw InputError(tensor.shape_where, message);
}

// In the declared type, or as the float32 that a narrower type was made from.
Tensor BareNumbers(const DeployedTensor& tensor, std::string bytes) {
  TensorType type = {tensor.element.value_or(ElementType::kFloat), tensor.shape};
  if (SizeOf(type.element) < 4 && std::ssize(bytes) == 4 * type.count()) type.element = ElementType::kFloat;
  if (!tensor.bfloat16 || std::ssize(bytes) != 2 * type.count()) return {type, MakeBlob(std::move(bytes))};
  std::string floats(2 * bytes.size(), '\0');
  for (size_t i = 0; i < bytes.size(); i += 2) floats.replace(2 * i + 2, 2, bytes, i, 2);
  return {type, MakeBlob(std::move(floats))};
}

// MACE's are bare numbers; .npy is taken too.
Tensor ReadValidationData(const DeployedTensor& tensor, ElementType element) {
  return At(tensor.where, [&] {
    std::string bytes = ReadFile(tensor.data, importers::kMaxModelBytes);
    Tensor values = bytes.starts_with("\x93NUMPY") ? ParseNpy(bytes) : BareNumbers(tensor, std::move(bytes));
    if (values.type.count() != ElementCount(tensor.shape) ||
        std::ssize(*values.data) != values.type.bytes()) {
      throw InputError(fmt::format("{} does not hold the {} elements of '{}'", tensor.data.string(),
                                   ToString(tensor.shape), tensor.name));
    }
    values = FromDoubles({element, tensor.shape}, ToDoubles(values));
    if (!tensor.channels_last) return values;
    return reference::Outputs({"transpose", {{"perm", Shape{0, 3, 1, 2}}}, {values.type}}, {values})[0];
  });
}

// A deployment may start and end anywhere in the model.
void KeepDeployedNodes(Graph& graph, const DeployedGraph& deployed) {
  std::set<std::string> known;
  for (const Declaration& input : graph.inputs) known.insert(input.name);
  for (const importers::Node& node : graph.nodes) known.insert(node.outputs.begin(), node.outputs.end());
  std::set<std::string> needed;
  std::set<std::string> supplied;
  for (const auto* tensors : {&deployed.inputs, &deployed.outputs}) {
    for (const DeployedTensor& tensor : *tensors) {
      std::vector<std::string> ends =
          tensors == &deployed.outputs ? graph.outputs : std::vector<std::string>();
      for (size_t i = 0; tensors == &deployed.inputs && i < graph.inputs.size(); ++i)
        ends.push_back(graph.inputs[i].name);
      if (!known.contains(tensor.name))
        throw InputError(tensor.where, Printable(UnknownName("tensor", tensor.name, ends)));
      (tensors == &deployed.inputs ? supplied : needed).insert(tensor.name);
    }
  }
  graph.outputs.assign(needed.begin(), needed.end());
  std::vector<importers::Node> kept;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (std::string& output : node->outputs) {
      if (supplied.contains(output)) output.clear();
    }
    if (std::ranges::none_of(node->outputs, [&](const std::string& output) {
          return !output.empty() && needed.contains(output);
        }))
      continue;
    needed.insert(node->inputs.begin(), node->inputs.end());
    kept.push_back(std::move(*node));
  }
  graph.nodes.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  for (const Declaration& input : graph.inputs) {
    if (needed.contains(input.name) && !supplied.contains(input.name)) {
      throw InputError(deployed.inputs[0].where,
                       fmt::format("the outputs also need the model's input '{}'", Printable(input.name)));
    }
  }
}

NetworkInput DeployedInput(const Graph& graph, const DeployedTensor& tensor) {
  ElementType element = tensor.element.value_or(ElementType::kFloat);
  if (const auto input = std::ranges::find(graph.inputs, tensor.name, &Declaration::name);
      input != graph.inputs.end()) {
    if (!input->element) return {tensor.name};
    // MACE quantises the input of a float model to uint8 or int16.
    const bool is_quantized = !IsFloat(element) && SizeOf(element) < 4;
    if (tensor.element && !is_quantized && IsFloat(element) != IsFloat(*input->element)) {
      throw InputError(tensor.where, fmt::format("the input '{}' is declared as {}, but the model has {}",
                                                 tensor.name, Name(element), Name(*input->element)));
    }
    element = *input->element;
    Shape sizes;
    for (const importers::Dimension& axis : input->shape.value_or(std::vector<importers::Dimension>()))
      sizes.push_back(axis.size.value_or(-1));
    if (input->shape) RequireDeclaredShape(tensor, "input", sizes);
  }
  if (!tensor.data.empty()) return {tensor.name, ReadValidationData(tensor, element)};
  std::optional<std::pair<double, double>> range = tensor.range;
  if (element == ElementType::kUchar && tensor.element == element) {
    const auto [low, high] = range.value_or(std::pair(0.0, 255.0));
    range = {std::clamp(low, 0.0, 255.0), std::clamp(high, 0.0, 255.0)};
  }
  return {tensor.name, Invent(tensor.name, {element, ShapeInModel(tensor)}, range), true};
}

Network TraceDeployed(const DeployedGraph& deployed) {
  Graph graph = [&] {
    try {
      return importers::ReadOnnx(deployed.model, RoomForWeights(), deployed.sha256);
    } catch (const InputError& error) {
      throw InputError(deployed.where, error.what());
    }
  }();
  KeepDeployedNodes(graph, deployed);
  std::vector<NetworkInput> inputs;
  inputs.reserve(deployed.inputs.size());
  for (const DeployedTensor& tensor : deployed.inputs) inputs.push_back(DeployedInput(graph, tensor));
  Network network = Trace(graph, inputs);
  for (const DeployedTensor& tensor : deployed.outputs) {
    if (const auto shape = network.output_shapes.find(tensor.name); shape != network.output_shapes.end())
      RequireDeclaredShape(tensor, "output", shape->second);
    const auto output = network.outputs.find(tensor.name);
    if (output != network.outputs.end() && !tensor.data.empty() &&
        std::ranges::none_of(inputs, &NetworkInput::invented)) {
      network.stored[tensor.name] = ReadValidationData(tensor, output->second.type.element);
      network.stored_as_bfloat16 |= tensor.bfloat16;
    }
  }
  network.schedule = deployed.schedule;
  if (!deployed.unsupported.empty())
    network.layers.push_back({.name = "quantize:", .unsupported = deployed.unsupported});
  return network;
}

}  // namespace

bool IsModel(const Path& path) {
  if (IsOnnx(path)) return true;
  if (std::ranges::count(SplitWords(".tflite .pb .h5 .pt .pth .safetensors .caffemodel .params"),
                         Lowercase(path.extension().string())) > 0)
    throw InputError({path.string()}, "kcheck reads models only as .onnx files; export this one to ONNX");
  // A pipe can be read only once, and a large case file should be parsed only once.
  std::error_code error;
  if (std::filesystem::file_size(path, error) > kMaxDeploymentBytes || error) return false;
  return Contains(At({path.string()}, [&] { return ReadTextFile(path); }), "models") &&
         IsDeployment(Yaml::Load(path));
}

ImportedModel LoadModel(const Path& path, const Bindings& settings) {
  ImportedModel model;
  if (IsOnnx(path)) {
    At({path.string()}, [&] { AddModelTests(TraceOnnx(path, settings, model.notes), settings, model); });
    return model;
  }
  const Deployment deployment = LoadDeployment(path);
  model.notes = deployment.notes;
  for (const DeployedGraph& graph : deployment.graphs) {
    const std::string prefix = deployment.graphs.size() > 1 ? graph.name + "/" : "";
    At(graph.where, [&] { AddModelTests({graph.where, prefix, {}, TraceDeployed(graph)}, settings, model); });
  }
  return model;
}

}  // namespace kcheck
