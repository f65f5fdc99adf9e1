#include "devices/farm/companions.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <cstring>

#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "core/version.h"
#include "devices/build_cache.h"

namespace kcheck {
namespace {

constexpr double kAndroidBuildSeconds = 3600;

Path ToolchainOf(const Path& ndk) { return ndk / "build" / "cmake" / "android.toolchain.cmake"; }

// Named after this machine's worker and recorder, so that another kcheck does not take files whose messages
// it would misread.
Path AndroidCacheFolder(const std::string& arch) {
  static const std::string kBuild = [] {
    std::string hashes;
    for (const char* name : {"kcheck-worker", "kcheck-record", "libkcheck-standin.so"})
      hashes += Hash(ReadFile(CompanionPath(name), INT64_MAX));
    return fmt::format("{}-{}", Version(), Hash(hashes).substr(0, 16));
  }();
  const Path cache = BuildCache::DefaultFolder();
  if (cache.empty()) throw ToolError("set HOME or XDG_CACHE_HOME: the files for Android go in the cache");
  return cache / "boards" / kBuild / arch;
}

void RunBuildStep(const std::vector<std::string>& words) {
  const Finished finished = RunToEnd({.argv = words, .output_is_log = true}, kAndroidBuildSeconds);
  if (finished.exit.ok()) return;
  throw ToolError(fmt::format("the build for Android failed: cmake {}\n{}", Describe(finished.exit),
                              Printable(Excerpt(finished.errors, 4000))));
}

}  // namespace

std::vector<std::string> AndroidAbis() { return {"arm64-v8a", "armeabi-v7a", "x86_64"}; }

Path CompanionFor(const std::string& arch, const std::string& name) {
  const Path folder = CompanionPath("kcheck-worker").parent_path();
  Path crossed = folder / "boards" / arch / name;
  if (IsAndroid(arch)) {
    for (const Path& built : {AndroidCacheFolder(arch) / name, crossed}) {
      if (std::filesystem::exists(built)) return built;
    }
    const std::string abi = arch.substr(arch.find('-') + 1);
    throw ToolError(
        fmt::format("there is no {} for Android yet; `kcheck ndk{}` builds it with the Android NDK", name,
                    abi == AndroidAbis()[0] ? "" : " --abi " + abi));
  }
  if (std::filesystem::exists(crossed)) return crossed;
  utsname host{};
  uname(&host);
  if (arch == host.machine) return folder / name;
  throw ToolError(fmt::format("there is no {0} for {1} at {2}; `ci/cross-build {1}` makes one", name, arch,
                              Printable(crossed.string())));
}

std::vector<std::string> RecorderFiles(const std::string& arch) {
  if (IsAndroid(arch)) return {"kcheck-record", "libkcheck-standin.so"};
  return {"kcheck-record", "libkcheck-layer.so", "libkcheck-standin.so", "libkcheck-wrapper.so",
          "libkcheck-auditor.so"};
}

Path FindNdk() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return Path(value != nullptr ? value : "");
  };
  for (const char* name : {"ANDROID_NDK_HOME", "ANDROID_NDK_ROOT", "ANDROID_NDK"}) {
    if (!variable(name).empty()) return variable(name);
  }
  const Path sdk = variable("ANDROID_HOME");
  Path newest;
  std::error_code absent;
  for (const Path& ndk : std::filesystem::directory_iterator(
           (sdk.empty() ? variable("HOME") / "Android" / "Sdk" : sdk) / "ndk", absent)) {
    if (exists(ToolchainOf(ndk), absent) && strverscmp(ndk.c_str(), newest.c_str()) > 0) newest = ndk;
  }
  return newest;
}

Path BuildForAndroid(const Path& ndk, const std::string& abi, int jobs) {
  if (std::error_code absent; !exists(ToolchainOf(ndk), absent))
    throw InputError(
        fmt::format("{} is no Android NDK: it lacks {}", Printable(ndk.string()), ToolchainOf("").string()));
  if (!FindOnPath("cmake")) throw ToolError("the build needs CMake 3.22 or later: sudo apt install cmake");
  Path folder = AndroidCacheFolder("android-" + abi);
  const TemporaryFolder work;
  const Path made = work.path() / "files";
  std::vector<std::string> configure = {"cmake",
                                        "-S",
                                        canonical(CompanionPath("board-sources") / "cmake" / "boards"),
                                        "-B",
                                        work.path(),
                                        "-DCMAKE_TOOLCHAIN_FILE=" + ToolchainOf(absolute(ndk)).string(),
                                        "-DANDROID_ABI=" + abi,
                                        "-DKCHECK_BOARD_FILES=" + made.string()};
  if (FindOnPath("ninja")) configure.emplace_back("-GNinja");
  RunBuildStep(configure);
  RunBuildStep({"cmake", "--build", work.path(), "--parallel", std::to_string(jobs)});
  // The worker last: a run that finds it finds the rest.
  std::vector<std::string> names = RecorderFiles("android-" + abi);
  names.emplace_back("kcheck-worker");
  for (const std::string& name : names) WriteFile(folder / name, ReadFile(made / name, INT64_MAX));
  return folder;
}

}  // namespace kcheck
