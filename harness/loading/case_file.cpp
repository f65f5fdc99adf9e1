// A case file's top level, and each test's subject, schedule space and expectations.
#include "harness/loading/case_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.h"
#include "harness/loading/case_keys.h"
#include "harness/loading/case_reader.h"

namespace kcheck {
namespace {

constexpr size_t kMostNames = 1000;
constexpr double kLongestTimeout = 7 * 24 * 3600;
constexpr int64_t kMostSourceBytes = int64_t{1} << 30;

bool Holds(const case_keys::Keys& keys, const std::string& key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

case_keys::Keys KeysFor(const std::string& subject) {
  case_keys::Keys common = case_keys::Union({{subject}, case_keys::kAnySubject});
  if (subject == "command" || subject == "unsupported") return common;
  if (subject == "op") return case_keys::Union({common, case_keys::kAnyKernel, case_keys::kBuiltIn});
  return case_keys::Union({common, case_keys::kAnyKernel, case_keys::kLaunch, case_keys::kOwnKernel});
}

// The test's own keys, and those of `defaults` that apply to its subject.
std::pair<Yaml, std::string> WithDefaults(const Yaml& own, const Yaml& defaults) {
  own.AllowKeys(case_keys::kTest);
  const bool has_subject = std::any_of(case_keys::kSubjects.begin(), case_keys::kSubjects.end(),
                                       [&](const std::string& key) { return own.Has(key); });
  std::vector<Yaml::Entry> inherited = defaults.Entries();
  std::string subject =
      KindOf(has_subject ? own : own.Inheriting(inherited), "a test", case_keys::kSubjects, case_keys::kTest);
  const case_keys::Keys keys = KeysFor(subject);
  for (const Yaml::Entry& entry : own.Entries()) {
    if (Holds(keys, entry.key) || entry.key.starts_with("x-")) continue;
    throw InputError(entry.where, fmt::format("'{}' does not apply to a test with '{}'", entry.key, subject));
  }
  std::erase_if(inherited, [&](const Yaml::Entry& entry) {
    return !Holds(keys, entry.key) || (own.Has("launches") && Holds(case_keys::kLaunch, entry.key));
  });
  return {own.Inheriting(inherited), std::move(subject)};
}

// A program is given true and false as they are spelled. To the preprocessor, True would be 0.
Value ReadMacroValue(const Yaml& value, const Test& test) {
  if (!value.IsScalar()) value.FailAsNot("a whole number or text");
  const std::string& text = value.Text();
  if (text.find_first_of(std::string("\n\r\0", 3)) != std::string::npos) value.FailAsNot("one line");
  const bool for_program = !HasJob(test) || HasGenerator(test);
  const std::string word = Lowercase(text);
  if (value.IsPlain() && !for_program && (word == "true" || word == "false")) return int64_t{word == "true"};
  Value parsed = ParseValue(text);
  return value.IsPlain() || ToString(parsed) == text ? parsed : Value(text);
}

std::vector<Yaml::Entry> MacroEntries(const std::optional<Yaml>& map) {
  if (!map) return {};
  std::vector<Yaml::Entry> entries = map->Entries();
  if (entries.size() > kMostNames) map->Fail(fmt::format("{} at most fit here", Counted(kMostNames, "name")));
  for (const Yaml::Entry& entry : entries) {
    if (IsIdentifier(entry.key)) continue;
    throw InputError(
        entry.where,
        Printable(fmt::format("'{:.80}' cannot name a macro: use letters, digits and '_'", entry.key)));
  }
  return entries;
}

Knob ReadKnob(const Yaml::Entry& entry, const Test& test) {
  if (test.space.params.contains(entry.key)) {
    throw InputError(entry.where, fmt::format("'{}' is both a param and a knob", entry.key));
  }
  Knob knob{entry.key, {}};
  std::set<Value> seen;
  for (const Yaml& item : entry.value.Items()) {
    knob.values.push_back(ReadMacroValue(item, test));
    if (seen.insert(knob.values.back()).second) continue;
    item.Fail(fmt::format("knob {} lists {} twice", knob.name, ToString(knob.values.back())));
  }
  if (knob.values.empty()) throw InputError(entry.where, fmt::format("knob {} has no values", knob.name));
  return knob;
}

// A test's own params and knobs replace default params of the same name, and leave the others.
void ReadSpace(const Yaml& map, const std::optional<Yaml>& own_params,
               const std::optional<Yaml>& default_params, const Bindings& settings, Test& test) {
  const auto knobs = map.Find("knobs");
  for (const Yaml::Entry& entry : MacroEntries(default_params)) {
    if (!knobs || !knobs->Has(entry.key)) test.space.params[entry.key] = ReadMacroValue(entry.value, test);
  }
  for (const Yaml::Entry& entry : MacroEntries(own_params)) {
    test.space.params[entry.key] = ReadMacroValue(entry.value, test);
  }
  for (auto& [name, value] : test.space.params) {
    if (const auto setting = settings.find(name); setting != settings.end()) value = setting->second;
  }
  for (const Yaml::Entry& entry : MacroEntries(knobs)) test.space.knobs.push_back(ReadKnob(entry, test));
  if (const auto rules = map.Find("where")) test.space.where = ReadExpressions(*rules, test);

  const auto schedule = map.Find("schedule");
  test.schedule_where = schedule ? schedule->where() : test.where;
  for (const Yaml::Entry& entry : MacroEntries(schedule)) {
    test.schedule.emplace_back(entry.key, ReadMacroValue(entry.value, test));
  }
}

void ReadExpectation(const Yaml& item, Test& test) {
  Expectation expectation;
  std::vector<std::string> devices;
  if (item.IsScalar()) {
    expectation.status = item.Choice<Status>("status");
  } else {
    if (!item.IsMap()) item.FailAsNot("a map such as {status: fail, cause: local-memory}");
    item.AllowKeys(case_keys::kExpect);
    if (const auto status = item.Find("status")) expectation.status = status->Choice<Status>("status");
    if (const auto cause = item.Find("cause")) expectation.cause = cause->Choice<Cause>("cause");
    if (const auto when = item.Find("when")) expectation.when = ReadExpression(*when, test);
    if (const auto device = item.Find("device")) {
      devices = device->Texts();
      if (devices.empty()) device->Fail("'device' is empty; leave it out to mean every device");
    }
  }
  if (devices.empty()) devices.emplace_back();
  for (const std::string& device : devices) {
    expectation.device = device;
    test.expectations.push_back(expectation);
  }
}

Tolerance ReadTolerance(const Yaml& map) {
  if (!map.IsMap() || map.Entries().empty()) map.FailAsNot("a map such as {abs: 1e-6, rel: 1e-4}");
  map.AllowKeys(case_keys::kTolerance);
  const auto part = [&](std::string_view key) {
    const double size = map.Has(key) ? map.Get(key).Real() : 0;
    if (!std::isfinite(size) || size < 0) map.Get(key).FailAsNot("a finite number from 0");
    return size;
  };
  return {part("abs"), part("rel")};
}

void ReadConditions(const Yaml& map, Test& test) {
  if (const auto needs = map.Find("requires")) {
    needs->AllowKeys(case_keys::kRequires);
    for (const Yaml& item : needs->Get("extensions").Items()) {
      for (std::string& name : SplitWords(ReplaceAll(item.Text(), ",", " "))) {
        test.required_extensions.push_back(std::move(name));
      }
    }
  }
  if (const auto timeout = map.Find("timeout")) {
    test.timeout = timeout->TryReal().value_or(0);
    if (!(test.timeout > 0 && test.timeout <= kLongestTimeout)) {
      timeout->FailAsNot("a number of seconds, above 0 and up to a week");
    }
  }
  if (const auto expect = map.Find("expect")) {
    for (const Yaml& item : expect->Items()) ReadExpectation(item, test);
  }
  if (const auto tolerance = map.Find("tolerance")) test.tolerance = ReadTolerance(*tolerance);
}

void ReadSubject(const Yaml& map, const std::string& kind, Test& test) {
  const Yaml value = map.Get(kind);
  if (kind == "unsupported") {
    test.unsupported = Trim(value.Text());
    if (test.unsupported.empty()) value.FailAsNot("the reason");
  } else if (kind == "command") {
    test.subject = WholeProgram{ReadArgv(value, test)};
  } else if (kind == "op") {
    const auto attributes = map.Find("attributes");
    const Operation operation =
        ReadOperation(value, attributes ? attributes->Entries() : std::vector<Yaml::Entry>(), test);
    test.subject = BuiltInOperator{operation};
    test.reference = OperatorReference{operation};
    test.reference_where = value.where();
    if (const auto inputs = map.Find("inputs")) ReadInputs(*inputs, test);
  } else {
    test.subject = kind == "generator" ? SubjectSpec(SourceGenerator{ReadArgv(value, test)})
                                       : SubjectSpec(ReadSource(map, test.folder));
    ReadLaunches(map, test);
  }
}

Test ReadTest(const Yaml& own, const Yaml& defaults, const Path& folder, const Bindings& settings) {
  if (!own.IsMap()) own.FailAsNot("a test, such as {name: relu, op: relu, inputs: [[64]]}");
  const auto [map, kind] = WithDefaults(own, defaults);
  Test test{.where = map.where(), .folder = folder, .name = map.Get("name").Text()};
  if (Trim(test.name).empty() || Printable(test.name) != test.name || Contains(test.name, "\n")) {
    map.Get("name").FailAsNot("one line of text");
  }
  // How names and values are read depends on the kind of subject, which in turn uses them.
  if (kind == "op") test.subject = BuiltInOperator{};
  if (kind == "command") test.subject = WholeProgram{};
  if (kind == "generator") test.subject = SourceGenerator{};
  ReadSpace(map, own.Find("params"), defaults.Find("params"), settings, test);
  test.reference_where = test.where;
  ReadSubject(map, kind, test);
  ReadConditions(map, test);
  if (const auto options = map.Find("options")) {
    std::vector<std::string> words;
    for (const Yaml& item : options->Items()) words.push_back(ReadTemplate(item, test));
    test.options = Trim(ReplaceAll(Join(words, " "), "\n", " "));
  }
  const bool launched = !map.Has("launch") || map.Get("launch").Boolean();
  if (const auto reference = map.Find("reference"); reference && launched) {
    test.reference = ReadReference(*reference, test);
    test.reference_where = reference->where();
  }
  return test;
}

std::string ReadDeviceName(const Yaml& item, const Path& folder) {
  const std::string& name = item.Text();
  const std::string extension = Lowercase(Path(name).extension().string());
  std::error_code absent;
  const bool file =
      Holds({".yaml", ".yml", ".txt", ".json"}, extension) ||
      (name.find_first_of("./") != std::string::npos && std::filesystem::exists(folder / name, absent));
  return file ? ReadExistingFile(item, folder).string() : name;
}

}  // namespace

CaseFile LoadCaseFile(const Path& path, const Bindings& settings) {
  const Yaml root = Yaml::Load(path);
  if (!root.IsMap()) root.FailAsNot("a map with a 'tests' list");
  if (const auto format = root.Find("format"); format && format->Integer() != 1) {
    format->Fail(fmt::format("this kcheck reads format 1, not {}", format->Text()));
  }
  root.AllowKeys(case_keys::kFile);
  const Yaml defaults = root.Find("defaults").value_or(Yaml::Parse("", path));
  defaults.AllowKeys(case_keys::kTest);
  const Path folder = std::filesystem::absolute(path).parent_path();

  CaseFile file;
  if (const auto devices = root.Find("devices")) {
    for (const Yaml& item : devices->Items()) file.devices.push_back(ReadDeviceName(item, folder));
  }
  const Yaml tests = root.Get("tests");
  if (!tests.IsList()) tests.FailAsNot("a list, with '- ' before each test");
  std::map<std::string, int> lines;
  int64_t source_bytes = 0;
  for (const Yaml& item : tests.Items()) {
    const Test& test = file.tests.emplace_back(ReadTest(item, defaults, folder, settings));
    if (const auto [first, fresh] = lines.emplace(test.name, test.where.line); !fresh) {
      item.Fail(fmt::format("there is already a test named '{}', on line {}", test.name, first->second));
    }
    if (const auto* source = WrittenSourceOf(test)) source_bytes += std::ssize(source->text);
    if (const auto* kernel = std::get_if<KernelReference>(&test.reference)) {
      source_bytes += std::ssize(kernel->source.text);
    }
    if (source_bytes > kMostSourceBytes) item.Fail("the tests' sources add up to over 1 GiB; split the file");
  }
  return file;
}

}  // namespace kcheck
