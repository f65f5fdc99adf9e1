// Predictions for boards, made with the real clang and, where they are installed, vendors' compilers.
#include "harness/targets/prediction.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "core/files.h"
#include "devices/compilers/clang.h"
#include "devices/compilers/vendor.h"
#include "devices/mesa/compiler.h"
#include "harness/loading/profile_file.h"

namespace kcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Profile Board(const std::string& name) { return FindProfile(name).value_or(Profile{}); }

Job Launching(const std::string& body, int64_t group = 8, const std::string& before = "") {
  return {.source = "#define N 4\n#line 1 \"kernel.cl\"\n" + before + "kernel void k(global float* y) {\n" +
                    body + "\n}\n",
          .buffers = {{.name = "y", .role = Role::kOut, .type = {ElementType::kFloat, {4096}}}},
          .launches = {{.global = {group * 4}, .local = {group}, .args = {BufferArgument(0)}}}};
}

std::string Staging(const std::string& size) {
  return "local float4 stage[N][" + size +
         "]; local int unused[9999];\n"
         "stage[0][get_local_id(0)] = y[0]; barrier(CLK_LOCAL_MEM_FENCE); y[1] = "
         "stage[(int)y[2]][(int)y[3]].x;";
}

std::string Holding(int floats) {
  const std::string loop = "\n#pragma unroll\nfor (int i = 0; i < " + std::to_string(floats) + "; ++i) ";
  return "float a[" + std::to_string(floats) + "]; int id = get_global_id(0);" + loop + "a[i] = y[id + i];" +
         "for (int t = 0; t < y[0]; ++t) {" + loop + "a[i] = a[i] * y[t] + 1; }" + loop + "y[id + i] = a[i];";
}

TEST(Predict, NamesTheLocalArrayAndItsLine) {
  const Verdict verdict = Predict(Launching(Staging("sizeof(int) * 16 + 1")), Board("powervr-g6230"));
  EXPECT_EQ(verdict.message, "local memory, 4,160 bytes needed, 4,096 available");
  EXPECT_EQ(verdict.evidence, Evidence::kPredicted);
  EXPECT_EQ(verdict.kernel, "k");
  EXPECT_THAT(verdict.details, ElementsAre("stage[4][65] of float4, line 2", HasSubstr("assumed")));
  EXPECT_EQ(Predict(Launching(Staging("64")), Board("powervr-g6230")).status, Status::kPass);
}

TEST(Predict, AddsLocalArgumentsToLocalArrays) {
  Job job = Launching(Staging("64"));
  job.launches[0].args.push_back({.kind = Argument::Kind::kLocal, .name = "more", .size = 4});
  EXPECT_EQ(Predict(job, Board("powervr-g6230")).needed, 4100);
}

TEST(Predict, ChecksEveryKernelOfABareSource) {
  Job job = Launching(Staging("99"), 8,
                      "kernel void a(global float* y) {" + Staging("70") + "}\nkernel void b() {}\n");
  job.launches.clear();
  EXPECT_EQ(Predict(job, Board("powervr-g6230")).kernel, "a, k");
}

TEST(Predict, TellsAMissingFeatureFromAnUnknownOneAndFromAMistake) {
  const Job wide = Launching("double d = y[0]; y[1] = d * d;");
  EXPECT_EQ(Predict(wide, Board("mali-t860")).status, Status::kPass);
  EXPECT_EQ(Predict(wide, Board("gtx-750ti")).status, Status::kRisk);
  const Verdict lacking = Predict(wide, Board("mali-g52"));
  EXPECT_EQ(lacking.status, Status::kFail);
  EXPECT_EQ(lacking.cause, Cause::kMissingFeature);
  EXPECT_EQ(Predict(Launching("y[0] = 0.5 * y[1]; // double"), Board("mali-g52")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching("", 8, "#ifndef cl_khr_fp16\n#error\n#endif\n"), Board("videocore4")).cause,
            Cause::kMissingFeature);
  EXPECT_EQ(Predict(Launching("y[0] = z;"), Board("mali-g52")).cause, Cause::kBuildError);
  EXPECT_EQ(Predict(Launching("", 8, "#pragma clang __debug parser_crash\n"), Board("mali-g52")).cause,
            Cause::kCompilerCrash);
}

TEST(Predict, FindsLongButNotSizeT) {
  const Job job = Launching("size_t i = get_global_id(0);\ny[i] = (long)y[0] << 33;");
  EXPECT_EQ(Predict(job, Board("videocore4")).message,
            "64-bit integers, line 3; the device lacks cles_khr_int64");
  EXPECT_EQ(Predict(job, Board("powervr-g6230")).status, Status::kRisk);
  EXPECT_EQ(Predict(job, Board("vivante-gc7000")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching("y[0] = y[1] > 0 ? 2 : 3;"), Board("videocore4")).status, Status::kPass);
  EXPECT_EQ(
      Predict(Launching("float a[9] = {0}; y[get_global_id(0)] = a[(int)y[0]];"), Board("videocore4")).status,
      Status::kPass);
}

TEST(Predict, KnowsTheLanguageVersionAndIgnoresVendorsOptions) {
  Job job = Launching("y[0] = work_group_reduce_add(y[M]);");
  job.options = "-cl-std=CL2.0 -D M=1 -qcom-accelerate-16-bit";
  EXPECT_EQ(Predict(job, Board("adreno-650")).status, Status::kPass);
  EXPECT_EQ(Predict(job, Board("mali-t860")).cause, Cause::kMissingFeature);
}

TEST(Predict, AsksTheEmulatorAboutAVendorsNameWhereTheVendorsCompilerIsMissing) {
  Profile board = Board("videocore4");
  board.compiler = OfflineCompiler{.command = {"no-such-compiler", "${SOURCE}"}, .optional = true};
  const auto emulator = [](const Job& /*job*/) {
    Outcome outcome;
    outcome.unsupported = "arm_get_core_id";
    return outcome;
  };
  EXPECT_EQ(Predict(Launching("y[0] = arm_get_core_id();"), board, emulator).status, Status::kSkip);
}

TEST(Predict, CallsALimitThatIsLeftOutARiskOnlyAboveTheGuarantee) {
  Profile board = Board("mali-g52");
  board.local_mem_size.reset();
  EXPECT_EQ(Predict(Launching(Staging("512")), board).status, Status::kPass);
  const Verdict verdict = Predict(Launching(Staging("513")), board);
  EXPECT_EQ(verdict.status, Status::kRisk);
  EXPECT_EQ(verdict.cause, Cause::kLocalMemory);
}

TEST(Predict, HoldsConstantMemoryAndArguments) {
  const Profile board = Board("powervr-g6230");
  Job job = Launching("y[0] = table[(int)y[1]];", 8, "constant float table[16385] = {1, 2};\n");
  EXPECT_EQ(Predict(job, board).message, "constant memory, 65,540 bytes needed, 65,536 available");
  job.source = "kernel void k(constant float* y) {}";
  job.buffers[0].type.shape = {20000};
  EXPECT_EQ(Predict(job, board).needed, 80000);
  job.source = "typedef struct { float f[256]; } S; kernel void k(global float* y, S s) {}";
  EXPECT_EQ(Predict(job, board).message, "kernel arguments, 1,028 bytes needed, 1,024 available");
  job.source = "__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k(global float* y) {}";
  EXPECT_THAT(Predict(job, board).message, HasSubstr("reqd_work_group_size"));
}

TEST(PredictFromSizes, HoldsGroupsImagesAndAllocations) {
  const auto message = [](const Job& job, const std::string& board) {
    return PredictFromSizes(job, Board(board)).value_or(Verdict{}).message;
  };
  EXPECT_EQ(message(Launching("", 12), "videocore4"), "");
  EXPECT_EQ(message(Launching("", 13), "videocore4"), "work-group size, 13 work-items needed, 12 available");
  Job job = Launching("");
  job.launches[0].global = job.launches[0].local = {1, 1, 128};
  EXPECT_EQ(message(job, "gtx-750ti"), "work-group axis 2, 128 work-items needed, 64 available");
  job = Launching("");
  job.buffers[0].type.shape = {8193, 600, 4};
  EXPECT_THAT(message(job, "videocore4"), HasSubstr("one allocation"));
  job.buffers[0].image.emplace();
  EXPECT_EQ(message(job, "powervr-g6230"), "image height, 8,193 pixels needed, 8,192 available");
  job.buffers[0].type.shape = {2, 2, 4};
  EXPECT_EQ(message(job, "videocore4"), "y is an image, and the device has none");
}

TEST(Registers, AnEstimateIsOnlyARiskAndGivesTheSizeThatIsSure) {
  EXPECT_EQ(Predict(Launching("y[get_global_id(0)] *= 2;", 256), Board("mali-t860")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching(Holding(4), 128), Board("mali-t860")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching(Holding(40), 64), Board("mali-t860")).status, Status::kPass);
  const Verdict verdict = Predict(Launching(Holding(20), 256), Board("mali-t860"));
  EXPECT_EQ(verdict.status, Status::kRisk);
  EXPECT_EQ(verdict.cause, Cause::kRegisters);
  EXPECT_EQ(verdict.limit, 64);
}

TEST(Registers, EveryKindOfBoardHasARuleForAHeavyKernel) {
  for (const auto& [name, group] : {std::pair{"adreno-650", 1024},
                                    {"adreno-750", 1024},
                                    {"vivante-gc7000", 1024},
                                    {"adreno-740", 1024},
                                    {"adreno-830", 1024},
                                    {"videocore7", 64},
                                    {"powervr-bxe", 512},
                                    {"powervr-g6230", 512}}) {
    const Verdict heavy = Predict(Launching(Holding(100), group), Board(name));
    EXPECT_EQ(heavy.status, Status::kRisk) << name;
    EXPECT_EQ(heavy.cause, Cause::kRegisters) << name;
    EXPECT_EQ(Predict(Launching("y[get_global_id(0)] = 1;", group), Board(name)).status, Status::kPass)
        << name;
  }
  EXPECT_THAT(Predict(Launching(Holding(100), 512), Board("powervr-g6230")).details,
              Contains(HasSubstr("assumed")));
}

TEST(Registers, AListingGetsItsFamilysRule) {
  const TemporaryFolder folder;
  const auto listed = [&](const std::string& name, const std::string& version) {
    WriteFile(folder.path() / "clinfo.txt", "  Device Name    " + name + "\n  Device Version    " + version +
                                                "\n  Max work group size    256\n");
    return Board(folder.path() / "clinfo.txt").registers_from;
  };
  EXPECT_EQ(listed("Mali-T628", "OpenCL 1.2"), "mali-t860");
  EXPECT_EQ(listed("Mali-G715 r0p0", "OpenCL 3.0"), "mali-g610");
  EXPECT_EQ(listed("QUALCOMM Adreno(TM)", "OpenCL 2.0 Adreno(TM) 642L"), "adreno-660");
  EXPECT_EQ(listed("QUALCOMM Adreno(TM) 830", "OpenCL 3.0 Adreno(TM) 830"), "adreno-750");
  EXPECT_EQ(listed("Apple M1", "OpenCL 1.2"), "");
}

TEST(Registers, AFamilyHasItsOwnPoolAndNoLongerNumber) {
  const TemporaryFolder folder;
  const auto items_at_64 = [&](const std::string& name) {
    WriteFile(folder.path() / "clinfo.txt", "  Device Name    " + name + "\n  Max work group size    256\n");
    const Profile board = Board(folder.path() / "clinfo.txt");
    return board.register_steps.empty() ? 0 : board.register_steps.back().work_items;
  };
  for (const auto& [name, items] : {std::pair{"Mali-G31 r0p0", 384},
                                    {"Mali-G310 r0p0", 512},
                                    {"Mali-G77", 512},
                                    {"Mali-G710", 1024},
                                    {"Mali-G520", 0},
                                    {"Adreno(TM) 506", 64},
                                    {"Adreno(TM) 702", 16},
                                    {"Adreno(TM) 630", 192},
                                    {"Adreno(TM) 730", 192},
                                    {"FD650", 128},
                                    {"V3D 7.1.10.2", 32}})
    EXPECT_EQ(items_at_64(name), items) << name;
}

TEST(Registers, AG610HasRoomForAnyKernelAndAV3dForOnly64WorkItems) {
  EXPECT_EQ(Predict(Launching(Holding(100), 1024), Board("mali-g610")).status, Status::kPass);
  const Verdict light = Predict(Launching("y[get_global_id(0)] = 1;", 128), Board("videocore6"));
  EXPECT_EQ(light.status, Status::kRisk);
  EXPECT_EQ(light.cause, Cause::kRegisters);
}

TEST(PredictFromSizes, PanfrostHoldsEachAxisToAFixedLimit) {
  for (const auto& [name, most] :
       {std::pair{"mesa-mali-t860", 128}, {"mesa-mali-g52", 256}, {"mesa-mali-g610", 256}}) {
    EXPECT_FALSE(PredictFromSizes(Launching("", most), Board(name))) << name;
    EXPECT_EQ(PredictFromSizes(Launching("", 2L * most), Board(name)).value_or(Verdict{}).cause,
              Cause::kWorkGroupSize)
        << name;
  }
}

TEST(Predict, RoundedDivisionFailsWhereItIsNotOfferedAndIsARiskWhereThatIsUnknown) {
  Job job = Launching("y[0] /= y[1];");
  job.options = "-cl-fp32-correctly-rounded-divide-sqrt";
  Profile board = Board("mali-g610");
  EXPECT_EQ(Predict(job, board).status, Status::kFail);
  board.single_fp_config = 191;
  EXPECT_EQ(Predict(job, board).status, Status::kPass);
  board.single_fp_config.reset();
  EXPECT_EQ(Predict(job, board).status, Status::kRisk);
}

TEST(Registers, BuiltInsAreNotCountedAsCalls) {
  const Job job{.source = R"(
    kernel void k(read_only image2d_t x, write_only image2d_t y, global int* count, global half* z) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      const float4 pixel = exp(read_imagef(x, at)) + vload_half4(at.x, z);
      barrier(CLK_LOCAL_MEM_FENCE);
      write_imagef(y, at, pixel * atomic_inc(count));
    })"};
  const int64_t own = AllocateRegisters(job, Board("adreno-650")).at("k").own;
  EXPECT_GE(own, 4);
  EXPECT_LE(own, 20);
}

TEST(Inspect, SeesTheVendorsFunctionsAndTheMacrosThatTheEmulatorDoes) {
  const Job job{.source = R"(
      #if defined(__SPIR__) || defined(__SPIR64__)
      #error no board is a SPIR device
      #endif
      typedef uchar4 bytes;
      kernel void k(constant bytes* restrict x, global uint* y) { *y = arm_dot(x[0], x[1]); })"};
  Profile board{.address_bits = 64, .extensions = std::vector<std::string>{}};
  EXPECT_FALSE(InspectSource(job, board, Features::kKnown).outcome.clean());
  board.extensions->emplace_back("cl_arm_integer_dot_product_int8");
  const Outcome built = InspectSource(job, board, Features::kKnown).outcome;
  ASSERT_TRUE(built.clean()) << built.build_log;
  const KernelParameter x = built.kernels.at(0).parameters.value().at(0);
  EXPECT_EQ(x.space, AddressSpace::kConstant);
  EXPECT_EQ(x.type_name, "bytes*");
  EXPECT_EQ(built.kernels[0].parameter_bytes, 16);
  EXPECT_EQ(built.kernels[0].constant_args, std::vector{0});
}

TEST(Predict, CountsImagesFromTheSignature) {
  const Job job{
      .source = "kernel void k(write_only image2d_t a, write_only image2d_t b, read_only image2d_t c) {}"};
  EXPECT_EQ(Predict(job, Board("powervr-g6230")).message, "images written, 2 arguments needed, 1 available");
  EXPECT_EQ(Predict(job, Board("videocore4")).message, "a is an image, and the device has none");
  EXPECT_EQ(Predict(job, Board("mali-t860")).status, Status::kPass);
  EXPECT_THAT(
      Predict({.source = "kernel void k(write_only image2d_array_t a) {}"}, Board("powervr-g6230")).message,
      HasSubstr("cles_khr_2d_image_array_writes"));
}

TEST(Predict, KnowsVendorsOwnLimits) {
  Profile nvidia = Board("gtx-750ti"), amd = Board("amdgcn-gfx90c");
  nvidia.compiler.reset();
  amd.compiler.reset();
  EXPECT_EQ(Predict(Launching(Staging("768")), nvidia).message,
            "local memory, 49,156 bytes needed, 49,152 available");
  EXPECT_EQ(Predict(Launching(Staging("767")), nvidia).status, Status::kPass);
  EXPECT_EQ(Predict(Launching("", 512), amd).cause, Cause::kWorkGroupSize);
  EXPECT_EQ(Predict(Launching("", 512, "__attribute__((reqd_work_group_size(512, 1, 1))) "), amd).status,
            Status::kPass);
}

TEST(Predict, ALaunchThatOutlastsTheWatchdogIsARisk) {
  const auto looping = [](int64_t items, int steps, const std::string& condition = "1") {
    Job job = Launching("");
    job.source = "kernel void k(global float* y, int steps) { float x = y[0]; if (" + condition +
                 ") for (int i = 0; i < steps; ++i) x = x * x + 0.5f; y[get_global_id(0)] = x; }";
    job.launches[0].global = {items};
    job.launches[0].args.push_back(ScalarArgument("steps", ElementType::kInt, steps));
    return Predict(job, Board("mali-t860"));
  };
  EXPECT_EQ(looping(4096, 1'000'000).status, Status::kPass);
  EXPECT_EQ(looping(4096, 1'000'000'000).status, Status::kRisk);
  EXPECT_EQ(looping(4096, 1'000'000'000).cause, Cause::kTimeout);
  EXPECT_EQ(looping(4096, 1'000'000'000, "y[1] > 0").status, Status::kPass);
  EXPECT_EQ(looping(4096, 1'000'000'000, "get_global_id(0) == 0").status, Status::kPass);
}

TEST(Predict, AnAdrenoBroadcastsVectorsFromThe830On) {
  Job job = Launching("vstore8(sub_group_broadcast(vload8(0, y), 0), 1, y);");
  job.options = "-cl-std=CL3.0";
  EXPECT_EQ(Predict(job, Board("adreno-830")).status, Status::kPass);
  EXPECT_EQ(Predict(job, Board("adreno-750")).cause, Cause::kMissingFeature);
}

TEST(Quirks, NameTheLineAndTheReportOnTheirOwnDriversOnly) {
  const std::string halves = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  const Job mixed = Launching("half4 h = y[0];\ny[1] = max(min(h, (half)1), 0.5f).x;", 8, halves);
  const Verdict verdict = Predict(mixed, Board("mali-g52"));
  EXPECT_EQ(verdict.status, Status::kRisk);
  EXPECT_THAT(verdict.message, testing::StartsWith("line 4: a float beside a half vector"));
  EXPECT_THAT(verdict.details, ElementsAre(HasSubstr("https://")));
  EXPECT_EQ(Predict(mixed, Board("adreno-750")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching("half4 h = y[0]; y[1] = max(h, (half)0).x + max(y[2], 1.0f);", 8, halves),
                    Board("mali-g52"))
                .status,
            Status::kPass);

  const std::string doubles = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  EXPECT_THAT(Predict(Launching("", 8, doubles), Board("mali-g52")).message,
              HasSubstr("line 1: a pragma enables cl_khr_fp64"));
  EXPECT_EQ(Predict(Launching("", 8, doubles), Board("mali-t860")).status, Status::kPass);
  EXPECT_EQ(
      Predict(Launching("", 8, "#ifdef cl_khr_fp64\n" + doubles + "#endif\n"), Board("mali-g52")).status,
      Status::kPass);
  EXPECT_EQ(Predict(Launching(""), Board("mali-t860"), nullptr, "-I \"my folder\"").status, Status::kRisk);
}

TEST(Quirks, APunnedVectorIsARiskOnlyInALaunchedKernelOnAReportedDriver) {
  const auto through = [](const std::string& type) {
    return "float4 v = 0;\n((" + type + "*)&v)[(int)y[0]] = 1; vstore4(v, 0, y);";
  };
  const Verdict verdict = Predict(Launching(through("uchar")), Board("adreno-740"));
  EXPECT_EQ(verdict.status, Status::kRisk);
  EXPECT_THAT(verdict.message, testing::StartsWith("line 3: a private vector"));
  EXPECT_EQ(Predict(Launching(through("uchar")), Board("adreno-830")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching(through("float")), Board("adreno-740")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching(through("float")), Board("mali-g715")).status, Status::kRisk);
  Job beside = Launching("y[0] = 1;", 8, "kernel void other(global float* y) {" + through("uchar") + "}\n");
  beside.launches[0].kernel = "k";
  EXPECT_EQ(Predict(beside, Board("adreno-740")).status, Status::kPass);
}

TEST(Quirks, ASubscriptOnAVectorIsARiskEvenWhereNothingCallsIt) {
  const Verdict verdict = Predict(Launching("float4 v = vload4(0, y);\ny[0] = v[1];"), Board("adreno-830"));
  EXPECT_EQ(verdict.status, Status::kRisk);
  EXPECT_EQ(verdict.cause, Cause::kBuildError);
  EXPECT_THAT(verdict.message, testing::StartsWith("line 3: a vector has a subscript"));
  EXPECT_THAT(
      Predict(Launching("", 8, "static int At(int4 v, int i) { return v[i]; }\n"), Board("mali-g52")).message,
      testing::StartsWith("line 1: a vector has a subscript"));
  EXPECT_EQ(Predict(Launching("float4 v[2] = {0, 1}; y[0] = v[1].y + ((global float4*)y)[1].x;"),
                    Board("adreno-830"))
                .status,
            Status::kPass);
}

TEST(Quirks, AFunctionWithTheNameOfABuiltInIsARisk) {
  const auto defining = [](const std::string& head) {
    return Predict(Launching("", 8, head + "(float x) { return x; }\n"), Board("adreno-750"));
  };
  EXPECT_THAT(defining("float sign").message,
              testing::StartsWith("line 1: a kernel or function has the name"));
  EXPECT_EQ(defining("float sign").status, Status::kRisk);
  EXPECT_EQ(defining("float sign_of").status, Status::kPass);
  EXPECT_EQ(defining("float __attribute__((overloadable)) rotate").status, Status::kPass);
}

TEST(Quirks, AnExponentialOfInfinityIsARiskOnlyInABuildForFiniteValues) {
  const auto predict = [](const std::string& body, const char* options = "-cl-finite-math-only",
                          const char* board = "adreno-740") {
    Job job = Launching(body);
    job.options = options;
    return Predict(job, Board(board));
  };
  const std::string running =
      "float m = -INFINITY; for (int i = 0; i < y[9]; ++i) { float n = fmax(m, y[i]);\n"
      "y[i] = exp(m - n); m = n; }";
  EXPECT_THAT(predict(running).message, testing::StartsWith("line 3: an infinite constant"));
  EXPECT_EQ(predict(running, "-cl-fast-relaxed-math").status, Status::kRisk);
  EXPECT_EQ(
      predict("float4 m[4]; for (int i = 0; i < 4; ++i) m[i] = -INFINITY; y[0] = native_exp(m[(int)y[1]]).x;")
          .status,
      Status::kRisk);
  EXPECT_EQ(predict(running, "").status, Status::kPass);
  EXPECT_EQ(predict(running, "-cl-finite-math-only", "adreno-830").status, Status::kPass);
  EXPECT_EQ(predict("y[0] = exp(y[0] - fmax(-INFINITY, y[1]));").status, Status::kPass);
}

// One buffer for x and y, which begin `x_at` and `y_at` floats into it.
Job InPlace(const std::string& body, int x_at = 0, int y_at = 0, const std::string& qualifier = "const") {
  Job job = Launching("");
  job.source = "kernel void k(global " + qualifier +
               " float* x, int x_at, global float* y, int y_at) {\n"
               "x += x_at; y += y_at; const int i = get_global_id(0), j = 63 - i;\n" +
               body + "\n}\n";
  job.launches[0].args = {BufferArgument(0), ScalarArgument("x_at", ElementType::kInt, x_at),
                          BufferArgument(0), ScalarArgument("y_at", ElementType::kInt, y_at)};
  return job;
}

TEST(Quirks, AConstReadThatAWriteMayPassIsARiskOnAnyBoard) {
  const std::string swap = "float a = x[i], b = x[j]; y[i] = b; y[j] = a;";
  for (const char* board : {"adreno-830", "videocore7"}) {
    const Verdict verdict = Predict(InPlace(swap, 64, 64), Board(board));
    EXPECT_EQ(verdict.status, Status::kRisk) << board;
    EXPECT_THAT(verdict.message, testing::StartsWith("line 3: this reads through a const argument"));
    EXPECT_THAT(verdict.details, Contains(HasSubstr("opencv/pull/28813")));
  }
  const auto status = [](const Job& job) { return Predict(job, Board("adreno-830")).status; };
  for (const char* body :
       {"y[i] = x[i] + 1; y[i] = x[i] * 2;",
        "float3 a = vload3(i, x), b = vload3(j, x); vstore3(b, i, y); vstore3(a, j, y);",
        "for (int r = 0, s = mad24(i, 2, x_at), d = mad24(i, 2, y_at); r < x[4000]; ++r, s += 64, d += 64) {"
        "  float a = x[s], b = x[s + 1]; y[d] = b; y[d + 1] = a; }"})
    EXPECT_EQ(status(InPlace(body)), Status::kRisk) << body;

  EXPECT_EQ(status(InPlace(swap, 0, 64)), Status::kPass);
  EXPECT_EQ(status(InPlace(swap, 0, 0, "")), Status::kPass);
  Job apart = InPlace(swap);
  apart.launches[0].args[2].offset = apart.launches[0].args[2].size = 1024;
  EXPECT_EQ(status(apart), Status::kPass);
  for (const char* body :
       {"float a = x[i], b = x[j]; y[i] = 2 * a; y[j] = 2 * b;",
        "float a = x[i], b = x[j]; y[i] = a - b; y[j] = a + b;", "if (x[i] < 0) y[i] = 0;",
        "float a = x[i]; if (i % 2) y[i] = 0; else y[i] = a;",
        "local float t[8]; t[i % 8] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); y[i] = t[7 - i % 8];"})
    EXPECT_EQ(status(InPlace(body)), Status::kPass) << body;
}

TEST(AsOnBoard, GivesTheCpuTheBoardsMacros) {
  const Profile cpu = Board("mali-t860");
  const Job job = Launching("", 8, "#if defined cl_khr_fp64 || defined __IMAGE_SUPPORT__\n#error\n#endif\n");
  EXPECT_EQ(Predict(job, cpu).status, Status::kFail);
  EXPECT_EQ(Predict(AsOnBoard(job, Board("videocore4"), cpu), cpu).status, Status::kPass);
}

#define KCHECK_NEED_COMPILER(board) \
  if (const auto missing = MissingPart((board).compiler.value_or(OfflineCompiler{}))) GTEST_SKIP() << *missing

TEST(Ptxas, RefusesSharedDataAndCountsRegisters) {
  const Profile board = Board("ptxas-sm90");
  KCHECK_NEED_COMPILER(board);
  const Verdict refused = Predict(Launching(Staging("1000")), board);
  EXPECT_EQ(refused.evidence, Evidence::kObserved);
  EXPECT_EQ(refused.needed, 64000);
  EXPECT_THAT(refused.details,
              ElementsAre("stage[4][1000] of float4, line 2", HasSubstr("too much shared data")));
  const Verdict heavy = Predict(Launching(Holding(120), 1024), board);
  EXPECT_EQ(heavy.status, Status::kFail);
  EXPECT_EQ(heavy.cause, Cause::kRegisters);
  EXPECT_EQ(Predict(Launching(Holding(120), 256), board).status, Status::kBuilt);
  EXPECT_EQ(Predict(Launching("", 8), Board("gtx-750ti")).status, Status::kPass);
}

TEST(Ptxas, IsNotBlamedForWhatLibclcLacks) {
  const Profile board = Board("ptxas-sm90");
  KCHECK_NEED_COMPILER(board);
  EXPECT_EQ(
      Predict({.source = "kernel void k(write_only image2d_t y) { write_imagef(y, (int2)0, 1.0f); }"}, board)
          .status,
      Status::kSkip);
}

TEST(Amdgcn, GivesItsLimitAndItsFigures) {
  const Profile board = Board("amdgcn-gfx90c");
  KCHECK_NEED_COMPILER(board);
  const Verdict refused = Predict(Launching(Staging("2000")), board);
  EXPECT_EQ(refused.message, "local memory, 128,000 bytes needed, 32,768 available");
  EXPECT_THAT(refused.details, Contains(HasSubstr("exceeds limit (65536)")));
  EXPECT_THAT(
      Predict(Launching(Staging("8")), board).details,
      ElementsAre(testing::MatchesRegex("k: [0-9]+ registers, 0 bytes spilled, 512 bytes of local memory")));
}

TEST(Ocloc, SilenceDoesNotReplaceTheLimit) {
  const Profile board = Board("ocloc-skl");
  KCHECK_NEED_COMPILER(board);
  EXPECT_EQ(Predict(Launching(Staging("8")), board).status, Status::kBuilt);
  EXPECT_EQ(Predict(Launching(Staging("2000")), board).cause, Cause::kLocalMemory);
  EXPECT_EQ(Predict(Launching("y[0] = z;"), board).cause, Cause::kBuildError);
}

TEST(Mesa, ItsCountDecidesOnItsOwnDeviceAndIsARiskOnTheVendors) {
  const Profile board = Board("mesa-adreno-660");
  KCHECK_NEED_COMPILER(board);
  const Job heavy = Launching(Holding(32), 1024);
  EXPECT_EQ(Predict(heavy, board).status, Status::kFail);
  EXPECT_EQ(Predict(heavy, board).cause, Cause::kRegisters);
  EXPECT_EQ(Predict(Launching(Holding(32), 128), board).status, Status::kBuilt);
  EXPECT_EQ(Predict(Launching("y[0] = z;"), board).cause, Cause::kBuildError);
  EXPECT_EQ(Predict(heavy, Board("adreno-650")).status, Status::kRisk);
  EXPECT_THAT(Predict(heavy, Board("adreno-650")).details, Contains(HasSubstr("from Mesa")));
}

TEST(Mesa, CountsGoToKernelsInOrderOrToNone) {
  const std::string first = "SHADER-DB: a shader: 9 inst, 8 registers, 2 threads, 54:125 spills:fills\n",
                    second = "; CL prog 1/1: 0 half, 3 full, 4 constlen\n",
                    kernels = "kcheck-kernel heavy 128 464 0\nkcheck-kernel light 256 0 16\n";
  const mesa::Build build = mesa::ReadAnswer(first + "   0[000] add.f r0.x\n" + second + kernels, {});
  EXPECT_THAT(build.notes,
              ElementsAre("heavy: 8 registers, 54 spills, 464 bytes of private and 0 of local memory",
                          "light: 3 registers, 0 bytes of private and 16 of local memory"));
  EXPECT_EQ(build.outcome.kernels.at(0).max_work_group_size, 128);
  EXPECT_EQ(build.outcome.build_log, "");
  EXPECT_EQ(mesa::ReadAnswer(first + kernels, {}).outcome.kernels.at(0).registers, std::nullopt);
  EXPECT_EQ(mesa::ReadAnswer("k.cl:1:1: error: no\nkcheck-refused\n", {}).outcome.end,
            Outcome::End::kRefused);
  EXPECT_EQ(mesa::ReadAnswer(first, {.signal = 6}).outcome.end, Outcome::End::kDied);
}

Profile WithCommand(const std::string& script) {
  Profile board = Board("mali-t860");
  board.compiler = {.command = {"sh", "-c", script, "sh", "${SOURCE}", "${KERNEL}"}};
  return board;
}

TEST(Command, ItsCountDecidesAndItsDeathIsACrash) {
  const Job job = Launching("", 256, "kernel void sound() {}\n");
  Job named = job;
  named.launches[0].kernel = "k";
  EXPECT_EQ(Predict(named, WithCommand("echo Work registers: 4")).status, Status::kBuilt);
  const Verdict heavy = Predict(named, WithCommand("[ $2 = k ] && echo 7 work registers used; true"));
  EXPECT_EQ(heavy.status, Status::kFail);
  EXPECT_EQ(heavy.limit, 128);
  const Verdict crash = Predict(named, WithCommand("! grep -q 'void k' $1 || kill -ABRT $$"));
  EXPECT_EQ(crash.cause, Cause::kCompilerCrash);
  EXPECT_EQ(crash.kernel, "k");
}

TEST(Command, ThatIsMissingSaysHowToInstallIt) {
  Profile board{.name = "pi",
                .compiler = {{.command = {"no-such-vc4c", "${SOURCE}"}, .install = "build VC4C"}}};
  EXPECT_THAT([&] { IsCompileOnly(board); },
              testing::ThrowsMessage<ToolError>("pi: no-such-vc4c is not installed: build VC4C"));
}

}  // namespace
}  // namespace kcheck
