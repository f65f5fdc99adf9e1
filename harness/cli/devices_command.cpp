// kcheck devices
#include <fmt/core.h>

#include "core/profile_json.h"
#include "core/text.h"
#include "devices/compilers/vendor.h"
#include "devices/load_failures.h"
#include "devices/mesa/trees.h"
#include "devices/oclgrind.h"
#include "harness/cli/command_line.h"
#include "harness/loading/farm_file.h"
#include "harness/loading/profile_file.h"
#include "harness/running/prepare.h"

namespace kcheck {
namespace {

struct DevicesArguments {
  std::string device;
  std::string save;
  std::string farm;
  bool json = false;
};

void PrintDeviceRow(std::string_view name, const Profile& profile, const std::string& description) {
  const auto figure = [](const std::optional<int64_t>& value) { return value ? WithCommas(*value) : "?"; };
  fmt::print("  {:<16}{:>7}{:>12}  {}\n", name, figure(profile.max_work_group_size),
             figure(profile.local_mem_size), Printable(description));
}

void ListBoards(Farm& farm) {
  const std::vector<Farm::Listed> boards = farm.List();
  if (!boards.empty()) fmt::print("\nIn the farm\n");
  for (const auto& [board, profile, problem] : boards) {
    if (profile != nullptr) {
      PrintDeviceRow(board->name, *profile,
                     fmt::format("{}, {} {}", profile->name, profile->platform, profile->driver_version));
    } else {
      fmt::print("  {:<37}{}\n", board->name, Printable(problem));
    }
    std::vector<std::string> facts = {Counted(board->slots, "slot")};
    if (!board->kind.empty()) facts.push_back("kind " + board->kind);
    if (!board->tags.empty()) facts.push_back("tags " + Join(board->tags, ", "));
    fmt::print("{:39}{}\n", "", Join(facts, "; "));
  }
}

void ListDevices(TargetCatalog& catalog) {
  fmt::print("{:<18}{:>7}{:>12}\n", "On this machine", "group", "local bytes");
  try {
    for (const Target* target : catalog.Local())
      PrintDeviceRow(target->name(), target->profile(), target->Driver());
    if (catalog.Local().empty()) fmt::print("  no OpenCL device; {}\n", kInstallOpenCl);
    for (const std::string& failure : DriverLoadFailures()) fmt::print("  {}\n", failure);
  } catch (const ToolError& error) {
    fmt::print("  {}\n", Printable(error.what()));
  }
  Guarded(
      [&] {
        PrintDeviceRow(kEmulatorName, catalog.Emulator().profile(),
                       "kcheck's own driver, which checks every access");
      },
      [](const char* why) { fmt::print("  {:<37}{}\n", kEmulatorName, Printable(why)); });
  fmt::print("  {:<37}{}\n", "oclgrind",
             FindOclgrindLibrary() ? "a simulator that finds races and bad accesses"
                                   : "not installed: apt install oclgrind");
  fmt::print("  {:<37}{}\n", kLlvmpipeName,
             mesa::WhyMissing(mesa::kLlvmpipe).value_or("Mesa's Rusticl, a second driver for the CPU"));
  fmt::print("  {:<37}{}\n", kPluggedPhone, "the Android phone that is plugged in, if there is one");
  ListBoards(catalog.farm());
  fmt::print("\nProfiles: the emulator as each board\n");
  for (const Profile& profile : ShippedProfiles()) {
    PrintDeviceRow(profile.name, profile, profile.description);
    if (const auto missing = profile.compiler ? MissingPart(*profile.compiler) : std::nullopt) {
      fmt::print("{:39}{}\n", "", *missing);
    }
  }
  fmt::print("\n--device also takes the path of a profile or of saved clinfo output.\n");
}

Profile ProfileNamed(const std::string& name, TargetCatalog& catalog) {
  // Showing a profile takes neither a CPU device nor its compiler.
  const bool is_board = catalog.farm().Has(name);
  if (std::optional<Profile> profile = is_board ? std::nullopt : FindProfile(name)) return *profile;
  const std::vector<const Target*> targets = catalog.Resolve(name);
  if (targets.size() == 1) return targets[0]->profile();
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const Target* target : targets) names.push_back(target->name());
  throw InputError("a profile is of one device; choose with --device and one of " + Join(names, ", "));
}

int ShowDevices(const DevicesArguments& arguments) {
  TargetCatalog catalog(ReadCatalogFiles(arguments.farm));
  if (arguments.device.empty() && arguments.save.empty() && !arguments.json) {
    ListDevices(catalog);
    return 0;
  }
  const Profile profile = ProfileNamed(arguments.device.empty() ? "all" : arguments.device, catalog);
  std::string text;
  for (const std::string& source : profile.sources) text += "# From " + Join(SplitWords(source), " ") + "\n";
  text = arguments.json ? ProfileToJson(profile) + "\n" : text + ProfileYaml(profile);
  if (arguments.save.empty()) {
    fmt::print("{}", text);
    return 0;
  }
  if (std::error_code ignored; std::filesystem::exists(arguments.save, ignored)) {
    throw InputError(arguments.save + " is there already; remove it or choose another name");
  }
  WriteFile(arguments.save, text);
  fmt::print("Saved {}. Use it with --device {}\n", Printable(profile.name), ShellQuote(arguments.save));
  return 0;
}

}  // namespace

void AddDevicesCommand(CommandLine& line) {
  static DevicesArguments arguments;
  line.Add("devices", "List devices and profiles, or save a device as a profile",
           "kcheck devices\n"
           "kcheck devices --farm farm.yaml            # checks each board\n"
           "kcheck devices --device gpu --save board.yaml\n"
           "kcheck devices --device adb --save phone.yaml\n"
           "kcheck devices --device clinfo.txt         # what kcheck reads from it",
           [] { return ShowDevices(arguments); })
      .Option("-d,--device", "NAME", arguments.device,
              "Print this device, profile or clinfo output as a profile")
      .Option("--farm", "FILE", arguments.farm, kFarmOptionHelp)
      .Option("--save", "FILE", arguments.save, "Write that profile to a new file")
      .Flag("--json", arguments.json, "Give it as the JSON that the emulator reads");
}

}  // namespace kcheck
