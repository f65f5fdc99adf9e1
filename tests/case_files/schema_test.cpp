// Keeps docs/case.schema.json in step with the loader.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/process.h"
#include "harness/loading/case_keys.h"
#include "tests/case_files/case_folder.h"

namespace kcheck {
namespace {

using case_keys::Keys;
using testing::UnorderedElementsAreArray;

constexpr const char* kSchemaPath = KCHECK_SOURCE_DIR "/docs/case.schema.json";

nlohmann::json Schema() { return nlohmann::json::parse(ReadTextFile(kSchemaPath)); }

Keys PropertiesOf(const nlohmann::json& object) {
  Keys keys;
  for (const auto& property : object.at("properties").items()) keys.push_back(property.key());
  return keys;
}

template <typename Enum>
void ExpectChoices(const char* definition) {
  constexpr auto kNames = NamesOf(Enum{});
  EXPECT_EQ(Schema()["definitions"][definition]["enum"].get<Keys>(), Keys(kNames.begin(), kNames.end()));
}

Finished Validate(const std::string& text) {
  const char* script =
      "import json, sys, jsonschema, yaml\n"
      "jsonschema.validate(yaml.safe_load(sys.stdin), json.load(open(sys.argv[1])))";
  return RunToEnd({{"/usr/bin/python3", "-c", script, kSchemaPath}}, 300, text);
}

TEST(CaseSchema, HasTheLoadersKeys) {
  Keys references = case_keys::Union({case_keys::kReferenceKinds, case_keys::kReferenceKernel});
  std::erase(references, "op");
  const std::map<std::string, Keys> maps = {
      {"test", case_keys::kTest},       {"requires", case_keys::kRequires},
      {"expect", case_keys::kExpect},   {"tolerance", case_keys::kTolerance},
      {"launch", case_keys::kLaunch},   {"buffer", case_keys::Union({case_keys::kRoles, case_keys::kBuffer})},
      {"input", case_keys::kInput},     {"local", case_keys::kLocal},
      {"scalar", case_keys::kScalar},   {"sub_buffer", case_keys::kSubBuffer},
      {"sampler", case_keys::kSampler}, {"fill_map", case_keys::kFill},
      {"image", case_keys::kImage},     {"other_reference", references}};
  const nlohmann::json schema = Schema();
  EXPECT_THAT(PropertiesOf(schema), UnorderedElementsAreArray(case_keys::kFile));
  for (const auto& [name, keys] : maps) {
    EXPECT_THAT(PropertiesOf(schema["definitions"].at(name)), UnorderedElementsAreArray(keys)) << name;
  }
}

TEST(CaseSchema, HasTheLoadersChoices) {
  ExpectChoices<Status>("status");
  ExpectChoices<Cause>("cause");
  ExpectChoices<Addressing>("addressing");
}

TEST(CaseSchema, AcceptsEveryKeyAndRefusesAMisspeltOne) {
  const Finished good = Validate(EveryKey());
  EXPECT_TRUE(good.exit.ok()) << good.errors;
  EXPECT_THAT(Validate(ReplaceAll(EveryKey(), "seed:", "sead:")).errors,
              testing::HasSubstr("ValidationError"));
}

}  // namespace
}  // namespace kcheck
