#include "devices/worker_link.h"

#include <fmt/core.h>

#include <csignal>

#include "core/digest.h"
#include "core/error.h"
#include "core/text.h"
#include "devices/worker/frames.h"
#include "devices/worker_replies.h"

namespace kcheck {
namespace {

using nlohmann::json;

constexpr size_t kTransferPiece = 256 << 10;
constexpr size_t kLoginNoiseBytes = 64 << 10;
// A device lowers its clock while it waits for a build.
constexpr double kWarmUpSecondsAfterBuild = 0.05;
// A program goes round its kernels again and again.
constexpr size_t kMostHeldForMirrors = 1024;

using BlobNumber = std::function<json(const Blob&)>;

void RequireMoved(Child::Io io, double silence_seconds) {
  if (io == Child::Io::kClosed) throw BrokenStream("the link to the worker closed");
  if (io == Child::Io::kTimedOut)
    throw BrokenStream(fmt::format("the worker was silent for {} s", silence_seconds));
}

std::string ProgramName(const Job& job) { return Digest().Add(job.source).Add(job.options).Hex(); }

json BufferToWire(const Buffer& buffer) {
  json wire = {{"role", buffer.role}, {"type", buffer.type.element}, {"count", buffer.type.count()}};
  if (const auto& image = buffer.image) {
    wire["image"] = {{"shape", buffer.type.shape},
                     {"normalized", image->normalized},
                     {"array", image->array},
                     {"bgra", image->bgra},
                     {"buffer", image->buffer}};
  }
  return wire;
}

json LaunchToWire(const Launch& launch, const BlobNumber& number) {
  json args = json::array();
  for (const Argument& argument : launch.args) {
    const bool scalar = argument.kind == Argument::Kind::kScalar;
    args.push_back({{"kind", argument.kind},
                    {"buffer", argument.buffer},
                    {"offset", argument.offset},
                    {"size", scalar ? std::ssize(argument.bytes) : argument.size},
                    {"bytes", number(scalar ? MakeBlob(argument.bytes) : nullptr)},
                    {"normalized", argument.sampler.normalized},
                    {"addressing", argument.sampler.addressing},
                    {"linear", argument.sampler.linear}});
  }
  return {{"kernel", launch.kernel},
          {"global", launch.global},
          {"local", launch.local},
          {"offset", launch.offset},
          {"args", args}};
}

json RoundToWire(const Job& job, const Round& round, const BlobNumber& number) {
  json contents = json::array();
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    const Fill& fill = round.fills[i];
    const json input = {{"data", number(fill.data)},
                        {"low", fill.low},
                        {"high", fill.high},
                        {"step", fill.step},
                        {"seed", fill.seed}};
    contents.push_back({{"fill", IsInput(job.buffers[i].role) ? input : json()},
                        {"low", number(round.accepted[i].low)},
                        {"high", number(round.accepted[i].high)}});
  }
  return {{"poison", round.poison}, {"contents", contents}};
}

}  // namespace

WorkerLink::WorkerLink(const Command& command, std::string_view opening, double silence_seconds)
    : child_(command), silence_seconds_(silence_seconds), logs_in_(true) {
  // Where this fails, so does the first read, and the link's own words say why.
  child_.Write(opening, After(silence_seconds_));
}

WorkerLink::~WorkerLink() {
  // At the end of its input the worker stops its driver and leaves. What is still there after that is killed.
  child_.CloseInput();
  child_.Dismiss(After(0.5));
}

void WorkerLink::Read(char* into, size_t size) {
  for (size_t at = 0; at < size; at += kTransferPiece) {
    RequireMoved(child_.Read(into + at, std::min(size - at, kTransferPiece), After(silence_seconds_)),
                 silence_seconds_);
  }
}

void WorkerLink::Write(std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += kTransferPiece) {
    RequireMoved(child_.Write(bytes.substr(at, kTransferPiece), After(silence_seconds_)), silence_seconds_);
  }
}

const std::vector<Profile>& WorkerLink::Devices() {
  try {
    if (!devices_) devices_ = ReadDevices(std::bind_front(&WorkerLink::Read, this), kLoginNoiseBytes);
    // What a login prints can name the host, and belongs to no job's log.
    if (std::exchange(logs_in_, false)) child_.TakeErrors();
    return *devices_;
  } catch (const BrokenStream& error) {
    child_.Wait(After(1));
    const std::string printed = child_.TakeErrors();
    throw ToolError(fmt::format("the worker did not start: {}{}{}", error.what(), printed.empty() ? "" : "\n",
                                Printable(Trim(printed))));
  }
}

bool WorkerLink::Holds(const Job& job) const {
  return (kept_ && kept_->first == job.source && kept_->second == job.options) ||
         (!held_.empty() && held_.contains(ProgramName(job)));
}

std::pair<int64_t, std::string> WorkerLink::Update(const std::shared_ptr<const Mirror>& mirror) {
  SentMirror& sent = mirrors_.try_emplace(mirror, SentMirror{next_blob_++}).first->second;
  return {sent.id, mirror->PatchSince(std::exchange(sent.version, mirror->version()))};
}

std::vector<int64_t> WorkerLink::ForgetDeadMirrors() {
  std::vector<int64_t> dead;
  std::erase_if(mirrors_, [&](const auto& each) {
    if (each.first.expired()) dead.push_back(each.second.id);
    return each.first.expired();
  });
  return dead;
}

void WorkerLink::SendJob(const Job& job, const WorkerRequest& request, const std::string& held_as) {
  std::map<Blob, int64_t> needed;
  std::vector<std::string_view> new_blobs;
  json new_ids = json::array();
  const BlobNumber number = [&](const Blob& blob) -> json {
    if (!blob) return nullptr;
    needed.insert(sent_.extract(blob));
    const auto [entry, is_new] = needed.try_emplace(blob, next_blob_);
    if (is_new) {
      new_ids.push_back(next_blob_++);
      new_blobs.emplace_back(*blob);
    }
    return entry->second;
  };

  json header = {{"device", request.device},
                 {"program", number(Holds(job)       ? nullptr
                                    : request.binary ? request.binary
                                                     : MakeBlob(job.source))},
                 {"is_binary", request.binary != nullptr},
                 {"options", job.options},
                 {"launch_seconds", job.timeout},
                 {"build_seconds", std::max(request.options.build_timeout, job.timeout)},
                 {"exact_buffers", request.exact_buffers},
                 {"keeps_program", request.options.keep_program},
                 {"outlives_wrong_values", request.options.keep_worker},
                 {"held_as", held_as},
                 {"timed", request.options.timed},
                 {"warm_up_seconds",
                  std::max(request.options.warm_up_seconds, Holds(job) ? 0 : kWarmUpSecondsAfterBuild)},
                 {"wants_outputs", request.options.wants_outputs},
                 {"wants_binary", request.wants_binary}};
  for (const char* list : {"buffers", "launches", "rounds", "forget"}) header[list] = json::array();
  for (const Buffer& buffer : job.buffers) header["buffers"].push_back(BufferToWire(buffer));
  for (const Launch& launch : job.launches) header["launches"].push_back(LaunchToWire(launch, number));
  for (const Round& round : job.rounds) header["rounds"].push_back(RoundToWire(job, round, number));
  if (const Mirrors* mirrors = request.options.mirrors) {
    header["forget_mirrors"] = ForgetDeadMirrors();
    header["mirrors"] = json::array();
    for (const auto& mirror : *mirrors) {
      auto [id, patch] = Update(mirror);
      header["mirrors"].push_back({{"id", id}, {"patch", number(MakeBlob(std::move(patch)))}});
    }
  }
  for (const auto& unneeded : sent_) header["forget"].push_back(unneeded.second);
  header["ids"] = new_ids;
  sent_ = std::move(needed);
  WriteFrame(std::bind_front(&WorkerLink::Write, this), std::move(header), new_blobs);
}

WorkerReply WorkerLink::Run(const Job& job, const WorkerRequest& request) {
  WorkerReply reply;
  std::string lost_because, held_as;
  const size_t most_held = request.options.mirrors != nullptr ? kMostHeldForMirrors : request.most_held;
  if (most_held > 0 || !held_.empty()) held_as = ProgramName(job);
  if (held_.size() >= most_held && !held_.contains(held_as)) held_as.clear();
  try {
    Devices();
    used_ = true;
    SendJob(job, request, held_as);
    ReadReply(std::bind_front(&WorkerLink::Read, this), job, reply, request.options.mirrors != nullptr);
    // Only the system or a person sends these; a kernel or a driver does not.
    if (reply.outcome.signal == SIGKILL || reply.outcome.signal == SIGTERM)
      lost_because = "the worker was killed from outside, perhaps for want of memory";
  } catch (const BrokenStream& error) {
    lost_because = error.what();
  } catch (const ToolError& error) {
    lost_because = error.what();
  }
  reply.outcome.log = child_.TakeErrors();
  if (!lost_because.empty()) {
    reply.outcome.end = Outcome::End::kLost;
    reply.outcome.log.insert(0, lost_because + "\n");
  }
  if (!held_as.empty()) held_.insert(held_as);
  if (!request.options.keep_program || !held_as.empty()) {
    kept_.reset();
  } else if (!Holds(job)) {
    kept_.emplace(job.source, job.options);
  }
  return reply;
}

}  // namespace kcheck
