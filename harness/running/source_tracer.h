// Finds the file that a source came from, where the driver only got a string. It goes by the text, less
// blanks, so the file may hold the source in a string of C++ or Python, or with comments that were taken out.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/files.h"
#include "core/finding.h"

namespace kcheck {

// From the current folder, however far that leads.
std::string RelativePath(const Path& path);

// Safe to use from many threads.
class SourceTracer {
 public:
  // Folders to search. Without any, the current one.
  explicit SourceTracer(std::vector<Path> folders);
  SourceTracer() : SourceTracer(std::vector<Path>()) {}
  ~SourceTracer();

  // `lines` are the source's, by the numbers that the frame goes by. Sets the frame's file and line where
  // some file has most of them. The files and folders in `first` are tried before the others, and of equal
  // places in one file, the first from `from_line` on is taken.
  void Trace(const std::map<int, std::string_view>& lines, const std::vector<Path>& first, int from_line,
             StackFrame& frame);

 private:
  struct File;
  const std::vector<File>& FilesAt(const Path& place);

  std::vector<Path> folders_;
  std::mutex mutex_;
  std::map<Path, std::vector<File>> places_;
};

}  // namespace kcheck
