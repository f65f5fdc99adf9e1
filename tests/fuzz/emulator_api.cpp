// Series of OpenCL calls with any sizes, offsets, flags and handles. Each must be done or refused.
#include <array>
#include <vector>

#include "tests/fuzz/emulator.h"

namespace kcheck {
namespace {

// Sizes are either small or too large to accept, so this holds any transfer that is valid.
char* HostMemory() {
  static std::vector<char> memory(size_t{64} << 20);
  return memory.data();
}

constexpr const char* kApiKernels = R"(
kernel void copy(global int* to, global const int* from, int step) {
  to[get_global_id(0) + get_global_id(1)] = from[get_global_id(0) * step];
}
kernel void stage(global int* to, local int* shared, constant int* from) {
  shared[get_local_id(0)] = from[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(to + get_group_id(0), sub_group_reduce_add(shared[0]));
}
kernel void pixels(write_only image2d_t to, read_only image2d_t from, sampler_t sampler) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, sampler, convert_float2(at) - 0.7f));
})";

class ApiCalls {
 public:
  ApiCalls(const FuzzedDevice& on, Choices choices) : on_(on), choose_(choices) {
    static cl_program program = BuildOn(on, kApiKernels);
    Demand(program != nullptr, "the kernels did not build");
    clCreateKernelsInProgram(program, kernels_.size(), kernels_.data(), nullptr);
  }
  ApiCalls(const ApiCalls&) = delete;
  ApiCalls& operator=(const ApiCalls&) = delete;

  ~ApiCalls() {
    clFinish(on_.queue);
    for (cl_kernel kernel : kernels_) clReleaseKernel(kernel);
    for (cl_mem memory : memories_) clReleaseMemObject(memory);
    for (cl_sampler sampler : samplers_) clReleaseSampler(sampler);
  }

  void Run() {
    const std::array kinds = {&ApiCalls::Make,   &ApiCalls::MoveBytes, &ApiCalls::MoveBoxes, &ApiCalls::Bind,
                              &ApiCalls::Launch, &ApiCalls::Query,     &ApiCalls::Map};
    while (!choose_.spent()) (this->*kinds[choose_.Below(kinds.size())])();
  }

 private:
  size_t Size(size_t unit = 1) {
    const size_t choice = choose_.Below(20);
    return choice <= 16 ? choice * unit : choice == 17 ? size_t{1} << 63 : SIZE_MAX - choice % 2 * 255;
  }
  size_t Bytes() { return Size(choose_.OneOf<size_t>({64, 4, 1, 256})); }
  std::array<size_t, 3> Triple() { return {Size(), Size(), Size()}; }
  // The host's side of a box, which no driver can check.
  size_t HostPitch() { return choose_.Below(5) * choose_.OneOf<size_t>({16, 1, 256}); }

  // It may be null, released, or of another kind.
  cl_mem Memory() {
    const size_t choice = choose_.Below(memories_.size() + 1);
    if (choice < memories_.size()) return memories_[choice];
    return choose_.OneOf<cl_mem>({nullptr, reinterpret_cast<cl_mem>(kernels_[0])});
  }
  cl_kernel Kernel() { return kernels_[choose_.Below(kernels_.size())]; }

  void Make() {
    const cl_mem_flags flags = choose_.Below(8) | choose_.OneOf({0, 32, 8, 16, 128, 256, 512, 1 << 20});
    void* host = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0 ? HostMemory() : nullptr;
    cl_mem& slot = memories_[choose_.Below(memories_.size())];
    cl_mem made = nullptr;
    switch (choose_.Below(4)) {
      case 0:
        made = clCreateBuffer(on_.context, flags, Bytes(), host, nullptr);
        break;
      case 1: {
        const cl_buffer_region region{Bytes(), Bytes()};
        made = clCreateSubBuffer(Memory(), flags, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
        break;
      }
      case 2: {
        const cl_image_format format{static_cast<cl_uint>(CL_R + choose_.Below(20)),
                                     static_cast<cl_uint>(CL_SNORM_INT8 + choose_.Below(18))};
        const cl_image_desc description{static_cast<cl_uint>(CL_MEM_OBJECT_IMAGE2D + choose_.Below(7)),
                                        Size(),
                                        Size(),
                                        Size(),
                                        Size(),
                                        HostPitch(),
                                        HostPitch(),
                                        0,
                                        0,
                                        {choose_.Below(2) == 0 ? nullptr : Memory()}};
        made = clCreateImage(on_.context, flags, &format, &description, host, nullptr);
        break;
      }
      default:
        samplers_.push_back(clCreateSampler(on_.context, choose_.Below(2), CL_ADDRESS_NONE + choose_.Below(6),
                                            CL_FILTER_NEAREST + choose_.Below(3), nullptr));
    }
    clReleaseMemObject(slot);
    released_ = slot;
    slot = made;
  }

  void MoveBytes() {
    const cl_bool blocks = choose_.Below(2);
    switch (choose_.Below(4)) {
      case 0:
        clEnqueueReadBuffer(on_.queue, Memory(), blocks, Bytes(), Bytes(), HostMemory(), 0, nullptr, nullptr);
        break;
      case 1:
        clEnqueueWriteBuffer(on_.queue, Memory(), blocks, Bytes(), Bytes(), HostMemory(), 0, nullptr,
                             nullptr);
        break;
      case 2:
        clEnqueueCopyBuffer(on_.queue, Memory(), Memory(), Bytes(), Bytes(), Bytes(), 0, nullptr, nullptr);
        break;
      default:
        clEnqueueFillBuffer(on_.queue, Memory(), HostMemory(), Size(), Bytes(), Bytes(), 0, nullptr, nullptr);
    }
  }

  void MoveBoxes() {
    const std::array<size_t, 3> from = Triple(), to = Triple(), box = Triple(), start = {};
    cl_command_queue queue = on_.queue;
    switch (choose_.Below(9)) {
      case 0:
        clEnqueueReadBufferRect(queue, Memory(), CL_TRUE, from.data(), start.data(), box.data(), Bytes(),
                                Bytes(), HostPitch(), HostPitch(), HostMemory(), 0, nullptr, nullptr);
        break;
      case 1:
        clEnqueueWriteBufferRect(queue, Memory(), CL_TRUE, to.data(), start.data(), box.data(), Bytes(),
                                 Bytes(), HostPitch(), HostPitch(), HostMemory(), 0, nullptr, nullptr);
        break;
      case 2:
        clEnqueueCopyBufferRect(queue, Memory(), Memory(), from.data(), to.data(), box.data(), Bytes(),
                                Bytes(), Bytes(), Bytes(), 0, nullptr, nullptr);
        break;
      case 3:
        clEnqueueReadImage(queue, Memory(), CL_TRUE, from.data(), box.data(), HostPitch(), HostPitch(),
                           HostMemory(), 0, nullptr, nullptr);
        break;
      case 4:
        clEnqueueWriteImage(queue, Memory(), CL_TRUE, to.data(), box.data(), HostPitch(), HostPitch(),
                            HostMemory(), 0, nullptr, nullptr);
        break;
      case 5:
        clEnqueueCopyImage(queue, Memory(), Memory(), from.data(), to.data(), box.data(), 0, nullptr,
                           nullptr);
        break;
      case 6:
        clEnqueueCopyImageToBuffer(queue, Memory(), Memory(), from.data(), box.data(), Bytes(), 0, nullptr,
                                   nullptr);
        break;
      case 7:
        clEnqueueCopyBufferToImage(queue, Memory(), Memory(), Bytes(), to.data(), box.data(), 0, nullptr,
                                   nullptr);
        break;
      default:
        clEnqueueFillImage(queue, Memory(), HostMemory(), to.data(), box.data(), 0, nullptr, nullptr);
    }
  }

  void Map() {
    cl_mem memory = Memory();
    const cl_map_flags flags = choose_.Below(8);
    std::array<size_t, 2> pitches{};
    void* mapped = choose_.Below(2) == 0 ? clEnqueueMapBuffer(on_.queue, memory, CL_TRUE, flags, Bytes(),
                                                              Bytes(), 0, nullptr, nullptr, nullptr)
                                         : clEnqueueMapImage(on_.queue, memory, CL_TRUE, flags,
                                                             Triple().data(), Triple().data(), &pitches[0],
                                                             &pitches[1], 0, nullptr, nullptr, nullptr);
    if (mapped != nullptr) HostMemory()[0] = *static_cast<const char*>(mapped);
    clEnqueueUnmapMemObject(on_.queue, Memory(), mapped, 0, nullptr, nullptr);
  }

  void Bind() {
    cl_mem memory = choose_.Below(8) == 7 ? released_ : Memory();
    const int number = choose_.OneOf({1, 0, -1, 1 << 30});
    const size_t index = choose_.Below(4);
    switch (choose_.Below(4)) {
      case 0:
        clSetKernelArg(Kernel(), index, sizeof(cl_mem), static_cast<const void*>(&memory));
        break;
      case 1:
        clSetKernelArg(Kernel(), index, sizeof number, &number);
        break;
      case 2:
        clSetKernelArg(Kernel(), index, Bytes(), nullptr);
        break;
      default:
        clSetKernelArg(Kernel(), index, sizeof(cl_sampler), static_cast<const void*>(&samplers_.back()));
    }
  }

  // The range stays small, since a valid launch of any size runs to its end.
  void Launch() {
    const std::array<size_t, 3> offset = Triple(), local = Triple(),
                                global = {choose_.Below(65), choose_.Below(5), choose_.Below(3)};
    cl_event event = nullptr;
    clEnqueueNDRangeKernel(on_.queue, Kernel(), choose_.Below(5),
                           choose_.Below(2) == 0 ? nullptr : offset.data(), global.data(),
                           choose_.Below(2) == 0 ? nullptr : local.data(), 0, nullptr, &event);
    clWaitForEvents(1, &event);
    clReleaseEvent(event);
  }

  // The room is on the heap, where a sanitizer sees an answer that is too long.
  void Query() {
    std::vector<char> room(choose_.Below(33));
    const cl_uint name = choose_.Below(256);
    clGetDeviceInfo(on_.device, CL_DEVICE_TYPE + name, room.size(), room.data(), nullptr);
    clGetMemObjectInfo(Memory(), CL_MEM_TYPE + name % 16, room.size(), room.data(), nullptr);
    clGetImageInfo(Memory(), CL_IMAGE_FORMAT + name % 16, room.size(), room.data(), nullptr);
    clGetKernelInfo(Kernel(), CL_KERNEL_FUNCTION_NAME + name % 8, room.size(), room.data(), nullptr);
    clGetKernelArgInfo(Kernel(), choose_.Below(4), CL_KERNEL_ARG_ADDRESS_QUALIFIER + name % 8, room.size(),
                       room.data(), nullptr);
    clGetKernelWorkGroupInfo(Kernel(), on_.device, CL_KERNEL_WORK_GROUP_SIZE + name % 8, room.size(),
                             room.data(), nullptr);
    clGetKernelSubGroupInfo(Kernel(), on_.device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE + name % 2,
                            choose_.Below(25), Triple().data(), room.size(), room.data(), nullptr);
  }

  const FuzzedDevice& on_;
  Choices choose_;
  std::array<cl_kernel, 3> kernels_{};
  std::array<cl_mem, 4> memories_{};
  cl_mem released_ = nullptr;
  std::vector<cl_sampler> samplers_ = {nullptr};
};

}  // namespace

void FuzzApi(const FuzzedDevice& on, Choices choices) { ApiCalls(on, choices).Run(); }

}  // namespace kcheck
