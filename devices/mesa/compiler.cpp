#include "devices/mesa/compiler.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <map>
#include <memory>
#include <mutex>

#include "core/text.h"
#include "devices/build_cache.h"
#include "devices/compilers/clang.h"
#include "devices/mesa/trees.h"

namespace kcheck::mesa {
namespace {

constexpr size_t kKeptLogLines = 200;
constexpr std::string_view kRefused = "kcheck-refused\n";

// False where the compiler ended, or ran out of time, before its zero byte.
bool ReadUntilIdle(Child& server, Deadline deadline, std::string& printed) {
  for (char next = 0; server.Read(&next, 1, deadline) == Child::Io::kDone; printed.push_back(next)) {
    if (next == '\0') return true;
  }
  return false;
}

class ServerPool {
 public:
  // Null where there is none.
  std::unique_ptr<Child> Take(const std::string& gpu) {
    const std::lock_guard lock(mutex_);
    const auto found = idle_.find(gpu);
    return found == idle_.end() ? nullptr : std::move(idle_.extract(found).mapped());
  }

  void Keep(const std::string& gpu, std::unique_ptr<Child> server) {
    const std::lock_guard lock(mutex_);
    idle_.emplace(gpu, std::move(server));
  }

 private:
  std::mutex mutex_;
  std::multimap<std::string, std::unique_ptr<Child>> idle_;
};

Command ServerCommand(const std::string& gpu) {
  Command command = CommandFor(gpu);
  // A cached kernel prints no figures, and without no_variants most print two sets.
  command.environment.insert({{"MESA_SHADER_CACHE_DISABLE", "true"},
                              {"RUSTICL_DEBUG", "no_variants"},
                              {"MIDGARD_MESA_DEBUG", "shaderdb"},
                              {"BIFROST_MESA_DEBUG", "shaderdb"},
                              {"V3D_DEBUG", "shaderdb"},
                              {"IR3_SHADER_DEBUG", "cs"}});
  return command;
}

// It has `errors` only where the compiler did not start.
Finished AskServer(const std::string& gpu, const std::string& source, const std::string& options,
                   Deadline deadline) {
  static ServerPool pool;
  Finished answer{.exit = {.code = 1}};
  std::unique_ptr<Child> server = pool.Take(gpu);
  if (!server) {
    server = std::make_unique<Child>(ServerCommand(gpu));
    if (std::string printed; !ReadUntilIdle(*server, deadline, printed)) {
      const Exit exit = server->Wait(deadline);
      answer.errors =
          fmt::format("Mesa's compiler {} at its start\n{}{}", Describe(exit), printed, server->TakeErrors());
      return answer;
    }
  }
  server->Write(fmt::format("{} {}\n{}{}", options.size(), source.size(), options, source), deadline);
  if (ReadUntilIdle(*server, deadline, answer.output)) {
    pool.Keep(gpu, std::move(server));
    if (!answer.output.ends_with(kRefused)) answer.exit = {};
  } else if (const Exit exit = server->Wait(deadline); !exit.ok()) {
    answer.exit = exit;
  }
  return answer;
}

struct Counts {
  int64_t registers = 0;
  std::optional<int64_t> spills;
};

std::optional<Counts> CountsIn(const re2::StringPiece& line) {
  static const RE2 kSummary(R"( shader: .*spills:fills|CL prog .* full,)"),
      kRegisters(R"((\d+) (?:registers|max-temps|full,))"), kSpills(R"((\d+):\d+ spills:fills)");
  Counts counts;
  if (!RE2::PartialMatch(line, kSummary) || !RE2::PartialMatch(line, kRegisters, &counts.registers))
    return std::nullopt;
  if (int64_t spills = 0; RE2::PartialMatch(line, kSpills, &spills)) counts.spills = spills;
  return counts;
}

}  // namespace

Build ReadAnswer(std::string_view printed, const Exit& exit) {
  static const RE2 kKernel(R"(kcheck-kernel (\w+) (\d+) (\d+) (\d+))"),
      kComplaint(R"((?i)error|assert|panick|unhandled|unknown instr|unimplemented|failed)"),
      kShim(R"(Unknown DRM|uncaught target signal)");
  const bool refused = printed.ends_with(kRefused);
  std::vector<KernelFigures> kernels;
  std::vector<Counts> counts;
  std::vector<std::string> log;
  for (const std::string_view text : SplitLines(printed)) {
    const re2::StringPiece line(text.data(), text.size());
    if (KernelFigures kernel;
        RE2::FullMatch(line, kKernel, &kernel.kernel, &kernel.max_work_group_size.emplace(),
                       &kernel.private_bytes.emplace(), &kernel.local_bytes.emplace())) {
      kernels.push_back(std::move(kernel));
    } else if (const std::optional<Counts> found = CountsIn(line)) {
      counts.push_back(*found);
    } else if (!text.empty() && text != "kcheck-refused" && log.size() < kKeptLogLines &&
               (refused || RE2::PartialMatch(line, kComplaint)) && !RE2::PartialMatch(line, kShim)) {
      log.emplace_back(text);  // The rest is Adreno's machine code.
    }
  }
  Build build{AsBuildOutcome("Mesa", refused ? Exit{.code = 1} : exit, Join(log, "\n"))};
  for (size_t i = 0; i < kernels.size(); ++i) {
    KernelFigures& kernel = kernels[i];
    std::string note = kernel.kernel + ": ";
    // The counts carry no name, and come in the kernels' order.
    if (counts.size() == kernels.size()) {
      kernel.registers = counts[i].registers;
      note += Counted(counts[i].registers, "register") + ", ";
      if (const std::optional<int64_t> spills = counts[i].spills) note += Counted(*spills, "spill") + ", ";
    }
    build.notes.push_back(note + fmt::format("{} bytes of private and {} of local memory",
                                             WithCommas(kernel.private_bytes.value_or(0)),
                                             WithCommas(kernel.local_bytes.value_or(0))));
  }
  build.outcome.kernels = std::move(kernels);
  return build;
}

Build Compile(const std::string& gpu, const std::string& source, const std::string& options, double seconds) {
  const Finished answer =
      BuildCache::RecallOrRun(fmt::format("Mesa {} {}", Version(gpu), gpu), source, options,
                              [&] { return AskServer(gpu, source, options, After(seconds)); });
  if (!answer.errors.empty()) return {{.end = Outcome::End::kLost, .log = answer.errors}};
  return ReadAnswer(answer.output, answer.exit);
}

}  // namespace kcheck::mesa
