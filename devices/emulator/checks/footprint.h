// The pages of global memory that a run has touched: what they held before, so that the run can be undone, and
// which of their granules were touched by the work-groups or threads that have ended. All threads share it.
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
  uint64_t& Of(Touch touch) { return touch == Touch::kRead ? read : touch == Touch::kWrite ? written : atomic; }
  uint64_t OtherThan(Touch touch) const {
    return (touch != Touch::kRead ? read : 0) | (touch != Touch::kWrite ? written : 0) | (touch != Touch::kAtomic ? atomic : 0);
  }
  // The granules that the two have touched in different ways.
  uint64_t Clashes(const Marks& other) const {
    return (read & other.OtherThan(Touch::kRead)) | (written & other.OtherThan(Touch::kWrite)) | (atomic & other.OtherThan(Touch::kAtomic));
  }
};
inline constexpr unsigned kLineShift = 6, kGranulesInLine = 1 << kLineShift;

// Calls `visit` with each line's first granule, and the bits of those from `first` up to `end`.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachLine(uint64_t first, uint64_t end, Visit visit) {
  for (uint64_t line = first - first % kGranulesInLine, bits = ~uint64_t{0} << first % kGranulesInLine;; line += kGranulesInLine, bits = ~uint64_t{0}) {
    const bool is_last = end - line <= kGranulesInLine;
    visit(line, is_last ? bits & ~uint64_t{0} >> (line + kGranulesInLine - end) : bits);
    if (is_last) return;
  }
}

class Footprint {
 public:
  static constexpr uint64_t kPageBytes = 4096;  // Extents start at multiples of it.

  class Page {
   public:
    void lock();
    void unlock() { busy_.clear(std::memory_order_release); }
    // By the position of its first byte. Change it only under the lock.
    Marks& Line(uint64_t position) { return lines_[position % kPageBytes >> line_shift_]; }

    Marks* lines() { return lines_; }

    std::atomic<unsigned> threads = 0;  // Those whose OverlapScreen has marks for it.

   private:
    friend Footprint;
    std::atomic_flag busy_;
    std::atomic<bool> saved_ = false;
    unsigned line_shift_ = 0;
    Marks* lines_ = nullptr;
    size_t number_ = 0;
    Page* earlier_ = nullptr;
    std::array<Overwritten, 2> parts_;  // Its data and its set bits.
  };

  // Forgets the last run. Positions of global memory lie below `end`. Throws std::bad_alloc.
  // Unless it `saves`, the run cannot be undone.
  void Start(uint64_t end, bool saves);

  Page& PageAt(const Region& region, uint64_t position) {
    Page* page = std::atomic_ref(Table()[position / kPageBytes]).load(std::memory_order_acquire);
    return page != nullptr ? *page : AddPage(region, position / kPageBytes);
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
  Page** Table() const { return reinterpret_cast<Page**>(table_.data()); }
  std::byte* Allocate(size_t size) { return pool_.data() + used_.fetch_add(size, std::memory_order_relaxed); }
  Page& AddPage(const Region& region, size_t number);
  void Copy(Page& page);

  // Both are kept from run to run, since fresh pages cost more than the checks of a light kernel.
  Pages table_;
  Pages pool_;
  std::atomic<size_t> used_ = 0;
  bool saves_ = true;
  std::mutex adding_;
  Page* last_ = nullptr;
};

}  // namespace kcheck::emulator
