// A dump's case.yaml: the one failing variant, with every size worked out.
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "core/text.h"
#include "reports/dump_parts.h"

namespace kcheck {
namespace {

template <typename... Values>
YAML::Node OneLine(const Values&... values) {
  YAML::Node node(values...);
  node.SetStyle(YAML::EmitterStyle::Flow);
  return node;
}

YAML::Node BufferNode(const Dump& dump, size_t index) {
  const Buffer& buffer = dump.job.buffers[index];
  const Fill& fill = dump.job.rounds[0].fills[index];
  YAML::Node node = OneLine(YAML::NodeType::Map);
  node[std::string(Name(buffer.role))] = buffer.name;
  node["type"] = std::string(Name(buffer.type.element));

  node["shape"] = buffer.type.shape.empty() ? Shape{1} : buffer.type.shape;
  if (const auto& image = buffer.image) {
    node["image"] = std::map<std::string, bool>{
        {"normalized", image->normalized}, {"array", image->array}, {"bgra", image->bgra}};
    if (image->buffer) node["image"]["buffer"] = true;
  }
  if (!IsInput(buffer.role)) return node;
  if (fill.data) {
    node["fill"]["file"] = DataFilesOf(dump, index).input;
    return node;
  }
  node["fill"]["uniform"] = std::vector{fmt::to_string(fill.low), fmt::to_string(fill.high)};
  if (fill.step > 0) node["fill"]["step"] = fmt::to_string(fill.step);
  node["fill"]["seed"] = fill.seed;
  return node;
}

YAML::Node ArgumentNode(const Job& job, const Argument& argument, size_t position) {
  const std::string name = argument.name.empty() ? fmt::format("arg{}", position) : argument.name;
  YAML::Node node = OneLine(YAML::NodeType::Map);
  switch (argument.kind) {
    case Argument::Kind::kNull:
      return YAML::Node(YAML::NodeType::Null);
    case Argument::Kind::kBuffer:
      if (argument.size == 0) return YAML::Node(job.buffers[argument.buffer].name);
      node["buffer"] = job.buffers[argument.buffer].name;
      node["offset"] = argument.offset;
      node["size"] = argument.size;
      break;
    case Argument::Kind::kLocal:
      node["local"] = name;
      node["type"] = "uchar";
      node["shape"] = Shape{argument.size};
      break;
    case Argument::Kind::kScalar:
      node["scalar"] = name;
      if (argument.element == ElementType::kInt && argument.bytes.size() == sizeof(int32_t)) {
        node["type"] = "int";
        node["value"] = static_cast<int64_t>(KcLoad(KC_INT, argument.bytes.data(), 0));
      } else {
        const std::vector<unsigned char> bytes(argument.bytes.begin(), argument.bytes.end());
        node["bytes"] = fmt::format("{:02x}", fmt::join(bytes, ""));
      }
      break;
    case Argument::Kind::kSampler:
      node["sampler"] = name;
      node["normalized"] = argument.sampler.normalized;
      node["addressing"] = std::string(Name(argument.sampler.addressing));
      node["filter"] = argument.sampler.linear ? "linear" : "nearest";
      break;
  }
  return node;
}

YAML::Node LaunchNode(const Job& job, const Launch& launch) {
  YAML::Node node;
  if (!launch.kernel.empty()) node["kernel"] = launch.kernel;
  node["global"] = OneLine(launch.global);
  if (!launch.local.empty()) node["local"] = OneLine(launch.local);
  if (!launch.offset.empty()) node["offset"] = OneLine(launch.offset);
  node["args"] = OneLine(YAML::NodeType::Sequence);
  for (size_t i = 0; i < launch.args.size(); ++i)
    node["args"].push_back(ArgumentNode(job, launch.args[i], i));
  return node;
}

}  // namespace

std::string DumpCase(const Dump& dump) {
  const Job& job = dump.job;
  YAML::Node test;
  test["name"] = dump.result.test;
  test["source"] = "kernel.cl";
  if (!job.options.empty()) test["options"] = job.options;
  test["timeout"] = fmt::to_string(job.timeout);
  if (job.build_only()) {
    test["launch"] = false;
    if (job.launches.size() == 1 && !job.launches[0].kernel.empty()) test["kernel"] = job.launches[0].kernel;
  } else {
    for (size_t i = 0; i < job.buffers.size(); ++i) test["buffers"].push_back(BufferNode(dump, i));
    for (const Launch& launch : job.launches) test["launches"].push_back(LaunchNode(job, launch));
    for (size_t i = 0; dump.compared && i < job.buffers.size(); ++i) {
      const DataFiles files = DataFilesOf(dump, i);
      if (!files.low.empty())
        test["reference"]["ranges"][job.buffers[i].name] = OneLine(std::vector{files.low, files.high});
    }
  }

  YAML::Node file;
  file["format"] = 1;
  if (dump.on_profile) file["devices"] = OneLine(std::vector<std::string>{"device.yaml"});
  if (dump.profile.platform == "Oclgrind") file["devices"] = OneLine(std::vector<std::string>{"oclgrind"});
  file["tests"].push_back(test);
  return "# The failing variant, for `kcheck run case.yaml`. Its params and knobs are at the top of "
         "kernel.cl.\n" +
         YAML::Dump(file) + "\n";
}

}  // namespace kcheck
