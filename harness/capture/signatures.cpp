#include "harness/capture/signatures.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/text.h"
#include "core/version.h"
#include "devices/compilers/clang.h"
#include "devices/front_end/parameter_json.h"

namespace kcheck::capture {
namespace {

// "float4*" and "unsigned int"; nothing for a typedef or a struct.
std::optional<Layout> LayoutNamed(std::string name) {
  name = ReplaceAll(name, "unsigned ", "u");
  name = name.substr(0, name.find_first_of("* "));
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const auto element = FromName<ElementType>(name.substr(0, digits));
  for (const int lanes : {1, 2, 3, 4, 8, 16}) {
    if (element && name.substr(digits) == (lanes == 1 ? "" : std::to_string(lanes)))
      return Layout::Of(*element, lanes);
  }
  return std::nullopt;
}

// The float type that a pointer is used as, where it is used as no other.
std::optional<ElementType> FloatLane(const std::vector<std::string>& lanes) {
  const auto element = lanes.size() == 1 ? FromName<ElementType>(lanes[0]) : std::nullopt;
  return element && IsFloat(*element) ? element : std::nullopt;
}

ParameterUse ParameterFromJson(const nlohmann::json& described) {
  ParameterUse parameter{described.at("declared").get<KernelParameter>()};
  const std::optional<Layout> named = LayoutNamed(parameter.declared.base_type_name);
  Layout layout{described.at("size"), {}};
  for (const nlohmann::json& field : described.at("fields")) {
    const ElementType element =
        FromName<ElementType>(field.at(1).get<std::string>()).value_or(ElementType::kUchar);
    // Only the name tells a signed integer from an unsigned one.
    layout.fields.push_back({field.at(0), named ? named->fields[0].element : element});
  }
  if (!layout.fields.empty()) parameter.layout = layout;
  if (!described.contains("reads")) return parameter;

  const std::vector<std::string> reads = described.at("reads"), writes = described.at("writes");
  parameter.may_read = !reads.empty();
  parameter.may_write = !writes.empty();
  parameter.accumulates = described.at("accumulates");
  for (const auto* lanes : {&reads, &writes}) {
    for (const std::string& lane : *lanes) {
      const auto element = FromName<ElementType>(lane);
      if (element && (!parameter.widest_access || SizeOf(*element) > SizeOf(*parameter.widest_access)))
        parameter.widest_access = element;
    }
  }
  const auto used_as = FloatLane(writes.empty() ? reads : writes);
  const bool declared = std::any_of(layout.fields.begin(), layout.fields.end(),
                                    [&](const Field& field) { return field.element == used_as; });
  if (used_as && !declared) parameter.layout = Layout::Of(*used_as);
  return parameter;
}

}  // namespace

Layout Layout::Of(ElementType element, int lanes) {
  Layout layout{SizeOf(element) * (lanes == 3 ? 4 : lanes), {}};
  for (int lane = 0; lane < lanes; ++lane) layout.fields.push_back({lane * SizeOf(element), element});
  return layout;
}

std::optional<ElementType> Layout::Uniform() const {
  const ElementType first = fields[0].element;
  const bool same =
      std::all_of(fields.begin(), fields.end(), [&](const Field& field) { return field.element == first; });
  return same ? std::optional(first) : std::nullopt;
}

bool Layout::Padded() const {
  int64_t used = 0;
  for (const Field& field : fields) used += SizeOf(field.element);
  return used < size;
}

bool Layout::HasFloats() const {
  return std::any_of(fields.begin(), fields.end(), [](const Field& field) { return IsFloat(field.element); });
}

std::optional<std::map<std::string, Signature>> CompiledSignatures(const Path& source,
                                                                   const std::string& options,
                                                                   const Profile* board) {
  const Job job{.source = ReadTextFile(source), .options = options};
  Finished read;
  try {
    const Finished built = RunClang(job, board != nullptr ? *board : Profile(),
                                    board != nullptr ? Features::kPossible : Features::kAll,
                                    {"-target", "spir64", "-c", "-emit-llvm", "-g", "-Xclang",
                                     "-disable-llvm-passes", "-I", source.parent_path()});
    if (!built.exit.ok()) return std::nullopt;
    read = RunToEnd({.argv = {CompanionPath("kcheck-inspect"), "signatures"}}, kOfflineBuildSeconds,
                    built.output);
  } catch (const ToolError&) {
    return std::nullopt;
  }
  if (!read.exit.ok()) return std::nullopt;

  std::map<std::string, Signature> signatures;
  const nlohmann::json kernels = nlohmann::json::parse(read.output);
  for (const auto& [name, described] : kernels.items()) {
    Signature& signature = signatures[name];
    signature.depends_on_order = described.at("depends_on_order");
    for (const nlohmann::json& parameter : described.at("parameters")) {
      signature.parameters.push_back(ParameterFromJson(parameter));
    }
  }
  return signatures;
}

Signature ReportedSignature(const RecordedLaunch& launch, bool mentions_atomics) {
  Signature signature{.depends_on_order = mentions_atomics};
  for (const RecordedArgument& argument : launch.arguments) {
    const KernelParameter& declared = argument.declared;
    const bool read_only = Contains(declared.type_qualifiers, "const") ||
                           declared.space == AddressSpace::kConstant || declared.access == "read_only";
    signature.parameters.push_back({.declared = declared,
                                    .layout = LayoutNamed(declared.type_name),
                                    .may_read = declared.access != "write_only",
                                    .may_write = !read_only});
  }
  return signature;
}

}  // namespace kcheck::capture
