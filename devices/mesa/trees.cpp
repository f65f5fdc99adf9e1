#include "devices/mesa/trees.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>

#include "core/embedded.h"
#include "core/error.h"
#include "core/text.h"
#include "devices/build_cache.h"

namespace kcheck {

EmbeddedFiles MesaGuestFiles();

namespace mesa {
namespace {

namespace fs = std::filesystem;

#ifdef __aarch64__
constexpr std::string_view kHostArch = "arm64";
#else
constexpr std::string_view kHostArch = "amd64";
#endif
constexpr double kFetchSeconds = 7200;

// Packages of one Debian suite and architecture, with all that they need.
struct Tree {
  std::string_view suite, arch;
  bool is_qemu = false;

  std::string name() const { return fmt::format("{}-{}", is_qemu ? "qemu" : suite, arch); }
  Path root() const { return Folder() / name(); }
  std::string triplet() const { return arch == "arm64" ? "aarch64-linux-gnu" : "x86_64-linux-gnu"; }
  Path libraries() const { return root() / "usr/lib" / triplet(); }
};
// Debian 12's own qemu hangs in V3D's driver.
constexpr Tree kQemu{"trixie", kHostArch, true};

struct Gpu {
  std::string_view name, driver, id_variable, id;
  Tree tree;
};
// Debian builds Mali's and V3D's drivers for arm64 only. Mesa 26.1's compiler for the T860 crashes on a third
// of all kernels, and 25.0 has no Adreno and prints no registers for the later Malis.
constexpr auto kGpus = std::to_array<Gpu>({
    {"mali-t860", "panfrost", "PAN_GPU_ID", "860", {"trixie", "arm64"}},
    {"mali-g52", "panfrost", "PAN_GPU_ID", "7212", {"trixie-backports", "arm64"}},
    {"mali-g610", "panfrost", "PAN_GPU_ID", "a867", {"trixie-backports", "arm64"}},
    {"v3d", "v3d", "", "", {"trixie-backports", "arm64"}},
    {"adreno-660", "freedreno", "FD_GPU_ID", "660", {"trixie-backports", kHostArch}},
    {"adreno-750", "freedreno", "FD_GPU_ID", "750", {"trixie-backports", kHostArch}},
    {kLlvmpipe, kLlvmpipe, "", "", {"trixie-backports", kHostArch}},
});

const Gpu& GpuNamed(std::string_view name) {
  const auto* found = std::ranges::find(kGpus, name, &Gpu::name);
  if (found == kGpus.end()) throw InputError(UnknownName("GPU of Mesa's", name, GpuNames()));
  return *found;
}

bool IsThere(const Path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// Debian 13's libraries need its own loader.
std::vector<std::string> Starter(const Tree& tree, const std::string& preload) {
  const Path root = tree.root(), libraries = tree.libraries();
  if (tree.arch != kHostArch)
    return {kQemu.root() / "usr/bin/qemu-aarch64", "-L", root, "-E", "LD_PRELOAD=" + preload};
  return {libraries / (tree.arch == "arm64" ? "ld-linux-aarch64.so.1" : "ld-linux-x86-64.so.2"),
          "--library-path", libraries, "--preload", preload};
}

std::string OutputOf(const Command& command, std::string_view what) {
  const Finished finished = RunToEnd(command, kFetchSeconds);
  if (!finished.exit.ok())
    throw ToolError(fmt::format("{} {}:\n{}", what, Describe(finished.exit), Trim(finished.errors)));
  return finished.output;
}

Path WorkFolder(const Tree& tree) { return Folder() / (tree.name() + ".partial"); }

std::string Fetch(const std::string& step, const Tree& tree, const std::string& mirror) {
  const Path script = WorkFolder(tree) / "fetch.sh";
  WriteFile(script, EmbeddedText(MesaGuestFiles(), "fetch.sh"));
  Command command{.argv = {"sh", script, step, WorkFolder(tree), mirror, std::string(tree.suite),
                           std::string(tree.arch)}};
  for (std::string& package : SplitWords(
           tree.is_qemu ? "qemu-user" : "mesa-opencl-icd mesa-drm-shim tcc libc6-dev opencl-c-headers"))
    command.argv.push_back(std::move(package));
  return OutputOf(command, "fetching Debian's packages");
}

// Built when it is first needed, so that a tree serves later releases of kcheck too. The compiler is the
// tree's own small one, since this machine may have none for that architecture.
Path Guest(const Tree& tree, const std::string& name, const std::vector<std::string>& linking) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const std::string_view source = EmbeddedText(MesaGuestFiles(), name + ".c");
  Path built = tree.root() / fmt::format("{}-{}", name, Hash(source).substr(0, 8));
  if (IsThere(built)) return built;
  const Path headers = tree.root() / "usr/include", own = fmt::format("{}.{}", built.string(), getpid());
  const TemporaryFolder folder;
  WriteFile(folder.path() / "guest.c", source);
  Command command{.argv = Starter(tree, "")};
  command.argv.insert(command.argv.end(), {tree.root() / "usr/bin/tcc", "-nostdinc", "-nostdlib", "-I",
                                           tree.libraries() / "tcc/include", "-I", headers, "-I",
                                           headers / tree.triplet(), "-o", own, folder.path() / "guest.c"});
  command.argv.insert(command.argv.end(), linking.begin(), linking.end());
  command.argv.push_back(tree.libraries() / "libc.so.6");
  OutputOf(command, "building Mesa's " + name);
  fs::rename(own, built);
  return built;
}

void Unpack(const Tree& tree, const std::string& mirror) {
  const Path root = WorkFolder(tree) / "root";
  fs::remove_all(root);
  fs::create_directories(root / "usr/lib");
  Fetch("unpack", tree, mirror);
  if (!tree.is_qemu) {
    fs::create_directory_symlink("usr/lib", root / "lib");
    // Mesa looks for clang's headers in ../lib/clang, from where libclang-cpp lies.
    fs::create_directory_symlink(".", root / "usr/lib/lib");
    fs::remove(root / "etc/OpenCL/vendors/mesa.icd");  // Clover, the driver that Rusticl replaced.
  }
  fs::rename(root, tree.root());
  fs::remove_all(WorkFolder(tree));
}

}  // namespace

std::vector<std::string> GpuNames() {
  std::vector<std::string> names;
  names.reserve(kGpus.size());
  for (const Gpu& gpu : kGpus) names.emplace_back(gpu.name);
  return names;
}

Path Folder() {
  const char* chosen = std::getenv("KCHECK_MESA");
  return fs::absolute(chosen != nullptr && *chosen != '\0' ? Path(chosen)
                                                           : BuildCache::DefaultFolder() / "mesa");
}

std::optional<Path> VersionFile(std::string_view gpu) {
  const Tree& tree = GpuNamed(gpu).tree;
  const bool runs = IsThere(tree.root()) && (tree.arch == kHostArch || IsThere(kQemu.root()));
  return runs ? std::optional(tree.root() / "version") : std::nullopt;
}

std::string Version(std::string_view gpu) {
  const std::string package(Trim(ReadTextFile(VersionFile(gpu).value())));
  return package.substr(0, package.find('-'));
}

std::optional<std::string> WhyMissing(std::string_view gpu) {
  if (VersionFile(gpu)) return std::nullopt;
  return fmt::format("Mesa's driver is not fetched yet: kcheck mesa {}", gpu);
}

void Install(const std::vector<std::string>& gpus, const std::string& mirror,
             const std::function<bool(int64_t)>& goes_ahead) {
  std::vector<Tree> trees;
  for (const std::string& gpu : gpus) {
    const Tree& tree = GpuNamed(gpu).tree;
    if (tree.arch != kHostArch) trees.push_back(kQemu);
    trees.push_back(tree);
  }
  // The loader and qemu split their lists of paths at these.
  if (Folder().string().find_first_of(" :,\"") != std::string::npos) {
    throw ToolError(
        fmt::format("Mesa cannot run from {}: set KCHECK_MESA to a folder with no space, colon, comma or "
                    "quote in its path",
                    Folder().string()));
  }
  fs::create_directories(Folder());
  const Descriptor lock(open(Folder().c_str(), O_RDONLY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);

  std::map<std::string, int64_t> sizes;
  int64_t bytes = 0;
  for (const Tree& tree : trees) {
    if (IsThere(tree.root()) || sizes.contains(tree.name())) continue;
    bytes += sizes[tree.name()] = std::stoll(Fetch("size", tree, mirror));
  }
  if (!goes_ahead(bytes)) return;
  for (const Tree& tree : trees) {
    if (!IsThere(tree.root())) Unpack(tree, mirror);
  }
}

Command CommandFor(std::string_view gpu, const Path& program) {
  if (const std::optional<std::string> missing = WhyMissing(gpu)) throw ToolError(*missing);
  const Gpu& chosen = GpuNamed(gpu);
  const Path root = chosen.tree.root();
  const Path libraries = chosen.tree.libraries();
  std::string preload = Guest(chosen.tree, "preload", {"-shared"});
  if (gpu != kLlvmpipe)
    preload += fmt::format(":{}/lib{}_noop_drm_shim.so", libraries.string(), chosen.driver);
  Command command{.argv = Starter(chosen.tree, preload),
                  .environment = {{"KCHECK_MESA_ROOT", root},
                                  {"OCL_ICD_VENDORS", root / "etc/OpenCL/vendors"},
                                  {"OCL_ICD_FILENAMES", ""},
                                  {"OPENCL_LAYERS", ""},
                                  {"RUSTICL_ENABLE", std::string(chosen.driver)},
                                  {"RUSTICL_FEATURES", "fp16"}}};
  command.argv.push_back(
      program.empty() ? Guest(chosen.tree, "server", {libraries / "crt1.o", libraries / "libOpenCL.so.1"})
                      : program);
  if (!chosen.id.empty()) command.environment[std::string(chosen.id_variable)] = chosen.id;
  return command;
}

}  // namespace mesa
}  // namespace kcheck
