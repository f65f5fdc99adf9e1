// A phone has one driver behind several libraries, which load each other by name. A stand-in for each would
// record a launch twice, so only the first gets one.
#include "devices/capture/android_way_in.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <sstream>

#include "core/vendor_library.h"
#include "devices/capture/ways_in.h"

namespace kcheck::capture {
namespace {

namespace stdfs = std::filesystem;

// Empty where there is none. Bionic has no dlinfo to ask.
stdfs::path FileNamed(const std::string& name) {
  std::vector<std::string> folders;
  const char* variable = std::getenv("LD_LIBRARY_PATH");
  std::istringstream listed(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(listed, folder, ':');) {
    if (!folder.empty()) folders.push_back(folder);
  }
  for (const std::string& folder : AndroidLibraryFolders()) folders.push_back(folder);
  for (const std::string& folder : folders) {
    std::error_code absent;
    stdfs::path file = stdfs::canonical(stdfs::path(folder) / name, absent);
    if (!absent) return file;
  }
  return {};
}

enum class Offer { kNothing, kOpenCl, kOpenClThroughPixelLibrary };

Offer LoadAndAsk(const stdfs::path& file) {
  void* library = dlopen(file.c_str(), RTLD_NOW);
  void* list = library != nullptr ? OpenClFunction(library, "clGetPlatformIDs") : nullptr;
  if (list == nullptr) return Offer::kNothing;
  const stdfs::path pixel = FileNamed(kPixelLibrary);
  if (pixel.empty() || pixel == file) return Offer::kOpenCl;
  // A library may load the next one only at its first call.
  uint32_t count = 0;
  reinterpret_cast<int32_t (*)(uint32_t, void*, uint32_t*)>(list)(0, nullptr, &count);
  return dlopen(pixel.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr ? Offer::kOpenClThroughPixelLibrary
                                                                  : Offer::kOpenCl;
}

// A child process asks, so that whatever the library does when it is loaded stays out of the program.
Offer OfferOf(const stdfs::path& file) {
  if (file.empty()) return Offer::kNothing;
  const pid_t child = fork();
  if (child == 0) {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    _exit(static_cast<int>(LoadAndAsk(file)));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status)) return Offer::kNothing;
  return static_cast<Offer>(WEXITSTATUS(status));
}

stdfs::path MakeStandIn(const stdfs::path& recording, const stdfs::path& library,
                        const std::vector<std::string>& names) {
  if (recording.string().find(':') != std::string::npos)
    throw std::runtime_error("a library path cannot hold ':', as " + recording.string() + " does");
  stdfs::path folder = recording / (std::string(kStandInPrefix) + "1");
  stdfs::create_directory(folder);
  // SELinux lets the shell make symbolic links, and no hard ones.
  stdfs::create_symlink(stdfs::read_symlink("/proc/self/exe").parent_path() / "libkcheck-standin.so",
                        folder / "standin.so");
  stdfs::create_symlink(library, folder / kAndroidDriverLink);
  for (const std::string& name : names) {
    if (!stdfs::exists(folder / name)) stdfs::create_symlink("standin.so", folder / name);
  }
  return folder;
}

}  // namespace

stdfs::path PrepareAndroidStandIn(const stdfs::path& recording, const std::vector<std::string>& forced) {
  std::vector<std::string> known = forced;
  if (forced.empty()) known.assign(kLibraryNames.begin(), kLibraryNames.end());
  for (const std::string& wanted : known) {
    const stdfs::path library = FileNamed(wanted);
    const Offer offer = OfferOf(library);
    if (offer == Offer::kNothing) {
      if (!forced.empty()) throw std::runtime_error("no OpenCL library can be opened as " + wanted);
      continue;
    }
    std::vector<std::string> names;
    names.reserve(forced.size() + kLibraryNames.size());
    for (const std::string& name : forced) names.push_back(stdfs::path(name).filename());
    for (const char* name : kLibraryNames) {
      if (FileNamed(name) == library) names.emplace_back(name);
    }
    // LiteRT tries this one first.
    if (offer == Offer::kOpenCl && !FileNamed(kPixelLibrary).empty()) names.emplace_back(kPixelLibrary);
    return MakeStandIn(recording, library, names);
  }
  return {};
}

}  // namespace kcheck::capture
