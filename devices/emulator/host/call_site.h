// Where in the host's program a call of OpenCL was made.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/finding.h"

namespace kcheck::emulator {

// There is one for each function of OpenCL and stack, and it lasts. Taking one is cheap: symbols are read
// only where it is described.
class CallSite {
 public:
  // The calling thread's. Hold no lock, since this may wait for Python's.
  static const CallSite& Here(std::string_view function = "");

  std::string_view function() const { return function_; }
  Enqueuer Describe() const;

 private:
  std::string_view function_;  // A literal.
  std::vector<void*> returns_;
  std::vector<StackFrame> python_;
  std::string pytest_;
};

// One call of OpenCL, for as long as it lasts. An entry point that calls another keeps its own name.
class ApiCall {
 public:
  explicit ApiCall(const char* function = __builtin_FUNCTION());
  ApiCall(const ApiCall&) = delete;
  ApiCall& operator=(const ApiCall&) = delete;
  ~ApiCall();

  // Of the thread's call. Null where it is not checked.
  static const CallSite* Site();
  static std::string_view Function();
  // True once in a call, so that an entry point which passes on another's refusal adds none.
  static bool IsFirstRefusal();
  // Those of kcheck's worker are not, and neither are the recorder's own.
  static bool IsChecked();
  static bool IsRecorders();
  static void SetRecorders(bool are);

 private:
  ApiCall* outer_;
  const char* function_;
  const CallSite* site_ = nullptr;
  bool was_refused_ = false;
};

}  // namespace kcheck::emulator
