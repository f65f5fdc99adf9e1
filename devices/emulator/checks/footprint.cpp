#include "devices/emulator/checks/footprint.h"

#include <cstring>
#include <memory>
#include <thread>
#include <utility>

namespace kcheck::emulator {
namespace {

constexpr size_t kMostLines = Footprint::kPageBytes >> kLineShift;

// A fresh buffer's pages are all zeros, and most pages of valid bits are all zeros or all ones. Null for
// others.
const std::byte* PlainPageLike(std::span<const std::byte> bytes) {
  using Plain = std::array<std::byte, Footprint::kPageBytes>;
  static constexpr Plain kZeros = {};
  static constexpr Plain kOnes = [] {
    Plain ones;
    ones.fill(std::byte{0xff});
    return ones;
  }();
  const std::byte* plain = bytes[0] == std::byte{0} ? kZeros.data() : kOnes.data();
  return std::memcmp(bytes.data(), plain, bytes.size()) == 0 ? plain : nullptr;
}

}  // namespace

void Footprint::Page::lock() {
  while (busy_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
}

void Footprint::Start(uint64_t end, bool saves) {
  saves_ = saves;
  ++run_;
  used_ = 0;
  const size_t pages = end / kPageBytes;
  if (table_.size() < pages * sizeof(Page)) table_ = Pages(2 * pages * sizeof(Page), Pages::Use::kSparse);
  pages_ = {reinterpret_cast<Page*>(table_.data()), pages};
  const size_t most = pages * (kMostLines * sizeof(Marks) + 2 * kPageBytes);
  if (pool_.size() < most) pool_ = Pages(most + most / 4);
}

void Footprint::Renew(Page& page, const Region& region, uint64_t position) const {
  const std::lock_guard lock(page);
  if (page.run_ == run_) return;
  page.threads.store(0, std::memory_order_relaxed);
  page.saved_.store(false, std::memory_order_relaxed);
  page.lines_.store(nullptr, std::memory_order_relaxed);
  page.granule_shift_ = region.granule_shift;
  const auto offset = static_cast<ptrdiff_t>(position - region.position);
  const size_t size = std::min(kPageBytes, region.extent_end - position);
  page.parts_ = {Overwritten{{region.data + offset, size}}};
  if (region.valid_bits != nullptr) page.parts_[1].memory = {region.valid_bits + offset, size};
  page.run_.store(run_, std::memory_order_release);
}

Marks* Footprint::AddLines(Page& page) {
  const std::lock_guard lock(page);
  if (page.lines_ != nullptr) return page.lines_;
  const size_t count = kMostLines >> page.granule_shift_;
  auto* lines = reinterpret_cast<Marks*>(Allocate(count * sizeof(Marks)));
  std::uninitialized_value_construct_n(lines, count);
  return page.lines_ = lines;
}

void Footprint::Copy(Page& page) {
  const std::lock_guard lock(page);
  if (page.saved_) return;
  for (auto& [memory, before] : page.parts_) {
    if (memory.empty()) continue;
    before = PlainPageLike(memory);
    if (before == nullptr)
      before = static_cast<std::byte*>(std::memcpy(Allocate(kPageBytes), memory.data(), memory.size()));
  }
  page.saved_.store(true, std::memory_order_release);
}

void Footprint::Save(const Region& region, uint64_t offset, uint64_t size) {
  if (region.memory == nullptr) return;
  const uint64_t first = region.position + offset;
  for (uint64_t at = first - first % kPageBytes; at < first + size; at += kPageBytes)
    Save(PageAt(region, at));
}

std::vector<Overwritten> Footprint::Saved() const {
  std::vector<Overwritten> saved;
  for (const Page& page : pages_) {
    if (page.run_ == run_) std::ranges::copy_if(page.parts_, std::back_inserter(saved), &Overwritten::before);
  }
  return saved;
}

void Footprint::Undo() const {
  for (const auto& [memory, before] : Saved()) std::memcpy(memory.data(), before, memory.size());
}

}  // namespace kcheck::emulator
