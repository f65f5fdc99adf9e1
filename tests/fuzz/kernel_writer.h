// Writes kernels that always build and end. Half are free of faults. Define KEPT and LOOP before the source.
#pragma once

#include <fmt/core.h>

#include <string>

#include "tests/fuzz/choices.h"

namespace kcheck {

class KernelWriter {
 public:
  // Work-items, in groups of 16 to 64 and of any shape; and the elements of `out` and `in`.
  static constexpr size_t kItems = 128, kElements = 1024;

  explicit KernelWriter(Choices choices) : choose_(choices), faulty_(choose_.Below(2) == 1) {}

  bool faulty() const { return faulty_; }

  std::string Source() {
    std::string body;
    for (int count = 0; count < 12 && !choose_.spent(); ++count) body += Statement(3, true);
    return fmt::format(R"(typedef struct {{ uchar tag; uint2 pair; uint list[4]; }} Record;
constant uint table[8] = {{3, 1, 4, 1, 5, 9, 2, 6}};
uint mixed(uint* at, uint by) {{ return *at * 3 + by; }}
kernel void k(global uint* out, global const uint* in) {{
  local uint shared[64];
  const uint id = get_global_id(1) * get_global_size(0) + get_global_id(0), x = get_global_id(0);
  const uint lane = get_local_id(1) * get_local_size(0) + get_local_id(0);
  const uint last = get_local_size(0) * get_local_size(1) - 1;
  KEPT uint a = in[id], b = lane, c{0};
  uint own[8]{0};
  float f = id * 0.25f;
  LOOP
  uint4 v = (uint4)(a, b, 1, 2);
  Record r{0}, s = {{1}};
  {1}
{2}  out[id] = a ^ b ^ c ^ own[lane & 7] ^ v.x ^ v.w ^ r.pair.y ^ s.list[1] ^ as_uint(f);
}})",
                       Slips() ? "" : " = {0}", Slips() ? "" : Exchange("a"), body);
  }

 private:
  // Seldom, so that one fault is not hidden among many.
  bool Slips() { return faulty_ && choose_.Below(32) == 31; }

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
      return choose_.OneOf({"a", "b", "c", "id", "x", "lane", "(uint)get_group_id(0)", "1u", "7u",
                            "0xfffffff0u", "v.y", "r.pair.x"});
    }
    return Filled(choose_.OneOf({"($ + $)",
                                 "($ * $)",
                                 "($ ^ $)",
                                 "($ >> $)",
                                 "($ / ($ | 1))",
                                 "($ < $ ? $ : $)",
                                 "(uint)($ && $)",
                                 "in[@5]",
                                 "in[x + (@2)]",
                                 "in[3 * (int)x + 1]",
                                 "in[mad24((int)x, 2, (int)lane)]",
                                 "in[1023 - x]",
                                 "(x > 0 ? in[x - 1u] : 5u)",
                                 "(uint)((global const uchar*)in)[@7]",
                                 "(uint)((global const ushort*)in)[x]",
                                 "((global const uint4*)in)[@4].y",
                                 "(uint)((int)($ & 0xffff) % (int)(($ & 0xff) + 1) - 9)",
                                 "(uint)((ulong)$ * 77777 / ((ulong)$ + 1))",
                                 "convert_uint_sat(fabs(f) * (@4))",
                                 "(uint)(int)fmod(f, 9.0f)",
                                 "as_uint(as_uchar4($).wzyx)",
                                 "v[@2]",
                                 "out[256 + 4 * id + (@2)]",
                                 "clz($)",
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
    return fmt::format("{{ const uint t = {}; {} shared[last - lane] = t; {} }}", value, before, after);
  }

  std::string Copy() {
    const char* before = Slips() ? "" : "barrier(CLK_LOCAL_MEM_FENCE);";
    const char* after = Slips() ? "" : "wait_group_events(1, &e);";
    return fmt::format("{{ {} event_t e = async_work_group_copy(shared, in + 8, 16, 0); b += a; {} }}",
                       before, after);
  }

  // Where `uniform`, every work-item comes here.
  std::string Statement(int depth, bool uniform) {
    const size_t kind = choose_.Below(depth == 0 ? 3 : 10);
    if (kind == 1 && (uniform || Slips()))
      return (choose_.Below(32) == 31 ? Copy() : Exchange(Value(2))) + "\n";
    if (kind == 2 && (uniform || Slips())) {
      return Filled(choose_.OneOf({"a = sub_group_reduce_add($);\n", "b = sub_group_broadcast($, 3);\n",
                                   "c = sub_group_scan_inclusive_max($);\n"}),
                    2);
    }
    if (kind < 3 && choose_.Below(128) == 127)
      return "{ mem_fence(CLK_GLOBAL_MEM_FENCE); a += atomic_or(out + 128, 0) & 0; }\n";
    if (kind < 3 && Slips())
      return Filled(
          choose_.OneOf({"out[@7] = $;\n", "a += out[@7];\n", "shared[@4] = $;\n",
                         "b = (int)x * 0x7ffffff + (int)$;\n", "c = a / ($ & 31);\n",
                         "a = *(global const uint*)((global const char*)in + x);\n", "a = in[x - 1u];\n"}),
          2);
    if (kind < 3) {
      return Filled(choose_.OneOf({"a = $;\n",
                                   "b += $;\n",
                                   "c = $;\n",
                                   "own[@3] = $;\n",
                                   "v = v.wzyx + $;\n",
                                   "v.z = $;\n",
                                   "r.list[@2] = $;\n",
                                   "r.pair = (uint2)($, $);\n",
                                   "s = r;\n",
                                   "vstore4(v, @1, own);\n",
                                   "*($ & 1 ? &a : &c) = $;\n",
                                   "out[id] = $;\n",
                                   "out[id] += $;\n",
                                   "out[256 + 4 * id + (@2)] = $;\n",
                                   "vstore4(v, 64 + id, out);\n",
                                   "((global uint4*)out)[64 + id].y = $;\n",
                                   "((global uchar*)out)[3072 + 3 * id] = $;\n",
                                   "out[1000 + (@2)] = 5;\n",
                                   "f = fmin(f * 0.5f + ($ & 63), 1e3f);\n",
                                   "f = sqrt(fabs(f)) + exp(-fabs(f));\n",
                                   "atomic_add(out + 128 + (@3), $);\n"}),
                    3);
    }
    const auto block = [&](bool stays_uniform) {
      const std::string first = Statement(depth - 1, stays_uniform);
      return "{\n" + first + Statement(depth - 1, stays_uniform) + "}\n";
    };
    if (kind == 3) return "for (int i = 0; i < 3; ++i) " + block(uniform);
    if (kind == 4) return "if (get_group_id(0) == 1) " + block(uniform);
    if (kind == 7) {
      std::string text = Filled("for (uint i = $ & 3, n = 0; i < 6; ++i, ++n) { if ($ & 1) continue; ", 1);
      text += block(false);
      return text + Filled(choose_.OneOf({"if (($ & 3) == 0) { a += n; break; } }\n",
                                          "if (($ & 3) == 0) ++i; b += n; }\n"}),
                           1);
    }
    if (kind == 8) {
      std::string text = Filled("switch ($ & 3) { case 0: ", 2);
      text += block(false);
      text += "case 2: " + block(false);
      return text + "break; default: " + block(false) + "}\n";
    }
    if (kind == 9) {
      const int label = ++labels_;
      std::string text =
          Filled("for (int i = 0; i < 3; ++i) { for (int j = 0; j < 3; ++j) { if ((($ + j) & 7) == 0) ", 1);
      text += fmt::format("{{ c += i; goto done{}; }} ", label);
      return text + block(false) + fmt::format("}} }} done{}:;\n", label);
    }
    std::string text = Filled(kind == 5 ? "for (int i = 0; i < 4 && ($ & 3); ++i) " : "if ($ & 1) ", 2);
    text += block(false);
    return kind == 5 ? text : text + "else " + block(false);
  }

  Choices choose_;
  bool faulty_;
  int labels_ = 0;
};

}  // namespace kcheck
