// Faults of the tool and of its input. A failing kernel is never one of these: it is data.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace kcheck {

struct Location {
  std::string file;
  int line = 0;  // From 1; 0 where the fault is the whole file's.
};

// Wrong usage or a bad file: exit 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Location& where, const std::string& message)
      : std::runtime_error(where.file + ":" + std::to_string(where.line > 0 ? where.line : 1) + ": " +
                           message),
        located_(true) {}

  bool located() const { return located_; }

 private:
  bool located_ = false;
};

// The machine let us down (a full disk, a missing device or program): exit 3.
class ToolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The user pressed Ctrl-C.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

// Runs `action`. A fault of the tool or its input gives `otherwise(message)`, so that it costs only that
// work.
template <typename Action, typename Otherwise>
auto Guarded(Action&& action, Otherwise&& otherwise) -> decltype(action()) {
  try {
    return action();
  } catch (const Interrupted&) {
    throw;
  } catch (const std::bad_alloc&) {
    return otherwise("this machine ran out of memory");
  } catch (const std::exception& error) {
    return otherwise(error.what());
  }
}

// Runs `action`, and gives `where` to any InputError from it that has no place yet.
template <typename Action>
auto At(const Location& where, Action&& action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (error.located()) throw;
    throw InputError(where, error.what());
  }
}

}  // namespace kcheck
