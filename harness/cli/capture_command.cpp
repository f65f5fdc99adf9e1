// kcheck capture: runs an unchanged program, and writes a case with its launches.
#include <CL/cl.h>
#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "devices/capture/recording.h"
#include "devices/farm/board_capture.h"
#include "devices/farm/farm.h"
#include "devices/load_failures.h"
#include "devices/recording/recorded_run.h"
#include "harness/capture/captured_case.h"
#include "harness/capture/watched_program.h"
#include "harness/cli/command_line.h"
#include "harness/cli/inputs.h"
#include "harness/loading/farm_file.h"
#include "harness/loading/profile_file.h"
#include "reports/details.h"

namespace kcheck {
namespace {

struct CaptureOptions {
  std::vector<std::string> program, stand_ins, sources;
  std::string out, device, farm, from, launches;
  double max_data = capture::kDefaultDataBytes >> 20;
};

void ChooseCaptureDevice(const std::string& device, const Farm& farm, capture::RecorderSettings& settings) {
  if (device.empty() || device == "all") return;
  if (device == "cpu" || device == "gpu") {
    settings.device_type = device == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    return;
  }
  settings.emulated = true;
  if (device == kEmulatorName) return;
  settings.board = FindProfile(device);
  if (settings.board) return;
  std::vector<std::string> known = {"cpu", "gpu", "all", std::string(kEmulatorName)};
  for (const Profile& profile : ShippedProfiles()) known.push_back(profile.name);
  for (const std::string& name : farm.Names()) known.push_back(name);
  throw InputError(UnknownName("device to capture on", device, known) +
                   "\nFor a board, give --farm; or run kcheck-record there, and give its folder to --from.");
}

void ChooseLaunches(const std::string& range, capture::RecorderSettings& settings) {
  if (range.empty()) return;
  const size_t dash = range.find('-');
  const Value first = ParseValue(range.substr(0, dash)), last = ParseValue(range.substr(dash + 1));
  const auto *from = std::get_if<int64_t>(&first), *to = std::get_if<int64_t>(&last);
  if (from == nullptr || to == nullptr || *from < 1 || *to < *from) {
    throw InputError(fmt::format("--launches takes a number or a range such as 500-520, not '{}'", range));
  }
  settings.first_launch = *from;
  settings.last_launch = *to;
}

void ShowFindings(const std::vector<Finding>& findings) { fmt::print(stderr, "{}", LiveFindings(findings)); }

int Convert(const Path& recording, const capture::ProgramFindings& found, const CaptureOptions& options) {
  if (!found.findings.empty()) {
    std::set<std::string> kernels;
    for (const Finding& finding : found.findings) kernels.insert(finding.kernel);
    fmt::print(stderr, "kcheck capture: {} in {}\n",
               Counted(std::ssize(GroupByFault(found.findings)), "finding"),
               Counted(std::ssize(kernels), "kernel"));
  }
  for (const std::string& lack : found.lacks)
    fmt::print(stderr, "kcheck capture: the emulator lacks {}\n", Printable(lack));
  capture::CaptureSummary summary = capture::WriteCapturedCase(recording, found.findings, options.out);
  if (summary.write_error.empty()) summary.write_error = found.lost;
  fmt::print(stderr, "{}", capture::Describe(summary, options.device, options.farm));
  if (!summary.write_error.empty())
    throw ToolError("the case is not whole, since the recording could not be written: " +
                    summary.write_error);
  return summary.saw_opencl ? 0 : 3;
}

// Of a program that ran elsewhere.
int ConvertRecording(const Path& recording, const CaptureOptions& options) {
  SourceTracer tracer(SourceFolders(options.sources));
  capture::FindingFeed feed(recording, tracer);
  ShowFindings(feed.News());
  return Convert(recording, feed.Finish(), options);
}

int CaptureOnBoard(Board& board, const CaptureOptions& options, const capture::RecorderSettings& settings) {
  fmt::print(stderr, "kcheck capture: running on board {}\n", board.settings().name);
  const TemporaryFolder recording;
  const BoardCapture run = RecordOnBoard(board, options.program, settings, recording.path());
  if (!capture::ProgramStarted(recording.path())) {
    if (!run.trouble.empty()) throw ToolError(run.trouble);
    return 3;  // kcheck-record has said why.
  }
  if (run.status != 0)
    fmt::print(stderr, "kcheck capture: the program {}\n", Describe(ExitOfShellStatus(run.status)));
  const int converted = ConvertRecording(recording.path(), options);
  if (converted != 0 && !WhyNothingWasSeen(board).empty())
    fmt::print(stderr, "  {}\n", WhyNothingWasSeen(board));
  if (!run.trouble.empty()) throw ToolError(run.trouble + "; the case has what was recorded until then");
  return run.status != 0 ? run.status : converted;
}

int Capture(const CaptureOptions& options) {
  if (options.program.empty() == options.from.empty()) {
    throw InputError("capture takes either a program after '--', or --from RECORDING");
  }
  if (!options.from.empty()) return ConvertRecording(options.from, options);
  SourceTracer tracer(SourceFolders(options.sources));
  capture::RecorderSettings settings{
      .max_data_bytes = static_cast<uint64_t>(std::fmin(options.max_data, 1e9) * (1 << 20)),
      .stand_ins = options.stand_ins};
  Farm farm(LoadFarmFile(options.farm));
  const bool on_board = farm.Has(options.device);
  if (!options.farm.empty() && options.device.empty())
    throw InputError("with --farm, say which board to capture on with --device");
  if (!on_board) ChooseCaptureDevice(options.device, farm, settings);
  ChooseLaunches(options.launches, settings);
  capture::RequireReplaceable(options.out);
  if (!on_board) capture::RequireProgram(options.program[0]);

  // Better said now than after a long run.
  std::error_code error;
  std::filesystem::create_directories(options.out, error);
  if (error || access(options.out.c_str(), W_OK) != 0) {
    throw ToolError(
        fmt::format("cannot write to {}: {}", options.out, error ? error.message() : std::strerror(errno)));
  }

  if (on_board) return CaptureOnBoard(farm.TakeOne(options.device), options, settings);
  const TemporaryFolder recording;
  const Descriptor our_input;
  const capture::Foreground foreground{our_input, ShowFindings};
  const capture::WatchedProgram watched =
      capture::WatchProgram({options.program}, settings, recording.path(), tracer, &foreground);
  const Exit& exit = watched.exit;
  if (!exit.ok()) fmt::print(stderr, "kcheck capture: the program {}\n", Describe(exit));
  const int converted = Convert(recording.path(), watched.found, options);
  if (converted != 0 && !settings.emulated) {
    for (const std::string& failure : DriverLoadFailures()) fmt::print(stderr, "  {}\n", failure);
  }
  return exit.ok() ? converted : exit.signal != 0 ? 128 + exit.signal : exit.code;
}

}  // namespace

void AddCaptureCommand(CommandLine& line) {
  const auto options = std::make_shared<CaptureOptions>();
  line.Add("capture", "Run an unchanged program, given after '--', and write its launches as a case",
           "kcheck capture --out model -- python3 infer.py\n"
           "kcheck capture --device mali-t860 --out model -- ./benchmark model.mnn\n"
           "kcheck capture --device adb --out model -- ./benchmark model.mnn\n"
           "kcheck capture --farm farm.yaml --device rk3399 --out model -- ./benchmark model.mnn\n"
           "kcheck capture --from recording-from-the-board --out model",
           [options] { return Capture(*options); })
      .Option("-o,--out", "DIR", options->out, "Where case.yaml, its sources and its data go")
      .Require("--out")
      .Option("-d,--device", "D", options->device,
              "cpu, gpu, emulator, adb, a board of the farm, or a profile for the emulator to be")
      .Option("--farm", "FILE", options->farm, kFarmOptionHelp)
      .Option("--max-data", "MIB", options->max_data,
              fmt::format("The limit on recorded buffers (default {})", options->max_data))
      .Option("--launches", "N[-M]", options->launches,
              "Records these launches too, though they repeat earlier ones")
      .Option("--sources", "DIR", options->sources, kSourcesOptionHelp)
      .Option("--stand-in", "LIBRARY", options->stand_ins,
              "Another name under which the program opens OpenCL")
      .Option("--from", "RECORDING", options->from,
              "Converts what kcheck-record wrote on a board, and runs nothing");
  line.TakeWordsAfterDashes("capture", options->program);
}

}  // namespace kcheck
