// A context and a queue on the first device, and short ways to make things in it.
#pragma once

#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "core/emulator_report.h"
#include "core/portable/emulator_link.h"

namespace kcheck {

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
    ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr), CL_SUCCESS);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &code);
    ASSERT_EQ(code, CL_SUCCESS);
  }

  template <typename Value>
  Value Ask(cl_device_info name) {
    Value value{};
    size_t size = 0;
    EXPECT_EQ(clGetDeviceInfo(device, name, sizeof value, &value, &size), CL_SUCCESS);
    EXPECT_EQ(size, sizeof value);
    return value;
  }

  std::string AskText(cl_device_info name) {
    std::vector<char> text(1 << 16);
    EXPECT_EQ(clGetDeviceInfo(device, name, text.size(), text.data(), nullptr), CL_SUCCESS);
    return text.data();
  }

  EmulatorReport Report() {
    EmulatorReport report;
    ReadReportLines(AskText(KC_DEVICE_REPORT), report);
    return report;
  }

  cl_mem Buffer(std::vector<int> values) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int), values.data(), &code);
  }

  std::vector<int> Read(cl_mem buffer) {
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
    std::vector<int> values(size / sizeof(int));
    EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    return values;
  }

  cl_mem Image(cl_image_format format, cl_image_desc description) {
    return clCreateImage(context, 0, &format, &description, nullptr, &code);
  }

  cl_program Source(const char* text) { return clCreateProgramWithSource(context, 1, &text, nullptr, &code); }

  // The kernel `f`, with these as its first arguments.
  cl_kernel Kernel(const char* text, const std::vector<cl_mem>& arguments, const char* options = "") {
    cl_program program = Source(text);
    code = clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
    return code == CL_SUCCESS ? KernelOf(program, arguments) : nullptr;
  }

  cl_kernel KernelOf(cl_program program, const std::vector<cl_mem>& arguments) {
    cl_kernel kernel = clCreateKernel(program, "f", &code);
    for (cl_uint i = 0; i < arguments.size(); ++i)
      EXPECT_EQ(clSetKernelArg(kernel, i, sizeof(cl_mem), &arguments[i]), CL_SUCCESS);
    return kernel;
  }

  cl_int Launch(cl_kernel kernel, std::vector<size_t> global, std::vector<size_t> local = {}) {
    return clEnqueueNDRangeKernel(queue, kernel, global.size(), nullptr, global.data(),
                                  local.empty() ? nullptr : local.data(), 0, nullptr, nullptr);
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_int code = CL_SUCCESS;  // Of the last thing made.
};

}  // namespace kcheck
