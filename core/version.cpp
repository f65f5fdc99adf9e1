#include "core/version.h"

#include "core/error.h"
#include "core/process.h"

namespace kcheck {

std::string_view Version() { return KCHECK_VERSION; }

std::filesystem::path CompanionPath(std::string_view name) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  if (std::filesystem::exists(folder / name)) return folder / name;
  return folder.parent_path() / "libexec" / "kcheck" / name;
}

std::filesystem::path FindClang() {
  static const std::optional<Path> kClang = FindOnPath("clang-22");
  if (!kClang) throw ToolError("this needs clang-22: apt install clang-22");
  return *kClang;
}

}  // namespace kcheck
