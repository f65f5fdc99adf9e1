// One access of a gang, as the screens for races see it.
#pragma once

#include "devices/emulator/checks/footprint.h"

namespace kcheck::emulator {

struct GangAccess {
  Gang& gang;
  LaneMask mask;
  const Site& site;
  Region& region;
  uint32_t size;
  LaneNumbers offsets;
  const Words* value = nullptr;  // Of a plain write, where it is known.

  // Calls `visit` with its Touch as a constant.
  template <typename Visit>
  [[gnu::always_inline]] void WithTouch(Visit visit) const {
    if (site.kind == Site::Kind::kWrite) return visit(std::integral_constant<Touch, Touch::kWrite>());
    if (site.kind == Site::Kind::kRead) return visit(std::integral_constant<Touch, Touch::kRead>());
    visit(std::integral_constant<Touch, Touch::kAtomic>());
  }

  // Calls `visit` with the offset and size of each piece of a value that is really accessed.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachPiece(Visit visit) const {
    for (uint32_t skip = 0, piece = site.lane_bytes != 0 ? site.lane_bytes : size; skip < size;
         skip += piece) {
      if (site.lane_bytes == 0 || site.Covers(skip)) visit(skip, piece);
    }
  }
};

}  // namespace kcheck::emulator
