#include "harness/planning/launch_sizes.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace kcheck {
namespace {

std::string IntegerLane(int64_t value, ElementType type) {
  const int64_t bits = 8 * SizeOf(type);
  const bool fits = IsUnsigned(type) ? value >= 0 && (bits == 64 || value >> bits == 0)
                                     : value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
  if (!fits) throw InputError(fmt::format("{} does not fit in the type {}", value, Name(type)));
  // Not through a double, which would lose the low bits of a long.
  return {reinterpret_cast<const char*>(&value), static_cast<size_t>(SizeOf(type))};
}

std::string LaneBytes(const std::variant<Expression, double>& lane, ElementType type,
                      const Bindings& bindings) {
  const auto* expression = std::get_if<Expression>(&lane);
  if (expression == nullptr) return ScalarArgument("", type, std::get<double>(lane)).bytes;
  if (!IsFloat(type)) return IntegerLane(expression->Evaluate(bindings), type);
  // A param such as 0.5 is text to an expression, but a float scalar may name it.
  if (const auto named = bindings.find(Trim(expression->text())); named != bindings.end()) {
    const std::string text = ToString(named->second);
    char* end = nullptr;
    const double real = std::strtod(text.c_str(), &end);
    if (end != text.c_str() && (*end == '\0' || Lowercase(end) == "f"))
      return ScalarArgument("", type, real).bytes;
  }
  return ScalarArgument("", type, static_cast<double>(expression->Evaluate(bindings))).bytes;
}

Argument ArgumentOf(const ArgumentSpec& spec, const std::vector<Buffer>& buffers, const Bindings& bindings) {
  Argument argument = spec.argument;
  const Shape sizes = Evaluate(spec.sizes, bindings);
  if (argument.kind == Argument::Kind::kLocal) {
    argument.size = ElementCount(sizes);
    if (argument.size == 0) throw InputError(fmt::format("'{}' has no elements", argument.name));
  } else if (argument.kind == Argument::Kind::kBuffer && !sizes.empty()) {
    const Buffer& buffer = buffers[argument.buffer];
    argument.offset = sizes[0];
    argument.size = sizes[1];
    if (argument.offset < 0 || argument.size <= 0 || argument.size > buffer.type.bytes() - argument.offset) {
      throw InputError(fmt::format("{} bytes from offset {} are not within the {} bytes of '{}'",
                                   argument.size, argument.offset, buffer.type.bytes(), buffer.name));
    }
  }
  for (const auto& lane : spec.lanes) argument.bytes += LaneBytes(lane, *argument.element, bindings);
  // A vector of three takes the room of four.
  if (spec.lanes.size() == 3) argument.bytes.append(SizeOf(*argument.element), '\0');
  return argument;
}

}  // namespace

void SettleSizes(Launch& launch) {
  if (std::all_of(launch.local.begin(), launch.local.end(), [](int64_t size) { return size == 0; }))
    launch.local.clear();
  if (launch.global.empty()) return;
  if (launch.global.size() > 3) throw InputError("'global' has more than 3 dimensions");
  const auto check = [&](std::string_view key, const Shape& sizes, int64_t least) {
    if (!sizes.empty() && sizes.size() != launch.global.size()) {
      throw InputError(fmt::format("'{}' has {}, but 'global' has {}", key,
                                   Counted(std::ssize(sizes), "dimension"), launch.global.size()));
    }
    if (std::any_of(sizes.begin(), sizes.end(), [&](int64_t size) { return size < least; })) {
      throw InputError(
          fmt::format("'{}' comes to {}, but each size must be at least {}", key, ToString(sizes), least));
    }
    ElementCount(sizes);
  };
  check("global", launch.global, 1);
  check("local", launch.local, 1);
  check("offset", launch.offset, 0);
}

Launch LaunchOf(const LaunchSpec& spec, const std::vector<Buffer>& buffers, const Bindings& bindings) {
  Launch launch{spec.kernel, Evaluate(spec.global, bindings), Evaluate(spec.local, bindings),
                Evaluate(spec.offset, bindings)};
  const bool has_line = !spec.global.empty() && spec.global[0].where().line > 0;
  At(has_line ? spec.global[0].where() : spec.where, [&] { SettleSizes(launch); });
  for (const ArgumentSpec& argument : spec.args) {
    launch.args.push_back(At(argument.where, [&] { return ArgumentOf(argument, buffers, bindings); }));
  }
  return launch;
}

}  // namespace kcheck
