// A job: all that a device needs to build, launch and compare. Kernels of every origin become one.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/tensor.h"

namespace kcheck {

enum class Role {
  kIn,       // Filled; must not change.
  kOut,      // Poisoned; every element must be written.
  kInout,    // Filled, and compared afterwards.
  kScratch,  // Poisoned; passes values between launches and is not compared.
};
constexpr auto NamesOf(Role /*tag*/) { return NameTable("in", "out", "inout", "scratch"); }
constexpr bool IsInput(Role role) { return role == Role::kIn || role == Role::kInout; }
constexpr bool IsOutput(Role role) { return role == Role::kOut || role == Role::kInout; }

// Makes a buffer an image. Its shape is [W, C], [H, W, C] or [D, H, W, C], with 1, 2 or 4 channels.
struct ImageFormat {
  bool normalized = false;  // 8- and 16-bit integers read as floats (UNORM, SNORM).
  bool array = false;       // The first axis counts layers.
  bool bgra = false;
  bool buffer = false;  // An image1d_buffer_t, of shape [W, C].

  bool operator==(const ImageFormat&) const = default;
};

struct Buffer {
  std::string name;
  Role role = Role::kIn;
  TensorType type;
  Fill fill;  // For inputs.
  std::optional<ImageFormat> image;

  bool operator==(const Buffer&) const = default;
};

enum class Addressing { kNone, kClampToEdge, kClamp, kRepeat, kMirroredRepeat };  // From CL_ADDRESS_NONE on.
constexpr auto NamesOf(Addressing /*tag*/) {
  return NameTable("none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat");
}

struct Sampler {
  bool normalized = false;
  Addressing addressing = Addressing::kClampToEdge;
  bool linear = false;
};

struct Argument {
  enum class Kind { kBuffer, kLocal, kScalar, kSampler, kNull };

  Kind kind = Kind::kBuffer;
  std::string name;                    // For messages; a buffer's is in Job::buffers.
  int buffer = -1;                     // kBuffer: an index into Job::buffers.
  int64_t offset = 0;                  // kBuffer: where a sub-buffer starts, in bytes.
  int64_t size = 0;                    // kBuffer: a sub-buffer's bytes, 0 for the whole. kLocal: its bytes.
  std::string bytes;                   // kScalar: as clSetKernelArg takes it.
  std::optional<ElementType> element;  // kScalar: the type of its lanes, where known.
  Sampler sampler;
};
Argument BufferArgument(int buffer);
Argument ScalarArgument(std::string name, ElementType type, double value);

struct Launch {
  std::string kernel;  // Empty for the source's only kernel.
  Shape global;        // Empty where the kernel is only built, never launched.
  Shape local;         // Empty where the driver chooses.
  Shape offset;
  std::vector<Argument> args;
};

// The right values of an output, element by element, in the output's own type. See KcAccepts.
struct Accepted {
  Blob low;
  Blob high;

  explicit operator bool() const { return low != nullptr; }
};

enum class Poison { kNan, kHigh, kLow };  // In the order of KcPoison.

// One pass over all the launches. Both lists follow Job::buffers.
struct Round {
  std::vector<Fill> fills;
  std::vector<Accepted> accepted;  // Empty entries are not compared.
  Poison poison = Poison::kNan;
  bool exact_sums = false;  // The inputs add exactly in any order.
  std::string about;        // For a mismatch: what is special about its inputs or ranges, if anything.
};

struct Job {
  std::string source;  // Whole: it starts with the macros, and included files are in it.
  std::string options;
  std::vector<Buffer> buffers;
  std::vector<Launch> launches;  // With none, the source is only built, and all its kernels are queried.
  std::vector<Round> rounds;
  double timeout = 60;  // Seconds for each launch.

  bool build_only() const { return launches.empty() || launches.front().global.empty(); }
};

}  // namespace kcheck
