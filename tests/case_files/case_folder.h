// A folder with the files that the sample cases name, in which a case is written and loaded.
#pragma once

#include <string>

#include "core/text.h"
#include "harness/loading/case_file.h"

namespace kcheck {

class CaseFolder {
 public:
  CaseFolder() {
    for (const char* name : {"sub/k.cl", "gemm.cl", "sum.cl"})
      WriteFile(path() / name, "kernel void k() {}\r\n");
    for (const char* name : {"a.npy", "board.yaml"}) WriteFile(path() / name, "");
  }

  const Path& path() const { return folder_.path(); }

  CaseFile Load(const std::string& text, const Bindings& settings = {}) const {
    WriteFile(path() / "c.yaml", text);
    return LoadCaseFile(path() / "c.yaml", settings);
  }

  // The message, less the folder.
  std::string FaultOf(const std::string& text) const {
    try {
      Load(text);
    } catch (const InputError& error) {
      return ReplaceAll(error.what(), path().string() + "/", "");
    }
    return "accepted";
  }

 private:
  TemporaryFolder folder_;
};

inline std::string EveryKey() { return ReadTextFile(KCHECK_SOURCE_DIR "/tests/case_files/every_key.yaml"); }

}  // namespace kcheck
