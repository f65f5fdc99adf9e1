// Runs the kernels of this folder, as Launcher describes, with 32- and 64-bit addresses. Each states right
// values with CHECK, which writes the line of a wrong one to `wrong`.
#include <CL/cl.h>
#include <gmock/gmock.h>

#include "core/files.h"
#include "core/text.h"
#include "tests/emulator_checks/launcher.h"

namespace kcheck::emulator {
namespace {

// UNKNOWN keeps a value from the optimiser, and makes it one for each lane of a gang, so that the code under
// test really runs.
constexpr std::string_view kPrelude = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CHECK(condition) if (!(condition)) atomic_max(wrong, __LINE__)
#define UNKNOWN(x) ((__typeof__(x))((x) * (__typeof__(x))(get_global_id(0) < 1000)))
#line 1
)";

Profile BoardWithEveryBuiltin(int address_bits) {
  Profile board = RichBoard();
  board.address_bits = address_bits;
  std::vector<std::string> extensions = SplitWords(
      "cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_clustered_reduce "
      "cl_khr_subgroup_rotate cl_khr_extended_bit_ops cl_intel_subgroups cl_qcom_subgroup_shuffle "
      "cl_qcom_dot_product8 cl_arm_integer_dot_product_int8 cl_arm_integer_dot_product_accumulate_int16 "
      "cl_arm_integer_dot_product_accumulate_saturate_int8");
  for (const std::string& name : board.extensions.value_or(std::vector<std::string>{}))
    extensions.push_back(name);
  board.extensions = extensions;
  return board;
}

void ExpectRightValues(const Profile& board, const std::string& file) {
  const std::string source = ReadTextFile(KCHECK_SOURCE_DIR "/tests/emulator_builtins/kernels/" + file);
  for (const char* options : {"-cl-std=CL2.0", "-cl-std=CL2.0 -kcheck-width=16"}) {
    const auto program = Built(board, std::string(kPrelude) + source, options);
    ASSERT_FALSE(program->kernels().empty());
    for (const KernelSignature& kernel : program->kernels()) {
      Launcher launcher(program, kernel.name);
      EXPECT_THAT(Summaries(launcher.Run()), testing::IsEmpty()) << kernel.name << " with " << options;
      EXPECT_EQ(launcher.Read<int>(0, 1)[0], 0)
          << "is the line of " << file << " that failed with " << options;
    }
  }
}

class Builtins : public testing::TestWithParam<int> {};

TEST_P(Builtins, Arithmetic) { ExpectRightValues(BoardWithEveryBuiltin(GetParam()), "arithmetic.cl"); }
TEST_P(Builtins, Collectives) { ExpectRightValues(BoardWithEveryBuiltin(GetParam()), "collectives.cl"); }
TEST_P(Builtins, Memory) { ExpectRightValues(BoardWithEveryBuiltin(GetParam()), "memory.cl"); }

TEST_P(Builtins, OnABoardThatRoundsToZero) {
  Profile board = BoardWithEveryBuiltin(GetParam());
  board.single_fp_config = CL_FP_ROUND_TO_ZERO;
  ExpectRightValues(board, "round_to_zero.cl");
}

INSTANTIATE_TEST_SUITE_P(AddressBits, Builtins, testing::Values(32, 64));

// The findings of a kernel with this body.
std::vector<std::string> FindingsOf(const std::string& body) {
  const std::string source =
      "kernel void f(global int* x, local int* shared) { const int i = get_global_id(0); " + body + "}";
  return Summaries(Launcher(Built(BoardWithEveryBuiltin(64), source, "-cl-std=CL2.0"), "f").Run());
}

TEST(MisusedBuiltins, AreFindings) {
  using testing::Contains;
  using testing::HasSubstr;
  EXPECT_THAT(FindingsOf("x[i] = sub_group_broadcast(i, i % 2);"),
              Contains(testing::HasSubstr("different sources")));
  EXPECT_THAT(FindingsOf("x[i] = sub_group_clustered_reduce_add(i, 3);"),
              Contains(testing::HasSubstr("cluster")));
  EXPECT_THAT(FindingsOf("if (sub_group_shuffle_xor(i, 8)) x[i] = 1;"),
              Contains(testing::HasSubstr("uninit")));
  EXPECT_THAT(FindingsOf("x[i] = vload4(i, x + 1).x;"), Contains(testing::HasSubstr("out-of-bounds")));
  EXPECT_THAT(FindingsOf("async_work_group_copy(shared, x + 64, 32, 0); x[i] = shared[0];"),
              Contains(testing::HasSubstr("race")));
}

TEST(MisusedBuiltins, NameWhatOpenClLeavesUndefined) {
  const std::pair<const char*, const char*> cases[] = {
      {"intel_sub_group_block_write((global uint*)x + 1, 1u);", "no multiple of 16 is undefined"},
      {"x[i] = intel_sub_group_block_read((global uint*)((global short*)x + 129));",
       "no multiple of 4 is undefined"},
      {"x[i] = sub_group_clustered_reduce_add(1, 64u);", "wider than the sub-group is undefined"},
      {"x[i] = sub_group_clustered_rotate(i, 1, 3u);", "no power of two is undefined"},
      {"x[i] = sub_group_rotate(i, i);", "give different arguments"},
      {"x[i] = sub_group_inverse_ballot((uint4)(i));", "give different arguments"},
      {"x[i] = sub_group_ballot_find_lsb(sub_group_ballot(i < 0));",
       "risk of undefined-value: the result of a search"},
      {"x[i] = bitfield_extract_unsigned(i, 30, 8);", "risk of undefined-value: the result of a bit field"},
      {"x[i] = clamp(i, 9, i);", "risk of undefined-value: the result of a clamp"},
      {"x[i] = half_sin(1e6f * i) > 0;", "risk of undefined-value: the result of half_sin"},
      {R"(printf("%d %s", 1.5f);)", "risk of undefined-value: printf's format"},
      {"x[i] = atomic_load_explicit((global atomic_int*)x + 99, memory_order_release);",
       "order that releases is undefined"},
      {"if (i < 32) atomic_fetch_add_explicit((global atomic_int*)x, 1, memory_order_relaxed, "
       "memory_scope_sub_group);",
       "data-race"}};
  for (const auto& [body, finding] : cases)
    EXPECT_THAT(FindingsOf(body), Contains(testing::HasSubstr(finding))) << body;
  EXPECT_THAT(FindingsOf("atomic_fetch_add_explicit((global atomic_int*)x + i / 8, 1, memory_order_relaxed, "
                         "memory_scope_sub_group);"),
              testing::IsEmpty());
}

}  // namespace
}  // namespace kcheck::emulator
