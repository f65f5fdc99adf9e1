// Buffers and images, as the host moves their bytes.
#include <array>

#include "tests/emulator_api/device.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using Sizes = std::array<size_t, 3>;
using Memory = OnDevice;

TEST_F(Memory, ASubBufferSharesItsParentAndOutlivesItsHandle) {
  cl_mem whole = Buffer(std::vector<int>(64, 1));
  const cl_buffer_region region = {128, 8}, odd = {4, 8}, beyond = {256, 4};
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  const int seven = 7;
  ASSERT_EQ(clEnqueueFillBuffer(queue, whole, &seven, 4, 132, 4, 0, nullptr, nullptr), CL_SUCCESS);
  clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &odd, &code);
  EXPECT_EQ(code, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &beyond, &code);
  EXPECT_EQ(code, CL_INVALID_VALUE);

  bool destroyed = false;
  clSetMemObjectDestructorCallback(
      whole, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &destroyed);
  clReleaseMemObject(whole);
  EXPECT_THAT(Read(part), ElementsAre(1, 7));
  EXPECT_FALSE(destroyed);
  clReleaseMemObject(part);
  EXPECT_TRUE(destroyed);
  EXPECT_EQ(clRetainMemObject(part), CL_INVALID_MEM_OBJECT);
}

TEST_F(Memory, RectanglesMayInterleaveButNotOverlap) {
  cl_mem buffer = Buffer({0, 1, 2, 3, 4, 5, 6, 7});
  const auto copy = [&](Sizes to, Sizes region) {
    return clEnqueueCopyBufferRect(queue, buffer, buffer, Sizes{}.data(), to.data(), region.data(), 16, 0, 16,
                                   0, 0, nullptr, nullptr);
  };
  EXPECT_EQ(copy({4, 0, 0}, {8, 2, 1}), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy({8, 1, 0}, {8, 2, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(copy({0, SIZE_MAX / 16 + 1, 0}, {8, 1, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(copy({8, 0, 0}, {8, 2, 1}), CL_SUCCESS);
  EXPECT_THAT(Read(buffer), ElementsAre(0, 1, 0, 1, 4, 5, 4, 5));
}

TEST_F(Memory, MappingGivesTheHostsOwnPointerAndHeedsItsAccess) {
  std::array<int, 4> host{};
  cl_mem buffer =
      clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_HOST_READ_ONLY, 16, host.data(), &code);
  const auto map = [&](cl_map_flags flags) {
    return clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 4, 8, 0, nullptr, nullptr, &code);
  };
  EXPECT_EQ(map(CL_MAP_READ), &host[1]);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, &host[1], 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, &host[1], 0, nullptr, nullptr), CL_INVALID_VALUE);
  map(CL_MAP_WRITE);
  EXPECT_EQ(code, CL_INVALID_OPERATION);
}

TEST_F(Memory, AnImageOverABufferSharesItsBytes) {
  cl_mem buffer = Buffer({0, 0, 0, 0, 0, 0});
  cl_mem image = Image({CL_BGRA, CL_UNORM_INT8}, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 12, 0, 0, 0, {buffer}});
  const std::array<float, 4> red = {1, 0, 0, 0};
  ASSERT_EQ(clEnqueueFillImage(queue, image, red.data(), Sizes{1, 0, 0}.data(), Sizes{1, 2, 1}.data(), 0,
                               nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_THAT(Read(buffer), ElementsAre(0, 0xff0000, 0, 0, 0xff0000, 0));
  Image({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 7, 0, 0, 0, 0, 0, 0, 0, {buffer}});
  EXPECT_EQ(code, CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(Memory, TheSecondAxisOfA1dArrayCountsLayers) {
  cl_mem image = Image({CL_R, CL_SIGNED_INT32}, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3});
  const std::array<int, 9> padded = {1, 2, 0, 3, 4, 0, 5, 6, 0};
  ASSERT_EQ(clEnqueueWriteImage(queue, image, CL_TRUE, Sizes{}.data(), Sizes{2, 3, 1}.data(), 0, 12,
                                padded.data(), 0, nullptr, nullptr),
            CL_SUCCESS);
  cl_mem buffer = Buffer({0, 0});
  ASSERT_EQ(clEnqueueCopyImageToBuffer(queue, image, buffer, Sizes{1, 1, 0}.data(), Sizes{1, 2, 1}.data(), 0,
                                       0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_THAT(Read(buffer), ElementsAre(4, 6));
}

TEST_F(Memory, SmallSharedMemoryIsAlignedAsAsked) {
  std::array<void*, 16> starts{};
  for (void*& start : starts) {
    start = clSVMAlloc(context, 0, 16, 4096);
    ASSERT_NE(start, nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % 4096, 0);
  }
  for (void* start : starts) clSVMFree(context, start);
}

TEST_F(Memory, TransfersAreRefusedJustWhereTheSpecificationSays) {
  cl_mem buffer = Buffer(std::vector<int>(64));
  std::array<int, 64> host{};
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 0, host.data(), 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 0, 0, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, host.data(), 4, 512, 0, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  const std::array<size_t, 3> origin{}, far = {128, 0, 0}, region = {4, 2, 2};
  EXPECT_EQ(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin.data(), origin.data(), region.data(), 8,
                                    20, 0, 0, host.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBufferRect(queue, buffer, buffer, origin.data(), far.data(), region.data(), 8, 16, 4,
                                    8, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  const auto map = [&](size_t offset) {
    clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, offset, 64, 0, nullptr, nullptr, &code);
    return code;
  };
  EXPECT_THAT((std::array{map(0), map(64), map(96)}),
              testing::ElementsAre(CL_SUCCESS, CL_SUCCESS, CL_INVALID_OPERATION));
}

TEST_F(Memory, AnArgumentTakesOnlyItsKindOfImageAndItsContextsSampler) {
  cl_mem colours = Image({CL_RGBA, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 4, 4});
  cl_kernel kernel = Kernel(
      "typedef image3d_t volume; typedef image2d_t plane;"
      "kernel void f(image2d_depth_t d, volume v, plane p, sampler_t s) {}",
      {}, "-cl-std=CL2.0");
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), &colours), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof(cl_mem), &colours), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof(cl_mem), &colours), CL_SUCCESS);
  EXPECT_EQ(clSetKernelArg(kernel, 3, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER);
  cl_sampler foreign = clCreateSampler(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code),
                                       CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &code);
  EXPECT_EQ(clSetKernelArg(kernel, 3, sizeof(cl_sampler), &foreign), CL_INVALID_SAMPLER);
}

TEST_F(Memory, ABufferOverConstantsCanBeMappedForReading) {
  static constexpr std::array<int, 4> kConstants = {1, 2, 3, 4};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, sizeof kConstants,
                                 const_cast<int*>(kConstants.data()), &code);
  EXPECT_EQ(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof kConstants, 0, nullptr, nullptr,
                               &code),
            kConstants.data());
}

TEST_F(Memory, AKernelTakesSharedMemoryFromItsMiddle) {
  auto* shared = static_cast<int*>(clSVMAlloc(context, 0, 16, 0));
  ASSERT_NE(shared, nullptr);
  const int twenty = 20;
  clEnqueueSVMMemFill(queue, shared + 1, &twenty, 4, 4, 0, nullptr, nullptr);
  cl_kernel kernel = Kernel("kernel void f(global int* x) { x[1] = x[-1] + 1; }", {});
  ASSERT_EQ(clSetKernelArgSVMPointer(kernel, 0, shared + 2), CL_SUCCESS);
  ASSERT_EQ(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(int*), &shared), CL_SUCCESS);
  ASSERT_EQ(Launch(kernel, {1}), CL_SUCCESS);
  ASSERT_EQ(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 16, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(shared[3], 21);
  clSVMFree(context, shared);
}

}  // namespace
}  // namespace kcheck
