// What the API asks of the compiler and the scheduler: build a program, describe its kernels, launch one.
// Every function may be called from any thread. Launches take turns.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/finding.h"
#include "core/kernel_parameter.h"
#include "core/profile.h"
#include "devices/emulator/byte_set.h"
#include "devices/emulator/memory.h"

namespace kcheck::emulator {

inline constexpr size_t kMaxWorkGroupSize = 4096;

struct KernelSignature {
  std::string name;
  std::vector<KernelParameter> parameters;
  std::string attributes;                     // CL_KERNEL_ATTRIBUTES
  std::array<size_t, 3> required_local = {};  // Zeros where none is required.
  size_t required_sub_group_size = 0;         // Intel's or Qualcomm's attribute; 0 without.
  bool uses_sub_groups = false;               // Its result may depend on their width.
  bool allows_non_uniform_groups = false;     // By its language version and build options.
  size_t local_bytes = 0;                     // Its own arrays, without arguments.
  size_t private_bytes = 0;                   // Its arrays and structures.
  size_t constant_bytes = 0;                  // The program's constants that it uses.
};

struct Argument {
  std::vector<std::byte> value;  // kValue
  Memory* memory = nullptr;      // kBuffer (null for a null pointer) and kImage.
  size_t offset = 0;             // Where in `memory` the sub-buffer or image begins.
  size_t size = 0;               // The bytes that the kernel may reach; for kLocal, those to allocate.
  size_t start = 0;              // Where among those the pointer starts, in shared virtual memory.
  bool read_only = false;        // CL_MEM_READ_ONLY: a write is a finding.
  bool write_only = false;       // CL_MEM_WRITE_ONLY: a read is one.
  ImageLayout image;             // kImage
  uint32_t sampler = 0;          // kSampler: OpenCL C's CLK_* bits, as a sampler constant has them.
};

// The caller has refused what the board refuses. A local size need not divide its global size.
struct Range {
  uint32_t dimensions = 1;
  std::array<size_t, 3> offset = {0, 0, 0};
  std::array<size_t, 3> global = {1, 1, 1};
  std::array<size_t, 3> local = {1, 1, 1};
  size_t sub_group_size = 1;   // The required width, or else the one to try.
  size_t lockstep_width = 1;   // The least width that the board may give this kernel. 1 for no board.
  bool notes_touches = false;  // It is slower, since reads of every buffer are followed.
};

// The bytes of its memory that a launch touched through one argument. Unless it notes touches, these are all
// that it may have touched.
struct ArgumentUse {
  ByteSet read;
  ByteSet written;
  size_t alignment = 1;  // That the type of its elements needs.
};

// Part of device memory, and what it held before a launch.
struct Overwritten {
  std::span<std::byte> memory;
  const std::byte* before = nullptr;
};

struct LaunchResult {
  std::vector<Finding> findings;  // The same in every run.
  std::vector<std::shared_ptr<UninitializedStore>>
      uninitialized_stores;  // And overflows. Their memories have them too.
  // Overflows, of this launch or an earlier one, that it has brought to memory which the host shares.
  std::vector<std::shared_ptr<UninitializedStore>> seen_at_once;
  float largest_half = 0;  // The largest finite magnitude among the halves that it stored in global memory.
  std::map<std::string, std::string_view>
      sources;  // Those that they cite, by hash. They live with the program.
  // With findings: all that it may have changed, until the next launch.
  std::vector<Overwritten> overwritten;
  std::vector<ArgumentUse> uses;  // By argument.
  unsigned gang_width = 1;        // In the run that gave this result.
  std::string printed;            // By printf, in the order of the groups.
  std::string unsupported;        // What the emulator lacks to run this kernel. If not empty, nothing ran.
};

// A compiled object, a library or an executable.
class Program {
 public:
  enum class Kind { kObject, kLibrary, kExecutable };

  virtual ~Program() = default;
  virtual Kind kind() const = 0;
  // For LoadBinary. It includes the machine code of the kernels that were launched so far.
  virtual std::string Binary() const = 0;

  // What follows is for executables.
  virtual const std::vector<KernelSignature>& kernels() const = 0;
  virtual size_t global_variable_bytes() const = 0;
  // Returns when the kernel has ended, and so never for an endless one. Throws std::bad_alloc.
  virtual LaunchResult Launch(size_t kernel, std::span<const Argument> arguments, const Range& range) = 0;
};

struct BuildResult {
  enum class Status {
    kBuilt,
    kBadOptions,
    kFailed,
    kUnsupported,  // The board would build it, but the emulator lacks `unsupported`.
  };
  Status status = Status::kFailed;
  std::string log;
  std::string unsupported;
  std::shared_ptr<Program> program;
};

using Headers = std::map<std::string, std::string>;  // Text by include name.

// `board` is complete: no figure or list is left out.
BuildResult Build(const Profile& board, std::string_view source, std::string_view options);
BuildResult Compile(const Profile& board, std::string_view source, std::string_view options,
                    const Headers& headers);
// For a program that came from LoadBinary.
BuildResult BuildBinary(const Profile& board, std::shared_ptr<Program> loaded, std::string_view options);
// Makes a library with -create-library, else an executable.
BuildResult Link(const Profile& board, std::span<const std::shared_ptr<Program>> inputs,
                 std::string_view options);
// Null where the bytes are damaged, or come from another board or another build of the emulator.
std::shared_ptr<Program> LoadBinary(const Profile& board, std::string_view binary);

}  // namespace kcheck::emulator
