// Runs the built kcheck in a scratch folder, as a user would.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/process.h"
#include "core/text.h"
#include "reports/results_file.h"

namespace kcheck {

inline constexpr const char* kKcheck = KCHECK_BINARY_DIR "/kcheck";

struct Ran {
  int status = 0;
  std::string output, errors;
  std::vector<Result> results;

  // "pass", or "fail wrong-result", for each result in order.
  std::vector<std::string> Verdicts() const {
    std::vector<std::string> verdicts;
    for (const Result& result : results) {
      verdicts.emplace_back(Name(result.verdict.status));
      if (result.verdict.cause) verdicts.back().append(" ").append(Name(*result.verdict.cause));
    }
    return verdicts;
  }
};

class ScratchRun : public testing::Test {
 protected:
  Path At(const Path& name) const { return scratch_.path() / name; }
  void Write(const Path& name, std::string_view text) const { WriteFile(At(name), text); }
  std::string Read(const Path& name) const { return ReadFile(At(name), kMaxTensorBytes); }

  // The tests of one program share a build cache, which is never the user's.
  Command InScratch(std::vector<std::string> argv, const Path& folder = {}) const {
    static const TemporaryFolder cache;
    Command command{std::move(argv), At(folder), environment_};
    command.environment.try_emplace("XDG_CACHE_HOME", cache.path());
    return command;
  }

  // The results are those in `out`, where the arguments make it write any.
  Ran Kcheck(std::vector<std::string> arguments, const Path& out = "kcheck-out") const {
    arguments.insert(arguments.begin(), kKcheck);
    const Finished finished = RunToEnd(InScratch(std::move(arguments)), 600);
    Ran ran{finished.exit.signal != 0 ? -finished.exit.signal : finished.exit.code, finished.output,
            finished.errors};
    if (std::filesystem::exists(At(out / "results.json")))
      ran.results = ReadResults(At(out / "results.json")).results;
    return ran;
  }

  Ran RunCase(std::string_view yaml, std::vector<std::string> options = {"--device", "cpu"}) const {
    Write("case.yaml", yaml);
    options.insert(options.begin(), {"run", "case.yaml"});
    return Kcheck(std::move(options));
  }

  std::map<std::string, std::string> environment_;

 private:
  TemporaryFolder scratch_;
};

}  // namespace kcheck
