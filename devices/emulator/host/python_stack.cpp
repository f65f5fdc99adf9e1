#include "devices/emulator/host/python_stack.h"

#include <dlfcn.h>

#include <array>
#include <utility>

namespace kcheck::emulator {
namespace {

constexpr size_t kMostPythonFrames = 40;

// The emulator is not linked against Python, whose version is the program's choice.
template <typename Result = void*, typename... Arguments>
Result Python(const char* name, Arguments... arguments) {
  // Each name is a literal, and a search of all libraries is slow.
  thread_local std::array<std::pair<const char*, void*>, 24> found;
  auto* entry = found.begin();
  while (entry->first != nullptr && entry->first != name) ++entry;
  if (entry->first == nullptr) *entry = {name, dlsym(RTLD_DEFAULT, name)};
  return reinterpret_cast<Result (*)(Arguments...)>(entry->second)(arguments...);
}

void* InterpreterFunction() {
  static void* const kFunction = dlsym(RTLD_DEFAULT, "PyGC_Disable");
  return kFunction;
}

void Drop(void* object) { Python<void>("Py_DecRef", object); }

std::string TextOf(void* object, const char* attribute) {
  void* value = Python("PyObject_GetAttrString", object, attribute);
  const char* text = value != nullptr ? Python<const char*>("PyUnicode_AsUTF8", value) : nullptr;
  std::string copy = text != nullptr ? text : "";
  Drop(value);
  return copy;
}

std::vector<StackFrame> FramesOf(void* thread) {
  std::vector<StackFrame> stack;
  void* frame = Python("PyThreadState_GetFrame", thread);
  while (frame != nullptr && stack.size() < kMostPythonFrames) {
    void* code = Python("PyFrame_GetCode", frame);
    stack.push_back({.function = TextOf(code, "co_name"),
                     .file = TextOf(code, "co_filename"),
                     .line = Python<int>("PyFrame_GetLineNumber", frame),
                     .module = std::string(kPythonModule)});
    Drop(code);
    Drop(std::exchange(frame, Python("PyFrame_GetBack", frame)));
  }
  Drop(frame);
  return stack;
}

bool IsOnlyThread(void* thread) {
  return Python("PyInterpreterState_ThreadHead", Python("PyThreadState_GetInterpreter", thread)) == thread &&
         Python("PyThreadState_Next", thread) == nullptr;
}

}  // namespace

std::vector<StackFrame> PythonStack(const std::function<bool()>& may_wait) {
  if (InterpreterFunction() == nullptr || Python<int>("Py_IsInitialized") == 0) return {};
  void* thread = Python("PyGILState_GetThisThreadState");
  if (thread == nullptr || (Python<int>("PyGILState_Check") == 0 && !IsOnlyThread(thread) && !may_wait()))
    return {};
  const int held = Python<int>("PyGILState_Ensure");
  // The program must see no collection of garbage here, and keep any exception that is under way.
  const bool collects = Python<int>("PyGC_Disable") != 0;
  void *type = nullptr, *value = nullptr, *trace = nullptr;
  Python<void>("PyErr_Fetch", &type, &value, &trace);
  std::vector<StackFrame> stack = FramesOf(thread);
  Python<void>("PyErr_Restore", type, value, trace);
  if (collects) Python<int>("PyGC_Enable");
  Python<void>("PyGILState_Release", held);
  return stack;
}

bool IsInPython(const void* address) {
  Dl_info interpreter{}, own{};
  return dladdr(InterpreterFunction(), &interpreter) != 0 && dladdr(address, &own) != 0 &&
         own.dli_fbase == interpreter.dli_fbase;
}

}  // namespace kcheck::emulator
