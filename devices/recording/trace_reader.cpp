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
  TraceReader(const Recording& recording, const Path& path)
      : recording_(recording), file_(path, std::ios::binary) {}

  bool AtEnd() { return file_.peek() == EOF; }

  void TakeNext(const std::function<void(const TraceStep&)>& visit) {
    Frame frame = ReadWholeFrame();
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
  void Read(char* into, size_t size) {
    if (!file_.read(into, static_cast<std::streamsize>(size))) throw BrokenStream("it is cut short");
  }

  Frame ReadWholeFrame() {
    Frame frame = ReadFrame(std::bind_front(&TraceReader::Read, this));
    const std::streamoff end = file_.tellg();
    std::streamoff start = end;
    for (const std::string& patch : frame.blobs) start -= std::ssize(patch);
    for (const std::string& patch : frame.blobs) {
      if (patch.size() >= kLargePatch) large_patches_.emplace_back(start, patch.size());
      start += std::ssize(patch);
    }
    for (const auto& [place, number] : frame.header.value("repeats", std::vector<std::array<size_t, 2>>())) {
      if (place >= frame.blobs.size() || number >= large_patches_.size())
        throw BrokenStream("it repeats a patch that it does not hold");
      frame.blobs[place].resize(large_patches_[number].second);
      file_.seekg(large_patches_[number].first);
      Read(frame.blobs[place].data(), frame.blobs[place].size());
      file_.seekg(end);
    }
    return frame;
  }

  const Recording& recording_;
  std::ifstream file_;
  std::vector<std::pair<std::streamoff, size_t>> large_patches_;  // Where each starts, and its size.
  std::map<uint64_t, std::shared_ptr<Mirror>> mirrors_;           // By slot.
};

}  // namespace

void ReadTraces(const Recording& recording, const std::function<void(const TraceStep&)>& visit) {
  for (const Path& path : std::set<Path>(std::filesystem::directory_iterator(recording.folder), {})) {
    if (path.extension() != kTraceExtension) continue;
    TraceReader reader(recording, path);
    try {
      while (!reader.AtEnd()) At({path.string(), 0}, [&] { reader.TakeNext(visit); });
    } catch (const BrokenStream& error) {
      throw InputError({path.string(), 0}, fmt::format("the trace is damaged: {}", error.what()));
    } catch (const nlohmann::json::exception&) {
      throw InputError({path.string(), 0}, "the trace is damaged");
    }
  }
}

}  // namespace kcheck::capture
