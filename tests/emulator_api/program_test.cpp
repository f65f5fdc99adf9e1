// Programs, kernels, and what the emulator tells of them.
#include "core/emulator_report.h"
#include "core/portable/emulator_link.h"
#include "tests/emulator_api/device.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Programs = OnDevice;

TEST_F(Programs, ObjectsLinkAndTheirBinaryRunsAgain) {
  cl_program header = Source("int twice(int x);");
  const char* name = "lib/twice.h";
  const std::vector<cl_program> parts = {
      Source("#include \"lib/twice.h\"\nkernel void f(global int* y) { *y = twice(*y); }"),
      Source("int twice(int x) { return 2 * x; }")};
  for (cl_program part : parts)
    ASSERT_EQ(clCompileProgram(part, 0, nullptr, "", 1, &header, &name, nullptr, nullptr), CL_SUCCESS);
  clLinkProgram(context, 0, nullptr, "", 1, parts.data(), nullptr, nullptr, &code);
  EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
  cl_program linked = clLinkProgram(context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr, &code);
  ASSERT_EQ(code, CL_SUCCESS);

  size_t size = 0;
  clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  cl_mem buffer = Buffer({3});
  ASSERT_EQ(Launch(KernelOf(linked, {buffer}), {1}), CL_SUCCESS);
  std::vector<unsigned char> binary(size + 1, 0xa5);
  const unsigned char* bytes = binary.data();
  ASSERT_EQ(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr), CL_SUCCESS);
  EXPECT_EQ(binary[size], 0xa5) << "a launch made the binary outgrow the size that was told";
  cl_program again = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &code);
  ASSERT_EQ(clBuildProgram(again, 0, nullptr, nullptr, nullptr, nullptr), CL_SUCCESS);
  ASSERT_EQ(Launch(KernelOf(again, {buffer}), {1}), CL_SUCCESS);
  EXPECT_THAT(Read(buffer), ElementsAre(12));

  size /= 2;
  clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_BINARY);
}

TEST_F(Programs, WrongArgumentsAreRefusedByTheirCodes) {
  cl_kernel kernel = Kernel("kernel void f(global int* y, short n, local int* t, read_only image2d_t p) {}",
                            {}, "-cl-kernel-arg-info");
  cl_mem buffer = Buffer({0});
  const int wide = 1;
  EXPECT_EQ(Launch(kernel, {1}), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr), CL_SUCCESS);
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), &queue), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof wide, &wide), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof wide, &wide), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 3, sizeof(cl_mem), &buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 4, sizeof(cl_mem), &buffer), CL_INVALID_ARG_INDEX);
  std::array<char, 32> text{};
  clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_TYPE_NAME, text.size(), text.data(), nullptr);
  EXPECT_STREQ(text.data(), "short");
}

TEST_F(Programs, AFindingIsDataAndIsPrintedOnce) {
  cl_kernel kernel =
      Kernel("kernel void f(global int* y) {\n  y[get_global_id(0)] = 1;\n}", {Buffer({0, 0})});
  testing::internal::CaptureStderr();
  EXPECT_EQ(Launch(kernel, {3}), CL_SUCCESS);
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_THAT(printed, HasSubstr("out-of-bounds in kernel f"));
  EXPECT_THAT(printed, HasSubstr("line 2: y[get_global_id(0)] = 1;"));
  const auto count = Ask<cl_uint>(KC_DEVICE_FINDING_COUNT);
  testing::internal::CaptureStderr();
  EXPECT_EQ(Launch(kernel, {3}), CL_SUCCESS);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_GT(Ask<cl_uint>(KC_DEVICE_FINDING_COUNT), count);

  EmulatorReport report = Report();
  std::erase_if(report.findings, [](const Finding& finding) { return !finding.calls.empty(); });
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].cause, Cause::kOutOfBounds);
  EXPECT_EQ(report.findings[0].sites.at(0).line, 2);
  EXPECT_EQ(report.findings[0].count, 2);
}

TEST_F(Programs, WhatTheDeviceDoesNotOfferIsRefused) {
  EXPECT_EQ(clSetProgramReleaseCallback(
                Source(""), [](cl_program, void*) {}, nullptr),
            CL_INVALID_OPERATION);
  const std::array<cl_context_properties, 3> properties = {CL_CONTEXT_INTEROP_USER_SYNC, -1, 0};
  clCreateContext(properties.data(), 1, &device, nullptr, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_PROPERTY);
}

TEST(EmulatorReport, ADamagedLineIsNoPass) {
  EmulatorReport report;
  ReadReportLines("{\"cause\": \"data-ra", report);
  EXPECT_TRUE(report.damaged);
}

}  // namespace
}  // namespace kcheck
