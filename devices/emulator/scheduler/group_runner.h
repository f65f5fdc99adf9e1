// Runs work-groups on one thread. A gang runs until it waits or ends; then the next takes its turn.
#pragma once

#include "devices/emulator/checks/overlap_screen.h"
#include "devices/emulator/checks/owner_screen.h"
#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {

enum class Order { kForwards, kBackwards };  // Of the gangs in a group.

// What a thread keeps from launch to launch, since fresh pages cost more than a light kernel.
struct ThreadMemory {
  OverlapScreen overlap_screen;
  OwnerScreen owner_screen;
  Pages stacks;
};

class GroupRunner {
 public:
  // `launch` has all that groups share. Its local and private regions get their memory here.
  GroupRunner(const KernelPlan& plan, const KernelCode& code, const Group& launch, ThreadMemory& memory,
              Order order);
  GroupRunner(const GroupRunner&) = delete;
  GroupRunner& operator=(const GroupRunner&) = delete;

  // Runs the groups whose numbers `next` gives, until it gives none. They print to `printed`.
  void Run(const std::function<std::optional<uint64_t>()>& next, std::string& printed);
  const Group& group() const { return group_; }
  // Takes in what another thread's groups have reached.
  void Join(const GroupRunner& other);

 private:
  void GiveMemory();
  void Enter(uint64_t number);
  void FormGangs();
  std::span<std::byte> Stack(size_t index) const;
  void RunGang(Gang& gang);
  void NoteOverflowFlag();
  template <typename Visit>
  void InOrder(std::span<Gang> gangs, Visit visit) const;
  // For a kernel that waits.
  void RunInTurns();
  // Runs a sub-group until each of its gangs has ended or waits for the whole group, or one yields.
  void Advance(std::span<Gang> sub_group);
  // Ends the wait of those among `gangs` that are where `first` is. Release first looks for a divergence.
  void Release(const Gang& first, std::span<Gang> gangs);
  void Pass(const Gang& first, std::span<Gang> gangs);
  void Fence(const Gang& first, std::span<Gang> gangs);
  void StartCopy(const Gang& first, std::span<Gang> gangs);
  void EndCopies(uint32_t event);
  bool Yields(const Gang& gang) const { return group_.sites[gang.waits_at].kind == Site::Kind::kYield; }
  bool GivenUp() const { return group_.suspicions->load(std::memory_order_relaxed) != 0; }

  const KernelPlan& plan_;
  const KernelCode& code_;
  const Order order_;
  const bool waits_, has_sub_group_waits_;
  Group group_;
  std::vector<uint8_t> sites_run_;
  std::vector<Region> regions_;
  std::vector<Gang> gangs_;
  std::vector<std::span<Gang>> turns_;  // Its sub-groups where they wait by themselves, else the whole group.
  std::vector<Lane> lanes_;
  std::vector<Copy> copies_;
  uint32_t events_ = 0;
  std::vector<std::byte> local_data_;
  std::vector<std::byte> local_valid_bits_;
  std::vector<std::byte> spare_;
  Pages blocks_;
  Pages& stacks_;
  size_t stack_bytes_;
};

}  // namespace kcheck::emulator
