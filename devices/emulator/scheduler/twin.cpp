#include "devices/emulator/scheduler/twin.h"

#include <CL/cl_half.h>
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <set>

namespace kcheck::emulator {
namespace {

// Two ulps of half. Less is dropped at once, since later launches might blow it up as they do any rounding.
constexpr double kRelativeTolerance = 0x1p-9;
// The least normal half. Many boards give zero for less.
constexpr double kFaint = 0x1p-14;
// Of one twin. It bounds the memory that they take.
constexpr size_t kMostChanges = 1 << 22;

size_t OffsetInMemory(const Region& region) { return region.data - region.memory->data(); }

// One number that a launch and its twin have left. Other data is compared two bytes at a time.
struct Change {
  uint32_t region = 0;
  uint8_t size = 0;
  bool is_float = false;
  size_t offset = 0;  // In the region.
  uint64_t real = 0;
  uint64_t twin = 0;

  uint64_t Read(const std::byte* from) const {
    uint64_t bits = 0;
    std::memcpy(&bits, from, size);
    return bits;
  }
  double Number(uint64_t bits) const {
    if (size == 2) return cl_half_to_float(static_cast<cl_half>(bits));
    return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
  }
  bool is_finite() const { return !is_float || std::isfinite(Number(real)); }
  bool is_faint() const { return is_float && std::abs(Number(real) - Number(twin)) < kFaint; }
  bool IsLikeTwin(uint64_t bits) const {
    if (!is_float || bits == twin) return bits == twin;
    const double a = Number(bits), b = Number(twin);
    return (std::isnan(a) && std::isnan(b)) ||
           (std::isfinite(a - b) && std::abs(a - b) <= kRelativeTolerance * std::abs(b));
  }
};

// The bytes of some memory, to be put back.
class Snapshot {
 public:
  void Add(std::span<std::byte> memory) { parts_.try_emplace(memory.data(), memory.begin(), memory.end()); }
  void Restore() const {
    for (const auto& [place, bytes] : parts_) std::ranges::copy(bytes, place);
  }
  const std::map<std::byte*, std::vector<std::byte>>& parts() const { return parts_; }

 private:
  std::map<std::byte*, std::vector<std::byte>> parts_;
};

struct GaveUp {};

class OverflowFollower {
 public:
  explicit OverflowFollower(const TwinLaunch& launch)
      : launch_(launch), regions_(launch.launch.regions, launch.launch.region_count) {
    for (const Region& region : regions_) {
      if (region.memory == nullptr) continue;
      for (TwinBytes::Piece& piece : region.memory->twin_bytes.In(OffsetInMemory(region), region.size)) {
        Inherited& inherited = inherited_[piece.cause->number];
        inherited.cause = piece.cause;
        inherited.patches.emplace_back(region.memory->data() + piece.offset, std::move(piece.bytes));
      }
    }
  }

  // Throws GaveUp.
  void Run(LaunchResult& result) {
    const StoredFloats& stored = launch_.stored;
    const bool inherits = !inherited_.empty();
    const bool for_finite = inherits || (stored.overflows() && launch_.plan.makes_halves);
    const bool for_others = stored.HasNan() || (stored.HasInfinityOrNan() && for_finite);
    if (!for_finite && !for_others) return;
    before_ = launch_.own_footprint.Saved();
    for (const Overwritten& page : before_) after_.Add(page.memory);
    if (for_finite) Follow(Twin::kOverflows);
    if (for_others) Follow(Twin::kAllBirths);
    Keep(result);
  }

 private:
  struct Inherited {
    std::shared_ptr<Overflow> cause;
    std::vector<std::pair<std::byte*, std::vector<std::byte>>> patches;
  };
  // What may have made a change: an earlier launch's overflow, or the births at a site.
  struct Suspect {
    const Inherited* inherited = nullptr;
    uint32_t site = 0;
    Births::Birth birth;
    std::shared_ptr<Overflow> cause;  // For a site, once it has been blamed.
  };

  // `look` sees the memory as the twin leaves it.
  void RunTwin(std::span<const Suspect> suspects, Births& births, const std::function<void()>& look) {
    for (const auto& [memory, before] : before_) std::memcpy(memory.data(), before, memory.size());
    Snapshot unpatched;
    for (const Suspect& suspect : suspects) {
      if (suspect.inherited == nullptr) continue;
      for (const auto& [place, bytes] : suspect.inherited->patches) unpatched.Add({place, bytes.size()});
    }
    for (const Suspect& suspect : suspects) {
      if (suspect.inherited == nullptr) continue;
      for (const auto& [place, bytes] : suspect.inherited->patches) std::ranges::copy(bytes, place);
    }
    const bool ended = launch_.run(*code_, births);
    if (ended) look();
    launch_.twin_footprint.Undo();
    unpatched.Restore();
    after_.Restore();
    if (!ended) throw GaveUp();
  }

  void Follow(Twin twin) {
    code_ = &launch_.compile(twin);
    suspects_.clear();
    for (const auto& [number, inherited] : inherited_)
      suspects_.push_back({.inherited = &inherited, .cause = inherited.cause});
    if (suspects_.empty() && std::ranges::none_of(code_->sites, &Site::is_birth)) return;
    Births births(std::vector<uint8_t>(code_->sites.size(), 1), regions_.size());
    Snapshot written;
    RunTwin(suspects_, births, [&] {
      if (suspects_.empty() && births.by_site().empty()) return;
      for (const Overwritten& page : launch_.twin_footprint.Saved()) written.Add(page.memory);
      for (const Overwritten& page : before_) written.Add(page.memory);
    });
    for (const auto& [site, birth] : births.by_site()) suspects_.push_back({.site = site, .birth = birth});
    std::vector<Change> changes;
    for (uint32_t region = 0; region < regions_.size(); ++region) {
      if (regions_[region].memory == nullptr || !regions_[region].is_written) continue;
      for (const auto& [place, bytes] : written.parts())
        Compare(region, births.FloatBytesIn(region), place, bytes, twin == Twin::kOverflows, changes);
    }
    Blame(changes, 0, suspects_.size() + 1);
  }

  // Adds the changes in one page, where the launch's own value is finite or where it is not.
  void Compare(uint32_t index, uint32_t float_bytes, const std::byte* page, std::span<const std::byte> twin,
               bool finite, std::vector<Change>& changes) {
    const Region& region = regions_[index];
    const std::byte* const first = std::max<const std::byte*>(page, region.data, std::less());
    const std::byte* const end =
        std::min<const std::byte*>(page + twin.size(), region.data + region.size, std::less());
    if (!std::less()(first, end)) return;
    twin = twin.subspan(first - page, end - first);
    // What the twin was known to hold. It may be of another type than this launch writes.
    std::vector<std::byte> known(first, end);
    const size_t in_memory = first - region.memory->data();
    for (const TwinBytes::Piece& piece : region.memory->twin_bytes.In(in_memory, known.size()))
      std::ranges::copy(piece.bytes, &known[piece.offset - in_memory]);
    if (std::memcmp(known.data(), twin.data(), twin.size()) == 0) return;
    const size_t step = std::max(float_bytes, 2U);
    for (size_t at = 0; at < twin.size(); at += step) {
      const auto size = static_cast<uint8_t>(std::min(step, twin.size() - at));
      Change change{index, size, size == float_bytes, first - region.data + at};
      change.twin = change.Read(&twin[at]);
      change.real = change.Read(first + at);
      if (change.twin == change.Read(&known[at]) || change.is_finite() != finite) continue;
      if (change.real != change.Read(&known[at])) outdated_.push_back(change);
      // An uninitialized value has its own finding.
      const bool is_set = region.valid_bits == nullptr || region.valid_bits[change.offset] == std::byte{0xff};
      if (is_set && !change.IsLikeTwin(change.real) && changes.size() < kMostChanges)
        changes.push_back(change);
    }
  }

  // A change is the fault of the first suspect without which the twin does not make it. That one lies between
  // `first` and `end`. What a twin changes with no suspect at all, as by a race, is no one's fault.
  void Blame(std::span<Change> changes, size_t first, size_t end) {
    if (changes.empty() || first == suspects_.size()) return;
    if (first + 1 == end) return Convict(suspects_[first], changes);
    const size_t middle = (first + end) / 2;
    const std::span<const Suspect> later = std::span(suspects_).subspan(middle);
    std::vector<uint8_t> mended(code_->sites.size());
    for (const Suspect& suspect : later) mended[suspect.site] = 1;
    Births births(std::move(mended), regions_.size());
    std::span<Change> needing_earlier;
    RunTwin(later, births, [&] {
      needing_earlier = std::ranges::stable_partition(changes, [&](const Change& change) {
        return change.IsLikeTwin(change.Read(regions_[change.region].data + change.offset));
      });
    });
    Blame(needing_earlier, first, middle);
    Blame(changes.first(changes.size() - needing_earlier.size()), middle, end);
  }

  void Convict(Suspect& suspect, std::span<const Change> changes) {
    if (!suspect.cause) {
      const auto shown = std::ranges::find_if_not(changes, &Change::is_faint);
      suspect.cause = born_.emplace_back(NewOverflow(suspect, shown != changes.end() ? *shown : changes[0]));
    }
    for (const Change& change : changes) {
      if (!(suspect.cause->is_harmless_once_finite && change.is_float && change.is_finite()))
        convictions_.emplace_back(change, suspect.cause);
    }
  }

  std::shared_ptr<Overflow> NewOverflow(const Suspect& suspect, const Change& change) const {
    static uint64_t count = 0;  // Launches take turns.
    const Site& site = code_->sites[suspect.site];
    const auto overflow = std::make_shared<Overflow>();
    overflow->number = ++count;
    overflow->is_harmless_once_finite = site.kind != Site::Kind::kOverflow;
    overflow->finding = DescribeBirth(launch_.report, launch_.launch, site, suspect.birth);
    const std::string place =
        fmt::format("{} at byte {}", NameRegion(launch_.plan.regions[change.region]), change.offset);
    overflow->finding.details = {
        change.is_float
            ? fmt::format("it leaves {:g} in {}, and changes what the host reads",
                          std::isnan(change.Number(change.real)) ? NAN : change.Number(change.real), place)
            : fmt::format("it changes {}, and what the host reads", place)};
    return overflow;
  }

  void Keep(LaunchResult& result) const {
    for (const Change& change : outdated_) {
      const Region& region = regions_[change.region];
      region.memory->twin_bytes.Erase(OffsetInMemory(region) + change.offset, change.size);
    }
    for (const std::shared_ptr<Overflow>& overflow : born_) result.uninitialized_stores.push_back(overflow);
    std::set<const Overflow*> seen;
    for (const auto& [change, cause] : convictions_) {
      const Region& region = regions_[change.region];
      const auto bytes = std::as_bytes(std::span(&change.twin, 1)).first(change.size);
      // The host reads and writes its own memory unseen.
      if (!region.memory->shared()) {
        region.memory->twin_bytes.Put(
            {OffsetInMemory(region) + change.offset, {bytes.begin(), bytes.end()}, cause, change.is_faint()});
      } else if (!change.is_faint() && seen.insert(cause.get()).second) {
        result.seen_at_once.push_back(cause);
      }
    }
  }

  const TwinLaunch& launch_;
  std::span<const Region> regions_;
  std::map<uint64_t, Inherited> inherited_;  // The oldest first.
  std::vector<Overwritten> before_;
  Snapshot after_;
  // Of the twin under way. Its suspects are in the order of time, and then of the code.
  const KernelCode* code_ = nullptr;
  std::vector<Suspect> suspects_;
  // What all twins have shown.
  std::vector<Change> outdated_;
  std::vector<std::pair<Change, std::shared_ptr<Overflow>>> convictions_;
  std::vector<std::shared_ptr<Overflow>> born_;
};

}  // namespace

bool FollowOverflows(const TwinLaunch& launch, LaunchResult& result) {
  try {
    OverflowFollower(launch).Run(result);
    return true;
  } catch (const GaveUp&) {
    return false;
  }
}

void ForgetOverflows(std::span<const Region> regions) {
  for (const Region& region : regions) {
    if (region.memory != nullptr && region.is_written)
      region.memory->twin_bytes.Erase(OffsetInMemory(region), region.size);
  }
}

}  // namespace kcheck::emulator
