#include "devices/worker_replies.h"

#include <array>

#include "core/emulator_report.h"
#include "core/patch.h"
#include "core/text.h"
#include "devices/worker/frames.h"

namespace kcheck {
namespace {

using nlohmann::json;

int64_t NumberWithin(const json& number, int64_t least, int64_t end) {
  const auto value = number.get<int64_t>();
  if (value < least || value >= end) throw BrokenStream("the worker's answer does not fit the job");
  return value;
}

std::optional<int64_t> NumberIfAny(const json& facts, std::string_view key) {
  const json number = facts.value(std::string(key), json());
  return number.is_null() ? std::nullopt : std::optional(number.get<int64_t>());
}

Profile ProfileFromWire(const json& facts) {
  Profile profile;
  profile.platform = facts.at("platform");
  profile.platform_version = facts.value("platform_version", "");
  profile.extensions = SplitWords(facts.at("extensions").get<std::string>());
  profile.max_work_item_sizes = facts.at("max_work_item_sizes").get<Shape>();
  for (const auto& query : kTextQueries)
    profile.*query.field = Trim(facts.at(std::string(query.key)).get<std::string>());
  for (const auto& query : kNumberQueries) profile.*query.field = NumberIfAny(facts, query.key);
  for (const auto& query : kHintQueries) {
    if (const auto number = NumberIfAny(facts, query.key)) profile.hints[std::string(query.key)] = *number;
  }
  return profile;
}

KernelFigures FiguresFromWire(const json& facts) {
  KernelFigures figures{.kernel = facts.at("kernel"),
                        .local_bytes = NumberIfAny(facts, "local_bytes"),
                        .private_bytes = NumberIfAny(facts, "private_bytes"),
                        .max_work_group_size = NumberIfAny(facts, "max_work_group_size"),
                        .required_local = facts.at("required_local").get<Shape>(),
                        .takes_any_width = facts.value("takes_any_width", false),
                        .sub_group_width = NumberIfAny(facts, "sub_group_width")};
  if (figures.required_local.size() != 3 || figures.required_local[0] == 0) figures.required_local.clear();
  return figures;
}

void TakeStep(const json& step, const Job& job, Outcome& outcome) {
  outcome.phase = static_cast<Phase>(NumberWithin(step.at("phase"), 0, std::ssize(NamesOf(Phase{}))));
  outcome.call = step.at("call");
  outcome.code = step.at("code");
  outcome.launch = static_cast<int>(NumberWithin(step.at("launch"), -1, std::ssize(job.launches)));
  outcome.buffer = static_cast<int>(NumberWithin(step.at("buffer"), -1, std::ssize(job.buffers)));
  outcome.round =
      static_cast<int>(NumberWithin(step.at("round"), 0, std::max<int64_t>(1, std::ssize(job.rounds))));
  const int64_t arguments = outcome.launch < 0 ? 0 : std::ssize(job.launches[outcome.launch].args);
  outcome.argument = static_cast<int>(NumberWithin(step.at("argument"), -1, arguments));
}

void TakeEnding(Frame& done, const Job& job, bool on_mirrors, WorkerReply& reply) {
  Outcome& outcome = reply.outcome;
  outcome.end = outcome.code == 0 ? Outcome::End::kCompleted : Outcome::End::kRefused;
  if (done.blobs.size() != job.buffers.size() + 1)
    throw BrokenStream("the worker's answer does not fit the job");
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    const int64_t size = job.buffers[i].type.bytes();
    if (on_mirrors && !IsPatch(done.blobs[i], size))
      throw BrokenStream("the worker's answer does not fit the job");
    const bool whole = on_mirrors || (IsOutput(job.buffers[i].role) && std::ssize(done.blobs[i]) == size);
    outcome.outputs.push_back(whole ? MakeBlob(std::move(done.blobs[i])) : nullptr);
  }
  reply.binary = std::move(done.blobs.back());
  outcome.times = done.header.value("times", std::vector<double>());
  outcome.waiting = done.header.value("waiting", 0.0);
  for (const json& fault : done.header.at("faults")) {
    const int buffer = static_cast<int>(NumberWithin(fault.at(0), 0, std::ssize(job.buffers)));
    const auto index = [&](size_t i) {
      return NumberWithin(fault.at(i), 0, std::max<int64_t>(1, job.buffers[buffer].type.count()));
    };
    outcome.faults.push_back({buffer, fault.at(1), fault.at(2), fault.at(3), index(4), fault.at(5), index(6),
                              fault.at(7), index(8)});
  }
}

template <typename Reader>
auto Untrusted(const Reader& reader) {
  try {
    return reader();
  } catch (const json::exception&) {
    throw BrokenStream("a message from the worker is damaged");
  }
}

// The kernel may never meet such numbers in its own program.
bool HasMadeUpInputs(const Job& job) {
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    const Buffer& buffer = job.buffers[i];
    const auto is_other = [&](const Round& round) { return round.fills[i] != buffer.fill; };
    if (IsInput(buffer.role) && (!buffer.fill.data || std::ranges::any_of(job.rounds, is_other))) return true;
  }
  return false;
}

}  // namespace

std::vector<Profile> ReadDevices(const ReadBytes& read, size_t noise) {
  return Untrusted([&] {
    Frame frame = ReadFrame(read, noise);
    while (frame.header.at("is") == "alive") frame = ReadFrame(read);
    if (frame.header.at("is") == "ended") {
      const Exit exit{frame.header.at("exit_code"), frame.header.at("signal"), frame.header.at("timed_out")};
      throw BrokenStream("an OpenCL driver " + Describe(exit) + " while it listed its devices");
    }
    std::vector<Profile> devices;
    for (const json& facts : frame.header.at("devices")) devices.push_back(ProfileFromWire(facts));
    return devices;
  });
}

void ReadReply(const ReadBytes& read, const Job& job, WorkerReply& reply, bool on_mirrors) {
  Outcome& outcome = reply.outcome;
  Untrusted([&] {
    while (true) {
      Frame frame = ReadFrame(read);
      const json& header = frame.header;
      const std::string kind = header.at("is");
      if (kind == "unable") throw BrokenStream(header.at("why").get<std::string>());
      if (kind == "report") {
        EmulatorReport report;
        ReadReportLines(header.at("lines").get<std::string>(), report);
        if (report.damaged) throw BrokenStream("the emulator's report cannot be read");
        outcome.findings.clear();
        outcome.risks.clear();
        for (Finding& finding : report.findings) {
          if (finding.cause == Cause::kOverflow && HasMadeUpInputs(job)) finding.status = Status::kRisk;
          (finding.fails() ? outcome.findings : outcome.risks).push_back(std::move(finding));
        }
        outcome.unsupported = Join(report.lacks, ", ");
        continue;
      }
      if (kind == "built") {
        outcome.build_log = header.at("log");
        for (const json& facts : header.at("kernels")) outcome.kernels.push_back(FiguresFromWire(facts));
        continue;
      }
      TakeStep(header.at("step"), job, outcome);
      if (kind == "done") return TakeEnding(frame, job, on_mirrors, reply);
      if (kind == "ended") {
        outcome.end = header.at("timed_out").get<bool>() ? Outcome::End::kTimedOut : Outcome::End::kDied;
        outcome.advancing = header.value("advancing", false);
        outcome.signal = header.at("signal");
        outcome.exit_code = header.at("exit_code");
        return;
      }
    }
  });
}

}  // namespace kcheck
