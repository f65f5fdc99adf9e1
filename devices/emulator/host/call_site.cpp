#include "devices/emulator/host/call_site.h"

#include <execinfo.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "devices/emulator/host/lasting.h"
#include "devices/emulator/host/python_stack.h"
#include "devices/emulator/host/report.h"
#include "devices/emulator/host/symbols.h"

namespace kcheck::emulator {
namespace {

constexpr size_t kMostNativeFrames = 48;

struct CallSites {
  std::mutex mutex;
  std::unordered_map<std::string, CallSite> by_stack;
  std::unordered_map<std::string, bool> is_foreign_call;
  std::map<const CallSite*, Enqueuer> described;
};

thread_local ApiCall* innermost_call = nullptr;
thread_local bool calls_are_recorders = false;

std::string CommandLine() {
  const std::string all = Guarded([] { return ReadFile("/proc/self/cmdline", kMaxTextFileBytes); },
                                  [](const char* /*why*/) { return std::string("?"); });
  std::vector<std::string> words;
  for (size_t at = 0; at < all.size(); at = std::min(all.find('\0', at), all.size()) + 1)
    words.emplace_back(all.c_str() + at);
  return Excerpt(ShellLine(words), 4096);
}

// Looks it up, or makes it without the lock.
template <typename Map, typename Make>
const auto& Remembered(Map& map, const typename Map::key_type& key, Make make) {
  std::unique_lock lock(Lasting<CallSites>().mutex);
  if (const auto known = map.find(key); known != map.end()) return known->second;
  lock.unlock();
  auto made = make();
  lock.lock();
  return map.try_emplace(key, std::move(made)).first->second;
}

}  // namespace

const CallSite& CallSite::Here(std::string_view function) {
  auto& sites = Lasting<CallSites>();
  CallSite site;
  site.function_ = function;
  site.returns_.resize(kMostNativeFrames);
  site.returns_.resize(backtrace(site.returns_.data(), kMostNativeFrames));
  std::string key(reinterpret_cast<const char*>(site.returns_.data()), site.returns_.size() * sizeof(void*));
  // ctypes and cffi call straight from Python, so no library lies between.
  site.python_ = PythonStack([&] {
    return Remembered(sites.is_foreign_call, key,
                      [&] { return Contains(CallingModule(site.returns_), "ffi"); });
  });
  for (const StackFrame& frame : site.python_) key += fmt::format("{}:{}", frame.file, frame.line);
  if (const char* test = std::getenv("PYTEST_CURRENT_TEST")) site.pytest_ = test;
  return Remembered(sites.by_stack, key.append(function).append(site.pytest_), [&] { return site; });
}

Enqueuer CallSite::Describe() const {
  return Remembered(Lasting<CallSites>().described, this, [&] {
    // Python's frames stand for the interpreter's.
    const auto end = python_.empty() ? returns_.end() : std::ranges::find_if(returns_, IsInPython);
    // pytest adds the phase, as in "test_a.py::test_b (call)".
    Enqueuer enqueuer{.stack = NativeStack({returns_.begin(), end}),
                      .process = CommandLine(),
                      .pytest = pytest_.substr(0, pytest_.rfind(" ("))};
    enqueuer.stack.insert(enqueuer.stack.end(), python_.begin(), python_.end());
    return enqueuer;
  });
}

ApiCall::ApiCall(const char* function)
    : outer_(std::exchange(innermost_call, this)),
      function_(outer_ != nullptr ? outer_->function_ : function) {}

ApiCall::~ApiCall() {
  innermost_call = outer_;
  if (outer_ != nullptr) outer_->was_refused_ |= was_refused_;
}

bool ApiCall::IsFirstRefusal() { return !std::exchange(innermost_call->was_refused_, true); }

const CallSite* ApiCall::Site() {
  if (innermost_call == nullptr || !IsChecked()) return nullptr;
  if (innermost_call->site_ == nullptr) innermost_call->site_ = &CallSite::Here(Function());
  return innermost_call->site_;
}

std::string_view ApiCall::Function() { return innermost_call != nullptr ? innermost_call->function_ : ""; }

bool ApiCall::IsChecked() { return !calls_are_recorders && ChecksHost(); }

bool ApiCall::IsRecorders() { return calls_are_recorders; }

void ApiCall::SetRecorders(bool are) { calls_are_recorders = are; }

}  // namespace kcheck::emulator
