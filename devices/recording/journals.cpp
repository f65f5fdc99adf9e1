#include "devices/recording/journals.h"

#include <CL/cl.h>
#include <fmt/format.h>

#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "core/emulator_report.h"
#include "core/error.h"
#include "core/outcome.h"
#include "core/text.h"
#include "devices/capture/recording.h"

namespace kcheck::capture {
namespace {

using nlohmann::json;

constexpr int64_t kLargestJournal = int64_t{1} << 30;

template <typename Type>
std::unique_ptr<Type> ReadMapped(const Path& path) {
  auto value = std::make_unique<Type>();
  const std::string bytes = std::filesystem::exists(path) ? ReadFile(path, sizeof(Type)) : "";
  std::memcpy(value.get(), bytes.data(), bytes.size());
  return value;
}

KernelParameter ParameterFromJournal(const json& fields) {
  const uint32_t space = fields.at("space"), access = fields.at("access");
  return {.space = space == CL_KERNEL_ARG_ADDRESS_PRIVATE    ? AddressSpace::kPrivate
                   : space == CL_KERNEL_ARG_ADDRESS_GLOBAL   ? AddressSpace::kGlobal
                   : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? AddressSpace::kConstant
                   : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? AddressSpace::kLocal
                                                             : AddressSpace::kGeneric,
          .name = fields.at("name"),
          .type_name = fields.at("type"),
          .type_qualifiers = fields.at("const").get<bool>() ? "const" : "",
          .access = access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? "read_only"
                    : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only"
                    : access == CL_KERNEL_ARG_ACCESS_READ_WRITE ? "read_write"
                                                                : "none"};
}

RecordedArgument ArgumentFromJournal(const json& fields, const std::vector<RecordedRegion>& regions) {
  using Kind = RecordedArgument::Kind;
  RecordedArgument argument{.declared = ParameterFromJournal(fields)};
  if (fields.contains("empty")) {
    argument.kind = Kind::kEmpty;
    argument.size = fields.at("empty");
  } else if (fields.contains("bytes")) {
    argument.kind = Kind::kBytes;
    for (const uint8_t byte : fields.at("bytes")) argument.bytes += static_cast<char>(byte);
  } else if (fields.contains("sampler")) {
    argument.kind = Kind::kSampler;
    argument.sampler = fields.at("sampler");
  } else if (fields.contains("region")) {
    argument.kind = Kind::kMemory;
    argument.region = fields.at("region");
    argument.offset = fields.at("offset");
    argument.size = fields.at("size");
    if (argument.region >= regions.size()) throw InputError("an argument names no region");
  }
  return argument;
}

RecordedLaunch LaunchFromJournal(const json& line) {
  RecordedLaunch launch{.number = line.at("number"),
                        .key = line.at("key"),
                        .repeat = line.at("repeat"),
                        .kernel = line.at("kernel"),
                        .program = line.at("program"),
                        .origin = line.at("origin"),
                        .obstacle = line.value("obstacle", ""),
                        .device = line.at("device"),
                        .global = line.at("global"),
                        .local = line.at("local"),
                        .offset = line.at("offset"),
                        .fixed_local = line.at("fixed_local"),
                        .demands = line.value("demands", std::vector<uint64_t>()),
                        .findings = line.value("findings", std::vector<uint64_t>())};
  for (const json& region : line.at("regions")) {
    launch.regions.push_back({region.at("size"), region.at("type"), region.at("order"), region.at("channel"),
                              region.at("extent"), region.value("read_only", false)});
  }
  for (const json& fields : line.at("arguments"))
    launch.arguments.push_back(ArgumentFromJournal(fields, launch.regions));
  launch.aliases = line.value("aliases", launch.aliases);
  for (const auto& [first, second] : launch.aliases) {
    if (std::max(first, second) >= launch.regions.size()) throw InputError("an alias names no region");
  }
  if (!launch.local.empty() && launch.local.size() != launch.global.size())
    throw InputError("its sizes disagree");
  return launch;
}

// The line of a build's log that says most.
std::string FirstError(const std::string& log) {
  for (const std::string_view line : SplitLines(log)) {
    if (!Contains(line, "error")) continue;
    std::vector<std::string> words = SplitWords(line);
    // The driver's temporary file.
    std::erase_if(words, [](const std::string& word) { return word.starts_with('/'); });
    return fmt::format(": {:.200}", Join(words, " "));
  }
  return {};
}

// One process's journal.
class JournalReader {
 public:
  explicit JournalReader(const Path& path)
      : progress(ReadMapped<Progress>(Path(path).replace_extension(".progress"))) {
    std::string text = ReadFile(path, kLargestJournal);
    // A process may die in the middle of a line.
    text.resize(text.rfind('\n') + 1);
    int number = 0;
    for (const std::string_view line : SplitLines(text)) {
      const Location where{path.string(), ++number};
      try {
        At(where, [&] { Take(json::parse(line)); });
      } catch (const json::exception&) {
        throw InputError(where, "this line of the recording is damaged");
      }
    }
    NoteEnd();
  }

  void AddCountsTo(Recording& recording) {
    recording.build_count += build_count_;
    recording.programs.merge(programs_);
    for (const auto& [index, name] : kernels_) {
      if (!name.empty()) recording.kernels.insert(name);
    }
    recording.launch_count += progress->launches;
    recording.left_out += progress->left_out;
    for (const auto& [index, what] : missed_)
      recording.missed[what.first][what.second] += progress->missed[index % Progress::kCounters];
    recording.refused_binaries.insert(recording.refused_binaries.end(), binaries_.begin(), binaries_.end());
    if (Progress::NumberOf(progress->longest_queue) <= recording.longest_queue) return;
    recording.longest_queue = Progress::NumberOf(progress->longest_queue);
    recording.longest_queue_kernel = kernels_[Progress::KernelOf(progress->longest_queue)];
  }

  std::vector<LaunchSeries> LaunchOrder() {
    std::vector<LaunchSeries> order;
    for (size_t i = 0; i < Progress::kOrdered && progress->order[i] != 0; ++i) {
      if (i > 0 && progress->order[i] == progress->order[i - 1]) {
        ++order.back().count;
      } else {
        order.push_back({kernels_[progress->order[i] - 1], static_cast<int64_t>(i) + 1});
      }
    }
    return order;
  }

  int64_t start_time = 0;
  // By time.
  std::multimap<int64_t, RecordedLaunch> launches;
  std::map<uint64_t, RecordedLaunch> traced;
  std::vector<FailedBuild> builds;
  std::multimap<int64_t, std::string> failures;
  std::multimap<int64_t, Incident> refusals;
  std::optional<Incident> cut_short;
  std::vector<std::string> endings;
  std::unique_ptr<Progress> progress;

 private:
  void Take(const json& line) {
    const std::string event = line.at("event");
    if (event == "start" && line.at("format") != kRecordingFormat) {
      throw InputError(fmt::format("this kcheck reads recordings of format {} only", kRecordingFormat));
    }
    if (event == "start") start_time = line.value("time", int64_t{0});
    if (event == "kernel") kernels_[line.at("index")] = line.at("name");
    if (event == "launch")
      by_number_[line.at("number")] = &launches.emplace(line.at("time"), LaunchFromJournal(line))->second;
    if (event == "traced") traced.emplace(line.at("key"), LaunchFromJournal(line));
    if (event == "before" || event == "after") TakeContents(line, event == "after");
    if (event == "build") open_builds_[line.at("number")] = {line.at("call"), line.at("program")};
    if (event == "build" && !line.at("program").get_ref<const std::string&>().empty())
      programs_.insert(line.at("program"));
    build_count_ += event == "build" ? 1 : 0;
    if (event == "missed") missed_[line.at("index")] = {line.at("why"), line.at("name")};
    if (event == "binary") {
      binaries_.push_back(fmt::format("clCreateProgramWithBinary returned {} for {}",
                                      ErrorName(line.at("code")),
                                      Counted(line.at("bytes").get<int64_t>(), "byte")));
    }
    if (event == "built") TakeBuilt(line);
    if (event == "failure") TakeFailure(line);
    if (event == "fault")
      endings.push_back("the recorder missed a call: " + line.at("what").get<std::string>());
  }

  RecordedLaunch& LaunchNumbered(uint64_t number) {
    if (!by_number_.contains(number)) throw InputError("it tells of a launch that was not recorded");
    return *by_number_.at(number);
  }

  void TakeContents(const json& line, bool after) {
    RecordedLaunch& launch = LaunchNumbered(line.at("number"));
    RecordedContents contents{line.at("code")};
    if (line.contains("blobs")) contents.blobs = line.at("blobs").get<std::vector<std::string>>();
    if (contents.blobs && contents.blobs->size() != launch.regions.size())
      throw InputError("a buffer is missing");
    if (after && contents.code != 0 && launch.failure.empty()) {
      launch.failure = "reading its results gave " + ErrorName(contents.code);
      failures.emplace(line.at("time"), fmt::format("kernel {}: {}", launch.kernel, launch.failure));
    }
    (after ? launch.after : launch.before) = contents;
  }

  void TakeBuilt(const json& line) {
    const auto [call, program] = open_builds_[line.at("number")];
    open_builds_.erase(line.at("number"));
    if (line.at("code") == 0) return;
    const std::string failure =
        fmt::format("{} returned {}{}", call, ErrorName(line.at("code")), FirstError(line.value("log", "")));
    if (program.empty() && call == "clBuildProgram" && line.at("code") != CL_INVALID_PROGRAM)
      binaries_.push_back(failure);
    builds.push_back({program, "", failure});
    refusals.emplace(line.at("time"),
                     Incident{Phase::kBuild, call, line.at("code"), "", line.value("log", "")});
    failures.emplace(line.at("time"), failure);
  }

  void TakeFailure(const json& line) {
    const std::string call = line.at("call");
    const bool event = call == "its event";
    std::string text = fmt::format("{} {} {}", event ? "its launch" : call, event ? "ended in" : "returned",
                                   ErrorName(line.at("code")));
    if (line.contains("recorded")) LaunchNumbered(line.at("recorded")).failure = text;
    EmulatorReport caller;
    ReadReportLines(line.value("caller", ""), caller);
    if (!caller.findings.empty()) LaunchNumbered(line.at("recorded")).caller = caller.findings[0].host;
    if (line.contains("unbuilt")) builds.push_back({line.at("unbuilt"), line.at("kernel"), text});
    const std::vector<uint64_t> unfinished = line.at("unfinished");
    if (line.contains("ended")) {
      const uint64_t launch = line.at("ended");
      if (by_number_.contains(Progress::NumberOf(launch)))
        LaunchNumbered(Progress::NumberOf(launch)).failure = text;
      text = fmt::format("{}: {}{}", Named(launch), text, HowToRecord({launch}));
    } else if (!line.value("kernel", "").empty()) {
      text = fmt::format("kernel {}: {}", line.value("kernel", ""), text);
    }
    // An earlier launch's error may surface at any call.
    if (!event && !unfinished.empty()) {
      text += "; " + Suspects(unfinished);
    } else if (!event && !line.contains("kernel") && line.at("latest") != 0) {
      text += "; the last launch before it was of " + Named(line.at("latest"));
    }
    failures.emplace(line.at("time"), text);

    // Before the first launch, a call that names no kernel is part of the program's start-up, unless it
    // shows that the device lacks an image format.
    if (call.starts_with("clCreateImage") &&
        (line.at("code") == CL_IMAGE_FORMAT_NOT_SUPPORTED || line.at("code") == CL_INVALID_OPERATION)) {
      // A program that launches again was only trying formats.
      if (Progress::NumberOf(line.at("latest")) == progress->launches)
        refusals.emplace(line.at("time"), Incident{Phase::kSetup, call, line.at("code")});
      return;
    }
    if (line.at("latest") == 0 && !line.contains("kernel")) return;
    const uint64_t suspect =
        line.value("ended", unfinished.empty() ? line.at("latest").get<uint64_t>() : unfinished[0]);
    refusals.emplace(
        line.at("time"),
        Incident{line.contains("unbuilt") && call != "clSetKernelArg" ? Phase::kBuild : Phase::kLaunch,
                 event ? "clGetEventInfo" : call, line.at("code"),
                 line.value("kernel", kernels_[Progress::KernelOf(suspect)]), "",
                 Progress::NumberOf(line.at("latest")) < progress->launches});
  }

  std::string Named(uint64_t launch) {
    return fmt::format("kernel {} (launch {})", kernels_[Progress::KernelOf(launch)],
                       Progress::NumberOf(launch));
  }

  // A repeat's own data was not kept.
  std::string HowToRecord(const std::vector<uint64_t>& suspects) const {
    const uint64_t first = Progress::NumberOf(suspects.front());
    if (by_number_.contains(first)) return {};
    const uint64_t last = std::min(Progress::NumberOf(suspects.back()), first + 50);
    return fmt::format(". The case lacks that launch's own data: capture again with --launches {}{}", first,
                       last > first ? fmt::format("-{}", last) : "");
  }

  std::string Suspects(const std::vector<uint64_t>& unfinished) {
    const int64_t later = std::ssize(unfinished) - 1;
    return fmt::format("{} had not finished{}{}", Named(unfinished[0]),
                       later > 0 ? fmt::format(", nor had {} behind it", WithCommas(later)) : "",
                       HowToRecord(unfinished));
  }

  void NoteEnd() {
    for (const auto& [number, build] : open_builds_) {
      const std::string failure = "the process ended inside " + build.first;
      builds.push_back({build.second, "", failure});
      endings.push_back(failure);
      cut_short = {.phase = Phase::kBuild, .call = build.first};
    }
    std::vector<uint64_t> unfinished = progress->Unfinished();
    // A driver's callback may lag behind the launch that it tells of.
    std::erase_if(unfinished, [&](uint64_t launch) {
      const auto found = by_number_.find(Progress::NumberOf(launch));
      return found != by_number_.end() && found->second->after;
    });
    if (unfinished.empty()) return;
    const auto first = by_number_.find(Progress::NumberOf(unfinished[0]));
    // A program may leave launches behind when it exits, but not one that the recorder is waiting for.
    if (first == by_number_.end() && progress->exited != 0) return;
    if (first != by_number_.end())
      first->second->failure = "the process ended before this launch had finished";
    cut_short = {.phase = Phase::kLaunch, .kernel = kernels_[Progress::KernelOf(unfinished[0])]};
    endings.push_back("the process ended while " + Suspects(unfinished));
  }

  uint64_t build_count_ = 0;
  std::set<std::string> programs_;
  std::vector<std::string> binaries_;
  std::map<uint64_t, std::pair<std::string, std::string>> missed_;
  std::map<uint64_t, std::string> kernels_;
  std::map<uint64_t, RecordedLaunch*> by_number_;
  std::map<int, std::pair<std::string, std::string>> open_builds_;  // The call and the program.
};

}  // namespace

std::string Recording::Blob(const std::string& name) const {
  if (!IsIdentifier("_" + name)) throw InputError({folder.string(), 0}, "the recording names a blob wrongly");
  return At({folder.string(), 0}, [&] { return ReadFile(folder / "blobs" / name, kMaxTensorBytes); });
}

int WriteErrorOf(const Path& folder) {
  return static_cast<int>(ReadMapped<Totals>(folder / "totals")->write_error);
}

Recording ReadRecording(const Path& folder) {
  if (!std::filesystem::exists(folder / "totals")) {
    throw InputError({folder.string(), 0}, "this is not a folder that kcheck-record wrote");
  }
  Recording recording{.folder = folder};
  recording.write_error = WriteErrorOf(folder);
  const std::set<Path> files(std::filesystem::directory_iterator(folder), {});
  std::multimap<int64_t, RecordedLaunch> launches;
  std::multimap<int64_t, std::string> failures;
  std::multimap<int64_t, Incident> refusals;
  std::multimap<int64_t, std::vector<LaunchSeries>> orders;
  std::set<std::pair<std::string, std::string>> builds;
  for (const Path& file : files) {
    if (file.extension() != ".jsonl") continue;
    JournalReader journal(file);
    launches.merge(journal.launches);
    recording.traced.merge(journal.traced);
    failures.merge(journal.failures);
    refusals.merge(journal.refusals);
    if (journal.cut_short) recording.cut_short = journal.cut_short;
    journal.AddCountsTo(recording);
    orders.emplace(journal.start_time, journal.LaunchOrder());
    for (const FailedBuild& build : journal.builds) {
      // Kernels cannot be made from a program whose build has failed.
      if (!builds.contains({build.program, ""}) && builds.emplace(build.program, build.kernel).second) {
        recording.builds.push_back(build);
      }
    }
    recording.failures.insert(recording.failures.end(), journal.endings.begin(), journal.endings.end());
  }
  if (!failures.empty())
    recording.failures.insert(recording.failures.begin(), "first failure: " + failures.begin()->second);
  if (!refusals.empty()) recording.first_refusal = refusals.begin()->second;
  for (const auto& [time, order] : orders) {
    if (recording.launch_order.size() + order.size() > Progress::kOrdered) break;
    recording.launch_order.insert(recording.launch_order.end(), order.begin(), order.end());
  }
  std::set<std::pair<uint64_t, std::string>> seen;
  for (auto& [time, launch] : launches) {
    if (seen.emplace(launch.key, launch.failure).second || launch.repeat)
      recording.launches.push_back(std::move(launch));
  }
  return recording;
}

std::vector<RecordedUnit> ReadUnits(const Recording& recording, const std::string& program) {
  const InputError damaged({(recording.folder / "blobs" / program).string(), 0},
                           "this part of the recording is damaged");
  std::vector<RecordedUnit> units;
  try {
    const json described = json::parse(recording.Blob(program));
    for (const json& unit : described.at("units"))
      units.push_back({unit.at("source"), unit.at("includes"), unit.at("options")});
  } catch (const json::exception&) {
    throw InputError(damaged);
  }
  if (units.empty()) throw InputError(damaged);
  for (const RecordedUnit& unit : units) {
    // They become files' names.
    for (const auto& [name, blob] : unit.includes) {
      const Path path(name);
      if (!path.has_filename() || path.is_absolute() || path != path.lexically_normal() ||
          *path.begin() == ".." || name == "." || name == "kernel.cl")
        throw InputError(damaged);
    }
  }
  return units;
}

}  // namespace kcheck::capture
