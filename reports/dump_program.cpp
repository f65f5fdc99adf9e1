// A dump's repro.c: the worker's own C source, this job as tables, and a main function.
#include <fmt/format.h>

#include <cmath>

#include "core/embedded.h"
#include "core/profile_json.h"
#include "core/text.h"
#include "reports/dump_parts.h"

namespace kcheck {

EmbeddedFiles ReproFiles();

namespace {

// Octal escapes have a fixed length, so no character after one can join it.
std::string CString(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + "\"";
}

std::string CStringOrNull(const std::string& text) { return text.empty() ? "NULL" : CString(text); }

std::string CSizes(const Shape& sizes) {
  return sizes.empty() ? "{0}" : fmt::format("{{{}}}", fmt::join(sizes, ", "));
}

std::string CEnum(std::string_view name) {
  std::string upper = "KC_";
  for (const char c : name) upper += static_cast<char>(std::toupper(c));
  return upper;
}

// The parts stand in one file, so they no longer include each other.
std::string CPart(std::string_view name) {
  std::string text;
  for (const std::string_view line : SplitLines(EmbeddedText(ReproFiles(), name))) {
    if (!line.starts_with("#include \"")) text.append(line).append("\n");
  }
  return text + "\n";
}

std::string BufferTables(const Dump& dump) {
  std::string buffers, data;
  for (size_t i = 0; i < dump.job.buffers.size(); ++i) {
    const Buffer& buffer = dump.job.buffers[i];
    const Fill& fill = dump.job.rounds[0].fills[i];
    const DataFiles files = DataFilesOf(dump, i);
    const ImageFormat image = buffer.image.value_or(ImageFormat());
    const Shape image_shape = buffer.image ? buffer.type.shape : Shape();
    buffers += fmt::format("    {{{}, {}, {}, {}, {{{}, {}, {:d}, {:d}, {:d}, {:d}}}}},\n",
                           CString(buffer.name), CEnum(Name(buffer.role)), CEnum(Name(buffer.type.element)),
                           buffer.type.count(), image_shape.size(), CSizes(image_shape), image.normalized,
                           image.array, image.bgra, image.buffer);
    data +=
        fmt::format("    {{{}, {:#}, {:#}, {:#}, {}ULL, {}, {}}},\n", CStringOrNull(files.input), fill.low,
                    fill.high, fill.step, fill.seed, CStringOrNull(files.low), CStringOrNull(files.high));
  }
  return fmt::format(
      "enum {{ BUFFER_COUNT = {} }};\nstatic const struct KcBuffer kBuffers[] = {{\n{}    {{0}}}};\n"
      "static const struct Data kData[] = {{\n{}    {{0}}}};\n\n",
      dump.job.buffers.size(), buffers, data);
}

std::string LaunchTables(const Job& job) {
  constexpr auto kKinds = NameTable("buffer", "local", "scalar", "sampler", "null");
  std::string arguments, launches;
  for (size_t i = 0; i < job.launches.size(); ++i) {
    const Launch& launch = job.launches[i];
    arguments += fmt::format("static const struct KcArgument kArguments{}[] = {{\n", i);
    for (const Argument& argument : launch.args) {
      arguments += fmt::format("    {{{}, {}, {}, {}, {}, {:d}, {}, {:d}}},\n",
                               CEnum(kKinds[static_cast<size_t>(argument.kind)]), argument.buffer,
                               argument.offset, argument.size + std::ssize(argument.bytes),
                               CStringOrNull(argument.bytes), argument.sampler.normalized,
                               static_cast<int>(argument.sampler.addressing), argument.sampler.linear);
    }
    arguments += "    {0}};\n";
    launches += fmt::format("    {{{}, {}, {}, {}, {}, {}, kArguments{}}},\n", CString(launch.kernel),
                            launch.global.size(), CSizes(launch.global), CSizes(launch.local),
                            CSizes(launch.offset), launch.args.size(), i);
  }
  return fmt::format(
      "{}enum {{ LAUNCH_COUNT = {} }};\nstatic const struct KcLaunch kLaunches[] = {{\n{}    {{0}}}};\n\n",
      arguments, job.launches.size(), launches);
}

std::string LimitQuery(const Dump& dump) {
  const Verdict& verdict = dump.result.verdict;
  const auto is = [&](Cause cause, const std::optional<int64_t>& limit) {
    return verdict.cause == cause && limit && verdict.limit == limit;
  };
  const Profile& board = dump.profile;
  if (is(Cause::kLocalMemory, board.local_mem_size)) return "CL_DEVICE_LOCAL_MEM_SIZE";
  if (is(Cause::kWorkGroupSize, board.max_work_group_size)) return "CL_DEVICE_MAX_WORK_GROUP_SIZE";
  if (is(Cause::kConstantMemory, board.max_constant_buffer_size)) return "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE";
  if (is(Cause::kAllocation, board.max_mem_alloc_size)) return "CL_DEVICE_MAX_MEM_ALLOC_SIZE";
  if (is(Cause::kImageSize, board.image2d_max_width)) return "CL_DEVICE_IMAGE2D_MAX_WIDTH";
  if (is(Cause::kArguments, board.max_parameter_size)) return "CL_DEVICE_MAX_PARAMETER_SIZE";
  return "0";
}

// Without what may name a file of the user's. The generous device needs no profile.
std::string EmulatedBoard(const Dump& dump) {
  if (dump.device == kEmulatorName) return {};
  Profile board = dump.profile;
  board.compiler.reset();
  board.description.clear();
  board.sources.clear();
  return ProfileToJson(board);
}

std::string FailureTable(const Dump& dump) {
  const Verdict& verdict = dump.result.verdict;
  const std::string summary = fmt::format("{}: {}{}", Name(*verdict.cause), Anonymous(verdict.message),
                                          dump.on_profile ? ", as predicted for " + dump.profile.name : "");
  const std::vector<std::string> fields = {
      ".summary = " + CString(summary),
      ".platform = " + CString(dump.profile.platform),
      ".device = " + CString(dump.profile.name),
      fmt::format(".in_build = {:d}", dump.outcome.phase == Phase::kBuild),
      fmt::format(".in_simulator = {:d}", dump.reports_in_log),
      ".emulated = " + (dump.emulated ? CString(EmulatedBoard(dump)) : "NULL"),
      fmt::format(".predicted = {:d}", dump.on_profile),
      ".limit_query = " + LimitQuery(dump),
      fmt::format(".needed = {}", verdict.needed.value_or(0)),
      fmt::format(".limit = {}", verdict.limit.value_or(0)),
      ".options = " + CString(dump.job.options),
      fmt::format(".seconds = {}", std::ceil(std::min(dump.job.timeout, 1e8))),
      fmt::format(".poison = (enum KcPoison){}", static_cast<int>(dump.job.rounds[0].poison)),
      fmt::format(".is_risk = {:d}", !dump.result.verdict.failed() && !dump.result.verdict.findings.empty())};
  return fmt::format("static const struct Failure kFailure = {{\n    {}}};\n\n",
                     fmt::join(fields, ",\n    "));
}

}  // namespace

std::string DumpProgram(const Dump& dump) {
  return CPart("repro_start.h") + CPart("values.h") + CPart("emulator_link.h") + CPart("launch.h") +
         CPart("repro_types.h") + "/* This job. */\n" + FailureTable(dump) + BufferTables(dump) +
         LaunchTables(dump.job) + CPart("repro_emulator.c") + CPart("repro_main.c") + CPart("launch.c") +
         CPart("values.c");
}

}  // namespace kcheck
