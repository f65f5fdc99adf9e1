#include "devices/emulator/host/allocation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/text.h"
#include "devices/emulator/host/device_memory.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator {
namespace {

// A larger mirror is compared only once between two waits, so that a small launch on it stays cheap.
constexpr size_t kAlwaysComparedBytes = 256 << 10;

}  // namespace

Allocation::Allocation(size_t size, void* coherent) : Memory(size, coherent) { NoteAllocated(made_, size); }

Allocation::~Allocation() { NoteFreed(made_, size()); }

void Allocation::Mirror(void* host) {
  mirror_.emplace(static_cast<std::byte*>(host), size());
  std::memcpy(data(), host, size());
  MarkSet(0, size());
}

void Allocation::StandOn(std::shared_ptr<Pages> pages) {
  own_host_pages_ = std::move(pages);
  if (shared()) return;
  Poison(own_host_pages_->data(), size());
  mirror_.emplace(own_host_pages_->data(), size());
}

void Allocation::Accept(const Rows& host) {
  if (mirror_) mirror_->Accept(host);
}

void Allocation::CheckHostIsThere(const CommandOrder& command) {
  if (host_is_freed_ || own_host_pages_ || !mappings.empty() || !mirror_->LooksFreed()) return;
  host_is_freed_ = true;
  ReportHostFault(
      {.cause = Cause::kUseAfterRelease,
       .summary = "the host freed the memory that a buffer stands on",
       .calls = {{command.site, command.Name() + " uses the buffer"}, {made_, "it was made here"}},
       .kernel = command.kernel,
       .launch = command.launch,
       .details = {"keep it until the buffer is released and its commands have ended"}});
}

bool Allocation::Prepare(const std::shared_ptr<const CommandOrder>& command) {
  const bool is_first_since_wait = std::exchange(compared_at_wait_, WaitCount()) != WaitCount();
  if (mirror_ && (is_first_since_wait || size() <= kAlwaysComparedBytes)) {
    CheckHostIsThere(*command);
    if (!host_is_freed_ && std::ranges::none_of(mappings, &Mapping::writes)) {
      if (ByteSet written = mirror_->TakeWrites(*this); !written.empty())
        written_without_map_ = std::move(written);
    }
  }
  if (mirror_ && is_first_since_wait) {
    command->AtWait([self = weak_from_this(), command] {
      if (const auto alive = self.lock()) alive->CheckHostIsThere(*command);
    });
  }
  return !mappings.empty() || !written_without_map_.empty();
}

void Allocation::CheckOwner(const CommandAccess& access) {
  const CommandOrder& command = *access.command;
  const auto report = [&](std::string summary, InvolvedCall other, std::string mend) {
    ReportHostFault({.cause = Cause::kHostRace,
                     .summary = std::move(summary),
                     .calls = {{command.site, access.Describe()}, std::move(other)},
                     .kernel = command.kernel,
                     .launch = command.launch,
                     .details = {std::move(mend)}});
  };
  const std::string user = access.argument.empty() ? command.Name() : "argument " + access.argument;
  const bool is_map = Contains(command.site->function(), "Map");
  for (const std::shared_ptr<Mapping>& mapping : mappings) {
    if (shared() || is_map || (!access.writes && !mapping->writes) ||
        !access.bytes.FirstInCommon(mapping->bytes))
      continue;
    report(fmt::format("{} uses memory that is mapped for {}", user, mapping->writes ? "writing" : "reading"),
           {mapping->site, "the host mapped it here"}, "unmap it first");
  }
  if (!access.bytes.FirstInCommon(written_without_map_)) return;
  written_without_map_ = {};
  if (access.writes) return;
  report(fmt::format("{} reads memory that the host has written with no map", user),
         {made_, "it was made here"},
         "a driver may keep its own copy: write between a map and its unmap, and keep the memory alive");
}

void Allocation::Note(const CommandAccess& access, bool is_unmap) {
  if (access.bytes.empty()) return;
  if (access.writes) ++version_;
  if (!is_unmap) CheckOwner(access);
  log_.Add(access, made_);
}

}  // namespace kcheck::emulator
