// Device memory, and who owns which of its bytes: the host, through a map, or some commands.
// All but its making need the HostLock.
#pragma once

#include <list>
#include <optional>

#include "devices/emulator/host/access_log.h"
#include "devices/emulator/host/host_mirror.h"

namespace kcheck::emulator {

struct Mapping {
  Rows device;
  Rows host;
  Pages pages;  // Empty where `host` is in a mirror, or is the device's memory.
  bool reads = false;
  bool writes = false;
  const void* object = nullptr;  // Through which it is unmapped.
  const CallSite* site = nullptr;
  std::string hash;  // Of one that the host must not write.
  ByteSet bytes;
};

class Allocation : public Memory, public std::enable_shared_from_this<Allocation> {
 public:
  // Counts against the device's memory while it lives. With `coherent`, those bytes of the host's are the
  // memory itself, and need no map.
  explicit Allocation(size_t size, void* coherent = nullptr);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  const CallSite* made() const { return made_; }
  // CL_MEM_USE_HOST_PTR
  void Mirror(void* host);
  // Shared virtual memory, whose host side is kcheck's own.
  void StandOn(std::shared_ptr<Pages> pages);
  // Where the host has it. Null for a plain buffer.
  std::byte* host_data() const { return mirror_ ? mirror_->data() : shared() ? data() : nullptr; }
  // False where the program has freed the memory that it stands on.
  bool has_host_data() const { return !host_is_freed_; }
  // kcheck has written those rows of the host's.
  void Accept(const Rows& host);

  // Before a command uses it. True where the host owns some of it, so that the exact bytes matter.
  bool Prepare(const std::shared_ptr<const CommandOrder>& command);
  void Note(const CommandAccess& access, bool is_unmap = false);
  // For a command whose writes are not known.
  void NoteAnyWrite() { ++version_; }
  uint64_t version() const { return host_data() != nullptr ? 0 : version_; }
  const CommandAccess* AnyNotBefore(const CommandOrder* command) const { return log_.AnyNotBefore(command); }

  std::list<std::shared_ptr<Mapping>> handed_out;  // From the enqueue of a map to that of its unmap.
  std::list<std::shared_ptr<Mapping>> mappings;    // From the one's run to the other's.

 private:
  void CheckHostIsThere(const CommandOrder& command);
  void CheckOwner(const CommandAccess& access);

  const CallSite* made_ = ApiCall::Site();
  AccessLog log_;
  uint64_t version_ = 1;
  std::shared_ptr<Pages> own_host_pages_;
  std::optional<HostMirror> mirror_;
  ByteSet written_without_map_;
  std::optional<uint64_t> compared_at_wait_;
  bool host_is_freed_ = false;
};

}  // namespace kcheck::emulator
