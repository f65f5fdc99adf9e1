#include "devices/compilers/clang.h"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "core/build_options.h"
#include "core/error.h"
#include "core/features.h"
#include "core/text.h"
#include "core/version.h"
#include "devices/build_cache.h"
#include "devices/front_end/parameter_json.h"

namespace kcheck {
namespace {

KernelFigures FiguresFromJson(const nlohmann::json& needs) {
  KernelFigures figures{.kernel = needs.at("name"),
                        .local_bytes = needs.at("local").get<int64_t>(),
                        .required_local = needs.at("required").get<Shape>(),
                        .parameter_bytes = 0,
                        .constant_bytes = needs.at("constant").get<int64_t>()};
  for (const nlohmann::json& array : needs.at("arrays")) {
    figures.local_arrays.push_back({array.at("text"), array.at("bytes"), array.at("line")});
  }
  const auto& parameters =
      figures.parameters.emplace(needs.at("parameters").get<std::vector<KernelParameter>>());
  for (size_t i = 0; i < parameters.size(); ++i) {
    *figures.parameter_bytes += static_cast<int64_t>(parameters[i].size);
    if (parameters[i].space == AddressSpace::kConstant) figures.constant_args.push_back(static_cast<int>(i));
  }
  std::stable_sort(figures.local_arrays.begin(), figures.local_arrays.end(),
                   [](const LocalArray& a, const LocalArray& b) { return a.bytes > b.bytes; });
  return figures;
}

// Runs one of kcheck's own tools. `job` is the one whose source it compiles, if any.
Finished RunTool(const Command& command, double seconds, const std::string& input, const Job& job = {}) {
  std::error_code absent;
  const auto built = std::filesystem::last_write_time(command.argv[0], absent).time_since_epoch().count();
  return BuildCache::RecallOrRun(fmt::format("{} {} {}", built, Hash(input), fmt::join(command.argv, "\n")),
                                 job.source, job.options, [&] { return RunToEnd(command, seconds, input); });
}

// It lets a compiler make other code of the same source.
bool AllowsOtherCode(std::string_view option) {
  constexpr auto kOptions = std::to_array<std::string_view>(
      {"-cl-denorms-are-zero", "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-opt-disable", "-cl-mad-enable",
       "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only"});
  return std::ranges::count(kOptions, option) > 0;
}

bool PassesABufferTwice(const Launch& launch) {
  std::set<int> seen;
  return std::ranges::any_of(launch.args, [&](const Argument& argument) {
    return argument.kind == Argument::Kind::kBuffer && !seen.insert(argument.buffer).second;
  });
}

// As kcheck-inspect takes them.
std::string LaunchesAsJson(const Job& job) {
  constexpr size_t kMostLaunches = 128;  // One word of a command line holds 128 KiB.
  nlohmann::json launches = nlohmann::json::array();
  for (const Launch& launch : job.launches) {
    if (launch.global.empty() || launches.size() == kMostLaunches) break;
    nlohmann::json scalars = nlohmann::json::array(), buffers = nlohmann::json::array();
    for (const Argument& argument : launch.args) {
      uint64_t bits = 0;
      argument.bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits);
      scalars.push_back(argument.kind == Argument::Kind::kScalar ? nlohmann::json(bits) : nullptr);
      buffers.push_back(argument.kind == Argument::Kind::kBuffer
                            ? nlohmann::json{argument.buffer, argument.offset}
                            : nlohmann::json());
    }
    launches.push_back({{"kernel", launch.kernel},
                        {"global", launch.global},
                        {"local", launch.local},
                        {"scalars", scalars},
                        {"buffers", buffers}});
  }
  return launches.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::vector<std::string> StandardOptions(std::string_view options) {
  std::vector<std::string> words = SplitOptions(options);
  std::erase_if(words,
                [](const std::string& word) { return !ChangesMeaning(word) && !AllowsOtherCode(word); });
  return words;
}

Finished RunClang(const Job& job, const Profile& board, Features features,
                  const std::vector<std::string>& target) {
  const Dialect dialect = DialectOf(board, features, job.options);
  Command command{
      .argv = {FindClang(), "-x", "cl", "-cl-no-stdinc", "-O2", "-fno-crash-diagnostics", "-o", "-"},
      .environment = {{"LLVM_DISABLE_SYMBOLIZATION", "1"}}};
  std::vector<std::string>& words = command.argv;
  for (const std::string& argument : dialect.arguments) words.insert(words.end(), {"-Xclang", argument});
  std::ranges::copy_if(SplitOptions(job.options), std::back_inserter(words), AllowsOtherCode);
  words.insert(words.end(), target.begin(), target.end());
  if (std::ranges::none_of(target, [](const std::string& word) { return word.starts_with("-W"); }))
    words.emplace_back("-w");
  words.emplace_back("-");
  const bool declares = std::ranges::count(target, "-cl-no-stdinc") == 0;
  const std::string input = fmt::format("{}{}# 1 \"{}\"\n{}", dialect.macros,
                                        declares ? dialect.declarations : "", kMainFile, job.source);
  Finished finished = RunTool(command, kOfflineBuildSeconds, input, job);
  // The driver catches its front end's death, and exits as a shell would.
  if (finished.exit.code > 1)
    finished.exit = {.signal = finished.exit.code > 128 ? finished.exit.code - 128 : SIGABRT};
  return finished;
}

Outcome AsBuildOutcome(const std::string& compiler, const Exit& exit, std::string log) {
  using End = Outcome::End;
  Outcome outcome{
      .phase = Phase::kBuild, .call = compiler, .signal = exit.signal, .build_log = std::move(log)};
  if (!exit.ok())
    outcome.end = exit.timed_out ? End::kTimedOut : exit.signal != 0 ? End::kDied : End::kRefused;
  if (outcome.end == End::kRefused) outcome.code = CL_BUILD_PROGRAM_FAILURE;
  return outcome;
}

Inspection InspectSource(const Job& job, const Profile& board, Features features) {
  // With 32-bit addresses, every 64-bit integer is the source's own.
  const bool narrow = board.address_bits == 32 || HasLong(board) != true;
  const Finished built = RunClang(job, board, features,
                                  {"-target", narrow ? "spir" : "spir64", "--remarks", "-g", "-c",
                                   "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
  // With warnings off, a build that succeeds prints only remarks.
  Inspection inspection{.outcome = AsBuildOutcome("clang", built.exit, built.exit.ok() ? "" : built.errors)};
  if (!built.exit.ok()) return inspection;

  // Without them, one cached answer serves every size.
  const bool launches_matter =
      board.watchdog_milliseconds || std::ranges::any_of(job.launches, PassesABufferTwice);
  const Finished read = RunTool(
      {.argv = {CompanionPath("kcheck-inspect"), "needs", launches_matter ? LaunchesAsJson(job) : "[]"}},
      kOfflineBuildSeconds, built.output);
  if (!read.exit.ok()) {
    inspection.outcome.end = Outcome::End::kLost;
    inspection.outcome.log = fmt::format("kcheck-inspect {}: {}", Describe(read.exit), read.errors);
    return inspection;
  }
  const nlohmann::json report = nlohmann::json::parse(read.output);
  for (const nlohmann::json& needs : report.at("kernels")) {
    inspection.outcome.kernels.push_back(FiguresFromJson(needs));
  }
  if (HasLong(board) != true && !report.at("first_long").is_null()) {
    inspection.first_long = report.at("first_long").get<int>();
  }
  inspection.remarks = built.errors + report.at("remarks").get<std::string>();
  if (!board.watchdog_milliseconds) return inspection;
  for (const nlohmann::json& work : report.at("work"))
    inspection.work.push_back({work.at("longest"), work.at("each")});
  return inspection;
}

std::map<std::string, AllocatedRegisters> AllocateRegisters(const Job& job, const Profile& board) {
  constexpr double kAllocatorSeconds = 60;
  // A source must take the board's paths, not those that it has for AMD.
  const Finished built =
      RunClang(job, board, Features::kPossible,
               {"-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-U__AMD__", "-U__AMDGCN__",
                "-U__AMDGPU__", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
  std::map<std::string, AllocatedRegisters> kernels;
  if (!built.exit.ok()) return kernels;
  const Finished read =
      RunTool({.argv = {CompanionPath("kcheck-inspect"), "registers"}}, kAllocatorSeconds, built.output);
  if (!read.exit.ok()) return kernels;
  const nlohmann::json report = nlohmann::json::parse(read.output);
  for (const auto& [kernel, counts] : report.items()) {
    if (counts.size() == 2) kernels[kernel] = {counts.at("own"), counts.at("shared")};
  }
  return kernels;
}

}  // namespace kcheck
