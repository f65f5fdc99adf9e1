// A kernel's printf.
#include <cstring>

#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {
namespace {

// A kernel that prints without end must not use up the host's memory.
constexpr size_t kMostPrinted = 64 << 20;

}  // namespace

int32_t Print(WorkItem* item, uint32_t site, const std::byte* values) {
  const Group& group = *item->group;
  std::vector<PrintfArgument> arguments = group.sites[site].arguments;
  std::vector<uint64_t> addresses(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    PrintfArgument& argument = arguments[i];
    argument.data = values + i * kPrintSlot;
    if (!argument.text) continue;
    std::array<uint64_t, 2> pointer;
    std::memcpy(pointer.data(), argument.data, sizeof pointer);
    const Region& region = group.regions[pointer[0]];
    const uint64_t offset = pointer[1];
    addresses[i] = region.address + offset;
    argument.data = reinterpret_cast<const std::byte*>(&addresses[i]);
    argument.text.reset();
    if (region.space == AddressSpace::kConstant && offset < region.size) {
      const char* text = reinterpret_cast<const char*>(region.data + offset);
      argument.text.emplace(text, strnlen(text, region.size - offset));
    }
  }
  if (!arguments[0].text || group.printed->size() > kMostPrinted) return -1;
  const std::optional<std::string> text = FormatPrintf(*arguments[0].text, std::span(arguments).subspan(1));
  if (text) *group.printed += *text;
  if (!text && Suspect(group, Cause::kUndefinedValue, site, 0)) {
    group.report->Add(
        Cause::kUndefinedValue, "printf's format does not fit its arguments",
        {{group.sites[site], NameWorkItem(*item) + " makes this call, and prints nothing here"}},
        Status::kRisk);
  }
  return text ? 0 : -1;
}

}  // namespace kcheck::emulator
