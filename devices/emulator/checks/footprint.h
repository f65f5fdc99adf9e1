// The pages of global memory that a run has touched: what they held before, so that the run can be undone,
// and which of their granules were touched by the work-groups or threads that have ended. All threads share
// it.
#pragma once

#include <mutex>

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

enum class Touch { kRead, kWrite, kAtomic };

// Memory is cut into lines of 64 granules. These have a bit for each.
struct Marks {
  uint64_t read = 0;
  uint64_t written = 0;
  uint64_t atomic = 0;

  uint64_t any() const { return read | written | atomic; }
  uint64_t& Of(Touch touch) {
    return touch == Touch::kRead ? read : touch == Touch::kWrite ? written : atomic;
  }
  uint64_t OtherThan(Touch touch) const {
    return (touch != Touch::kRead ? read : 0) | (touch != Touch::kWrite ? written : 0) |
           (touch != Touch::kAtomic ? atomic : 0);
  }
  // The granules that the two have touched in different ways.
  uint64_t Clashes(const Marks& other) const {
    return (read & other.OtherThan(Touch::kRead)) | (written & other.OtherThan(Touch::kWrite)) |
           (atomic & other.OtherThan(Touch::kAtomic));
  }
};
inline constexpr unsigned kLineShift = 6, kGranulesInLine = 1 << kLineShift;

// Calls `visit` with each line's first granule, and the bits of those from `first` up to `end`.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachLine(uint64_t first, uint64_t end, Visit visit) {
  for (uint64_t line = first - first % kGranulesInLine, bits = ~uint64_t{0} << first % kGranulesInLine;;
       line += kGranulesInLine, bits = ~uint64_t{0}) {
    const bool is_last = end - line <= kGranulesInLine;
    visit(line, is_last ? bits & ~uint64_t{0} >> (line + kGranulesInLine - end) : bits);
    if (is_last) return;
  }
}

class Footprint {
 public:
  static constexpr uint64_t kPageBytes = 4096;  // Extents start at multiples of it.

  // All zeros is one of no run.
  class Page {
   public:
    void lock();
    void unlock() { busy_.clear(std::memory_order_release); }

    std::atomic<unsigned> threads;  // Those whose OverlapScreen has marks for it.

   private:
    friend Footprint;
    std::atomic<uint64_t> run_;
    std::atomic_flag busy_;
    std::atomic<bool> saved_;
    uint8_t granule_shift_;
    std::atomic<Marks*> lines_;
    std::array<Overwritten, 2> parts_;  // Its data and its valid bits.
  };

  // Forgets the last run. Positions of global memory lie below `end`. Throws std::bad_alloc.
  // Unless it `saves`, the run cannot be undone.
  void Start(uint64_t end, bool saves);

  Page& PageAt(const Region& region, uint64_t position) {
    Page& page = pages_[position / kPageBytes];
    if (page.run_.load(std::memory_order_acquire) != run_)
      Renew(page, region, position - position % kPageBytes);
    return page;
  }
  // Of the line at that position, and of the page's later ones. Change them only under its lock.
  Marks* MarksAt(Page& page, uint64_t position) {
    Marks* lines = page.lines_.load(std::memory_order_acquire);
    return (lines != nullptr ? lines : AddLines(page)) +
           (position % kPageBytes >> page.granule_shift_ >> kLineShift);
  }
  // Call these before a write.
  void Save(Page& page) {
    if (saves_ && !page.saved_.load(std::memory_order_acquire)) Copy(page);
  }
  void Save(const Region& region, uint64_t offset, uint64_t size);

  // It holds until the next run.
  std::vector<Overwritten> Saved() const;
  void Undo() const;

 private:
  std::byte* Allocate(size_t size) { return pool_.data() + used_.fetch_add(size, std::memory_order_relaxed); }
  void Renew(Page& page, const Region& region, uint64_t position) const;
  Marks* AddLines(Page& page);
  void Copy(Page& page);

  // Both are kept from run to run, since fresh pages cost more than the checks of a light kernel.
  Pages table_;
  Pages pool_;
  std::span<Page> pages_;
  uint64_t run_ = 0;
  bool saves_ = true;
  alignas(64) std::atomic<size_t> used_ = 0;
};

}  // namespace kcheck::emulator
