#include "devices/recording/trace_reader.h"

#include <fmt/core.h>

#include <fstream>

#include "core/error.h"
#include "core/patch.h"
#include "devices/capture/recording.h"
#include "devices/worker/frames.h"

namespace kcheck::capture {
namespace {

std::string UntracedInWords(const std::string& why) {
  if (why == kUntracedPastLimit) return fmt::format("the trace had reached {} GiB", kMostTraceBytes >> 30);
  if (why == kUntracedUserEvent) return "a user event was open, so it could not be waited for";
  return "it failed, or its memory could not be read";
}

class TraceReader {
 public:
  explicit TraceReader(const Recording& recording) : recording_(recording) {}

  void Take(Frame frame, const std::function<void(const TraceStep&)>& visit) {
    const auto launch = recording_.traced.find(frame.header.at("key"));
    if (launch == recording_.traced.end()) throw InputError("it tells of a launch that was not recorded");
    for (const uint64_t slot : frame.header.value("forget", std::vector<uint64_t>())) mirrors_.erase(slot);

    // The patches before the launch, and then those of the launch, as far as they were read.
    const std::vector<RecordedRegion>& regions = launch->second.regions;
    const std::string untraced = frame.header.value("untraced", "");
    if (frame.blobs.size() > 2 * regions.size() ||
        (untraced.empty() && frame.blobs.size() != 2 * regions.size()))
      throw InputError("a buffer is missing");
    TraceStep step{launch->second, frame.header.at("number")};
    std::vector<Mirror*> written;
    for (size_t i = 0; i < frame.blobs.size(); ++i) {
      const size_t region = i % regions.size(), size = regions[region].size;
      std::shared_ptr<Mirror>& mirror = mirrors_[frame.header.at("slots").at(region)];
      if (!mirror && regions[region].size <= kMaxTensorBytes) mirror = std::make_shared<Mirror>(size);
      if (!mirror || mirror->bytes().size() != size || !IsPatch(frame.blobs[i], size))
        throw InputError("a buffer is damaged");
      if (i < regions.size()) {
        mirror->Apply(frame.blobs[i]);
        step.before.push_back(mirror);
      } else {
        step.changes.push_back(std::move(frame.blobs[i]));
        written.push_back(mirror.get());
      }
    }
    if (!untraced.empty()) step.untraced = UntracedInWords(untraced);
    if (untraced != kUntracedRefused) visit(step);
    for (size_t i = 0; i < written.size(); ++i) written[i]->Apply(step.changes[i]);
  }

 private:
  const Recording& recording_;
  std::map<uint64_t, std::shared_ptr<Mirror>> mirrors_;  // By slot.
};

}  // namespace

void ReadTraces(const Recording& recording, const std::function<void(const TraceStep&)>& visit) {
  for (const Path& path : std::set<Path>(std::filesystem::directory_iterator(recording.folder), {})) {
    if (path.extension() != kTraceExtension) continue;
    std::ifstream file(path, std::ios::binary);
    const auto read = [&](char* into, size_t size) {
      if (!file.read(into, static_cast<std::streamsize>(size))) throw BrokenStream("it is cut short");
    };
    TraceReader reader(recording);
    try {
      while (file.peek() != EOF) At({path.string(), 0}, [&] { reader.Take(ReadFrame(read), visit); });
    } catch (const BrokenStream& error) {
      throw InputError({path.string(), 0}, fmt::format("the trace is damaged: {}", error.what()));
    } catch (const nlohmann::json::exception&) {
      throw InputError({path.string(), 0}, "the trace is damaged");
    }
  }
}

}  // namespace kcheck::capture
