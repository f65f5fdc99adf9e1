// What each pass of the emulator's compiler makes of a kernel, in LLVM's IR.
#include "devices/emulator/compiler/passes.h"

#include <gmock/gmock.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "core/text.h"
#include "devices/emulator/compiler/flatten.h"
#include "devices/emulator/compiler/front_end.h"
#include "devices/emulator/compiler/kernel_compiler.h"
#include "devices/emulator/compiler/signatures.h"
#include "tests/emulator_checks/launcher.h"

namespace kcheck::emulator {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Compilation {
  Tier tier = Tier::kQuick;
  unsigned width = 1;
  std::string left_out;
  Twin twin = Twin::kNone;
};

// The code after that pass. `x` is only read and all set, `y` can race, and `n` is the same for all.
std::string After(const std::string& pass, const std::string& body, const Compilation& how = {}) {
  llvm::LLVMContext context;
  const Profile board = RichBoard();
  const std::string source =
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
      "kernel void k(global int* x, global int* y, int n) { const int i = get_global_id(0);" +
      body + "}";
  const Parsed parsed = RunFrontEnd(context, board, source, "", {});
  if (!parsed.module) throw std::runtime_error(parsed.log);
  StateAlignmentOfCasts(*parsed.module);
  DefineBuiltins(*parsed.module);
  const Variables variables = AllocateVariables(*parsed.module);
  const KernelSignature signature = SignatureOf(*parsed.module->getFunction("k"));
  const KernelCompiler compiler(*parsed.module, signature, variables, {});
  Variant variant{.tier = how.tier, .ganging = {how.width}, .optimised = true, .twin = how.twin};
  for (const RegionInfo& region : compiler.plan().regions) {
    variant.modes.push_back({.tracked = region.name == "y" || region.space == AddressSpace::kLocal,
                             .has_valid_bits = region.kind == RegionInfo::Kind::kArray});
  }
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  Instrumenter checked(compiler.flat(), variant);
  AddChecks(checked, {how.left_out, &stream});
  EXPECT_TRUE(MakeMachineCode(*checked.module, variant, {.print = &stream}).has_value());
  const size_t start = printed.find("; after " + pass + "\n");
  return printed.substr(start, printed.find("; after ", start + 1) - start);
}

size_t Count(const std::string& code, const std::string& part) {
  return std::ranges::count_if(SplitLines(code), [&](std::string_view line) { return Contains(line, part); });
}

TEST(Passes, EachAccessGetsASiteAndNoPointerIsLeft) {
  const std::string body = "y[i] = (n ? x : y)[i + 1];";
  EXPECT_EQ(Count(After("sites", body), "primitive.locate"), 2U);
  EXPECT_THAT(After("sites", body), HasSubstr("addrspace(1)"));
  EXPECT_THAT(After("pointers", body), Not(HasSubstr("addrspace(1)")));
  EXPECT_THAT(After("module", body), Not(HasSubstr("primitive.locate")));
}

TEST(Passes, EachCheckAddsItsOwnReportAndCanBeLeftOut) {
  const std::string body =
      "local int tile[4][8]; int uninitialized; tile[n][i] = i + n; if (uninitialized) ((global int4*)y)[i] "
      "= ((local "
      "int4*)tile)[n];";
  const std::pair<std::string, std::string> checks[] = {{"indices", "ReportIndex"},
                                                        {"undefined-values", "with.overflow"},
                                                        {"uninitialized-bits", "ReportUninitialized"},
                                                        {"bounds", "ReportAccess"},
                                                        {"promised-alignment", "store i8 1"},
                                                        {"races", "Track"}};
  for (const auto& [left_out, absent] : checks) {
    const std::string code = After("module", body, {.tier = Tier::kReporting, .left_out = left_out});
    for (const auto& [check, part] : checks)
      EXPECT_EQ(Contains(code, part), check != left_out) << check << " without " << left_out;
  }
}

// x86 keeps their order anyway, so only the code can show it.
TEST(Passes, AtomicsKeepTheirOrderOnAnyHost) {
  const std::string code =
      After("memory", "atomic_add(y, n); mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_cmpxchg(y + 1, 0, 1);");
  EXPECT_EQ(Count(code, "seq_cst"), 2U);
  EXPECT_THAT(code, Not(HasSubstr("monotonic")));
}

TEST(Passes, OnlyValuesThatMayBeUninitializedHaveShadows) {
  EXPECT_THAT(After("module", "if (x[i]) y[i] = x[i];", {Tier::kReporting}), Not(HasSubstr("Uninitialized")));
  EXPECT_THAT(After("module", "int own[4]; y[i] = own[n];", {Tier::kReporting}),
              HasSubstr("StoreUninitialized"));
}

TEST(Passes, TheQuickTierTracksOnlyReadsThatCanRace) {
  const std::string tile = "local int tile[64]; tile[i] = x[i]; ", use = "y[i] = tile[63 - i];";
  EXPECT_EQ(Count(After("races", tile + use), "gang.Track"), 3U);
  EXPECT_EQ(Count(After("races", tile + "barrier(CLK_LOCAL_MEM_FENCE);" + use), "gang.Track"), 2U);
  EXPECT_EQ(Count(After("races", tile + "barrier(CLK_GLOBAL_MEM_FENCE);" + use), "gang.Track"), 3U);
  EXPECT_EQ(Count(After("races", "y[i] = y[i] + 1;"), "gang.Track"), 1U);
  EXPECT_EQ(Count(After("races", "y[i] = y[i + 1];"), "gang.Track"), 2U);
}

TEST(Passes, InLockstepEachAccessThatCanRaceWaits) {
  EXPECT_EQ(Count(After("sites", "y[i] += x[i];", {Tier::kLockstep}), "gang.Wait"), 2U);
  EXPECT_EQ(Count(After("sites", "y[i] += x[i];", {Tier::kReporting}), "gang.Wait"), 0U);
}

TEST(Passes, OnlySignedVectorsThatMayOverflowAreChecked) {
  const auto checks = [](const std::string& value) {
    return Count(
        After("undefined-values", "const int4 v = vload4(0, x); vstore4(as_int4(" + value + "), 0, y);"),
        "primitive.may_overflow");
  };
  EXPECT_EQ(checks("v * v - v"), 2U);
  EXPECT_EQ(checks("as_uint4(v) * as_uint4(v)"), 0U);
  EXPECT_EQ(checks("(v & 255) * (v >> 20) + 1"), 0U);
}

TEST(Passes, OnlyArraysThatMayHoldDoubtsAreAskedForThem) {
  const std::string use = "y[i] = own[n];";
  EXPECT_THAT(After("module", "int own[4]; own[i] = x[i] * n;" + use, {Tier::kReporting}),
              HasSubstr("LoadDoubts"));
  EXPECT_THAT(After("module", "int own[4]; own[i] = x[i * n];" + use, {Tier::kReporting}),
              Not(HasSubstr("Doubts")));
  EXPECT_THAT(After("module", "int own[4]; own[i] = x[i] * n;" + use), Not(HasSubstr("Doubts")));
}

TEST(Passes, OnlyATwinLooksForBirths) {
  const std::string body = "half h = as_half((short)x[i]); y[i] = as_int((float)exp(h * h) / n);";
  const auto births = [&](Twin twin, const std::string& left_out = "") {
    return Count(After("module", body, {.left_out = left_out, .twin = twin}), "gang.NoteBirths");
  };
  EXPECT_EQ(After("module", body), After("module", body, {.left_out = "overflow"}));
  EXPECT_EQ(births(Twin::kOverflows), 1U);
  // The exponential's overflow, and a NaN from each of the three operations.
  EXPECT_EQ(births(Twin::kAllBirths), 5U);
  EXPECT_EQ(births(Twin::kAllBirths, "overflow"), 0U);
}

TEST(Passes, ALaneThatIsChosenAtRunTimeIsWrittenAlone) {
  const std::string code = After("flatten", "((global int4*)y)[n][i] = 1;");
  EXPECT_THAT(code, HasSubstr("store i32 1"));
  EXPECT_THAT(code, Not(HasSubstr("store <4 x i32>")));
}

TEST(Passes, InLockstepACopyWaitsBetweenItsReadAndItsWrite) {
  const std::string type = "typedef struct { int a, b; } Pair;";
  const auto waits = [&](const std::string& from) {
    return Count(
        After("sites", type + "((global Pair*)y)[i] = ((global Pair*)" + from + ")[n];", {Tier::kLockstep}),
        "gang.Wait");
  };
  EXPECT_EQ(waits("y"), 2U);
  EXPECT_EQ(waits("x"), 1U);
}

TEST(Gangs, UniformValuesStayScalarAndConsecutiveAddressesAreOneAccess) {
  const std::string code = After(
      "tidy", "int sum = 0; for (int j = 0; j < n; ++j) sum ^= x[j] ^ x[j + i]; y[i] = sum;", {.width = 16});
  EXPECT_THAT(code, HasSubstr("phi i32"));
  EXPECT_THAT(code, HasSubstr("load <16 x i32>"));
  EXPECT_THAT(code, HasSubstr("store <16 x i32>"));
  EXPECT_THAT(code, Not(HasSubstr("icmp uge <16")));
  EXPECT_THAT(code, Not(HasSubstr("with.overflow.v16")));
}

TEST(Gangs, APrivateArrayWithOneIndexForAllNeedsNoGather) {
  const std::string code = After(
      "tidy", "int own[300]; for (int j = 0; j < n; ++j) own[j] = i; y[i] = own[n / 2];", {.width = 16});
  EXPECT_THAT(code, HasSubstr("alloca [19200 x i8]"));
  EXPECT_THAT(Lowercase(code), Not(HasSubstr("gather")));
}

}  // namespace
}  // namespace kcheck::emulator
