// kcheck-record: prepares a recording and becomes the program, with the recorder in its way.
// It is all that a board needs, with the four libraries beside it.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/wait.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "core/descriptor.h"
#include "core/emulator_folder.h"
#include "core/emulator_pulse.h"
#include "core/vendor_library.h"
#include "devices/capture/android_way_in.h"
#include "devices/capture/library_file.h"
#include "devices/capture/recording.h"
#include "devices/capture/ways_in.h"

namespace kcheck::capture {
namespace {

namespace fs = std::filesystem;

// Null on Android, which has no dlinfo and takes another way in.
const char* FileOf([[maybe_unused]] void* library) {
#ifndef __ANDROID__
  if (link_map* loaded = nullptr; dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0) return loaded->l_name;
#endif
  return nullptr;
}

// The file that the dynamic linker opens for `name`, if that offers OpenCL. A child process asks, so that
// whatever the library does when it is loaded stays out of the program.
fs::path FindLibrary(const std::string& name) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category());
  const Descriptor answer(ends[0]);
  Descriptor question(ends[1]);
  const pid_t child = fork();
  if (child == 0) {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    void* library = dlopen(name.c_str(), RTLD_LAZY);
    if (library != nullptr && dlsym(library, "clEnqueueNDRangeKernel") != nullptr &&
        FileOf(library) != nullptr)
      question.WriteAll(FileOf(library));
    _exit(0);
  }
  question.Close();
  std::string path(PATH_MAX, '\0');
  path.resize(std::max<ssize_t>(0, read(answer.get(), path.data(), path.size())));
  if (child > 0) waitpid(child, nullptr, 0);
  return path.empty() ? fs::path() : fs::canonical(path);
}

// Asking the library itself would start every driver.
bool LoadsLayers(const fs::path& library) {
  const LibraryFile file(library);
  return file.IsLoader() && file.Mentions("OPENCL_LAYERS");
}

void AddToList(const char* variable, const std::string& entry, bool first) {
  const char* old = std::getenv(variable);
  const bool alone = old == nullptr || *old == '\0';
  if (!alone && old == entry) return;
  setenv(variable, (alone ? entry : first ? entry + ":" + old : old + (":" + entry)).c_str(), 1);
}

// For a file that is mapped later. Its space is taken now, since the disk may fill.
void WriteZeros(const fs::path& file, size_t bytes) {
  if (!(std::ofstream(file) << std::string(bytes, '\0')).flush())
    throw std::system_error(errno, std::generic_category(), "cannot write to " + file.parent_path().string());
}

// The emulator becomes the ICD loader's only driver.
void PrepareEmulator(const fs::path& recording, const fs::path& emulator) {
  // Every loader takes a folder. One that also takes a list of files would show the device twice.
  fs::create_directory(recording / "vendors");
  std::ofstream(recording / "vendors" / "emulator.icd") << emulator.string() << "\n";
  setenv("OCL_ICD_VENDORS", (recording / "vendors").c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
  fs::create_symlink(emulator, recording / kEmulatorLink);
  WriteZeros(recording / kEmulatorTallyFile, sizeof(EmulatorTally));
  setenv(kEmulatorFolderVariable, recording.c_str(), 1);
  std::ofstream(recording / kEmulatorPulseFile).close();
  setenv(kEmulatorPulseVariable, (recording / kEmulatorPulseFile).c_str(), 1);
}

// What a program gets that opens `name`. The emulator takes the place of any library but a loader, and of
// one that this machine lacks.
fs::path LibraryFor(const std::string& name, const fs::path& emulator) {
  fs::path library = FindLibrary(name);
  if (emulator.empty() || (library.empty() ? name == kPixelLibrary : LoadsLayers(library))) return library;
  return emulator;
}

// Each real library gets a copy of the stand-in, in a folder where it goes by all of that library's names.
void PrepareWaysIn(const fs::path& recording, const std::vector<std::string>& forced,
                   const fs::path& emulator) {
  std::map<fs::path, std::vector<std::string>> names;
  bool use_layer = true;
  for (const std::string& name : forced) {
    const fs::path library = LibraryFor(name, emulator);
    if (library.empty()) throw std::runtime_error("no OpenCL library can be opened as " + name);
    names[library].push_back(fs::path(name).filename());
    use_layer = use_layer && !LoadsLayers(library);
  }
  for (const char* name : kLibraryNames) {
    const fs::path library = LibraryFor(name, emulator);
    if (library.empty()) continue;
    if (use_layer && LoadsLayers(library)) {
      std::ofstream(recording / (kLayeredPrefix + LibraryFile(library).Identity())).flush();
    } else {
      names[library].emplace_back(name);
    }
  }

  const fs::path own_folder = fs::read_symlink("/proc/self/exe").parent_path();
  // The last layer is the nearest to the program.
  if (use_layer) AddToList("OPENCL_LAYERS", fs::canonical(own_folder / "libkcheck-layer.so"), false);
  // glibc before 2.32 can run out of thread-local storage under any auditor.
  if (const char* audit = std::getenv("KCHECK_AUDIT"); audit == nullptr || std::string(audit) != "0") {
    fs::create_symlink(fs::canonical(own_folder / "libkcheck-wrapper.so"), recording / kWrapperLink);
    AddToList("LD_AUDIT", fs::canonical(own_folder / "libkcheck-auditor.so"), false);
  }
  int index = 0;
  for (const auto& [library, aliases] : names) {
    if (recording.string().find_first_of(":;") != std::string::npos) {
      throw std::runtime_error("a library path cannot hold ':' or ';', as " + recording.string() + " does");
    }
    const fs::path folder = recording / (kStandInPrefix + std::to_string(++index));
    fs::create_directory(folder);
    fs::copy_file(own_folder / "libkcheck-standin.so", folder / "standin.so");
    fs::create_symlink(library, folder / "driver.so");
    // The installed emulator looks for its own libraries beside the name that it was opened by.
    if (library == emulator) fs::create_symlink(emulator.parent_path() / "lib", folder / "lib");
    for (const std::string& alias : aliases) {
      if (!fs::exists(folder / alias)) fs::create_symlink("standin.so", folder / alias);
    }
    AddToList("LD_LIBRARY_PATH", folder, true);
  }
}

int Record(std::vector<char*> words) {
  std::vector<std::string> forced;
  fs::path emulator;
  while (words.size() > 1) {
    const std::string option = words[0];
    if (option == "--stand-in") {
      forced.emplace_back(words[1]);
    } else if (option == "--emulator") {
      emulator = fs::canonical(words[1]);
    } else {
      break;
    }
    words.erase(words.begin(), words.begin() + 2);
  }
  if (words.size() < 3 || std::string(words[1]) != "--") {
    std::fputs(
        "usage: kcheck-record [--emulator LIBRARY] [--stand-in LIBRARY]... RECORDING -- PROGRAM...\n"
        "Then, on any machine: kcheck capture --from RECORDING --out DIR\n",
        stderr);
    return 2;
  }
  const fs::path recording = fs::absolute(words[0]);
  if (!fs::create_directories(recording / "blobs")) {
    throw std::runtime_error(recording.string() + " already holds a recording");
  }
  fs::create_directory(recording / "binaries");
  if (!emulator.empty()) PrepareEmulator(recording, emulator);
  if (!kOnAndroid) {
    PrepareWaysIn(recording, forced, emulator);
  } else if (const fs::path folder = PrepareAndroidStandIn(recording, forced); !folder.empty()) {
    AddToList("LD_LIBRARY_PATH", folder, true);
  }
  WriteZeros(recording / "totals", sizeof(Totals));
  setenv(kRecordingVariable, recording.c_str(), 1);
  // A kernel that comes from a framework's cache of binaries has no source to record.
  setenv("OPENCV_OPENCL_CACHE_ENABLE", "false", 0);
  setenv("PYOPENCL_NO_CACHE", "1", 0);
  setenv("GGML_OPENCL_KERNEL_CACHE_DIR", "0", 0);

  words.push_back(nullptr);
  execvp(words[2], &words[2]);
  const int cause = errno;
  std::fprintf(stderr, "kcheck-record: cannot start %s: %s\n", words[2], std::strerror(cause));
  // Without its totals, the folder is no recording.
  fs::remove(recording / "totals");
  return cause == ENOENT ? 127 : 126;
}

}  // namespace
}  // namespace kcheck::capture

int main(int count, char** words) {
  try {
    return kcheck::capture::Record({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kcheck-record: %s\n", error.what());
    return 3;
  }
}
