// The emulator as a small board, loaded as an ICD.
#include <array>
#include <cstdlib>

#include "core/emulator_report.h"
#include "core/portable/emulator_link.h"
#include "tests/emulator_api/device.h"

namespace kcheck {
namespace {

using testing::ElementsAre;

class SmallBoard : public OnDevice {
 protected:
  static void SetUpTestSuite() {
    setenv("OCL_ICD_VENDORS", KCHECK_BINARY_DIR "/" KC_EMULATOR_LIBRARY, 1);
    setenv(KC_EMULATOR_REPORT, "/dev/null", 1);
    setenv(KC_EMULATOR_PROFILE, R"({
      "name": "small", "device_name": "Small r1", "platform": "Small Platform", "vendor": "Example",
      "platform_version": "OpenCL 2.0",
      "version": "OpenCL 2.0", "address_bits": 32, "max_work_group_size": 64, "max_work_item_sizes": [64, 64, 4],
      "local_mem_size": 1024, "global_mem_size": 1000000, "max_mem_alloc_size": 600000,
      "max_constant_buffer_size": 16, "image2d_max_width": 32, "max_write_image_args": 1,
      "image_formats": ["RGBA/FLOAT"], "sub_group_sizes": [8, 16], "hints": {"vendor_id": 77},
      "extensions": ["cl_khr_fp16", "cl_khr_subgroups", "cl_qcom_perf_hint"]})",
           1);
  }
};

TEST_F(SmallBoard, AnswersAsItsProfile) {
  EXPECT_EQ(AskText(CL_DEVICE_NAME), "Small r1");
  EXPECT_EQ(AskText(CL_DEVICE_VERSION), "OpenCL 2.0 ");
  std::array<char, 64> platform_version{};
  clGetPlatformInfo(platform, CL_PLATFORM_VERSION, platform_version.size(), platform_version.data(), nullptr);
  EXPECT_STREQ(platform_version.data(), "OpenCL 2.0 ");
  EXPECT_EQ(AskText(CL_DEVICE_EXTENSIONS), "cl_khr_fp16 cl_khr_subgroups cl_qcom_perf_hint");
  EXPECT_EQ(Ask<cl_uint>(CL_DEVICE_VENDOR_ID), 77);
  EXPECT_EQ(Ask<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE), 1024);
  EXPECT_EQ(Ask<cl_ulong>(CL_DEVICE_DOUBLE_FP_CONFIG), 0);
  EXPECT_NE(Ask<cl_ulong>(CL_DEVICE_HALF_FP_CONFIG), 0);
  EXPECT_THAT((Ask<std::array<size_t, 3>>(CL_DEVICE_MAX_WORK_ITEM_SIZES)), ElementsAre(64, 64, 4));
  size_t size = 0;
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, 0, nullptr, &size), CL_INVALID_VALUE);
  cl_device_id other = nullptr;
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &other, nullptr), CL_DEVICE_NOT_FOUND);
}

TEST_F(SmallBoard, RefusesMemoryThatItHasNot) {
  clCreateBuffer(context, 0, 600001, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_BUFFER_SIZE);
  cl_mem most = clCreateBuffer(context, 0, 600000, nullptr, &code);
  clCreateBuffer(context, 0, 600000, nullptr, &code);
  EXPECT_EQ(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  clReleaseMemObject(most);
  EXPECT_EQ(clReleaseMemObject(clCreateBuffer(context, 0, 600000, nullptr, &code)), CL_SUCCESS);
  Image({CL_RGBA, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 33, 1});
  EXPECT_EQ(code, CL_INVALID_IMAGE_SIZE);
  Image({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 32, 1});
  EXPECT_EQ(code, CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

TEST_F(SmallBoard, RefusesLaunchesBeyondItsLimits) {
  cl_kernel empty = Kernel("kernel void f() {}", {});
  EXPECT_EQ(Launch(empty, {128}, {128}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(Launch(empty, {1, 1, 8}, {1, 1, 8}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(Launch(empty, {10}, {4}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(Launch(empty, {size_t{1} << 32}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(Launch(Kernel("kernel void f() {}", {}, "-cl-std=CL2.0"), {10}, {4}), CL_SUCCESS);
  EXPECT_EQ(Launch(Kernel("kernel void f(constant int* x) {}", {Buffer({1, 2, 3, 4, 5})}), {1}),
            CL_OUT_OF_RESOURCES);

  cl_kernel staged =
      Kernel("kernel void f(local int* more) { volatile local int own[128]; own[0] = 1; }", {});
  clSetKernelArg(staged, 0, 512, nullptr);
  EXPECT_EQ(Launch(staged, {1}), CL_SUCCESS);
  clSetKernelArg(staged, 0, 516, nullptr);
  EXPECT_EQ(Launch(staged, {1}), CL_OUT_OF_RESOURCES);
}

TEST_F(SmallBoard, ComputesWithItsWidths) {
  cl_mem out = Buffer({0, 0});
  cl_kernel kernel = Kernel(R"(#pragma OPENCL EXTENSION cl_khr_subgroups : enable
      kernel void f(global int* y) { y[0] = sizeof(size_t); y[1] = sub_group_reduce_add(1); })",
                            {out}, "-cl-std=CL2.0");
  ASSERT_EQ(Launch(kernel, {32}, {32}), CL_SUCCESS);
  EXPECT_THAT(Read(out), ElementsAre(4, 8));
  Kernel("kernel void f(global double* y) { *y = 1; }", {});
  EXPECT_EQ(code, CL_BUILD_PROGRAM_FAILURE);
}

TEST_F(SmallBoard, NamesWhatOnlyTheEmulatorLacks) {
  clCreatePipe(context, 0, 4, 4, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_OPERATION);
  EXPECT_THAT(Report().lacks, ElementsAre("pipes"));

  cl_kernel vendors = Kernel("kernel void f() { qcom_coop_mat_load(); }", {});
  EXPECT_EQ(code, CL_SUCCESS) << "a framework must get past kernels that it never launches";
  EXPECT_EQ(Ask<cl_uint>(KC_DEVICE_LACK_COUNT), 1);
  EXPECT_EQ(Launch(vendors, {1}), CL_INVALID_OPERATION);
  EXPECT_THAT(Report().lacks, ElementsAre("pipes", "qcom_coop_mat_load"));
}

}  // namespace
}  // namespace kcheck
