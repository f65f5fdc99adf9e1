#include "load_failures.h"

#include <dlfcn.h>
#include <glob.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "queries.h"

namespace kcheck::worker {
namespace {

std::string Variable(const char* name, const std::string& otherwise = {}) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// `named_by` is empty for a library that need not be there.
void TryLoading(const std::string& library, const std::string& named_by, int mode) {
  if (dlopen(library.c_str(), mode) != nullptr) return;
  const std::string reason = dlerror();
  // In glibc's words, and in bionic's.
  const bool is_absent = reason.starts_with(library + ": cannot open") ||
                         reason.ends_with("library \"" + library + "\" not found");
  if (named_by.empty() && is_absent) return;
  const std::string source = named_by.empty() ? "" : ", which " + named_by + " names,";
  std::printf("the driver %s%s does not load: %s\n", library.c_str(), source.c_str(), reason.c_str());
  std::fflush(stdout);  // The next one may crash.
}

void TryIcdFiles(const std::string& pattern) {
  glob_t files{};
  glob(pattern.c_str(), 0, nullptr, &files);
  for (size_t i = 0; i < files.gl_pathc; ++i) {
    std::string library;
    std::getline(std::ifstream(files.gl_pathv[i]), library);
    if (!library.empty()) TryLoading(library, files.gl_pathv[i], RTLD_LAZY);
  }
  globfree(&files);
}

}  // namespace

void PrintLoadFailures(const std::string& library) {
  if (!library.empty()) return TryLoading(library, "`library:`", RTLD_NOW);
  for (const std::string& name : LibrariesToTry()) TryLoading(name, "", RTLD_NOW);
  std::istringstream listed(Variable("OCL_ICD_FILENAMES"));
  for (std::string name; std::getline(listed, name, ':');) TryLoading(name, "OCL_ICD_FILENAMES", RTLD_LAZY);

  // As ocl-icd reads it: a folder, an .icd file, or the library itself.
  const std::string folder = Variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
  const std::string vendors = Variable("OCL_ICD_VENDORS", folder);
  if (vendors.ends_with(".icd")) {
    TryIcdFiles(vendors.find('/') == std::string::npos ? folder + "/" + vendors : vendors);
  } else if (vendors.find(".so", vendors.rfind('/') + 1) != std::string::npos) {
    TryLoading(vendors, "OCL_ICD_VENDORS", RTLD_LAZY);
  } else {
    TryIcdFiles(vendors + "/*.icd");
  }
}

}  // namespace kcheck::worker
