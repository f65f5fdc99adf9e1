#include "devices/emulator/host/lifetimes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "devices/emulator/host/lasting.h"
#include "devices/emulator/host/order.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator {

// It outlasts its object, to tell what became of it.
struct CountedObject::HandleCell {
  const void* dispatch;
  CountedObject* object;
  const CallSite* made;
  const CallSite* released;
};

struct CountedObject::HandleCells {
  std::mutex mutex;
  std::vector<std::vector<HandleCell>> blocks;  // Each is twice the last, and never moves.
  std::map<const CallSite*, uint64_t> made_at;

  HandleCell* At(const void* address) {
    for (std::vector<HandleCell>& block : blocks) {
      const uintptr_t offset =
          reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(block.data());
      if (offset < block.size() * sizeof(HandleCell) && offset % sizeof(HandleCell) == 0)
        return &block[offset / sizeof(HandleCell)];
    }
    return nullptr;
  }
};

namespace {

// A place leaks once it has left objects behind on so many occasions, with commands between them.
constexpr size_t kFewestLeaks = 16;
// A cache has one object of each make, and seldom so many.
constexpr size_t kFewestUnlikeLeaks = 1000;
// A start-up leaves small things behind once. Growth that ended in the first half of a run needs so much.
constexpr int64_t kLeastEarlyLeakBytes = 256 << 10;
// An object is left behind if it is not used once its place has made so many more.
constexpr uint64_t kSiblingsInUse = 4;

struct LeftBehind {
  const char* kind = nullptr;
  int64_t objects = 0;
  int64_t bytes = 0;
  std::set<uint64_t> occasions;
  std::map<std::string, std::set<uint64_t>> by_make;

  bool IsLeak() const {
    if (*occasions.rbegin() < CommandCount() / 2 && bytes < kLeastEarlyLeakBytes) return false;
    return occasions.size() >= kFewestUnlikeLeaks ||
           std::ranges::any_of(by_make, [](const auto& make) { return make.second.size() >= kFewestLeaks; });
  }
};

void ReportReleased(const CallSite* made, const CallSite* released, bool still_works, std::string_view role,
                    std::string_view kernel) {
  const CallSite* here = ApiCall::Site();
  if (here == nullptr) return;
  const std::string_view function = here->function();
  const bool releases = function.starts_with("clRelease");
  const std::string what = releases       ? "releases it again"
                           : role.empty() ? "uses it"
                                          : fmt::format("uses it as {}", role);
  HostFault fault{.cause = Cause::kUseAfterRelease,
                  .summary = role.empty() ? fmt::format("{} is given a released object", function)
                                          : fmt::format("{} is a released object", role),
                  .calls = {{here, fmt::format("{} {}", function, what)}},
                  .kernel = std::string(kernel),
                  .status = still_works && !releases ? Status::kRisk : Status::kFail};
  if (released != nullptr)
    fault.calls.push_back({released, fmt::format("{} released it", released->function())});
  if (made != nullptr) fault.calls.push_back({made, fmt::format("{} made it", made->function())});
  if (fault.status == Status::kRisk) fault.details = {"it lives on only because another object holds it"};
  ReportHostFault(fault);
}

}  // namespace

CountedObject::~CountedObject() {
  const std::lock_guard lock(Lasting<HandleCells>().mutex);
  if (handle_ != nullptr) handle_->object = nullptr;
}

CountedObject::HandleCell& CountedObject::OwnHandle() {
  auto& blocks = Lasting<HandleCells>().blocks;
  if (handle_ != nullptr) return *handle_;
  if (blocks.empty() || blocks.back().size() == blocks.back().capacity())
    blocks.emplace_back().reserve(size_t{1024} << blocks.size());
  return *(handle_ = &blocks.back().emplace_back(HandleCell{dispatch_, this}));
}

CountedObject::Found CountedObject::Find(const void* address, std::string_view role,
                                         std::string_view kernel) {
  std::shared_ptr<CountedObject> object;  // Dropped after the lock.
  std::unique_lock lock(Lasting<HandleCells>().mutex);
  const HandleCell* handle = Lasting<HandleCells>().At(address);
  if (handle == nullptr) return {};
  if (handle->object != nullptr) object = handle->object->weak_from_this().lock();
  if (object && object->siblings_ != nullptr) object->used_at_ = *object->siblings_;
  const bool is_lent = object && object->is_lent_ && !ApiCall::Function().starts_with("clRelease");
  if (object && (object->references_ > 0 || is_lent)) return {object};
  const HandleCell last = *handle;
  lock.unlock();
  ReportReleased(last.made, last.released, object && object->IsKeptByOthers(), role, kernel);
  return {object, true};
}

void* CountedObject::Lend() {
  const std::lock_guard lock(Lasting<HandleCells>().mutex);
  is_lent_ |= !ApiCall::IsRecorders();
  return &OwnHandle();
}

void* CountedObject::Retain() {
  const CallSite* place = references() == 0 ? ApiCall::Site() : nullptr;
  const std::lock_guard lock(Lasting<HandleCells>().mutex);
  HandleCell& handle = OwnHandle();
  if (references_++ == 0) held_ = shared_from_this();
  if (place != nullptr && handle.made == nullptr) {
    handle.made = place;
    siblings_ = &++Lasting<HandleCells>().made_at[place];
    ordinal_ = used_at_ = *siblings_;
    commands_before_ = CommandCount();
  }
  return &handle;
}

bool CountedObject::Release() {
  const CallSite* place = references() == 1 ? ApiCall::Site() : nullptr;
  std::shared_ptr<CountedObject> last;  // Dropped after the lock.
  const std::lock_guard lock(Lasting<HandleCells>().mutex);
  if (references_ == 0) return false;
  if (--references_ > 0) return true;
  last.swap(held_);
  handle_->released = place;
  return true;
}

uint32_t CountedObject::references() const {
  const std::lock_guard lock(Lasting<HandleCells>().mutex);
  return references_;
}

void CountedObject::ReportLeaks() {
  std::map<const CallSite*, LeftBehind> places;
  std::unique_lock lock(Lasting<HandleCells>().mutex);
  for (const std::vector<HandleCell>& block : Lasting<HandleCells>().blocks) {
    for (const HandleCell& handle : block) {
      const CountedObject* object = handle.object;
      // What another object holds is in use through that one, or leaks with it.
      if (object == nullptr || handle.made == nullptr || object->held_.use_count() != 1 ||
          object->used_at_ - object->ordinal_ > kSiblingsInUse)
        continue;
      LeftBehind& left = places[handle.made];
      left.kind = object->kind_;
      ++left.objects;
      left.bytes += static_cast<int64_t>(object->bytes());
      left.occasions.insert(object->commands_before_);
      left.by_make[object->Make()].insert(object->commands_before_);
    }
  }
  lock.unlock();
  for (const auto& [place, left] : places) {
    if (!left.IsLeak()) continue;
    const std::string size = left.bytes > 0 ? fmt::format(", of {} in all,", BytesInWords(left.bytes)) : "";
    ReportHostFault(
        {.cause = Cause::kLeak,
         .summary = fmt::format("each {} from one {} is left behind", left.kind, place->function()),
         .calls = {{place, fmt::format("{} objects from here{} were never used again or released",
                                       WithCommas(left.objects), size)}},
         .status = Status::kRisk});
  }
}

}  // namespace kcheck::emulator
