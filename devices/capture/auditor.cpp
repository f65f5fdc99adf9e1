// The way in for a library that the layer and the stand-ins cannot reach: a program's own loader, or a driver
// that it opens itself. The dynamic linker asks this auditor (rtld-audit(7)) about each file that it tries,
// under its own lock, and for such a library gets a copy of the wrapper instead.
#include <fcntl.h>
#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <string>
#include <vector>

#include "core/descriptor.h"
#include "devices/capture/library_file.h"
#include "devices/capture/recording.h"
#include "devices/capture/ways_in.h"

namespace kcheck::capture {
namespace {

struct LoadedObject {
  std::string path;
  bool watched = false;  // The recorder sees its calls from above, so what it opens needs no wrapper.
  std::string driver;    // What a wrapper stands in front of.
  bool is_layered_loader = false;
};

// With an auditor, glibc sizes each thread's static storage before it has loaded the program's libraries (its
// bug 31991). This much is sure to be left for them.
constexpr size_t kSpareTlsBytes = 512;

std::string LinkTarget(const std::string& path) {
  std::string target(PATH_MAX, '\0');
  target.resize(std::max<ssize_t>(0, readlink(path.c_str(), target.data(), target.size())));
  return target;
}

// Under another name first, since a program's processes share the folder.
bool CopyOnce(const std::string& from, const std::string& to) {
  if (access(to.c_str(), F_OK) == 0) return true;
  const std::string partial = to + "." + std::to_string(getpid());
  const Descriptor source(open(from.c_str(), O_RDONLY | O_CLOEXEC));
  Descriptor copy(open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0777));
  std::string piece(1 << 16, '\0');
  ssize_t size = 0;
  while ((size = read(source.get(), piece.data(), piece.size())) > 0) {
    if (!copy.WriteAll({piece.data(), static_cast<size_t>(size)})) return false;
  }
  return size == 0 && copy.Close() && rename(partial.c_str(), to.c_str()) == 0;
}

// Nothing of the program has run yet. It keeps the layer and the stand-ins.
void StartAgainWithoutAuditor() {
  const Descriptor file(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC));
  std::string line, piece(4096, '\0');
  for (ssize_t size = 0; (size = read(file.get(), piece.data(), piece.size())) > 0;)
    line.append(piece, 0, size);
  std::vector<char*> words, variables;
  for (size_t at = 0; at < line.size(); at += std::strlen(&line[at]) + 1) words.push_back(&line[at]);
  std::string auditors;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::string_view(*variable).starts_with("LD_AUDIT=")) {
      auditors = *variable;
    } else {
      variables.push_back(*variable);
    }
  }
  const size_t ours = auditors.find("libkcheck-auditor.so");
  if (words.empty() || ours == std::string::npos) return;
  const size_t start = auditors.find_last_of(":=", ours) + 1;
  auditors.erase(start, auditors.find(':', ours) - start);
  if (auditors != "LD_AUDIT=") variables.push_back(auditors.data());
  words.push_back(nullptr);
  variables.push_back(nullptr);
  execve(LinkTarget("/proc/self/exe").c_str(), words.data(), variables.data());
}

class Auditor {
 public:
  explicit Auditor(const std::string& recording)
      : folder_(recording + "/"), emulator_(LinkTarget(folder_ + kEmulatorLink)) {}

  // The file to try in place of `path`. `as_asked`: no search has led to it.
  const char* Redirect(const char* path, const LoadedObject& asker, bool as_asked) {
    const std::string_view name = path;
    next_ = {.watched = asker.watched};
    if (!asker.driver.empty() && name.ends_with("/driver.so")) return asker.driver.c_str();
    if (name.find('/') == std::string_view::npos) return path;
    // The program's launcher may have pointed the loader at other drivers.
    if (asker.is_layered_loader && !emulator_.empty() && LibraryFile(path).OffersOpenCl())
      return emulator_.c_str();
    if (asker.watched) return path;
    const std::string driver = DriverFor(path, asker, as_asked);
    if (driver.empty()) return path;
    // The linker tells libraries apart by their files, and each needs a recorder of its own.
    wrapper_ = folder_ + "wrapper-" + LibraryFile(driver).Identity() + ".so";
    if (!CopyOnce(folder_ + kWrapperLink, wrapper_)) {
      std::fprintf(stderr, "kcheck-record: cannot write %s, so calls to %s are not recorded\n",
                   wrapper_.c_str(), path);
      return path;
    }
    next_ = {.watched = true, .driver = driver};
    return wrapper_.c_str();
  }

  // The file that was tried last has been loaded.
  LoadedObject& Opened(const char* path) {
    next_.path = *path != '\0' ? path : "/proc/self/exe";
    if (starting_) LeaveIfInTheWay(LibraryFile(next_.path), *path == '\0');
    return objects_.emplace_back(std::exchange(next_, {}));
  }

  void Started() { starting_ = false; }

 private:
  // Sanitizers and allocators such as jemalloc need more static storage than is left, and LeakSanitizer
  // crashes on the table of it that the linker then makes.
  void LeaveIfInTheWay(const LibraryFile& file, bool is_program) {
    if (!is_program) tls_bytes_ += file.StaticTlsBytes();
    if (tls_bytes_ <= kSpareTlsBytes && !file.IsSanitizer()) return;
    starting_ = false;
    StartAgainWithoutAuditor();
  }

  // What to wrap; empty where `path` is left alone.
  std::string DriverFor(const std::string& path, const LoadedObject& asker, bool as_asked) {
    const size_t slash = path.rfind('/');
    const std::string_view name = std::string_view(path).substr(slash + 1);
    const LibraryFile file(path);
    if (!file.exists()) {
      const bool boards = as_asked && name != kPixelLibrary && std::ranges::count(kLibraryNames, name) > 0;
      return boards ? emulator_ : "";
    }
    if (!file.OffersOpenCl()) return {};
    if (path.starts_with(folder_ + kStandInPrefix)) {
      next_.watched = true;
      // A loader calls a driver through its tables, past the stand-in.
      const std::string driver = LinkTarget(path.substr(0, slash) + "/driver.so");
      return LibraryFile(asker.path).IsLoader() && !LibraryFile(driver).IsLoader() ? driver : "";
    }
    if (access((folder_ + kLayeredPrefix + file.Identity()).c_str(), F_OK) == 0) {
      next_.watched = next_.is_layered_loader = true;
      return {};
    }
    // A framework is called from within, even one with a loader inside, so what it opens is wrapped instead.
    const bool by_name = name.starts_with("libOpenCL") || std::ranges::count(kLibraryNames, name) > 0;
    if (!by_name && (file.IsLoader() || !file.IsDriver())) return {};
    return emulator_.empty() || file.Mentions("OCL_ICD_VENDORS") ? path : emulator_;
  }

  std::string folder_, emulator_, wrapper_;
  bool starting_ = true;
  size_t tls_bytes_ = 0;
  LoadedObject next_;
  std::list<LoadedObject> objects_;
};

// Never destroyed: libraries are opened while the process exits.
Auditor* auditor = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,performance-no-int-to-ptr): the linker's interface.
extern "C" {

// The versions differ only in calls that are not used here, and on AArch64 glibc takes none but its own.
unsigned la_version(unsigned newest) {
  const char* recording = std::getenv(kRecordingVariable);
  if (recording == nullptr) return 0;
  auditor = new Auditor(recording);
  return newest;
}

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned origin) {
  const LoadedObject& asker = *reinterpret_cast<LoadedObject*>(*cookie);
  return const_cast<char*>(auditor->Redirect(name, asker, origin == LA_SER_ORIG));
}

unsigned la_objopen(link_map* map, Lmid_t /*space*/, uintptr_t* cookie) {
  *cookie = reinterpret_cast<uintptr_t>(&auditor->Opened(map->l_name));
  return 0;
}

// The program's own libraries are all there, and none has run.
void la_activity(uintptr_t* /*cookie*/, unsigned activity) {
  if (activity == LA_ACT_CONSISTENT) auditor->Started();
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,performance-no-int-to-ptr)

}  // namespace kcheck::capture
