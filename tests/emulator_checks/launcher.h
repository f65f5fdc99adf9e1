// Builds and launches kernels on the emulator's engine, without the OpenCL API.
#pragma once

#include <cstring>
#include <list>

#include "devices/emulator/engine.h"

namespace kcheck::emulator {

// OpenCL 3.0 with half, double, sub-groups of 8 to 128, and Arm's, Intel's and Qualcomm's ways.
Profile RichBoard();
// OpenCL 1.2 with 32-bit addresses and no extension.
Profile PlainBoard();

// Throws with the log if the source does not build.
std::shared_ptr<Program> Built(const Profile& board, std::string_view source, std::string_view options = "");

// One launch. Each buffer has 256 ints, which count from 0, unless its name starts with "fresh": then nothing
// has set it. An image is 8 x 8 x 4 floats, a local argument has 256 bytes, and a value is 64.
class Launcher {
 public:
  Launcher(std::shared_ptr<Program> program, std::string_view kernel);

  // 64 work-items in groups of 32 and sub-groups of 8, unless the kernel requires other sizes.
  Range range;
  std::vector<Argument> arguments;

  // The host then reads each argument whose name does not end in "scratch".
  LaunchResult Run();

  template <typename T>
  std::vector<T> Read(size_t argument, size_t count) const {
    std::vector<T> values(count);
    std::memcpy(values.data(), arguments[argument].memory->data(), count * sizeof(T));
    return values;
  }

  // Gives the argument a new buffer of these values.
  template <typename T>
  void Write(size_t argument, const std::vector<T>& values) {
    Memory& memory = memories_.emplace_back(values.size() * sizeof(T));
    std::memcpy(memory.data(), values.data(), memory.size());
    memory.MarkInitialized(0, memory.size());
    arguments[argument].memory = &memory;
    arguments[argument].size = memory.size();
  }

 private:
  std::shared_ptr<Program> program_;
  size_t kernel_ = 0;
  std::list<Memory> memories_;
};

// "line: cause: summary" for each finding, with the line of its last site for a race, and else of its first.
std::vector<std::string> Summaries(const LaunchResult& result);

}  // namespace kcheck::emulator
