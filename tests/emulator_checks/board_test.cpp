// A program is built, and computes, as on its board.
#include <CL/cl.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tests/emulator_checks/launcher.h"

namespace kcheck::emulator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Status = BuildResult::Status;

// What one work-item of kernel `k` leaves in its first argument, which starts with `values`.
template <typename T>
std::vector<T> After(const Profile& board, std::string_view source, const std::vector<T>& values,
                     std::string_view options = "") {
  const auto run = [&](const char* more) {
    Launcher launcher(Built(board, source, std::string(options) + more), "k");
    launcher.range = {};
    launcher.Write(0, values);
    EXPECT_THAT(Summaries(launcher.Run()), testing::IsEmpty());
    return launcher.Read<T>(0, values.size());
  };
  std::vector<T> results = run("");
  EXPECT_EQ(run(" -kcheck-optimise"), results);
  return results;
}

TEST(Board, HasOnlyItsOwnMacros) {
  constexpr std::string_view kSource = R"(kernel void k(global int* y) {
    y[0] = __OPENCL_VERSION__; y[1] = __OPENCL_C_VERSION__; y[2] = sizeof(size_t); y[3] = 0;
    #ifdef cl_khr_fp16
    y[3] += 1;
    #endif
    #ifdef cl_arm_non_uniform_work_group_size
    y[3] += 2;
    #endif
    #if defined(cl_khr_subgroup_rotate) || defined(__SPIR__) || defined(__opencl_c_pipes)
    y[3] += 4;
    #endif
  })";
  EXPECT_THAT(After<int>(PlainBoard(), kSource, {0, 0, 0, 0}), ElementsAre(120, 120, 4, 0));
  EXPECT_THAT(After<int>(RichBoard(), kSource, {0, 0, 0, 0}, "-cl-std=CL3.0"), ElementsAre(300, 300, 8, 3));
}

TEST(Board, RefusesWhatItLacks) {
  const auto log = [](const Profile& board, std::string_view source, std::string_view options = "") {
    const BuildResult result = Build(board, source, options);
    EXPECT_TRUE(result.status == Status::kFailed || result.status == Status::kBadOptions)
        << source << options;
    return result.log;
  };
  Profile embedded = PlainBoard();
  embedded.profile = "EMBEDDED_PROFILE";
  EXPECT_THAT(log(PlainBoard(), "kernel void k(global double* y) { *y = 1; }"), HasSubstr("cl_khr_fp64"));
  EXPECT_THAT(log(PlainBoard(), "kernel void k(global half* y) { *y += *y; }"), HasSubstr("half"));
  EXPECT_THAT(log(PlainBoard(), "kernel void k(global int* y) { *y = sub_group_reduce_add(1); }"),
              HasSubstr("sub_group_reduce_add"));
  EXPECT_THAT(log(PlainBoard(), "kernel void k(global int* y) { *y = qcom_unheard_of(); }"),
              HasSubstr("qcom_unheard_of"));
  EXPECT_THAT(log(embedded, "kernel void k(global int* y) {\n*y = (long)*y * *y >> 32; }"),
              HasSubstr("kernel.cl:2: error: the device has no 64-bit"));
  EXPECT_THAT(log(PlainBoard(), "", "-cl-std=CL2.0"), HasSubstr("the device has OpenCL C 1.2"));
  EXPECT_THAT(log(PlainBoard(), "", "-cl-arm-non-uniform-work-group-size"),
              HasSubstr("unknown build option"));
  EXPECT_THAT(log(RichBoard(), "__attribute__((intel_reqd_sub_group_size(4))) kernel void k() {}"),
              HasSubstr("requires sub-groups of 4"));
  EXPECT_THAT(log(PlainBoard(), "int f(int); kernel void k(global int* y) { *y = f(1); }"),
              HasSubstr("'f' is used, but never defined"));
  EXPECT_THAT(log(PlainBoard(),
                  "int f(int n) { return n ? f(n - 1) : 0; } kernel void k(global int* y) { *y = f(*y); }"),
              HasSubstr("'f' is recursive"));
}

TEST(Board, WarnsOfAPragmaOnlyForAnExtensionThatItLacks) {
  const auto status = [](const std::string& extension) {
    return Build(RichBoard(), "#pragma OPENCL EXTENSION " + extension + " : enable\n", "-Werror").status;
  };
  EXPECT_EQ(status("cl_qcom_reqd_sub_group_size"), Status::kBuilt);
  EXPECT_EQ(status("cl_khr_subgroup_shuffle"), Status::kBuilt);
  EXPECT_EQ(status("cl_made_up"), Status::kFailed);
}

TEST(Board, NamesAVendorsFeatureThatTheEmulatorLacks) {
  for (const auto& [body, lack] :
       {std::pair{"*y = qcom_coop_mat_load();", "qcom_coop_mat_load"}, {"float32 wide;", "float32"}}) {
    const BuildResult result =
        Build(RichBoard(), std::string("kernel void k(global int* y) {") + body + "}", "");
    EXPECT_EQ(result.status, Status::kUnsupported);
    EXPECT_EQ(result.unsupported, lack);
  }
}

TEST(Board, ReadsRequiredSubGroupSizes) {
  const auto program = Built(RichBoard(), R"(
    __attribute__((qcom_reqd_sub_group_size("half"))) kernel void a(global int* y) { *y = get_sub_group_size(); }
    __attribute__((qcom_reqd_sub_group_size("full"))) kernel void b() {}
    __attribute__((intel_reqd_sub_group_size(16))) kernel void c() {}
    kernel void d() {})");
  std::vector<size_t> widths;
  for (const KernelSignature& kernel : program->kernels()) widths.push_back(kernel.required_sub_group_size);
  EXPECT_THAT(widths, ElementsAre(64, 128, 16, 0));
  EXPECT_TRUE(program->kernels()[0].uses_sub_groups);
  EXPECT_FALSE(program->kernels()[3].uses_sub_groups);
}

TEST(Board, FlushesDenormalFloatsButNotDoubles) {
  Profile flushing = RichBoard();
  flushing.single_fp_config = CL_FP_ROUND_TO_NEAREST;
  constexpr std::string_view kFloats = "kernel void k(global float* y) { y[0] *= 0.5f; }";
  EXPECT_THAT(After<float>(RichBoard(), kFloats, {0x1p-130F}), ElementsAre(0x1p-131F));
  EXPECT_THAT(After<float>(flushing, kFloats, {0x1p-130F}), ElementsAre(0));
  EXPECT_THAT(After<float>(RichBoard(), kFloats, {0x1p-130F}, "-cl-denorms-are-zero"), ElementsAre(0));
  EXPECT_THAT(
      After<double>(flushing, "kernel void k(global double* y) { y[0] *= 0.5; y[1] = (float)y[1] * 0.25f; }",
                    {0x1p-1040, 0x1p-125}),
      ElementsAre(0x1p-1041, 0));
}

TEST(Board, RoundsToZero) {
  Profile truncating = PlainBoard();
  truncating.single_fp_config = CL_FP_ROUND_TO_ZERO;
  constexpr std::string_view kSource = "kernel void k(global float* y) { y[0] += y[1]; }";
  EXPECT_EQ(After<float>(truncating, kSource, {1, 0x1.8p-24F})[0], 1);
  EXPECT_EQ(After<float>(PlainBoard(), kSource, {1, 0x1.8p-24F})[0], 1 + 0x1p-23F);
}

TEST(Board, RoundsEachHalfOperation) {
  EXPECT_THAT(After<float>(RichBoard(), R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float* y) { half a = y[0], b = y[1]; y[0] = a + b + b; y[1] = b / a / a / a * a; })",
                           {2048, 1}),
              ElementsAre(2048, 0));
}

TEST(Board, SurvivesDivisionByZero) {
  EXPECT_EQ(After<int>(PlainBoard(),
                       "kernel void k(global int* y) { y[0] /= y[1]; y[2] %= y[3]; y[0] = y[1] = 7; }",
                       {1, 0, INT32_MIN, -1})[1],
            7);
}

TEST(Board, RunsNonUniformGroups) {
  constexpr std::string_view kSource = R"(kernel void k(global int* y) {
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0) - 10] = get_local_size(0) * 100 + get_sub_group_size() * 10 + get_group_id(0); })";
  EXPECT_FALSE(Built(RichBoard(), kSource)->kernels()[0].allows_non_uniform_groups);
  const auto program = Built(RichBoard(), kSource, "-cl-arm-non-uniform-work-group-size");
  EXPECT_TRUE(program->kernels()[0].allows_non_uniform_groups);
  Launcher launcher(program, "k");
  launcher.range = {.offset = {10, 0, 0}, .global = {7, 1, 1}, .local = {4, 1, 1}, .sub_group_size = 2};
  EXPECT_THAT(Summaries(launcher.Run()), testing::IsEmpty());
  EXPECT_THAT(launcher.Read<int>(0, 8), ElementsAre(420, 420, 420, 420, 321, 321, 311, 7));
}

TEST(Board, RefusesNonUniformGroupsWithoutTheExtension) {
  Profile board = RichBoard();
  board.vendor = "ARM";
  std::erase(*board.extensions, "cl_arm_non_uniform_work_group_size");
  const auto program = Built(board, "kernel void k() {}", "-cl-arm-non-uniform-work-group-size");
  EXPECT_FALSE(program->kernels()[0].allows_non_uniform_groups);
}

TEST(Board, LoadsAnAdrenosOnChipConstants) {
  Launcher launcher(
      Built(RichBoard(), R"(constant int4 kTable[4] = {(int4)(1), (int4)(2), (int4)(3), (int4)(4)};
    kernel void k(global int* y, constant int4* chip __attribute__((max_constant_size(64)))) {
      const int own = qcom_get_physical_sub_group_id() % 2 * 2;
      qcom_sub_group_constant_load8(chip, kTable, own, get_sub_group_id() * 2, 2);
      qcom_sub_group_sync(QCOM_CLK_CONST_LOAD_SYNC);
      y[get_global_id(0)] = chip[own].x * 10 + chip[own + 1].w; })"),
      "k");
  launcher.range = {.global = {4, 1, 1}, .local = {4, 1, 1}, .sub_group_size = 2};
  EXPECT_THAT(Summaries(launcher.Run()), testing::IsEmpty());
  EXPECT_THAT(launcher.Read<int>(0, 4), ElementsAre(12, 12, 34, 34));
  EXPECT_EQ(
      Build(RichBoard(), "kernel void k(global int* y) { y[qcom_get_physical_sub_group_id()] = 1; }", "")
          .unsupported,
      "qcom_get_physical_sub_group_id");
}

TEST(Board, KeepsASubGroupTogetherFromRoundToRound) {
  Launcher launcher(Built(RichBoard(), R"(kernel void k(global int* y) {
    const int id = get_global_id(0);
    y[id] = 0;
    for (int round = 0; round < 2; ++round) {
      if ((id < 3) == (round == 0)) y[id] += sub_group_non_uniform_reduce_add(1);
    }
    y[id] += 10 * sub_group_non_uniform_reduce_add(1); })",
                          "-cl-std=CL2.0"),
                    "k");
  EXPECT_THAT(Summaries(launcher.Run()), testing::IsEmpty());
  EXPECT_THAT(launcher.Read<int>(0, 8), ElementsAre(83, 83, 83, 85, 85, 85, 85, 85));
}

TEST(Program, RunsFromItsBinaryOnItsOwnBoardOnly) {
  const auto program =
      Built(PlainBoard(), "kernel void k(global int* y) {\n  y[get_global_id(0) + 193] = 1;\n}");
  const std::string bare = program->Binary();
  const LaunchResult first = Launcher(program, "k").Run();
  std::string launched = program->Binary();
  EXPECT_GT(launched.size(), bare.size());
  for (const std::string& binary : {bare, launched}) {
    const LaunchResult again = Launcher(LoadBinary(PlainBoard(), binary), "k").Run();
    EXPECT_THAT(Summaries(again), ElementsAre("2: out-of-bounds: write outside argument y"));
    EXPECT_EQ(again.findings.at(0).sites[0].text, first.findings.at(0).sites[0].text);
  }
  EXPECT_EQ(LoadBinary(RichBoard(), launched), nullptr);
  launched[launched.size() / 2] ^= 1;
  EXPECT_EQ(LoadBinary(PlainBoard(), launched), nullptr);
}

TEST(Program, LinksObjectsAndQuotesTheirHeaders) {
  const auto object = [](std::string_view source) {
    return Compile(PlainBoard(), source, "", {{"at.h", "int At(global int* x, int i) {\n  return x[i];\n}"}})
        .program;
  };
  const auto library = object("#include \"at.h\"");
  const auto user = object("int At(global int*, int); kernel void k(global int* x) { At(x, 300); }");
  const LaunchResult result = Launcher(Link(PlainBoard(), std::vector{library, user}, "").program, "k").Run();
  const FindingSite& site = result.findings.at(0).sites.at(0);
  EXPECT_EQ(std::tie(site.file, site.line, site.text), std::tuple("at.h", 2, "return x[i];"));
  EXPECT_THAT(Link(PlainBoard(), std::vector{library, library}, "").log, HasSubstr("At"));
}

}  // namespace
}  // namespace kcheck::emulator
