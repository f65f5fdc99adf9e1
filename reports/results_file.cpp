// Reads and writes results one record at a time: a tree of 100,000 would take several times their size.
#include "reports/results_file.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "core/error.h"
#include "core/version.h"
#include "reports/record.h"
#include "reports/times.h"

namespace kcheck {
namespace {

constexpr int kResultsFormat = 1;
constexpr int kMaxResultsDepth = 16;

std::ifstream OpenResults(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  // A folder opens, and fails only when it is read.
  if (file) file.peek();
  if (!file.is_open() || file.bad()) {
    throw InputError({path.string()}, fmt::format("cannot read it: {}", std::strerror(errno)));
  }
  return file;
}

void CheckResultsDepth(int depth) {
  if (depth > kMaxResultsDepth) throw InputError(fmt::format("nested over {} deep", kMaxResultsDepth));
}

void CheckResultsFormat(const Json& format) {
  if (format == kResultsFormat) return;
  throw InputError(fmt::format("these results have format {}, and this kcheck reads format {}",
                               JsonText(format), kResultsFormat));
}

template <typename Action>
void ReadingResults(const Location& where, Action&& action) {
  try {
    At(where, action);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // Starts with the library's "[number] ".
    throw InputError(where, fmt::format("not results of kcheck: {}", cause.substr(cause.find(']') + 2)));
  }
}

}  // namespace

std::string FormatRecord(const Result& result) {
  Json record = ToJson(result);
  record["format"] = kResultsFormat;
  return JsonText(record);
}

std::vector<Result> ReadJournal(const Path& path) {
  std::ifstream file = OpenResults(path);
  std::vector<Result> results;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (line.find_first_not_of(" \r") == std::string::npos) continue;
    if (file.eof() && !Json::accept(line)) break;
    ReadingResults({path.string(), number}, [&] {
      const Json record = Json::parse(line, [](int depth, Json::parse_event_t, Json&) {
        CheckResultsDepth(depth);
        return true;
      });
      CheckResultsFormat(record.at("format"));
      results.push_back(ResultFromJson(record));
    });
  }
  return results;
}

std::string FormatResults(const Run& run) {
  std::string text = JsonText({{"format", kResultsFormat},
                               {"kcheck", Version()},
                               {"complete", run.complete},
                               {"shard", run.shard},
                               {"shards", run.shards},
                               {"plan", run.plan},
                               {"notes", run.notes}});
  text.pop_back();
  for (const auto& [key, count] : {std::pair{"planned", run.planned}, {"journal_start", run.journal_start}}) {
    if (count > 0) text += fmt::format(",\"{}\":{}", key, count);
  }
  if (run.only_left_out) text += ",\"only_left_out\":true";
  Json fastest = Json::array();
  for (const Fastest& each : FastestOfEachTest(run.results)) {
    const Result& result = run.results[each.result];
    fastest.push_back({{"case", result.case_file},
                       {"test", result.test},
                       {"device", result.device},
                       {"knobs", ToJson(result.knobs)},
                       {"result", each.result},
                       {"among", each.among}});
  }
  if (!fastest.empty()) text += ",\n\"fastest\":" + JsonText(fastest);
  const auto append_lines = [&](std::string_view key, const auto& items) {
    text += fmt::format(",\n\"{}\":[", key);
    for (const auto& item : items)
      text.append(&item == items.data() ? "\n" : ",\n") += JsonText(ToJson(item));
    text += "\n]";
  };
  append_lines("results", run.results);
  append_lines("groups", run.groups);
  text += "}\n";
  return text;
}

Run ReadResults(const Path& path) {
  std::ifstream file = OpenResults(path);
  Run run;
  std::string section;
  const auto take_items = [&](int depth, Json::parse_event_t event, Json& value) {
    CheckResultsDepth(depth);
    if (depth == 1 && event == Json::parse_event_t::key) section = value;
    if (depth == 1 && event == Json::parse_event_t::value && section == "format") CheckResultsFormat(value);
    if (depth != 2 || event != Json::parse_event_t::object_end) return true;
    if (section == "results") run.results.push_back(ResultFromJson(value));
    if (section == "groups") run.groups.push_back(GroupFromJson(value));
    return false;
  };
  ReadingResults({path.string()}, [&] {
    const Json rest = Json::parse(file, take_items);
    CheckResultsFormat(rest.at("format"));
    if (rest.at("results") != Json::array()) throw InputError("'results' must be a list of records");
    rest.at("complete").get_to(run.complete);
    rest.at("shard").get_to(run.shard);
    rest.at("shards").get_to(run.shards);
    rest.at("plan").get_to(run.plan);
    run.planned = rest.value("planned", int64_t{0});
    run.journal_start = rest.value("journal_start", int64_t{0});
    run.only_left_out = !run.complete && rest.value("only_left_out", false);
    rest.at("notes").get_to(run.notes);
    for (const FailureGroup& group : run.groups) {
      for (const size_t member : group.members) {
        if (member >= run.results.size()) throw InputError("a group names a result that is not there");
      }
    }
    if (run.shard < 1 || run.shard > run.shards) {
      throw InputError(fmt::format("there is no shard {} of {}", run.shard, run.shards));
    }
  });
  return run;
}

}  // namespace kcheck
