// OpenCL C's printf: C's, with vectors ("%v4hlf"). Each lane goes through the host's snprintf.
#include <CL/cl_half.h>

#include <cstdio>
#include <cstring>

#include "devices/emulator/builtins_contract.h"

namespace kcheck::emulator {
namespace {

// Removes the leading characters that are among `set`, and gives them.
std::string_view TakeAny(std::string_view& text, std::string_view set) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

template <typename T>
std::string PrintOne(const std::string& format, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

template <typename T>
T LaneAs(const PrintfArgument& argument, uint32_t lane) {
  T value = 0;
  std::memcpy(&value, argument.data + size_t{lane} * argument.lane_bytes,
              std::min<size_t>(sizeof value, argument.lane_bytes));
  return value;
}

// `prefix` runs from the percent sign to the precision.
std::optional<std::string> PrintLane(const std::string& prefix, std::string_view length, char conversion,
                                     const PrintfArgument& argument, uint32_t lane) {
  if (argument.is_float != (std::strchr("aAeEfFgG", conversion) != nullptr)) return std::nullopt;
  if (argument.is_float) {
    return PrintOne(prefix + conversion, argument.lane_bytes == 2
                                             ? cl_half_to_float(LaneAs<cl_half>(argument, lane))
                                         : argument.lane_bytes == 4 ? LaneAs<float>(argument, lane)
                                                                    : LaneAs<double>(argument, lane));
  }
  if (conversion == 's') {
    if (!argument.text) return std::nullopt;
    return PrintOne(prefix + conversion, std::string(*argument.text).c_str());
  }
  const auto bits = LaneAs<uint64_t>(argument, lane);
  if (conversion == 'c') return PrintOne(prefix + conversion, static_cast<int>(bits));
  if (conversion == 'p') return PrintOne(prefix + 's', PrintOne("0x%lx", bits).c_str());
  const int spare = length == "hh" ? 56 : length == "h" ? 48 : length.starts_with('l') ? 0 : 32;
  if (conversion == 'd' || conversion == 'i')
    return PrintOne(prefix + "ld", static_cast<int64_t>(bits << spare) >> spare);
  if (std::strchr("ouxX", conversion) == nullptr) return std::nullopt;
  return PrintOne(prefix + 'l' + conversion, bits << spare >> spare);
}

// Takes one conversion, after its percent sign, from `format`.
std::optional<std::string> PrintArgument(std::string_view& format, const PrintfArgument& argument) {
  const std::string prefix = std::string("%").append(TakeAny(format, "-+ #.0123456789"));
  const std::string_view vector = TakeAny(format, "v0123456789");
  const std::string_view length = TakeAny(format, "hl");
  if (format.empty() || vector != (argument.lanes == 1 ? "" : "v" + std::to_string(argument.lanes)))
    return std::nullopt;
  const char conversion = format.front();
  format.remove_prefix(1);
  std::string text;
  for (uint32_t lane = 0; lane < argument.lanes; ++lane) {
    const std::optional<std::string> part = PrintLane(prefix, length, conversion, argument, lane);
    if (!part) return std::nullopt;
    text.append(lane == 0 ? "" : ",").append(*part);
  }
  return text;
}

}  // namespace

std::optional<std::string> FormatPrintf(std::string_view format, std::span<const PrintfArgument> arguments) {
  std::string text;
  for (size_t percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
    text += format.substr(0, percent);
    format.remove_prefix(percent + 1);
    if (format.starts_with('%')) {
      text += '%';
      format.remove_prefix(1);
      continue;
    }
    const std::optional<std::string> part =
        arguments.empty() ? std::nullopt : PrintArgument(format, arguments.front());
    if (!part) return std::nullopt;
    text += *part;
    arguments = arguments.subspan(1);
  }
  return text.append(format);
}

}  // namespace kcheck::emulator
