#include "devices/capture/progress.h"

#include <set>

namespace kcheck::capture {
namespace {

constexpr size_t kMostDistinctFailures = 200;
constexpr size_t kMostSuspects = 1000;

struct KernelIndices {
  std::mutex mutex;
  int journal = 0;
  std::unordered_map<std::string, uint64_t> by_name;
};

uint64_t KernelIndex(const std::string& name) {
  auto& indices = Lasting<KernelIndices>();
  const std::lock_guard lock(indices.mutex);
  if (std::exchange(indices.journal, JournalSerial()) != JournalSerial()) indices.by_name.clear();
  const auto [entry, fresh] = indices.by_name.try_emplace(name, indices.by_name.size());
  if (fresh) Note("kernel", {{"index", entry->second}, {"name", name}});
  return entry->second;
}

struct NotedFailures {
  std::mutex mutex;
  std::set<std::string> keys;
};

void CL_CALLBACK OnLaunchEnd(cl_event /*event*/, cl_int status, void* slot) {
  const uint64_t launch = __atomic_exchange_n(static_cast<uint64_t*>(slot), 0, __ATOMIC_RELAXED);
  if (status >= 0) return;
  Quietly([&] { NoteFailure("its event", status, {{"ended", launch}}); });
}

}  // namespace

WatchedLaunch::WatchedLaunch(const std::string& kernel)
    : number_(__atomic_add_fetch(&OwnProgress().launches, 1, __ATOMIC_RELAXED)),
      kernel_(KernelIndex(kernel)) {}

void WatchedLaunch::Start() {
  uint64_t* slot = &OwnProgress().unfinished[number_ % Progress::kSlots];
  uint64_t vacant = 0;
  const uint64_t launch = number_ << Progress::kKernelBits | Progress::KernelOf(kernel_);
  __atomic_store_n(&OwnProgress().latest, launch, __ATOMIC_RELAXED);
  // In a queue this long, the older launch is the one that matters.
  if (__atomic_compare_exchange_n(slot, &vacant, launch, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    slot_ = slot;
}

void WatchedLaunch::Until(cl_event event) const {
  if (slot_ == nullptr) return;
  if (event == nullptr || Driver().clSetEventCallback(event, CL_COMPLETE, OnLaunchEnd, slot_) != CL_SUCCESS) {
    __atomic_store_n(slot_, 0, __ATOMIC_RELAXED);
  }
}

void NoteFailure(const char* call, cl_int code, Json fields) {
  // Once a context is lost, every call fails. A launch that is being recorded has limits of its own.
  if (!fields.contains("recorded")) {
    auto& noted = Lasting<NotedFailures>();
    const std::string key =
        call + std::to_string(code) + fields.value("kernel", "") + fields.value("unbuilt", "");
    const std::lock_guard lock(noted.mutex);
    if (noted.keys.size() == kMostDistinctFailures || !noted.keys.insert(key).second) return;
  }
  fields["call"] = call;
  fields["code"] = code;
  std::vector<uint64_t> suspects = OwnProgress().Unfinished();
  suspects.resize(std::min(suspects.size(), kMostSuspects));
  fields["unfinished"] = suspects;
  fields["latest"] = __atomic_load_n(&OwnProgress().latest, __ATOMIC_RELAXED);
  Note("failure", std::move(fields));
}

cl_int Checked(const char* call, cl_int code) {
  if (code != CL_SUCCESS) Quietly([&] { NoteFailure(call, code); });
  return code;
}

}  // namespace kcheck::capture
