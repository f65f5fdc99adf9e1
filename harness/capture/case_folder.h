// The files beside a captured case. Each is named by its content, so that equal ones are stored once.
// One that the user has edited stays, and the new one gets another name.
#pragma once

#include <map>
#include <string>

#include "harness/capture/signatures.h"

namespace kcheck::capture {

struct CapturedProgram {
  std::string source;  // Relative to the case.
  std::string options;
  std::string obstacle;  // Why no test can use it.
  bool linked = false;   // From several units.
  bool mentions_atomics = false;
  bool mentions_knobs = false;
  std::optional<std::map<std::string, Signature>> signatures;
};

inline constexpr std::string_view kLocalKnobPrefix = "LOCAL_";

class CaseFolder {
 public:
  CaseFolder(const Recording& recording, Path folder) : recording_(recording), folder_(std::move(folder)) {}

  // Writes every source that a test will need. For tests that will run, clang reads those of the launches:
  // with every extension, or else as the `board` that built them.
  void PreparePrograms(bool for_replay = true, const Profile* board = nullptr);
  const CapturedProgram& ProgramOf(const std::string& name) const { return programs_.at(name); }
  Path Store(const Tensor& tensor);

  const Path& path() const { return folder_; }
  const Recording& recording() const { return recording_; }
  int64_t data_bytes() const { return data_bytes_; }

 private:
  CapturedProgram WriteProgram(const std::string& name);

  const Recording& recording_;
  Path folder_;
  std::map<std::string, CapturedProgram> programs_;
  std::map<std::string, Path> stored_;  // By the name that the content gives.
  int64_t data_bytes_ = 0;
};

}  // namespace kcheck::capture
