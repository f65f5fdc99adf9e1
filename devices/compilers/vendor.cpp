#include "devices/compilers/vendor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/build_options.h"
#include "core/features.h"
#include "core/text.h"
#include "devices/compilers/clang.h"
#include "devices/mesa/compiler.h"
#include "devices/mesa/trees.h"

namespace kcheck {
namespace {

std::optional<Path> FirstThatExists(const std::vector<Path>& paths) {
  for (const Path& path : paths) {
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) return path;
  }
  return std::nullopt;
}

std::optional<Path> FindPtxas() {
  if (auto found = FindOnPath("ptxas")) return found;
  const char* cuda = std::getenv("CUDA_HOME");
  return FirstThatExists({Path(cuda != nullptr ? cuda : "/usr/local/cuda") / "bin/ptxas"});
}

// OpenCL's built-in functions, as bitcode.
std::optional<Path> FindLibclc(const OfflineCompiler& compiler) {
  const char* file = compiler.tool == "ptxas" ? "nvptx64--nvidiacl.bc" : "amdgcn-amd-amdhsa.bc";
  return FirstThatExists({CompanionPath("clc") / file});
}

Finished RunClangWithLibclc(const Job& job, const Profile& board, const OfflineCompiler& compiler,
                            std::vector<std::string> target) {
  target.insert(target.end(),
                {"-S", "-Xclang", "-mlink-builtin-bitcode", "-Xclang", FindLibclc(compiler).value_or("")});
  return RunClang(job, board, Features::kKnown, target);
}

VendorBuild BuildWithPtxas(const Job& job, const Profile& board, const OfflineCompiler& compiler) {
  // PTX for the oldest of them assembles for every later GPU.
  const Finished ptx =
      RunClangWithLibclc(job, board, compiler, {"-target", "nvptx64--nvidiacl", "-march=sm_50"});
  if (!ptx.exit.ok()) return {.obstacle = "clang cannot turn this source into PTX"};
  const TemporaryFolder folder;
  WriteFile(folder.path() / "kernel.ptx", ptx.output);
  Command command{.argv = {FindPtxas().value_or("ptxas"), "-v", "kernel.ptx", "-arch=" + compiler.target},
                  .folder = folder.path()};
  Finished done = RunToEnd(command, kOfflineBuildSeconds);
  const bool own_target = !Contains(done.errors, "is not defined for option 'gpu-name'");
  if (!own_target) {  // CUDA 13 dropped all before sm_75, and builds for that by default.
    command.argv.pop_back();
    done = RunToEnd(command, kOfflineBuildSeconds);
  }
  if (Contains(done.errors, "Unresolved extern function") ||
      Contains(done.errors, "ptxas kernel.ptx, line")) {
    return {
        .obstacle =
            "it uses a built-in function that clang and libclc lack for NVIDIA, so ptxas cannot judge it"};
  }
  return {AsBuildOutcome("ptxas", done.exit, done.errors), own_target};
}

VendorBuild BuildForAmdgcn(const Job& job, const Profile& board, const OfflineCompiler& compiler) {
  const Finished done =
      RunClangWithLibclc(job, board, compiler,
                         {"-target", "amdgcn-amd-amdhsa", "-mcpu=" + compiler.target, "-nogpulib",
                          "-Rpass-analysis=kernel-resource-usage", "-fno-caret-diagnostics"});
  if (Contains(done.errors, "invalid target ID"))
    return {.obstacle = "clang has no target " + compiler.target};
  std::string log;
  for (const std::string_view line : SplitLines(done.errors)) {
    if (!Contains(line, "could not determine the original source location")) log.append(line).push_back('\n');
  }
  return {AsBuildOutcome("clang", done.exit, log)};
}

std::vector<std::string> CommandOf(const OfflineCompiler& compiler) {
  if (compiler.tool != "ocloc") return compiler.command;
  return {"ocloc",         "compile",  "-file",     "${SOURCE}", "-device",
          compiler.target, "-out_dir", "${OUTPUT}", "-options",  " ${OPTIONS}"};
}

VendorBuild BuildWithCommand(const Job& job, const OfflineCompiler& compiler,
                             std::vector<std::string> kernels) {
  const std::vector<std::string> pattern = CommandOf(compiler);
  const TemporaryFolder folder;
  WriteFile(folder.path() / "kernel.cl", job.source);
  if (!Contains(Join(pattern, " "), "${KERNEL}") || kernels.empty()) kernels = {""};
  std::string log;
  Exit exit;
  for (const std::string& kernel : kernels) {
    Command command{.folder = compiler.tool.empty() ? Path(compiler.folder) : folder.path()};
    for (std::string word : pattern) {
      if (word == "${OPTIONS}") {
        for (std::string& option : SplitOptions(job.options)) command.argv.push_back(std::move(option));
        continue;
      }
      word = ReplaceAll(word, "${SOURCE}", (folder.path() / "kernel.cl").string());
      word = ReplaceAll(word, "${OUTPUT}", (folder.path() / "output").string());
      command.argv.push_back(ReplaceAll(ReplaceAll(word, "${KERNEL}", kernel), "${OPTIONS}", job.options));
    }
    const Finished done = RunToEnd(command, kOfflineBuildSeconds);
    if (!kernel.empty()) log += fmt::format("kernel: {}\n", kernel);
    log += ReplaceAll(done.output + done.errors, folder.path().string() + "/", "") + "\n";
    exit = done.exit;
    if (!exit.ok()) break;
  }
  // As a wrapper script ends when the compiler that it ran has died, or was not there to run.
  if (exit.code > 128 && exit.code < 160) exit = {.signal = exit.code - 128};
  Outcome outcome = AsBuildOutcome(Path(pattern[0]).filename(), exit, log);
  if (exit.code == 126 || exit.code == 127) {
    outcome = {.end = Outcome::End::kLost, .log = "the compiler could not start: " + log};
  }
  return {outcome};
}

}  // namespace

std::optional<std::string> MissingPart(const OfflineCompiler& compiler) {
  if (compiler.tool == "mesa") return mesa::WhyMissing(compiler.target);
  if (compiler.tool == "ptxas" && !FindPtxas()) {
    return "ptxas is not installed: get conda-forge's cuda-nvcc-tools or NVIDIA's CUDA toolkit, and put it "
           "on PATH";
  }
  if (compiler.tool == "ptxas" || compiler.tool == "amdgcn") {
    return FindLibclc(compiler)
               ? std::nullopt
               : std::optional<std::string>("libclc is missing from kcheck's files: install kcheck again");
  }
  const std::string program = CommandOf(compiler)[0];
  if (Contains(program, "/") ? FirstThatExists({Path(compiler.folder) / program}) : FindOnPath(program)) {
    return std::nullopt;
  }
  const std::string advice = compiler.tool == "ocloc" ? "apt install intel-opencl-icd" : compiler.install;
  return fmt::format("{} is not installed: {}", program, advice.empty() ? "put it on PATH" : advice);
}

std::vector<Path> CompilerFiles(const Profile& board) {
  std::vector<Path> files = {FindClang()};
  const bool is_mesa = board.compiler && board.compiler->tool == "mesa";
  if (const std::string gpu = is_mesa ? board.compiler->target : board.registers_from; !gpu.empty()) {
    if (const std::optional<Path> version = mesa::VersionFile(gpu)) files.push_back(*version);
  }
  if (!board.compiler || is_mesa) return files;
  const OfflineCompiler& compiler = *board.compiler;
  std::vector<std::optional<Path>> found;
  if (compiler.tool == "ptxas") found.push_back(FindPtxas());
  if (compiler.tool == "ptxas" || compiler.tool == "amdgcn") found.push_back(FindLibclc(compiler));
  for (const std::string& word : CommandOf(compiler))
    found.push_back(found.empty() && !Contains(word, "/") ? FindOnPath(word)
                                                          : FirstThatExists({Path(compiler.folder) / word}));
  for (const std::optional<Path>& file : found) {
    if (file) files.push_back(*file);
  }
  return files;
}

VendorBuild BuildWithVendor(const Job& job, const Profile& board, const std::vector<std::string>& kernels) {
  const OfflineCompiler compiler = board.compiler.value_or(OfflineCompiler{});
  if (compiler.tool == "ptxas") return BuildWithPtxas(job, board, compiler);
  if (compiler.tool == "amdgcn") return BuildForAmdgcn(job, board, compiler);
  if (compiler.tool != "mesa") return BuildWithCommand(job, compiler, kernels);
  mesa::Build build = mesa::Compile(compiler.target, job.source, job.options, kOfflineBuildSeconds);
  return {.outcome = std::move(build.outcome), .notes = std::move(build.notes)};
}

}  // namespace kcheck
