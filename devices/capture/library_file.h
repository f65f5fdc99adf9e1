// Tells an OpenCL library by its file, without loading it.
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

namespace kcheck::capture {

class LibraryFile {
 public:
  // A file that is missing, or is no ELF file for this process, has and mentions nothing.
  explicit LibraryFile(const std::string& path);
  ~LibraryFile();
  LibraryFile(const LibraryFile&) = delete;
  LibraryFile& operator=(const LibraryFile&) = delete;

  bool exists() const { return status_.st_nlink > 0; }
  // The same under each of its names.
  std::string Identity() const;
  // A driver, a loader, or a framework such as MNN, which defines OpenCL's functions to forward them.
  bool OffersOpenCl() const;
  // Whether such a library is a driver: only a driver contains these strings.
  bool IsDriver() const {
    return Mentions("FULL_PROFILE") || Mentions("EMBEDDED_PROFILE") || Mentions("clIcdGetPlatformIDsKHR");
  }
  bool IsLoader() const { return Mentions("OCL_ICD_VENDORS") || Mentions("/etc/OpenCL/vendors"); }
  bool Mentions(std::string_view text) const;
  // It has a sanitizer's runtime in it.
  bool IsSanitizer() const { return Defines("__sanitizer_set_report_path"); }
  // Its thread-local variables, where they must lie in the block that each thread starts with.
  size_t StaticTlsBytes() const;

 private:
  bool Defines(std::string_view function) const;
  std::string_view Section(std::string_view name) const;

  struct stat status_ {};
  std::string_view bytes_;
};

}  // namespace kcheck::capture
