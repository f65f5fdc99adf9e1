#include "devices/capture/trace.h"

#include <map>
#include <unordered_set>

#include "core/patch.h"
#include "devices/capture/snapshot.h"
#include "devices/worker/frames.h"

namespace kcheck::capture {
namespace {

// A region as the trace last had it. Memory is read at every launch, so a stale slot costs only room.
struct Slot {
  uint64_t id = 0;
  std::vector<uint64_t> hashes;  // By chunk. A copy would double the memory of a model.
};
// Offset and size; then, for an image, its type, format and extent.
using SlotKey = std::array<uint64_t, 8>;

struct TraceState {
  int journal = 0;
  uint64_t last_slot = 0, written_bytes = 0;
  std::unordered_set<uint64_t> described;
  std::unordered_map<cl_mem, std::map<SlotKey, Slot>> slots;  // By root.
  std::vector<uint64_t> forgotten;
  std::vector<std::string> contents;  // Kept, since fresh pages cost more than the reading.

  void Forget(cl_mem root) {
    const auto found = slots.extract(root);
    if (!found) return;
    for (const auto& [key, slot] : found.mapped()) forgotten.push_back(slot.id);
  }

  // A program may make sub-buffers at ever new offsets.
  void ForgetIfCrowded(cl_mem root) {
    constexpr size_t kMostCopies = 4;
    size_t chunks = 0;
    for (const auto& [key, slot] : slots[root]) chunks += slot.hashes.size() - 1;
    const auto size = Query<size_t>(Driver().clGetMemObjectInfo, root, CL_MEM_SIZE);
    if (chunks > kMostCopies * (size / kPatchChunk + 1)) Forget(root);
  }

  Slot& SlotOf(const Region& region) {
    static const uint64_t kOfZeros = ShortHashOf(std::string(kPatchChunk, '\0'));
    const MemoryView& view = region.views[0];
    Slot& slot = slots[view.root]
                      [{region.offset, region.size, view.type, view.format.image_channel_order,
                        view.format.image_channel_data_type, view.extent[0], view.extent[1], view.extent[2]}];
    if (slot.id == 0) slot = {++last_slot, std::vector(region.size / kPatchChunk + 1, kOfZeros)};
    return slot;
  }
};

// A driver may implement one call by another, which then arrives here.
std::recursive_mutex& TraceMutex() { return Lasting<std::recursive_mutex>(); }

}  // namespace

bool IsTracing() {
  static const bool kIsTracing = Settings().value("max_trace_bytes", uint64_t{0}) > 0;
  return kIsTracing;
}

TracedLaunch::TracedLaunch(const LaunchCall& call, const KernelState& kernel, const LaunchPlan& plan,
                           uint64_t number, const char* obstacle)
    : lock_(TraceMutex()), call_(call), plan_(plan), header_({{"number", number}, {"key", plan.key}}) {
  auto& state = Lasting<TraceState>();
  if (state.journal != JournalSerial()) state = {.journal = JournalSerial()};
  if (state.described.insert(plan.key).second) {
    Json fields = DescribeLaunch(call, kernel, plan);
    fields.update({{"number", number}, {"repeat", false}});
    Note("traced", std::move(fields));
  }
  if (state.written_bytes > Settings().value("max_trace_bytes", uint64_t{0})) obstacle = kUntracedPastLimit;
  if (obstacle != nullptr) {
    header_["untraced"] = obstacle;
    return;
  }
  for (const Region& region : plan.regions) state.ForgetIfCrowded(region.views[0].root);
  header_["forget"] = std::exchange(state.forgotten, {});
  header_["slots"] = Json::array();
  for (const Region& region : plan.regions) {
    Slot& slot = state.SlotOf(region);
    header_["slots"].push_back(slot.id);
    hashes_.push_back(&slot.hashes);
  }
  if (!ReadChanges(call.wait_count, call.waits)) header_["untraced"] = kUntracedUnreadable;
}

bool TracedLaunch::ReadChanges(cl_uint wait_count, const cl_event* waits) {
  std::vector<std::string>& contents = Lasting<TraceState>().contents;
  if (Snapshot(call_.queue, plan_.regions, wait_count, waits, std::move(contents)).MoveTo(contents) !=
      CL_SUCCESS)
    return false;
  for (size_t i = 0; i < hashes_.size(); ++i) {
    patches_.push_back(
        MakePatch({contents[i].data(), plan_.regions[i].size}, [&](size_t offset, std::string_view chunk) {
          const uint64_t hash = ShortHashOf(chunk);
          return std::exchange((*hashes_[i])[offset / kPatchChunk], hash) != hash;
        }));
  }
  return true;
}

void TracedLaunch::End(cl_event event) {
  if (event == nullptr) {
    header_["untraced"] = kUntracedRefused;
  } else if (!header_.contains("untraced") && (AwaitEvent(event) != CL_SUCCESS || !ReadChanges(1, &event))) {
    header_["untraced"] = kUntracedUnreadable;
  }
  std::string frame;
  WriteFrame([&](std::string_view bytes) { frame += bytes; }, std::move(header_),
             {patches_.begin(), patches_.end()});
  Lasting<TraceState>().written_bytes += frame.size();
  AppendToOwnFile(kTraceExtension, frame);
  lock_.unlock();
}

void ForgetTraced(cl_mem memory) {
  if (!IsTracing()) return;
  const std::lock_guard lock(TraceMutex());
  Lasting<TraceState>().Forget(memory);
}

}  // namespace kcheck::capture
