// The emulator's compiler, on the kernels of kernel_writer.h. Those free of faults must give no finding, and
// the same numbers when they are compiled another way. The rest must only not crash it.
#include <numeric>
#include <vector>

#include "core/portable/emulator_link.h"
#include "tests/fuzz/emulator.h"
#include "tests/fuzz/kernel_writer.h"

namespace kcheck {
namespace {

std::vector<cl_uint> OutputOf(const FuzzedDevice& on, const std::string& source) {
  cl_program program = BuildOn(on, source);
  Demand(program != nullptr, "this does not build:\n" + source);
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  std::vector<cl_uint> values(KernelWriter::kElements);
  std::iota(values.begin(), values.end(), 11);
  const size_t bytes = values.size() * sizeof(cl_uint), group = 16;
  std::vector<cl_mem> buffers;
  for (cl_uint index = 0; index < 2; ++index) {
    buffers.push_back(clCreateBuffer(on.context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr));
    clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffers.back()));
  }
  const cl_int code = clEnqueueNDRangeKernel(on.queue, kernel, 1, nullptr, &KernelWriter::kItems, &group, 0,
                                             nullptr, nullptr);
  Demand(code == CL_SUCCESS && clEnqueueReadBuffer(on.queue, buffers[0], CL_TRUE, 0, bytes, values.data(), 0,
                                                   nullptr, nullptr) == CL_SUCCESS,
         "this does not run:\n" + source);
  for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return values;
}

cl_uint FindingsOn(const FuzzedDevice& on) {
  cl_uint count = 0;
  clGetDeviceInfo(on.device, KC_DEVICE_FINDING_COUNT, sizeof count, &count, nullptr);
  return count;
}

}  // namespace

void FuzzPasses(const FuzzedDevice& on, Choices choices) {
  KernelWriter writer(choices);
  const std::string source = writer.Source();
  const cl_uint findings = FindingsOn(on);
  const std::vector<cl_uint> output = OutputOf(on, "#define KEPT\n#define LOOP\n" + source);
  if (writer.faulty()) return;
  // Volatile variables stay in memory, and a loop, though it never runs, has the kernel run in gangs.
  const std::string other = "#define KEPT volatile\n#define LOOP while (in[0] == 0) ++a;\n" + source;
  Demand(output == OutputOf(on, other), "the numbers differ for:\n" + other);
  Demand(FindingsOn(on) == findings, "a false alarm on:\n" + source);
}

}  // namespace kcheck
