#include "core/finding_json.h"

#include <nlohmann/json.hpp>

#include "core/error.h"

namespace kcheck {
namespace {

using OrderedJson = nlohmann::ordered_json;

void PutText(OrderedJson& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

OrderedJson FrameToJson(const StackFrame& frame) {
  OrderedJson object = OrderedJson::object();
  PutText(object, "function", frame.function);
  PutText(object, "file", frame.file);
  if (frame.line > 0) object["line"] = frame.line;
  PutText(object, "text", frame.text);
  PutText(object, "source", frame.source);
  PutText(object, "module", frame.module);
  return object;
}

StackFrame FrameFromJson(const OrderedJson& object) {
  return {object.value("function", ""), object.value("file", ""),   object.value("line", 0),
          object.value("text", ""),     object.value("source", ""), object.value("module", "")};
}

void PutFrames(OrderedJson& object, const char* key, const std::vector<StackFrame>& frames) {
  for (const StackFrame& frame : frames) object[key].push_back(FrameToJson(frame));
}

std::vector<StackFrame> FramesAt(const OrderedJson& object, const char* key) {
  std::vector<StackFrame> frames;
  for (const OrderedJson& frame : object.value(key, OrderedJson::array()))
    frames.push_back(FrameFromJson(frame));
  return frames;
}

template <typename Enum>
Enum Named(const std::string& name) {
  if (const auto value = FromName<Enum>(name)) return *value;
  throw InputError("a finding cannot be '" + name + "'");
}

}  // namespace

OrderedJson ToJson(const Finding& finding) {
  OrderedJson record = {{"cause", Name(finding.cause)},
                        {"status", Name(finding.status)},
                        {"evidence", Name(finding.evidence)},
                        {"message", finding.summary},
                        {"count", finding.count}};
  PutText(record, "kernel", finding.kernel);
  if (!finding.sites.empty() && finding.sites[0].line > 0) {
    const FindingSite& first = finding.sites[0];
    PutText(record, "file", first.file);
    record["line"] = first.line;
    PutFrames(record, "stack", {first});
    PutFrames(record, "stack", first.callers);
  }
  if (finding.launch > 0) record["launch"] = finding.launch;
  record["sites"] = OrderedJson::array();
  for (const FindingSite& site : finding.sites) {
    OrderedJson& object = record["sites"].emplace_back(FrameToJson(site));
    object.update({{"file", site.file}, {"line", site.line}, {"text", site.text}, {"what", site.what}});
    PutFrames(object, "callers", site.callers);
  }
  if (!finding.details.empty()) record["details"] = finding.details;
  PutFrames(record, "host_stack", finding.host.stack);
  for (const HostCall& call : finding.calls)
    PutFrames(record["host_calls"].emplace_back(OrderedJson{{"what", call.what}}), "stack", call.stack);
  PutText(record, "process", finding.host.process);
  PutText(record, "pytest", finding.host.pytest);
  if (finding.known) record["known"] = true;
  PutText(record, "dump", finding.dump);
  return record;
}

Finding FindingFromJson(const OrderedJson& record) {
  Finding finding{
      .cause = Named<Cause>(record.at("cause")),
      .kernel = record.value("kernel", ""),
      .summary = record.at(record.contains("summary") ? "summary" : "message"),
      .status = Named<Status>(record.value("status", "fail")),
      .evidence = Named<Evidence>(record.value("evidence", "observed")),
      .details = record.value("details", std::vector<std::string>()),
      .count = record.value("count", int64_t{1}),
      .launch = record.value("launch", int64_t{0}),
      .host = {FramesAt(record, "host_stack"), record.value("process", ""), record.value("pytest", "")},
      .known = record.value("known", false),
      .dump = record.value("dump", "")};
  for (const OrderedJson& site : record.at("sites"))
    finding.sites.push_back({FrameFromJson(site), site.value("what", ""), FramesAt(site, "callers")});
  for (const OrderedJson& call : record.value("host_calls", OrderedJson::array()))
    finding.calls.push_back({call.value("what", ""), FramesAt(call, "stack")});
  return finding;
}

OrderedJson ToJson(const MemoryPeak& peak) {
  OrderedJson record = {{"peak", peak.bytes}};
  if (peak.limit > 0) record["limit"] = peak.limit;
  for (const MemoryPeak::Place& place : peak.places) {
    PutFrames(record["places"].emplace_back(
                  OrderedJson{{"bytes", place.bytes}, {"allocations", place.allocations}}),
              "stack", place.stack);
  }
  return record;
}

OrderedJson ToJson(const Magnitudes& magnitudes) {
  OrderedJson record = {{"type", "half"},
                        {"limit", kLargestHalf},
                        {"launches_per_point", magnitudes.launches_per_point},
                        {"points", OrderedJson::array()}};
  for (const auto& [launch, kernel, largest] : magnitudes.points)
    record["points"].push_back({{"launch", launch}, {"kernel", kernel}, {"largest", largest}});
  return record;
}

Magnitudes MagnitudesFromJson(const OrderedJson& record) {
  Magnitudes magnitudes{record.at("launches_per_point")};
  for (const OrderedJson& point : record.at("points"))
    magnitudes.points.push_back({point.at("launch"), point.at("kernel"), point.at("largest")});
  return magnitudes;
}

MemoryPeak PeakFromJson(const OrderedJson& record) {
  MemoryPeak peak{record.at("peak"), record.value("limit", int64_t{0})};
  for (const OrderedJson& place : record.value("places", OrderedJson::array()))
    peak.places.push_back({place.at("bytes"), place.at("allocations"), FramesAt(place, "stack")});
  return peak;
}

}  // namespace kcheck
