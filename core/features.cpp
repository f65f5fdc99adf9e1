#include "core/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/build_options.h"
#include "core/text.h"

namespace kcheck {

std::optional<bool> HasExtension(const Profile& board, std::string_view extension) {
  const auto listed = [&](const std::optional<std::vector<std::string>>& names) {
    return names && std::count(names->begin(), names->end(), extension) > 0;
  };
  if (listed(board.extensions)) return true;
  if (board.lacks ? listed(board.lacks) : board.extensions.has_value()) return false;
  return std::nullopt;
}

std::optional<bool> HasLong(const Profile& board) {
  if (HasExtension(board, "cles_khr_int64") == true || board.address_bits == 64) return true;
  return board.is_embedded() ? HasExtension(board, "cles_khr_int64") : true;
}

int VersionNumber(std::string_view text) {
  const size_t dot = text.find('.');
  const auto digit = [&](size_t at) { return at < text.size() && std::isdigit(text[at] & 0xff) != 0; };
  if (dot == std::string_view::npos || !digit(dot - 1) || !digit(dot + 1)) return 0;
  return (text[dot - 1] - '0') * 100 + (text[dot + 1] - '0') * 10;
}

std::optional<uint32_t> ExtensionVersion(std::string_view text) {
  uint32_t version = 0;
  const std::string dotted = std::string(text) + '.';
  const char *at = dotted.data(), *const end = at + dotted.size();
  for (const int bits : {10, 10, 12}) {
    uint32_t part = 0;
    const auto [next, error] = std::from_chars(at, end, part);
    if (error != std::errc() || *next != '.' || part >> bits != 0) return std::nullopt;
    version = version << bits | part;
    at = next + 1;
  }
  return at == end ? std::optional(version) : std::nullopt;
}

int RequestedLanguage(std::string_view options) {
  int version = 0;
  for (const std::string& option : SplitOptions(options)) {
    if (option.starts_with("-cl-std=")) version = VersionNumber(option);
  }
  return version;
}

std::string ClangExtensions(const Profile& board, int language, bool unknown_are_present) {
  const bool open = unknown_are_present && !HasExtension(board, "").has_value();
  std::string switches = open ? "-cl-ext=+all" : "-cl-ext=-all";
  const auto add = [&](const std::optional<std::vector<std::string>>& names, bool present) {
    for (const std::string& name : names.value_or(std::vector<std::string>{})) {
      if (IsIdentifier(name)) switches += (present ? ",+" : ",-") + name;
    }
  };
  // OpenCL C 2.0 has these. In 3.0 they are optional, and no list of extensions tells of them.
  if (language == 200 || (unknown_are_present && !board.opencl_c_features)) {
    add(SplitWords(
            "__opencl_c_generic_address_space __opencl_c_program_scope_global_variables "
            "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_read_write_images "
            "__opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices __opencl_c_pipes "
            "__opencl_c_device_enqueue __opencl_c_work_group_collective_functions"),
        true);
  }
  if (unknown_are_present && !board.opencl_c_features) switches += ",+__opencl_c_subgroups";
  add(board.opencl_c_features, true);
  add(open ? board.lacks : board.extensions, !open);
  // Clang insists that these features agree with their extensions.
  for (const std::string name : {"fp64", "3d_image_writes"}) {
    switches += (HasExtension(board, "cl_khr_" + name).value_or(open) ? ",+" : ",-") + ("__opencl_c_" + name);
  }
  return switches + ",+__opencl_c_images";
}

std::string FeatureMacros(const Profile& board, const std::vector<std::string>& others) {
  std::string lines;
  const auto set = [&](std::string_view name, int value) {
    if (!IsIdentifier(name)) return;
    lines += fmt::format("#undef {}\n", name);
    if (value != 0) lines += fmt::format("#define {} {}\n", name, value);
  };
  for (const std::string& name : others) {
    if (HasExtension(board, name) != true) set(name, 0);
  }
  for (const std::string& name : board.extensions.value_or(std::vector<std::string>{})) set(name, 1);
  if (HasExtension(board, "cl_khr_fp64") != true) set("__opencl_c_fp64", 0);
  if (HasLong(board) != true) set("__opencl_c_int64", 0);
  set("__OPENCL_VERSION__", VersionNumber(board.version) != 0 ? VersionNumber(board.version) : 120);
  set("__IMAGE_SUPPORT__", board.image_support == 0 ? 0 : 1);
  if (board.image_support == 0) set("__opencl_c_images", 0);
  set("__EMBEDDED_PROFILE__", board.is_embedded() ? 1 : 0);
  return lines + "#line 1 \"kernel.cl\"\n";
}

}  // namespace kcheck
