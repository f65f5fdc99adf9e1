// kcheck ndk
#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "devices/farm/companions.h"
#include "harness/cli/command_line.h"
#include "harness/running/thread_pool.h"

namespace kcheck {
namespace {

struct NdkArguments {
  std::string ndk;
  std::string abi = AndroidAbis()[0];
};

int BuildWithNdk(const NdkArguments& arguments) {
  if (std::ranges::count(AndroidAbis(), arguments.abi) == 0)
    throw InputError(UnknownName("ABI", arguments.abi, AndroidAbis()));
  const Path ndk = arguments.ndk.empty() ? FindNdk() : Path(arguments.ndk);
  if (ndk.empty()) {
    throw InputError(
        "no Android NDK was found. Install r26 or later, and give its folder: kcheck ndk FOLDER, or set "
        "ANDROID_NDK_HOME");
  }
  fmt::print("Building the worker and the recorder for {} with {}\n", arguments.abi, Printable(ndk.string()));
  std::fflush(stdout);
  const Path folder = BuildForAndroid(ndk, arguments.abi, UsableCores());
  fmt::print("They are in {}\nnext: kcheck devices --device adb\n", Printable(folder.string()));
  return 0;
}

}  // namespace

void AddNdkCommand(CommandLine& line) {
  static NdkArguments arguments;
  line.Add("ndk", "Build what kcheck copies to an Android phone, with your NDK, into the cache",
           "kcheck ndk\n"
           "kcheck ndk ~/android-ndk-r27c --abi armeabi-v7a",
           [] { return BuildWithNdk(arguments); })
      .Option("ndk", "FOLDER", arguments.ndk,
              "The NDK (default: $ANDROID_NDK_HOME, else the newest in the Android SDK)")
      .Require("ndk", false)
      .Option("--abi", "ABI", arguments.abi, Join(AndroidAbis(), ", ") + " (default: the first)");
}

}  // namespace kcheck
