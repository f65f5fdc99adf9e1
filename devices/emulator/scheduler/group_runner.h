// Runs work-groups on one thread. A work-item runs until it waits or ends; then the next takes its turn.
#pragma once

#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {

enum class Order { kForwards, kBackwards };  // Of the work-items in a group.

class GroupRunner {
 public:
  // `launch` has all that groups share. Its local regions get their memory here.
  GroupRunner(const KernelPlan& plan, const KernelCode& code, const Group& launch, unsigned thread,
              Order order);
  GroupRunner(const GroupRunner&) = delete;
  GroupRunner& operator=(const GroupRunner&) = delete;

  // Adds what the group prints to `printed`.
  void Run(uint64_t number, std::string& printed);
  const Group& group() const { return group_; }
  // Takes in what another thread's groups have reached.
  void Join(const GroupRunner& other);

 private:
  void Enter(uint64_t number);
  void InOrder(KernelCode::Step step, std::span<WorkItem> items) const;
  template <typename Predicate>
  void ResumeIf(std::span<WorkItem> items, Predicate chosen);
  // Runs a sub-group until each of its work-items has ended or waits for the whole group, or one yields.
  void Advance(std::span<WorkItem> sub_group);
  // Ends the wait of those among `items` that are where `first` is. Release first looks for a divergence.
  void Release(const WorkItem& first, std::span<WorkItem> items);
  void Pass(const WorkItem& first, std::span<WorkItem> items);
  void Fence(const WorkItem& first, std::span<WorkItem> items);
  void Meet(const WorkItem& first, std::span<WorkItem> items);
  void StartCopy(const WorkItem& first, std::span<WorkItem> items);
  void EndCopies(uint32_t event);
  bool Yields(const WorkItem& item) const { return group_.sites[item.waits_at].kind == Site::Kind::kYield; }
  bool GivenUp() const { return group_.suspect->load(std::memory_order_relaxed); }

  const KernelPlan& plan_;
  const KernelCode& code_;
  const Order order_;
  Group group_;
  std::vector<uint8_t> sites_run_;
  std::vector<Region> regions_;
  std::vector<WorkItem> items_;
  std::vector<Lane> lanes_;
  std::vector<Copy> copies_;
  uint32_t events_ = 0;
  std::vector<std::byte> local_data_;
  std::vector<std::byte> local_set_bits_;
  std::vector<Cell> local_cells_;
  std::vector<History> local_history_;
  std::vector<std::byte> spare_;
  Pages blocks_;
  bool has_sub_group_waits_ = false;
};

}  // namespace kcheck::emulator
