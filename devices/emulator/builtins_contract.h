// The contract between the engine and OpenCL C's built-in functions.
//
// DefineBuiltins gives bodies to a program's declarations, for spir or spir64, before anything is inlined.
// - A body is inlined into the kernel and checked like the kernel's own code, at the caller's line. An access
//   states only the alignment that OpenCL asks for. Atomics are LLVM's instructions, with their order
//   (monotonic for OpenCL 1.x), and the scope "singlethread" for a work-group's, or kSubGroupScope for less.
//   A branch on an uninitialized value is a finding, so prefer `select`.
// - A function with the attribute "kcheck-pure" takes and gives only numbers and vectors. It runs unchecked,
//   with whatever it calls, and its result is uninitialized where an argument is: lane by lane for vectors of
//   one length. So is the result of an LLVM intrinsic, and of one of HostFunctions(), which work on scalars.
// All run in the board's rounding mode, and with denormals flushed where it flushes them.
//
// The engine itself provides, by mangled name, the work-item functions (get_global_id ...
// get_sub_group_local_id), barrier, work_group_barrier, sub_group_barrier, the mem_fence family,
// atomic_work_item_fence, to_global, to_local, to_private, get_fence, sampler constants and printf's call.
// Bodies may call these, and these primitives:
//   i64 @__kcheck_handle.ANY(T)
//     For an image type T, the address of its ImageArgument. For a sampler, its CLK_* bits.
//   <4 x i32> @__kcheck_image_read(image, i32 components, i32 sampler, <3 x i32> at), and _sample with floats
//   void @__kcheck_image_write(image, i32 components, <3 x i32> at, <4 x i32> colour)
//     Each has a suffix for the image's type, and becomes the function of host_images.h. An uninitialized
//     argument is a finding, but a colour's components are uninitialized one by one.
//   T @__kcheck_collective.ANY(i32 scope, i1 uniform, i32 operation, T value, i32 operand), for i32 and i64
//     Waits for the other work-items, and gives this one's result of Combine. `scope` is a constant
//     CollectiveScope. `uniform` is a constant too, and says that all get the same result.
//   T @__kcheck_doubt.ANY(T value, i1 doubtful), with the reason in metadata of that name
//     Gives `value`. Where it is doubtful, OpenCL leaves it to the compiler, and using it is a risk.
//   void @__kcheck_misuse(i1 misused), with the reason in metadata of that name
//     A finding: OpenCL leaves undefined what this call does.
//   event_t @__kcheck_copy(event_t), void @__kcheck_copied()
//     Between them, accesses are those of an asynchronous copy. The first waits for the work-group, and gives
//     its argument, or for 0 a new event.
//   void @__kcheck_await(event_t)
//     Waits for the work-group, and ends that event's copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cause.h"
#include "devices/emulator/lanes.h"
#include "devices/emulator/memory.h"

namespace llvm {
class IRBuilderBase;
class Module;
class Value;
}  // namespace llvm

namespace kcheck::emulator {

enum class CollectiveScope : uint32_t {
  kWorkGroup,        // All of the work-group must come.
  kSubGroup,         // All of the sub-group must come.
  kActiveWorkItems,  // Those of the sub-group that come.
};

// Of clang's memory_order and memory_scope.
inline constexpr uint32_t kAcquireOrder = 2, kReleaseOrder = 3;  // Those from the second on release.
inline constexpr uint32_t kAcquireReleaseOrder = 4;
inline constexpr uint32_t kWorkGroupScope = 1, kDeviceScope = 2, kAllDevicesScope = 3;
constexpr bool ReachesOtherGroups(uint32_t scope) {
  return scope == kDeviceScope || scope == kAllDevicesScope;
}

// One work-item in a collective: a function of a work-group or sub-group.
struct Lane {
  uint64_t value = 0;          // Its argument on entry to Combine, and its result afterwards.
  uint64_t uninitialized = 0;  // The bits of `value` that are uninitialized, likewise.
  uint32_t operand = 0;
  bool active = false;
};

// For each component of a colour, the offset and the size of the pixel's bytes that it depends on.
using ComponentBytes = std::array<std::pair<uint8_t, uint8_t>, 4>;

struct ImageArgument {
  ImageLayout layout;
  uint32_t region = 0;  // The engine's.
  ComponentBytes components = {};
};

struct Gang;

// One call of an image function, for the work-items of a gang.
struct ImageCall {
  Gang* gang;
  uint32_t site;
  const ImageArgument& image;
};

struct PrintfArgument {
  bool is_float = false;
  uint32_t lanes = 1;
  uint32_t lane_bytes = 0;  // A scalar float comes as 4 bytes on a board without double.
  const std::byte* data = nullptr;
  std::optional<std::string_view> text;  // For a pointer into constant memory, the string there.
};

struct HostFunction {
  std::string_view name;
  void* address;
};

inline constexpr const char* kDoubt = "__kcheck_doubt";
inline constexpr char kMisuse[] = "__kcheck_misuse";
inline constexpr const char* kSubGroupScope = "subgroup";
// Metadata of an atomic that the source asks to be relaxed. OpenCL 1 has no choice.
inline constexpr const char* kRelaxed = "kcheck.relaxed";
// Metadata of the rounding to half with which a built-in ends: its name.
inline constexpr const char* kResultOf = "kcheck.result_of";
inline constexpr const char* kConversionOutOfRange = "a conversion out of range";

// Defined in builtins/.

// Lane by lane, whether a float with its fraction cut off is NaN or no integer of so many bits.
llvm::Value* IsOutOfRange(llvm::IRBuilderBase& builder, llvm::Value* value, unsigned bits, bool is_signed);
ComponentBytes BytesOfComponents(const ImageLayout& layout);
// Leaves alone the names that it does not know.
void DefineBuiltins(llvm::Module& module);
std::span<const HostFunction> HostFunctions();
// Called once for a collective, with the group's or sub-group's work-items in order. Returns the summary of a
// barrier-divergence finding, such as a broadcast whose lane differs between work-items, or else nothing.
std::string_view Combine(uint32_t operation, std::span<Lane> lanes);
// Nothing where the format does not fit the arguments.
std::optional<std::string> FormatPrintf(std::string_view format, std::span<const PrintfArgument> arguments);

// Defined by the engine.

// These move each lane's pixel, so many bytes into the image, and check for races and uninitialized bytes.
void ReadPixels(const ImageCall& call, LaneMask mask, const uint64_t* offsets, Words* pixels);
void WritePixels(const ImageCall& call, LaneMask mask, const uint64_t* offsets, const Words* pixels);
// An out-of-bounds finding: a work-item reads or writes at these coordinates, outside the image.
void ReportImageFault(const ImageCall& call, std::span<const int32_t> coordinates);
// A finding: OpenCL leaves what the call reads or writes undefined, for the reason given.
void ReportImageMisuse(const ImageCall& call, std::string_view reason);

}  // namespace kcheck::emulator
