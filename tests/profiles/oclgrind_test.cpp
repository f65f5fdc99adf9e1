// Undefined behaviour, on the real Oclgrind.
#include "devices/oclgrind.h"

#include <gmock/gmock.h>

#include "harness/targets/kinds.h"

namespace kcheck {
namespace {

using testing::HasSubstr;

class Oclgrind : public testing::Test {
 protected:
  void SetUp() override {
    if (!FindOclgrindLibrary()) GTEST_SKIP() << "Oclgrind is not installed";
    device_ = MakeOclgrindDevice();
    session_ = device_->Open();
  }

  // `body` starts on line 3.
  Verdict Simulate(const std::string& body, double timeout = 600) {
    const Job job{.source =
                      "#define N 64\n#line 1 \"kernel.cl\"\nkernel void k(global float* y) {\n"
                      "  local float t[N]; const int i = get_local_id(0);\n" +
                      body + "\n}\n",
                  .buffers = {{.name = "y", .role = Role::kOut, .type = {ElementType::kFloat, {64}}}},
                  .launches = {{.global = {64}, .local = {64}, .args = {BufferArgument(0)}}},
                  .rounds = {{.fills = {{}}, .accepted = {{}}}},
                  .timeout = timeout};
    return MakeOclgrindTarget(*device_, nullptr)->Judge(job, session_->Run(job, {}), nullptr);
  }

  std::unique_ptr<Device> device_;
  std::unique_ptr<Session> session_;
};

TEST_F(Oclgrind, ReportsAMissingBarrierAsARaceWithBothLines) {
  const Verdict verdict = Simulate("t[i] = i;\ny[i] = t[(i + 1) % N];");
  EXPECT_EQ(verdict.cause, Cause::kDataRace);
  EXPECT_EQ(verdict.kernel, "k");
  EXPECT_THAT(verdict.details,
              testing::UnorderedElementsAre("line 3: t[i] = i;", "line 4: y[i] = t[(i + 1) % N];"));
  EXPECT_EQ(Simulate("t[i] = i; barrier(CLK_LOCAL_MEM_FENCE); y[i] = t[(i + 1) % N];").status, Status::kPass);
}

TEST_F(Oclgrind, ReportsEachKindInOneSession) {
  EXPECT_EQ(Simulate("y[i] = t[i];").cause, Cause::kUninitializedRead);
  EXPECT_EQ(Simulate("y[i] = 0; if (i < 9) barrier(CLK_LOCAL_MEM_FENCE);").cause, Cause::kBarrierDivergence);
  EXPECT_EQ(Simulate("y[i] = 0;\nif (i == 0) t[0] = y[N];").message,
            "Invalid read of size 4 at global memory, line 4");
}

TEST_F(Oclgrind, GivingUpIsNeverAPass) {
  const Verdict stopped =
      Simulate("y[i] = 0; barrier(CLK_GLOBAL_MEM_FENCE); if (i == 63) __builtin_unreachable();");
  EXPECT_EQ(stopped.status, Status::kError);
  EXPECT_THAT(stopped.message, HasSubstr("unreachable"));
  EXPECT_EQ(Simulate("y[i] = 0; while (y[i] == 0) {}", 0.2).status, Status::kError);
}

}  // namespace
}  // namespace kcheck
