#include "core/mirror.h"

#include "core/patch.h"

namespace kcheck {

Mirror::Mirror(size_t size) : bytes_(size, '\0'), changed_in_((size + kPatchChunk - 1) / kPatchChunk) {}

void Mirror::Apply(std::string_view patch) {
  if (patch.empty()) return;
  ++version_;
  ApplyPatch(patch, bytes_);
  ForEachRun(patch, bytes_.size(), [&](size_t offset, std::string_view run) {
    for (size_t at = offset; at < offset + run.size(); at += kPatchChunk)
      changed_in_[at / kPatchChunk] = version_;
  });
}

std::string Mirror::PatchSince(uint64_t version) const {
  if (version == version_) return {};
  return MakePatch(bytes_, [&](size_t offset, std::string_view /*chunk*/) {
    return changed_in_[offset / kPatchChunk] > version;
  });
}

}  // namespace kcheck
