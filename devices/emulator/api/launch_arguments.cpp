#include "devices/emulator/api/launch_arguments.h"

#include <algorithm>

#include "core/text.h"
#include "devices/emulator/api/report.h"
#include "devices/emulator/api/sampler.h"

namespace kcheck::emulator::api {

LaunchArguments::LaunchArguments(const Kernel& kernel) {
  const std::string& name = kernel.signature().name;
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const std::optional<SetArgument>& argument = kernel.arguments[i];
    if (!argument) {
      throw Refusal{.code = CL_INVALID_KERNEL_ARGS,
                    .reason = kernel.NameArgument(i) + " was never set",
                    .is_reported = kernel.had_refusal};
    }
    plain_.push_back(argument->plain);
    std::shared_ptr<Allocation>& memory = memories_.emplace_back();
    if (argument->object != nullptr) {
      objects_.push_back(
          MemoryObject::From(argument->object, CL_INVALID_MEM_OBJECT, kernel.NameArgument(i), name));
      memory = objects_.back()->memory;
    }
    if (argument->shared) memory = MemoryOf(*argument->shared, kernel.NameArgument(i), name);
    if (argument->sampler != nullptr)
      Sampler::From(argument->sampler, CL_INVALID_SAMPLER, kernel.NameArgument(i), name);
  }
  for (const std::shared_ptr<SharedMemory>& reached : kernel.reaches) {
    if (std::ranges::none_of(kernel.arguments,
                             [&](const auto& argument) { return argument->shared == reached; }))
      RefuseLacking("pointers that are stored in shared virtual memory");
  }
}

uint64_t LaunchArguments::Hash() const {
  std::string bytes;
  for (const Argument& argument : plain_) {
    const std::array<uint64_t, 3> place = {reinterpret_cast<uintptr_t>(argument.memory),
                                           argument.offset + argument.start, argument.sampler};
    bytes.append(reinterpret_cast<const char*>(place.data()), sizeof place);
    bytes.append(reinterpret_cast<const char*>(argument.value.data()), argument.value.size());
  }
  return HashNumber(bytes);
}

bool LaunchArguments::Prepare(const std::shared_ptr<const CommandOrder>& command) const {
  if (command->site == nullptr) return false;
  const HostLock lock;
  bool needs_touches = ExpectsConcurrency();
  for (const std::shared_ptr<Allocation>& memory : memories_)
    needs_touches |= memory && memory->Prepare(command);
  return needs_touches;
}

void LaunchArguments::CheckHostPointers(const CommandOrder& command, const KernelSignature& signature,
                                        std::span<const ArgumentUse> uses) const {
  const auto report = [&](Cause cause, Status status, size_t index, std::string_view fault,
                          std::string mend) {
    ReportHostFault({.cause = cause,
                     .summary = fmt::format("the host's memory under argument {} {}",
                                            signature.parameters[index].name, fault),
                     .calls = {{command.site, command.Name() + " uses it"},
                               {memories_[index]->made(), "it was made here"}},
                     .kernel = command.kernel,
                     .status = status,
                     .launch = command.launch,
                     .details = {std::move(mend)}});
  };
  const auto start = [&](size_t index) {
    const std::byte* host = memories_[index] ? memories_[index]->host_data() : nullptr;
    return host != nullptr ? reinterpret_cast<uintptr_t>(host) + plain_[index].offset : 0;
  };
  for (size_t i = 0; i < plain_.size(); ++i) {
    if (start(i) == 0) continue;
    // A driver that copies the memory lets this pass.
    if (start(i) % uses[i].alignment != 0)
      report(Cause::kMisalignedAccess, Status::kRisk, i, "is not aligned for its type",
             fmt::format("align it to {} bytes", uses[i].alignment));
    for (size_t other = 0; !uses[i].written.empty() && other < plain_.size(); ++other) {
      if (start(other) != 0 && memories_[other] != memories_[i] && start(other) < start(i) + plain_[i].size &&
          start(i) < start(other) + plain_[other].size)
        report(Cause::kApiMisuse, Status::kFail, i,
               "is also under argument " + signature.parameters[other].name,
               "a driver may give each its own copy; pass one buffer twice");
    }
  }
}

void LaunchArguments::Check(const std::shared_ptr<const CommandOrder>& command,
                            const KernelSignature& signature, std::span<const ArgumentUse> uses,
                            bool is_exact) const {
  const HostLock lock;
  if (command->site == nullptr || uses.empty()) {
    for (const auto& memory : memories_) {
      if (memory) memory->NoteAnyWrite();
    }
    return;
  }
  CheckHostPointers(*command, signature, uses);
  // What a launch reads, it may read before it writes.
  for (const bool writes : {false, true}) {
    for (size_t i = 0; i < plain_.size(); ++i) {
      if (memories_[i])
        memories_[i]->Note({command, writes ? uses[i].written : uses[i].read, writes, is_exact,
                            signature.parameters[i].name});
    }
  }
}

}  // namespace kcheck::emulator::api
