// Kernels that always build and end, for the emulator's compiler. Half are free of faults: those must give no
// finding, and the same numbers when they are compiled another way. The rest must only not crash it.
#include <fmt/core.h>

#include <numeric>
#include <vector>

#include "core/portable/emulator_link.h"
#include "tests/fuzz/emulator.h"

namespace kcheck {
namespace {

constexpr size_t kItems = 32;

class KernelWriter {
 public:
  explicit KernelWriter(Choices choices) : choose_(choices), faulty_(choose_.Below(2) == 1) {}

  bool faulty() const { return faulty_; }

  std::string Source() {
    std::string body;
    for (int count = 0; count < 24 && !choose_.spent(); ++count) body += Statement(3, true);
    return fmt::format(R"(typedef struct {{ uchar tag; uint2 pair; uint list[4]; }} Record;
constant uint table[8] = {{3, 1, 4, 1, 5, 9, 2, 6}};
uint mixed(uint* at, uint by) {{ return *at * 3 + by; }}
kernel void k(global uint* out, global const uint* in) {{
  local uint shared[16];
  const uint id = get_global_id(0), lane = get_local_id(0);
  KEPT uint a = in[id], b = lane, c{0};
  uint own[8]{0};
  LOOP
  uint4 v = (uint4)(a, b, 1, 2);
  Record r{0}, s = {{1}};
  {1}
{2}  out[id] = a ^ b ^ c ^ own[lane & 7] ^ v.x ^ v.w ^ r.pair.y ^ s.list[1];
}})",
                       Slips() ? "" : " = {0}", Slips() ? "" : Exchange("a"), body);
  }

 private:
  bool Slips() { return faulty_ && choose_.Below(4) == 3; }

  std::string Index(int depth, int size) {
    const bool unmasked = Slips();
    return unmasked ? Value(depth) : fmt::format("({}) & {}", Value(depth), size - 1);
  }

  // Each $ becomes a value, and each @N an index below 2 to the N.
  std::string Filled(std::string_view pattern, int depth) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] == '$') {
        text += Value(depth);
      } else if (pattern[at] == '@') {
        text += Index(depth, 1 << (pattern[++at] - '0'));
      } else {
        text += pattern[at];
      }
    }
    return text;
  }

  std::string Value(int depth) {
    if (depth == 0 || choose_.Below(3) == 0) {
      return choose_.OneOf({"a", "b", "c", "id", "lane", "1u", "7u", "0xfffffff0u", "v.y", "r.pair.x"});
    }
    return Filled(choose_.OneOf({"($ + $)",
                                 "($ * $)",
                                 "($ ^ $)",
                                 "($ >> $)",
                                 "($ / ($ | 1))",
                                 "($ < $ ? $ : $)",
                                 "(uint)($ && $)",
                                 "in[@5]",
                                 "own[@3]",
                                 "table[@3]",
                                 "shared[@4]",
                                 "r.list[@2]",
                                 "min($, $)",
                                 "rotate($, $)",
                                 "mul_hi($, $)",
                                 "popcount($)",
                                 "(uint)(uchar)$",
                                 "(uint)((ulong)$ * $ >> 20)",
                                 "convert_uint_sat(floor((float)$))",
                                 "vload4(@3, in).z",
                                 "mixed(own + (@3), $)",
                                 "($ & 1 ? in : in + 16)[@4]",
                                 "(uint)((uchar*)own)[@5]",
                                 "shuffle(v, (uint4)($)).y",
                                 "select($, $, $)"}),
                  depth - 1);
  }

  std::string Exchange(const std::string& value) {
    const char* before = Slips() ? "" : "barrier(CLK_LOCAL_MEM_FENCE);";
    const char* after = Slips() ? "" : "barrier(CLK_LOCAL_MEM_FENCE);";
    return fmt::format("{{ const uint t = {}; {} shared[15 - lane] = t; {} }}", value, before, after);
  }

  std::string Copy() {
    const char* before = Slips() ? "" : "barrier(CLK_LOCAL_MEM_FENCE);";
    const char* after = Slips() ? "" : "wait_group_events(1, &e);";
    return fmt::format("{{ {} event_t e = async_work_group_copy(shared, in + 8, 16, 0); b += a; {} }}",
                       before, after);
  }

  // Where `uniform`, every work-item comes here.
  std::string Statement(int depth, bool uniform) {
    const size_t kind = choose_.Below(depth == 0 ? 3 : 7);
    if (kind == 1 && (uniform || Slips()))
      return (choose_.Below(4) == 0 ? Copy() : Exchange(Value(2))) + "\n";
    if (kind == 2 && (uniform || Slips())) {
      return Filled(choose_.OneOf({"a = sub_group_reduce_add($);\n", "b = sub_group_broadcast($, 3);\n",
                                   "c = sub_group_scan_inclusive_max($);\n"}),
                    2);
    }
    if (kind < 3) {
      return Filled(
          choose_.OneOf({"a = $;\n", "b += $;\n", "c = $;\n", "own[@3] = $;\n", "v = v.wzyx + $;\n",
                         "v.z = $;\n", "r.list[@2] = $;\n", "r.pair = (uint2)($, $);\n", "s = r;\n",
                         "vstore4(v, @1, own);\n", "*($ & 1 ? &a : &c) = $;\n", "out[id] = $;\n",
                         "atomic_add(out + 32 + (@3), $);\n",
                         "{ mem_fence(CLK_GLOBAL_MEM_FENCE); a += atomic_or(out + 32, 0) & 0; }\n"}),
          3);
    }
    const auto block = [&](bool stays_uniform) {
      const std::string first = Statement(depth - 1, stays_uniform);
      return "{\n" + first + Statement(depth - 1, stays_uniform) + "}\n";
    };
    if (kind == 3) return "for (int i = 0; i < 3; ++i) " + block(uniform);
    if (kind == 4) return "if (get_group_id(0) == 1) " + block(uniform);
    std::string text = Filled(kind == 5 ? "for (int i = 0; i < 4 && ($ & 3); ++i) " : "if ($ & 1) ", 2);
    text += block(false);
    return kind == 5 ? text : text + "else " + block(false);
  }

  Choices choose_;
  bool faulty_;
};

std::vector<cl_uint> OutputOf(const FuzzedDevice& on, const std::string& source) {
  cl_program program = BuildOn(on, source);
  Demand(program != nullptr, "this does not build:\n" + source);
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  std::vector<cl_uint> values(kItems + 8);
  std::iota(values.begin(), values.end(), 11);
  const size_t bytes = values.size() * sizeof(cl_uint), group = 16;
  std::vector<cl_mem> buffers;
  for (cl_uint index = 0; index < 2; ++index) {
    buffers.push_back(clCreateBuffer(on.context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr));
    clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffers.back()));
  }
  const cl_int code =
      clEnqueueNDRangeKernel(on.queue, kernel, 1, nullptr, &kItems, &group, 0, nullptr, nullptr);
  Demand(code == CL_SUCCESS && clEnqueueReadBuffer(on.queue, buffers[0], CL_TRUE, 0, bytes, values.data(), 0,
                                                   nullptr, nullptr) == CL_SUCCESS,
         "this does not run:\n" + source);
  for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return values;
}

cl_uint FindingsOn(const FuzzedDevice& on) {
  cl_uint count = 0;
  clGetDeviceInfo(on.device, KC_DEVICE_FINDING_COUNT, sizeof count, &count, nullptr);
  return count;
}

}  // namespace

void FuzzPasses(const FuzzedDevice& on, Choices choices) {
  KernelWriter writer(choices);
  const std::string source = writer.Source();
  const cl_uint findings = FindingsOn(on);
  const std::vector<cl_uint> output = OutputOf(on, "#define KEPT\n#define LOOP\n" + source);
  if (writer.faulty()) return;
  // Volatile variables stay in memory, and a loop, though it never runs, has the kernel optimised.
  const std::string other = "#define KEPT volatile\n#define LOOP while (in[0] == 0) ++a;\n" + source;
  Demand(output == OutputOf(on, other), "the numbers differ for:\n" + other);
  Demand(FindingsOn(on) == findings, "a false alarm on:\n" + source);
}

}  // namespace kcheck
