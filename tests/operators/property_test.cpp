// Random shapes and schedules of every operator, run by kcheck itself against the reference.
// KCHECK_TEST_SEED and KCHECK_TEST_ROUNDS choose another or a longer run.
#include <gtest/gtest.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/process.h"
#include "tests/operators/random/variants.h"

namespace kcheck::testing {
namespace {

int Setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : std::stoi(text);
}

TEST(Operators, RandomVariantsMatchTheReference) {
  const std::vector<RandomVariant> variants =
      RandomVariants(Setting("KCHECK_TEST_SEED", 1), Setting("KCHECK_TEST_ROUNDS", 1), false);
  const TemporaryFolder folder;
  WriteFile(folder.path() / "random.yaml", CaseText(variants));
  const Finished run = RunToEnd({.argv = {Path(KCHECK_BINARY_DIR) / "kcheck", "run", "random.yaml",
                                          "--device", "cpu", "--out", "out", "--probes", "0"},
                                 .folder = folder.path(),
                                 .environment = {{"XDG_CACHE_HOME", folder.path() / "cache"}}},
                                3600);
  ASSERT_TRUE(run.exit.ok()) << run.output << run.errors;
  const nlohmann::json results =
      nlohmann::json::parse(ReadTextFile(folder.path() / "out/results.json")).at("results");
  EXPECT_EQ(results.size(), variants.size());
  for (const nlohmann::json& result : results) {
    // A tiny random shape may have zeros or a constant for its true answer.
    const bool trivial = result.value("unchecked_because", "").starts_with("on these inputs");
    EXPECT_TRUE(result.at("status") == "pass" && (trivial || result.at("numerics") == "checked")) << result;
  }
}

}  // namespace
}  // namespace kcheck::testing
