// The pages of global memory that a run has touched: what they held before, so that the run can be undone, and
// which of their granules the work-groups that have ended touched. All threads share it.
#pragma once

#include <mutex>

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

// A bit for each of the 64 granules of a line.
struct Marks {
  uint64_t read = 0;
  uint64_t written = 0;
  uint64_t atomic = 0;

  uint64_t any() const { return read | written | atomic; }
};
inline constexpr unsigned kLineShift = 6;

class Footprint {
 public:
  static constexpr uint64_t kPageBytes = 4096;  // Extents start at multiples of it.

  class Page {
   public:
    void lock();
    void unlock() { busy_.clear(std::memory_order_release); }
    // By the position of its first byte. Change it only under the lock.
    Marks& Line(uint64_t position) { return lines_[position % kPageBytes >> line_shift_]; }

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
  void Start(uint64_t end);

  Page& PageAt(const Region& region, uint64_t position) {
    Page* page = std::atomic_ref(Table()[position / kPageBytes]).load(std::memory_order_acquire);
    return page != nullptr ? *page : AddPage(region, position / kPageBytes);
  }
  // Call these before a write.
  void Save(Page& page) {
    if (!page.saved_.load(std::memory_order_acquire)) Copy(page);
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
  std::mutex adding_;
  Page* last_ = nullptr;
};

}  // namespace kcheck::emulator
