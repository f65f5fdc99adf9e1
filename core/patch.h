// A patch: the chunks of a buffer that have changed, as runs of an offset, a length and the bytes.
// It is all in this header, since the recorder and the worker link no library of ours.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace kcheck {

inline constexpr size_t kPatchChunk = 1024;

// `has_changed` gets each chunk's offset and bytes, in order.
template <typename HasChanged>
std::string MakePatch(std::string_view bytes, HasChanged has_changed) {
  std::string patch;
  const auto add_run = [&](uint64_t from, uint64_t to) {
    if (from >= to) return;
    const std::array<uint64_t, 2> head = {from, to - from};
    patch.append(reinterpret_cast<const char*>(head.data()), sizeof head).append(bytes, from, to - from);
  };
  size_t from = 0;
  for (size_t at = 0; at < bytes.size(); at += kPatchChunk) {
    if (has_changed(at, bytes.substr(at, kPatchChunk))) continue;
    add_run(from, at);
    from = at + kPatchChunk;
  }
  add_run(from, bytes.size());
  return patch;
}

// Gives `visit` each run's offset and bytes. False where the patch is none for a buffer of that size.
template <typename Visit>
bool ForEachRun(std::string_view patch, uint64_t size, Visit visit) {
  for (uint64_t end = 0; !patch.empty();) {
    std::array<uint64_t, 2> head{};
    if (patch.size() < sizeof head) return false;
    std::memcpy(head.data(), patch.data(), sizeof head);
    patch.remove_prefix(sizeof head);
    const auto [offset, length] = head;
    if (offset < end || offset > size || length > size - offset || length > patch.size()) return false;
    end = offset + length;
    if (offset % kPatchChunk != 0 || (end % kPatchChunk != 0 && end != size)) return false;
    visit(static_cast<size_t>(offset), patch.substr(0, length));
    patch.remove_prefix(length);
  }
  return true;
}

inline bool IsPatch(std::string_view patch, uint64_t size) {
  return ForEachRun(patch, size, [](size_t /*offset*/, std::string_view /*bytes*/) {});
}

inline void ApplyPatch(std::string_view patch, std::string& bytes) {
  ForEachRun(patch, bytes.size(),
             [&](size_t offset, std::string_view run) { run.copy(bytes.data() + offset, run.size()); });
}

}  // namespace kcheck
