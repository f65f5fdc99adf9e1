#include "devices/capture/trace.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/patch.h"
#include "core/portable/emulator_link.h"
#include "devices/capture/snapshot.h"
#include "devices/worker/frames.h"

namespace kcheck::capture {

// A region as the trace last had it. A stale slot costs only room, since it is brought up to date before use.
struct TracedSlot {
  uint64_t id = 0;
  std::vector<uint64_t> hashes;  // By chunk. A copy would double the memory of a model.
  cl_ulong version = 0;          // KC_MEM_VERSION, where the driver has that.
};

namespace {

// Offset and size; then, for an image, its type, format and extent.
using SlotKey = std::array<uint64_t, 8>;

struct TraceState {
  int journal = 0;
  uint64_t last_slot = 0, written_bytes = 0;
  std::unordered_set<uint64_t> described;
  std::unordered_map<cl_mem, std::map<SlotKey, TracedSlot>> slots;  // By root.
  std::vector<uint64_t> forgotten;
  std::unordered_map<std::string, size_t> large_patches;  // By hash.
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

  TracedSlot& SlotOf(const Region& region) {
    static const uint64_t kOfZeros = ShortHashOf(std::string(kPatchChunk, '\0'));
    const MemoryView& view = region.views[0];
    TracedSlot& slot = slots[view.root][{region.offset, region.size, view.type,
                                         view.format.image_channel_order, view.format.image_channel_data_type,
                                         view.extent[0], view.extent[1], view.extent[2]}];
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
    : lock_(TraceMutex()),
      call_(call),
      plan_(plan),
      header_({{"number", number}, {"key", plan.key}}),
      on_emulator_(kernel.on_emulator) {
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
    TracedSlot& slot = state.SlotOf(region);
    header_["slots"].push_back(slot.id);
    slots_.push_back(&slot);
  }
  if (!ReadChanges(call.wait_count, call.waits)) header_["untraced"] = kUntracedUnreadable;
}

bool TracedLaunch::ReadChanges(cl_uint wait_count, const cl_event* waits) {
  std::vector<size_t> stale;
  std::vector<Region> regions;
  for (size_t i = 0; i < slots_.size(); ++i) {
    const Region& region = plan_.regions[i];
    const auto version =
        on_emulator_ ? Query<cl_ulong>(Driver().clGetMemObjectInfo, region.views[0].memory, KC_MEM_VERSION)
                     : 0;
    // A region's views may cover other bytes of it from launch to launch.
    const bool is_whole = std::ranges::count(region.views, region.size, &MemoryView::size) > 0;
    if (std::exchange(slots_[i]->version, is_whole ? version : 0) == version && version != 0) continue;
    stale.push_back(i);
    regions.push_back(region);
  }
  std::vector<std::string>& contents = Lasting<TraceState>().contents;
  if (Snapshot(call_.queue, regions, wait_count, waits, std::move(contents)).MoveTo(contents) != CL_SUCCESS) {
    for (const size_t i : stale) slots_[i]->version = 0;
    return false;
  }
  const size_t first = patches_.size();
  patches_.resize(first + slots_.size());
  for (size_t read = 0; read < stale.size(); ++read) {
    std::vector<uint64_t>& hashes = slots_[stale[read]]->hashes;
    patches_[first + stale[read]] =
        MakePatch({contents[read].data(), regions[read].size}, [&](size_t offset, std::string_view chunk) {
          const uint64_t hash = ShortHashOf(chunk);
          return std::exchange(hashes[offset / kPatchChunk], hash) != hash;
        });
  }
  return true;
}

void TracedLaunch::End(cl_event event) {
  if (event == nullptr) {
    header_["untraced"] = kUntracedRefused;
  } else if (!header_.contains("untraced") && (AwaitEvent(event) != CL_SUCCESS || !ReadChanges(1, &event))) {
    header_["untraced"] = kUntracedUnreadable;
  }
  // Runtimes pass each weight through several buffers as they load it.
  auto& state = Lasting<TraceState>();
  for (size_t i = 0; i < patches_.size(); ++i) {
    if (patches_[i].size() < kLargePatch) continue;
    const auto [earlier, is_new] =
        state.large_patches.try_emplace(HashOf(patches_[i]), state.large_patches.size());
    if (is_new) continue;
    header_["repeats"].push_back({i, earlier->second});
    patches_[i].clear();
  }
  std::string frame;
  WriteFrame([&](std::string_view bytes) { frame += bytes; }, std::move(header_),
             {patches_.begin(), patches_.end()});
  state.written_bytes += frame.size();
  AppendToOwnFile(kTraceExtension, frame);
  lock_.unlock();
}

void ForgetTraced(cl_mem memory) {
  if (!IsTracing()) return;
  const std::lock_guard lock(TraceMutex());
  Lasting<TraceState>().Forget(memory);
}

}  // namespace kcheck::capture
