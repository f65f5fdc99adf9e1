#include "harness/oracles/check_cache.h"

#include <algorithm>

#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

constexpr int64_t kKeptCheckBytes = int64_t{256} << 20;
constexpr size_t kMostKeptChecks = 64;

}  // namespace

class CheckCache::CachingOracle : public Oracle {
 public:
  CachingOracle(CheckCache& cache, const Variant& variant, std::unique_ptr<Oracle> oracle)
      : cache_(cache), variant_(variant), oracle_(std::move(oracle)) {}

  Check MakeCheck(const Profile& machine, const Runners& runners) const override {
    const std::vector<Buffer>& buffers = variant_.job.buffers;
    int64_t bytes = 0;
    for (const Buffer& buffer : buffers) bytes += buffer.type.bytes() * (IsOutput(buffer.role) ? 4 : 1);
    // The first to ask computes it, outside the lock, and the others wait.
    std::packaged_task<Check()> compute([&] { return oracle_->MakeCheck(machine, runners); });
    const std::shared_future<Check> ours = compute.get_future();
    const auto [kept, is_ours] =
        cache_.FindOrKeep({variant_.test, Identity(), ArithmeticOn(machine, variant_), bytes, ours});
    if (is_ours) compute();
    Check check = kept.get();
    // Scratch buffers come and go with the schedule.
    const auto fit = [&](Round& round) {
      round.fills.resize(buffers.size());
      round.accepted.resize(buffers.size());
    };
    for (Round& round : check.rounds) fit(round);
    for (FurtherRound& further : check.further) fit(further.round);
    return check;
  }

  std::string Identity() const override { return oracle_->Identity(); }

 private:
  CheckCache& cache_;
  const Variant& variant_;
  std::unique_ptr<Oracle> oracle_;
};

std::unique_ptr<Oracle> CheckCache::Caching(const Variant& variant, std::unique_ptr<Oracle> oracle) {
  return std::make_unique<CachingOracle>(*this, variant, std::move(oracle));
}

std::pair<std::shared_future<Check>, bool> CheckCache::FindOrKeep(Entry wanted) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.test == wanted.test && entry.identity == wanted.identity &&
           entry.arithmetic == wanted.arithmetic;
  });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    return {found->check, false};
  }
  entries_.push_front(std::move(wanted));
  int64_t kept = 0;
  size_t place = 0;
  entries_.remove_if([&](const Entry& entry) {
    kept += entry.bytes;
    return ++place > 2 && (kept > kKeptCheckBytes || place > kMostKeptChecks);
  });
  return {entries_.front().check, true};
}

void CheckCache::Forget(const Test& test) {
  const std::lock_guard lock(mutex_);
  entries_.remove_if([&](const Entry& entry) { return entry.test == &test; });
}

}  // namespace kcheck
