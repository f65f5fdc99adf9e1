#include "core/version.h"

#include "core/error.h"

namespace kcheck {

std::string_view Version() { return KCHECK_VERSION; }

std::filesystem::path CompanionPath(std::string_view name) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  if (std::filesystem::exists(folder / name)) return folder / name;
  return folder.parent_path() / "libexec" / "kcheck" / name;
}

std::filesystem::path FindClang() {
  std::filesystem::path clang = CompanionPath("kcheck-clang");
  if (!std::filesystem::exists(clang)) throw ToolError(clang.string() + " is missing: install kcheck again");
  return clang;
}

}  // namespace kcheck
