#include "resident_buffers.h"

#include <utility>

#include "core/patch.h"

namespace kcheck::worker {

bool ResidentBuffers::Forget(KcRun& run, int64_t mirror) {
  const auto resident = residents_.extract(mirror);
  return !resident || KcReleaseMemory(&run, &resident.mapped().memory) != 0;
}

// The resident's bytes, where the patch has runs.
bool ResidentBuffers::Write(KcRun& run, int index, std::string_view patch) {
  std::string& bytes = bound_[index]->bytes;
  const KcMemory& memory = bound_[index]->memory;
  const auto write = [&](size_t from, size_t to) {
    return KcMove(&run, index, &memory, 1, memory.margin + from, to - from, &bytes[from]) != 0;
  };
  if (run.buffers[index].image.rank != 0) return patch.empty() || write(0, bytes.size());
  // A call costs as much as many chunks, so near runs go together.
  constexpr size_t kNear = 64 << 10;
  bool ok = true;
  size_t from = 0, to = 0;
  ForEachRun(patch, bytes.size(), [&](size_t offset, std::string_view part) {
    if (to == 0 || offset > to + kNear) {
      ok = ok && write(from, to);
      from = offset;
    }
    to = offset + part.size();
  });
  return ok && write(from, to);
}

bool ResidentBuffers::Bind(KcRun& run, int64_t mirror, std::string_view patch) {
  const int index = static_cast<int>(bound_.size());
  const auto [entry, is_new] = residents_.try_emplace(mirror);
  Resident& resident = *bound_.emplace_back(&entry->second);
  if (is_new && KcCreateMemory(&run, index, &resident.memory) == 0) return false;
  resident.bytes.resize(resident.memory.bytes);
  ApplyPatch(patch, resident.bytes);
  return is_new ? KcMove(&run, index, &resident.memory, 1, resident.memory.margin, resident.bytes.size(),
                         resident.bytes.data()) != 0
                : Write(run, index, patch);
}

bool ResidentBuffers::Launch(KcRun& run, std::vector<std::string>& changes) {
  memories_.clear();
  for (const Resident* resident : bound_) memories_.push_back(resident->memory);
  run.memory = memories_.data();
  bool ok = KcLaunchAll(&run) != 0;
  run.memory = nullptr;
  for (int i = 0; ok && i < run.buffer_count; ++i) {
    if (run.buffers[i].role == KC_IN) continue;
    const std::string_view before = bound_[i]->bytes;
    if (read_.size() < before.size()) read_.resize(before.size());
    ok = KcMove(&run, i, &memories_[i], 0, memories_[i].margin, before.size(), read_.data()) != 0;
    changes[i] = MakePatch({read_.data(), before.size()}, [&](size_t offset, std::string_view chunk) {
      return chunk != before.substr(offset, chunk.size());
    });
  }
  for (int i = 0; ok && i < run.buffer_count; ++i) ok = Write(run, i, changes[i]);
  bound_.clear();
  return ok;
}

}  // namespace kcheck::worker
