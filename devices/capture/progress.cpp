#include "devices/capture/progress.h"

#include <set>

#include "devices/capture/device_choice.h"

namespace kcheck::capture {
namespace {

constexpr size_t kMostDistinctFailures = 200;
constexpr size_t kMostSuspects = 1000;

// Numbers names in their order, and tells the journal of each once.
class JournalIndex {
 public:
  template <typename Tell>
  uint64_t Of(const std::string& name, Tell tell) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(journal_, JournalSerial()) != JournalSerial()) by_name_.clear();
    const auto [entry, fresh] = by_name_.try_emplace(name, by_name_.size());
    if (fresh) tell(entry->second);
    return entry->second;
  }

 private:
  std::mutex mutex_;
  int journal_ = 0;
  std::unordered_map<std::string, uint64_t> by_name_;
};

struct Indices {
  JournalIndex kernels, missed;
};

uint64_t KernelIndex(const std::string& name) {
  return Lasting<Indices>().kernels.Of(name, [&](uint64_t index) {
    Note("kernel", {{"index", index}, {"name", name}});
  });
}

struct QueueLengths {
  std::mutex mutex;
  std::unordered_map<cl_command_queue, uint64_t> since_wait;
};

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

WatchedLaunch::WatchedLaunch(const std::string& kernel, cl_command_queue queue)
    : number_(__atomic_add_fetch(&OwnProgress().launches, 1, __ATOMIC_RELAXED)),
      kernel_(KernelIndex(kernel)),
      on_chosen_device_(NoteDeviceOf(queue)) {
  if (number_ <= Progress::kOrdered) OwnProgress().order[number_ - 1] = Progress::KernelOf(kernel_) + 1;
  auto& queues = Lasting<QueueLengths>();
  const std::lock_guard lock(queues.mutex);
  uint64_t& longest = OwnProgress().longest_queue;
  longest =
      std::max(longest, ++queues.since_wait[queue] << Progress::kKernelBits | Progress::KernelOf(kernel_));
}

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

void NoteWait(cl_command_queue queue) {
  auto& queues = Lasting<QueueLengths>();
  const std::lock_guard lock(queues.mutex);
  if (queue == nullptr) queues.since_wait.clear();
  queues.since_wait.erase(queue);
}

void CountMissed(const char* why, const std::string& name) {
  const uint64_t index = Lasting<Indices>().missed.Of(why + name, [&](uint64_t fresh) {
    if (fresh < Progress::kCounters) Note("missed", {{"index", fresh}, {"why", why}, {"name", name}});
  });
  if (index < Progress::kCounters) __atomic_add_fetch(&OwnProgress().missed[index], 1, __ATOMIC_RELAXED);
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
