#include "devices/emulator/checks/overlap_screen.h"

namespace kcheck::emulator {

void OverlapScreen::StartRun(const Group& group) {
  group_ = &group;
  Forget();
  const uint64_t end =
      std::ranges::max(std::span(group.regions, group.region_count), {}, &Region::extent_end).extent_end;
  const size_t bytes = (end / kPageBytes + 1) * sizeof EntryOf(0);
  if (table_.size() < bytes) table_ = Pages(2 * bytes, Pages::Use::kSparse);
}

void OverlapScreen::Forget() {
  for (std::vector<MarkedPage>* pages : {&global_, &local_}) {
    for (const MarkedPage& page : *pages) EntryOf(page.number) = {};
    pages->clear();
  }
  used_ = 0;
}

void OverlapScreen::StartInterval() {
  for (const MarkedPage& page : local_) std::ranges::fill(page.lines, Marks());
}

[[gnu::noinline]] Marks* OverlapScreen::AddPage(const Region& region, uint64_t number, bool writes) {
  auto& [touched, saved] = EntryOf(number);
  Footprint::Page* shared =
      region.memory != nullptr ? &group_->footprint->PageAt(region, number * kPageBytes) : nullptr;
  if (touched == nullptr) {
    constexpr size_t kChunk = std::tuple_size_v<decltype(pool_)::value_type>;
    const size_t count = ((std::min(kPageBytes, region.extent_end - number * kPageBytes) - 1) >>
                          region.granule_shift >> kLineShift) +
                         1;
    if (used_ % kChunk + count > kChunk) used_ += kChunk - used_ % kChunk;
    if (used_ / kChunk == pool_.size()) pool_.emplace_back();
    touched = &pool_[used_ / kChunk][used_ % kChunk];
    used_ += count;
    std::fill_n(touched, count, Marks());
    (shared != nullptr ? global_ : local_).push_back({number, shared, {touched, count}});
    if (shared != nullptr) ++shared->threads;
  }
  if (writes && shared != nullptr) group_->footprint->Save(*shared);
  if (writes) saved = touched;
  return touched;
}

void OverlapScreen::EndRun() {
  for (const auto& [number, shared, lines] : global_) {
    if (shared->threads == 1) continue;
    Marks* theirs = group_->footprint->MarksAt(*shared, 0);
    for (size_t index = 0; index < lines.size(); ++index) {
      const Marks& own = lines[index];
      Marks& others = theirs[index];
      if ((own.Clashes(others) | (own.written & others.written)) != 0)
        group_->Raise(Suspicion::kGlobalOverlap);
      others = {others.read | own.read, others.written | own.written, others.atomic | own.atomic};
    }
  }
}

}  // namespace kcheck::emulator
