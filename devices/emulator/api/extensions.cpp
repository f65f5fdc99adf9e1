#include "devices/emulator/api/extensions.h"

#include "core/features.h"
#include "devices/emulator/api/lacks.h"

namespace kcheck::emulator::api {
namespace {

const std::vector<const Extension*>& ListedExtensions() {
  static const auto* listed = [] {
    auto* rows = new std::vector<const Extension*>();
    for (const Extension& extension : ExtensionTable()) {
      if (Board::Get().Has(extension.name)) rows->push_back(&extension);
    }
    return rows;
  }();
  return *listed;
}

bool Covers(const ExtensionCode& row, Place place, uint64_t code) {
  return row.place == place && code >= row.first && code <= row.last;
}

const ExtensionCode* FindExtensionCode(Place place, uint64_t code) {
  for (const Extension* extension : ListedExtensions()) {
    for (const ExtensionCode& row : extension->codes) {
      if (!Covers(row, place, code)) continue;
      if (!row.works) RefuseLacking(std::string(extension->name));
      return &row;
    }
  }
  return nullptr;
}

}  // namespace

cl_version VersionOf(std::string_view extension) {
  const auto& given = Board::Get().profile().extension_versions;
  if (const auto found = given.find(std::string(extension)); found != given.end()) {
    if (const std::optional<uint32_t> version = ExtensionVersion(found->second)) return *version;
  }
  const auto row = std::ranges::find(ExtensionTable(), extension, &Extension::name);
  return row != ExtensionTable().end() ? row->version : Extension().version;
}

std::vector<cl_name_version> WithVersions(const std::vector<std::string>& extensions) {
  std::vector<cl_name_version> list(extensions.size());
  for (size_t i = 0; i < list.size(); ++i) {
    list[i].version = VersionOf(extensions[i]);
    extensions[i].copy(list[i].name, sizeof list[i].name - 1);
  }
  return list;
}

void RequireExtension(std::string_view extension) {
  Require(Board::Get().Has(extension), CL_INVALID_OPERATION, "the board does not have {}", extension);
}

void* FindExtensionFunction(std::string_view name) {
  void* address = nullptr;
  for (const Extension* extension : ListedExtensions()) {
    for (const ExtensionFunction& function : extension->functions) {
      if (function.name == name && VersionOf(extension->name) >= function.since) address = function.address;
    }
  }
  return address;
}

void RefuseFunction(std::string_view name) {
  std::string_view unlisted = "its extension";
  for (const Extension& extension : ExtensionTable()) {
    if (std::ranges::count(extension.functions, name, &ExtensionFunction::name) == 0) continue;
    if (Board::Get().Has(extension.name)) RefuseLacking(std::string(extension.name));
    unlisted = extension.name;
  }
  throw Refusal{CL_INVALID_OPERATION, fmt::format("the board does not have {}", unlisted)};
}

Answers ExtensionAnswers(Answers (*Extension::*part)(const Board&)) {
  Answers answers;
  for (const Extension* extension : ListedExtensions()) {
    if (extension->*part != nullptr) answers.merge((extension->*part)(Board::Get()));
  }
  return answers;
}

bool ExtensionDefines(Place place, uint64_t code) { return FindExtensionCode(place, code) != nullptr; }

cl_bitfield ExtensionFlags(Place place, cl_bitfield flags) {
  cl_bitfield defined = 0;
  for (; flags != 0; flags &= flags - 1) {
    const cl_bitfield lowest = flags & ~(flags - 1);
    if (ExtensionDefines(place, lowest)) defined |= lowest;
  }
  return defined;
}

void RequireExtensionProperty(Place place, uint64_t name, uint64_t value, cl_int code) {
  if (const ExtensionCode* row = FindExtensionCode(place, name)) {
    return Require(row->values.empty() || std::ranges::count(row->values, value) > 0, code,
                   "property {:#x} cannot have the value {:#x}", name, value);
  }
  for (const Extension& extension : ExtensionTable()) {
    Require(std::ranges::none_of(extension.codes, [&](const auto& row) { return Covers(row, place, name); }),
            code, "property {:#x} is of {}, which the board does not have", name, extension.name);
  }
  throw Refusal{code, fmt::format("the board has no property {:#x}", name)};
}

}  // namespace kcheck::emulator::api
