// Accesses that need more alignment than their array's declaration promises. That is only a risk, so the code
// just marks the sites that run.
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {

void CheckPromisedAlignment(Instrumenter& b) {
  for (const Located& located : b.Accesses()) {
    Site& site = b.sites[located.site()];
    const uint32_t region = Known(located.region()).value_or(0);
    const uint64_t promised = b.plan.regions[region].alignment;
    if (promised == 0 || site.alignment <= promised) continue;
    site.overaligned = region;
    b.SetInsertPoint(located.call);
    b.CreateStore(b.getInt8(1), b.At(b.GroupField(b.getPtrTy(), offsetof(Group, sites_run)), located.site()));
  }
}

}  // namespace kcheck::emulator
