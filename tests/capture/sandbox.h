// Runs the real kcheck on the programs in programs/, with folders and caches of its own.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/process.h"
#include "core/text.h"
#include "harness/loading/case_file.h"

namespace kcheck {

using Words = std::vector<std::string>;

inline std::string BuiltFile(const std::string& name) { return KCHECK_BINARY_DIR "/" + name; }

class CaptureSandbox : public testing::Test {
 protected:
  // One cache for the whole program keeps pocl from building the same kernel again and again.
  static const Path& Shared() {
    static const TemporaryFolder kFolder;
    return kFolder.path();
  }

  CaptureSandbox() {
    // pocl alone, whatever other drivers the machine has.
    WriteFile(Shared() / "vendors" / "pocl.icd", ReadTextFile("/etc/OpenCL/vendors/pocl.icd"));
  }

  Finished Run(const Words& argv, std::string_view input = {}) const {
    Command command{argv, working_folder_, environment_};
    command.environment["XDG_CACHE_HOME"] = Shared();
    command.environment["OCL_ICD_VENDORS"] = Shared() / "vendors";
    return RunToEnd(command, 900, input);
  }

  Finished CaptureProgram(const Words& program, const Words& options = {},
                          std::string_view input = {}) const {
    Words argv = {BuiltFile("kcheck"), "capture", "--out", out_};
    for (const Words& more : {options, {"--"}, program}) argv.insert(argv.end(), more.begin(), more.end());
    return Run(argv, input);
  }

  Finished Capture(Words scenario, const Words& options = {}, std::string_view input = {}) const {
    scenario.insert(scenario.begin(), BuiltFile("capture_scenarios"));
    return CaptureProgram(scenario, options, input);
  }

  std::vector<kcheck::Test> Tests() const { return LoadCaseFile(out_ / "case.yaml", {}).tests; }

  // By test.
  std::map<std::string, nlohmann::json> Replay(const std::string& device = "cpu") const {
    const Path results = folder_.path() / SafeFileName(device);
    const Finished run =
        Run({BuiltFile("kcheck"), "run", out_ / "case.yaml", "--device", device, "--out", results});
    EXPECT_NE(run.exit.code, 2) << run.errors;
    const nlohmann::json file = nlohmann::json::parse(ReadTextFile(results / "results.json"));
    std::map<std::string, nlohmann::json> by_test;
    for (const nlohmann::json& result : file.at("results")) by_test[result.at("test")] = result;
    return by_test;
  }

  void ExpectCheckedPasses(size_t count, const std::string& device = "cpu") const {
    const auto results = Replay(device);
    EXPECT_EQ(results.size(), count);
    for (const auto& [name, result] : results) {
      // Any order of a list that starts as zeros is accepted, and so zeros are.
      const char* numerics = name == "compact-any-order" ? "unchecked" : "checked";
      EXPECT_TRUE(result.at("status") == "pass" && result.at("numerics") == numerics) << result;
    }
  }

  TemporaryFolder folder_;
  Path out_ = folder_.path() / "the case";
  Path working_folder_ = KCHECK_SOURCE_DIR "/tests/capture/programs";
  std::map<std::string, std::string> environment_;
};

}  // namespace kcheck
