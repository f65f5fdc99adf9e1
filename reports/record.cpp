// A result as JSON, both ways. docs/results.md lists the keys.
#include "reports/record.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/finding_json.h"
#include "core/text.h"

namespace kcheck {
namespace {

template <typename Container>
void PutUnlessEmpty(Json& object, const char* key, const Container& value) {
  if (!value.empty()) object[key] = value;
}

void PutIfSet(Json& object, const char* key, const std::optional<int64_t>& value) {
  if (value) object[key] = *value;
}

template <typename Field>
void TakeIfPresent(const Json& object, const char* key, Field& field) {
  if (const auto found = object.find(key); found != object.end()) found->get_to(field);
}

void TakeIfPresent(const Json& object, const char* key, std::optional<int64_t>& field) {
  if (const auto found = object.find(key); found != object.end()) field = found->get<int64_t>();
}

template <typename Enum>
Enum EnumAt(const Json& object, const char* key) {
  const auto& name = object.at(key).get_ref<const std::string&>();
  if (const auto value = FromName<Enum>(name)) return *value;
  constexpr auto kNames = NamesOf(Enum{});
  throw InputError(UnknownName(key, name, {kNames.begin(), kNames.end()}));
}

KnobValues KnobsFromJson(const Json& object) {
  KnobValues knobs;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    knobs.emplace_back(name, value.is_string() ? Value(value.get<std::string>()) : value.get<int64_t>());
  }
  return knobs;
}

void PutIfSet(Json& object, const char* key, const std::optional<KernelTime>& time) {
  if (time)
    object[key] = {{"median", time->median}, {"low", time->low}, {"high", time->high}, {"runs", time->runs}};
}

void TakeIfPresent(const Json& object, const char* key, std::optional<KernelTime>& time) {
  const auto found = object.find(key);
  if (found == object.end()) return;
  time = KernelTime{found->at("median"), found->at("low"), found->at("high"), found->at("runs")};
  if (!time->valid())
    throw InputError(std::string(key) + " needs 0 < low <= median <= high, and runs of 1 or more");
}

Json DiagnosisToJson(const Diagnosis& diagnosis) {
  Json fixes = Json::array();
  Json checks = Json::array();
  for (const Fix& fix : diagnosis.fixes) {
    fixes.push_back(ToJson(fix.changes));
    checks.push_back({{"numerics", Name(fix.numerics)}});
    PutIfSet(checks.back(), "needed", fix.needed);
    if (fix.risk) checks.back()["risk"] = Name(*fix.risk);
    PutIfSet(checks.back(), "kernel_seconds", fix.kernel_seconds);
  }
  Json object = {{"responsible", diagnosis.responsible}, {"fixes", std::move(fixes)},
                 {"fix_results", std::move(checks)},     {"probes", diagnosis.probes},
                 {"complete", diagnosis.complete},       {"inferred", diagnosis.inferred}};
  for (const KnobValues& changes : diagnosis.unconfirmed) object["unconfirmed"].push_back(ToJson(changes));
  return object;
}

Diagnosis DiagnosisFromJson(const Json& object) {
  Diagnosis diagnosis;
  object.at("responsible").get_to(diagnosis.responsible);
  object.at("probes").get_to(diagnosis.probes);
  object.at("complete").get_to(diagnosis.complete);
  object.at("inferred").get_to(diagnosis.inferred);
  for (const Json& changes : object.at("fixes")) {
    const Json& check = object.at("fix_results").at(diagnosis.fixes.size());
    Fix& fix = diagnosis.fixes.emplace_back(Fix{KnobsFromJson(changes), EnumAt<Numerics>(check, "numerics")});
    TakeIfPresent(check, "needed", fix.needed);
    TakeIfPresent(check, "kernel_seconds", fix.kernel_seconds);
    if (check.contains("risk")) fix.risk = EnumAt<Cause>(check, "risk");
  }
  for (const Json& changes : object.value("unconfirmed", Json::array()))
    diagnosis.unconfirmed.push_back(KnobsFromJson(changes));
  return diagnosis;
}

void PutVerdict(Json& record, const Verdict& verdict) {
  record["status"] = Name(verdict.status);
  if (verdict.cause) record["cause"] = Name(*verdict.cause);
  record["evidence"] = Name(verdict.evidence);
  record["numerics"] = Name(verdict.numerics);
  PutUnlessEmpty(record, "unchecked_because", verdict.unchecked_because);
  if (verdict.left_out) record["left_out"] = true;
  PutIfSet(record, "needed", verdict.needed);
  PutIfSet(record, "limit", verdict.limit);
  PutUnlessEmpty(record, "kernel", verdict.kernel);
  PutUnlessEmpty(record, "message", verdict.message);
  PutUnlessEmpty(record, "details", verdict.details);
  PutUnlessEmpty(record, "signature", verdict.signature);
  PutUnlessEmpty(record, "log", verdict.log);
  for (const Finding& finding : verdict.findings) record["findings"].push_back(ToJson(finding));
  if (verdict.also)
    record["also"] = {{"cause", Name(verdict.also->cause)}, {"message", verdict.also->message}};
  PutUnlessEmpty(record, "gap", verdict.gap);
  PutUnlessEmpty(record, "printed", verdict.printed);
  PutUnlessEmpty(record, "launched", verdict.launched);
  if (verdict.launch_count > 0) record["launch_count"] = verdict.launch_count;
  for (const LaunchSeries& series : verdict.launch_order)
    record["launch_order"].push_back(
        {{"kernel", series.kernel}, {"first", series.first}, {"count", series.count}});
  if (verdict.device_memory) record["device_memory"] = ToJson(*verdict.device_memory);
  if (!verdict.magnitudes.points.empty()) record["magnitudes"] = ToJson(verdict.magnitudes);
  for (const Usage& usage : verdict.usage) {
    Json& entry = record["usage"].emplace_back(Json::object());
    entry["resource"] = Name(usage.resource);
    entry["needed"] = usage.needed;
    PutIfSet(entry, "limit", usage.limit);
  }
  if (const auto& map = verdict.mismatch) {
    record["mismatch"] = {{"buffer", map->buffer},
                          {"shape", map->shape},
                          {"width", map->width},
                          {"height", map->height},
                          {"cells", map->cells}};
  }
}

Verdict VerdictFromJson(const Json& record) {
  Verdict verdict;
  verdict.status = EnumAt<Status>(record, "status");
  if (verdict.failed() || record.contains("cause")) verdict.cause = EnumAt<Cause>(record, "cause");
  verdict.evidence = EnumAt<Evidence>(record, "evidence");
  verdict.numerics = EnumAt<Numerics>(record, "numerics");
  TakeIfPresent(record, "unchecked_because", verdict.unchecked_because);
  TakeIfPresent(record, "left_out", verdict.left_out);
  TakeIfPresent(record, "needed", verdict.needed);
  TakeIfPresent(record, "limit", verdict.limit);
  TakeIfPresent(record, "kernel", verdict.kernel);
  TakeIfPresent(record, "message", verdict.message);
  TakeIfPresent(record, "details", verdict.details);
  TakeIfPresent(record, "signature", verdict.signature);
  TakeIfPresent(record, "log", verdict.log);
  if (const auto findings = record.find("findings"); findings != record.end()) {
    for (const Json& finding : *findings) verdict.findings.push_back(FindingFromJson(finding));
  }
  if (const auto also = record.find("also"); also != record.end())
    verdict.also = OwnFailure{EnumAt<Cause>(*also, "cause"), also->at("message")};
  TakeIfPresent(record, "gap", verdict.gap);
  TakeIfPresent(record, "printed", verdict.printed);
  TakeIfPresent(record, "launched", verdict.launched);
  TakeIfPresent(record, "launch_count", verdict.launch_count);
  for (const Json& series : record.value("launch_order", Json::array()))
    verdict.launch_order.push_back({series.at("kernel"), series.at("first"), series.at("count")});
  if (record.contains("magnitudes")) verdict.magnitudes = MagnitudesFromJson(record["magnitudes"]);
  if (record.contains("device_memory")) verdict.device_memory = PeakFromJson(record["device_memory"]);
  if (const auto entries = record.find("usage"); entries != record.end()) {
    for (const Json& entry : *entries) {
      verdict.usage.push_back({EnumAt<Cause>(entry, "resource"), entry.at("needed").get<int64_t>()});
      TakeIfPresent(entry, "limit", verdict.usage.back().limit);
    }
  }
  if (const auto map = record.find("mismatch"); map != record.end()) {
    verdict.mismatch = MismatchMap{map->at("buffer"), map->at("shape").get<Shape>(), map->at("width"),
                                   map->at("height"), map->at("cells")};
  }
  return verdict;
}

}  // namespace

std::string JsonText(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json ToJson(const KnobValues& knobs) {
  Json object = Json::object();
  for (const auto& knob : knobs)
    std::visit([&](const auto& value) { object[knob.first] = value; }, knob.second);
  return object;
}

Json ToJson(const Result& result) {
  Json record = Json::object();
  // The object is a vector whose keys are const, so growing it would copy every value.
  record.get_ref<Json::object_t&>().reserve(28);
  record["case"] = result.case_file;
  record["test"] = result.test;
  record["device"] = result.device;
  record["knobs"] = ToJson(result.knobs);
  if (!result.set_params.empty()) record["set_params"] = ToJson(result.set_params);
  PutVerdict(record, result.verdict);
  if (result.voted) record["voted"] = true;
  if (result.is_program) record["program"] = true;
  if (result.gap_accepted) record["gap_accepted"] = true;
  if (result.standing != Standing::kPlain) record["standing"] = Name(result.standing);
  if (result.from_baseline) record["from_baseline"] = true;
  PutUnlessEmpty(record, "tolerance", result.tolerance);
  if (result.diagnosis) record["diagnosis"] = DiagnosisToJson(*result.diagnosis);
  PutUnlessEmpty(record, "dump", result.dump);
  PutUnlessEmpty(record, "dump_of", result.dump_of);
  PutUnlessEmpty(record, "driver", result.driver);
  PutUnlessEmpty(record, "fingerprint", result.identity);
  PutIfSet(record, "kernel_seconds", result.kernel_seconds);
  PutIfSet(record, "baseline_seconds", result.baseline_seconds);
  if (const std::optional<Pace> pace = result.pace()) record["pace"] = Name(*pace);
  record["seconds"] = std::round(result.seconds * 1e3) / 1e3;
  return record;
}

Result ResultFromJson(const Json& record) {
  Result result;
  record.at("case").get_to(result.case_file);
  record.at("test").get_to(result.test);
  record.at("device").get_to(result.device);
  result.knobs = KnobsFromJson(record.at("knobs"));
  if (record.contains("set_params")) result.set_params = KnobsFromJson(record["set_params"]);
  result.verdict = VerdictFromJson(record);
  TakeIfPresent(record, "voted", result.voted);
  TakeIfPresent(record, "program", result.is_program);
  TakeIfPresent(record, "gap_accepted", result.gap_accepted);
  if (record.contains("standing")) result.standing = EnumAt<Standing>(record, "standing");
  TakeIfPresent(record, "from_baseline", result.from_baseline);
  TakeIfPresent(record, "tolerance", result.tolerance);
  if (record.contains("diagnosis")) result.diagnosis = DiagnosisFromJson(record["diagnosis"]);
  TakeIfPresent(record, "dump", result.dump);
  TakeIfPresent(record, "dump_of", result.dump_of);
  TakeIfPresent(record, "driver", result.driver);
  TakeIfPresent(record, "fingerprint", result.identity);
  TakeIfPresent(record, "seconds", result.seconds);
  TakeIfPresent(record, "kernel_seconds", result.kernel_seconds);
  TakeIfPresent(record, "baseline_seconds", result.baseline_seconds);
  return result;
}

Json ToJson(const FailureGroup& group) {
  return {{"case", group.case_file},
          {"test", group.test},
          {"device", group.device},
          {"members", group.members},
          {"where", group.where}};
}

FailureGroup GroupFromJson(const Json& group) {
  return {group.at("case"), group.at("test"), group.at("device"),
          group.at("members").get<std::vector<size_t>>(), group.at("where")};
}

}  // namespace kcheck
