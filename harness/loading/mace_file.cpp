#include "harness/loading/mace_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/text.h"

namespace kcheck {
namespace {

// Those that kcheck reads, then those that only concern MACE's own build and validation.
const std::vector<std::string>& MaceKeys() {
  static const std::vector<std::string> keys = SplitWords(
      "platform model_file_path model_sha256_checksum subgraphs runtime data_type winograd cl_mem_type "
      "quantize "
      "input_tensors input_shapes input_data_formats input_data_types input_ranges validation_inputs_data "
      "output_tensors output_shapes output_data_formats output_data_types validation_outputs_data "
      "weight_file_path weight_sha256_checksum check_tensors check_shapes input_aliases output_aliases order "
      "backend "
      "validation_threshold accuracy_validation_script limit_opencl_kernel_time opencl_queue_window_size "
      "obfuscate "
      "nnlib_graph_mode quantize_schema quantize_large_weights quantize_range_file quantize_stat "
      "change_concat_ranges "
      "graph_optimize_options docker_image_tag dockerfile_path dockerfile_sha256_checksum");
  return keys;
}

// MACE ignores a key that it does not know, so a misspelt one is worth a word but is no error.
void NoteUnknownKeys(const Yaml& map, Deployment& deployment) {
  for (const Yaml::Entry& entry : map.Entries()) {
    if (std::ranges::count(MaceKeys(), entry.key) > 0) continue;
    const std::string unknown = UnknownName("key", entry.key, MaceKeys());
    deployment.notes.push_back(
        fmt::format("{}:{}: ignored the {}", entry.where.file, entry.where.line,
                    Contains(unknown, "did you mean") ? unknown : unknown.substr(0, unknown.find(';'))));
  }
}

std::optional<Yaml> Stated(const Yaml& map, std::string_view key) {
  const std::optional<Yaml> value = map.Find(key);
  return value && !value->IsNull() ? value : std::nullopt;
}

std::string Setting(const Yaml& map, std::string_view key, const std::vector<std::string>& choices) {
  const std::optional<Yaml> value = Stated(map, key);
  return choices[value ? value->OneOf(key, choices) : 0];
}

bool IsUrl(const Yaml& value) { return Contains(value.Text(), "://"); }

// MACE starts from the folder that it is run in, and puts environment variables in for ${NAME}.
Path LocalFile(const Yaml& value, const Path& folder) {
  std::string text = value.Text();
  for (size_t start = 0;
       (start = text.find("${", start)) != std::string::npos && text.find('}', start) != std::string::npos;) {
    const std::string name = text.substr(start + 2, text.find('}', start) - start - 2);
    const char* setting = std::getenv(name.c_str());
    if (setting == nullptr) value.Fail(fmt::format("the environment variable {} is not set", name));
    text.replace(start, name.size() + 3, setting);
    start += std::string_view(setting).size();
  }
  for (const Path& file : {folder / text, Path(text)}) {
    if (std::error_code ignored; std::filesystem::exists(file, ignored)) return file.lexically_normal();
  }
  value.Fail(fmt::format("there is no file '{}', beside this one or in the current folder", text));
}

// "1,224,224,3"
std::vector<double> CommaNumbers(const Yaml& value) {
  std::vector<double> numbers;
  for (const std::string& word : SplitWords(ReplaceAll(value.Text(), ",", " "))) {
    char* end = nullptr;
    numbers.push_back(std::strtod(word.c_str(), &end));
    if (*end != '\0' || !std::isfinite(numbers.back())) value.FailAsNot("numbers with commas between them");
  }
  return numbers;
}

Shape ReadDeployedShape(const Yaml& value) {
  Shape shape;
  for (const double size : CommaNumbers(value)) {
    if (size < 1 || size > kMaxTensorBytes || size != std::floor(size))
      value.FailAsNot("whole numbers from 1, as in 1,224,224,3");
    shape.push_back(static_cast<int64_t>(size));
  }
  At(value.where(), [&] { return ElementCount(shape); });
  return shape;
}

// `side` is "input" or "output".
std::vector<DeployedTensor> ReadDeployedTensors(const Yaml& graph, const std::string& side,
                                                const Path& folder, Deployment& deployment) {
  const std::vector<Yaml> names = graph.Get(side + "_tensors").Items();
  if (names.empty()) graph.Get(side + "_tensors").Fail("it names no tensor");
  graph.Get(side + "_shapes");
  const auto entry = [&](const std::string& key, size_t index, bool shared) -> std::optional<Yaml> {
    const std::optional<Yaml> list = graph.Find(key);
    const std::vector<Yaml> items = list ? list->Items() : std::vector<Yaml>();
    if (items.empty() && !key.ends_with("_shapes")) return std::nullopt;
    if (items.size() != names.size() && !(shared && items.size() == 1)) {
      list->Fail(fmt::format("'{}' has {}, but there {} {}", key, Counted(std::ssize(items), "item"),
                             names.size() == 1 ? "is" : "are", Counted(std::ssize(names), side + " tensor")));
    }
    return items[std::min(index, items.size() - 1)];
  };
  std::vector<DeployedTensor> tensors;
  for (size_t i = 0; i < names.size(); ++i) {
    const Yaml shape = *entry(side + "_shapes", i, false);
    DeployedTensor& tensor = tensors.emplace_back(
        DeployedTensor{names[i].where(), shape.where(), names[i].Text(), ReadDeployedShape(shape)});
    const std::optional<Yaml> format = entry(side + "_data_formats", i, true);
    tensor.format_stated = format.has_value();
    tensor.channels_last = (!format || format->OneOf("data format", {"NHWC", "NCHW", "NONE", "OIHW"}) == 0) &&
                           tensor.shape.size() == 4;
    if (const auto type = entry(side + "_data_types", i, true)) {
      constexpr std::array kTypes = {ElementType::kFloat, ElementType::kInt,   ElementType::kHalf,
                                     ElementType::kUchar, ElementType::kShort, ElementType::kFloat};
      const size_t choice =
          type->OneOf("data type", {"float32", "int32", "float16", "uint8", "int16", "bfloat16"});
      tensor.element = kTypes[choice];
      tensor.bfloat16 = choice + 1 == kTypes.size();
    }
    if (const auto range = entry(side + "_ranges", i, true)) {
      const std::vector<double> ends = CommaNumbers(*range);
      if (ends.size() != 2 || ends[0] > ends[1] || std::max(-ends[0], ends[1]) > 1e30)
        range->FailAsNot("a low and a high end, as in -1.0,1.0");
      tensor.range = {ends[0], ends[1]};
    }
    if (const auto data = entry("validation_" + side + "s_data", i, false); data && IsUrl(*data)) {
      deployment.notes.push_back(
          fmt::format("{}:{}: this URL was not used; download the file and give its path", data->where().file,
                      data->where().line));
    } else if (data) {
      tensor.data = LocalFile(*data, folder);
    }
  }
  return tensors;
}

void ReadRuntime(const Yaml& settings, DeployedGraph& graph, Deployment& deployment) {
  const std::string runtime = Setting(
      settings, "runtime", {"gpu", "cpu+gpu", "cpu_gpu", "cpu", "dsp", "hexagon", "hta", "htp", "apu"});
  const std::optional<Yaml> quantize = Stated(settings, "quantize");
  if (quantize && quantize->Boolean())
    graph.unsupported = "quantized kernels are not generated; the layers were checked in float";
  if (!runtime.ends_with("gpu")) {
    deployment.notes.push_back(fmt::format(
        "{}: MACE runs no OpenCL with `runtime: {}`; its layers were checked as plain float kernels",
        graph.name, runtime));
    return;
  }
  // With cpu+gpu, MACE takes any other type as its default.
  const std::optional<Yaml> type = Stated(settings, "data_type");
  const bool half = runtime == "gpu"
                        ? Setting(settings, "data_type", {"fp16_fp32", "fp32_fp32"}) == "fp16_fp32"
                        : !type || Lowercase(type->Text()) != "fp32_fp32";
  graph.schedule["PRECISION"] = half ? "half_storage" : "float";
  graph.schedule["LAYOUT"] =
      Setting(settings, "cl_mem_type", {"image", "buffer"}) == "image" ? "image" : "nhwc";
  graph.schedule["WINOGRAD"] = ParseValue(Setting(settings, "winograd", {"0", "2", "4"}));
}

DeployedGraph ReadDeployedGraph(const std::string& name, const Yaml& settings, const Path& folder,
                                Deployment& deployment) {
  const Yaml platform = settings.Get("platform");
  if (Lowercase(platform.Text()) != "onnx") {
    platform.Fail(
        fmt::format("the platform is {:.40}, and kcheck reads only ONNX. Convert the model (tf2onnx, "
                    "torch.onnx.export) and set "
                    "`platform: onnx`, or check MACE's own kernels with `kcheck capture -- mace_run ...`",
                    platform.Text()));
  }
  const Yaml model = settings.Get("model_file_path");
  if (IsUrl(model))
    model.Fail(
        "kcheck downloads nothing: fetch the model from this URL, and give its path as 'model_file_path'");
  DeployedGraph graph = {.name = name, .where = model.where(), .model = LocalFile(model, folder)};
  if (const auto checksum = Stated(settings, "model_sha256_checksum")) graph.sha256 = checksum->Text();
  graph.inputs = ReadDeployedTensors(settings, "input", folder, deployment);
  graph.outputs = ReadDeployedTensors(settings, "output", folder, deployment);
  ReadRuntime(settings, graph, deployment);
  return graph;
}

}  // namespace

bool IsDeployment(const Yaml& document) {
  return document.IsMap() && document.Has("models") && !document.Has("tests");
}

Deployment LoadDeployment(const Path& path) {
  const Yaml models = Yaml::Load(path).Get("models");
  Deployment deployment;
  for (const auto& [name, where, model] : models.Entries()) {
    NoteUnknownKeys(model, deployment);
    // Older files list their subgraphs, newer ones name them, and the tensors may also stand in the model
    // itself.
    std::vector<std::pair<std::string, Yaml>> parts;
    if (const std::optional<Yaml> subgraphs = Stated(model, "subgraphs"); subgraphs && subgraphs->IsMap()) {
      for (const Yaml::Entry& entry : subgraphs->Entries()) parts.emplace_back(entry.key, entry.value);
    } else if (subgraphs) {
      for (const Yaml& item : subgraphs->Items()) parts.emplace_back(std::to_string(parts.size() + 1), item);
    }
    if (parts.empty())
      deployment.graphs.push_back(ReadDeployedGraph(name, model, path.parent_path(), deployment));
    std::vector<Yaml::Entry> shared = model.Entries();
    std::erase_if(shared, [](const Yaml::Entry& entry) {
      return entry.key.starts_with("input_") || entry.key.starts_with("output_");
    });
    for (const auto& [part_name, part] : parts) {
      NoteUnknownKeys(part, deployment);
      const bool alone = parts.size() == 1;
      if (!alone)
        std::erase_if(shared, [](const Yaml::Entry& entry) { return entry.key.starts_with("validation_"); });
      deployment.graphs.push_back(ReadDeployedGraph(alone ? name : fmt::format("{}/{}", name, part_name),
                                                    part.Inheriting(alone ? model.Entries() : shared),
                                                    path.parent_path(), deployment));
    }
  }
  if (deployment.graphs.empty()) models.Fail("'models' is empty");
  return deployment;
}

}  // namespace kcheck
