// The calls that the emulator does not carry out. Where the board would, the lack is reported by name.
#include "devices/emulator/api/context.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/queue.h"

namespace kcheck::emulator::api {
namespace {

template <typename Handle>
Handle CreateAbsent(cl_context context, const char* feature, bool on_board, cl_int* code) {
  return Create(code, [&]() -> Handle {
    Context::From(context);
    Require(on_board, CL_INVALID_OPERATION, "the board does not have {}", feature);
    RefuseLacking(feature);
  });
}

}  // namespace

extern "C" {

cl_mem clCreatePipe(cl_context context, cl_mem_flags /*flags*/, cl_uint /*packet_size*/, cl_uint /*packets*/,
                    const cl_pipe_properties* /*properties*/, cl_int* code) {
  const Board& board = Board::Get();
  return CreateAbsent<cl_mem>(context, "pipes", board.version() / 100 == 2 || board.HasFeature("pipes"),
                              code);
}

cl_int clGetPipeInfo(cl_mem /*pipe*/, cl_pipe_info /*name*/, size_t /*room*/, void* /*value*/,
                     size_t* /*size*/) {
  return CL_INVALID_MEM_OBJECT;
}

cl_program clCreateProgramWithIL(cl_context context, const void* /*bytes*/, size_t /*size*/, cl_int* code) {
  return CreateAbsent<cl_program>(context, "cl_khr_il_program", Board::Get().Has("cl_khr_il_program"), code);
}

cl_int clSetProgramSpecializationConstant(cl_program /*program*/, cl_uint /*id*/, size_t /*size*/,
                                          const void* /*value*/) {
  return Board::Get().Has("cl_khr_il_program") ? CL_INVALID_PROGRAM : CL_INVALID_OPERATION;
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                             const char* /*names*/, cl_int* code) {
  return Create(code, [&]() -> cl_program {
    Context::From(context);
    RequireDevices(count, devices);
    throw Refusal{CL_INVALID_VALUE, "the board has no built-in kernels"};
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* /*function*/)(void*),
                             void* /*arguments*/, size_t /*size*/, cl_uint /*object_count*/,
                             const cl_mem* /*objects*/, const void** /*places*/, cl_uint /*count*/,
                             const cl_event* /*needs*/, cl_event* /*event*/) {
  return Call([&] {
    Queue::From(queue);
    throw Refusal{CL_INVALID_OPERATION, "the board runs no native kernels"};
  });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context /*context*/, cl_device_id /*device*/,
                                      cl_command_queue /*queue*/) {
  return CL_INVALID_OPERATION;
}

cl_int clSetCommandQueueProperty(cl_command_queue /*queue*/, cl_command_queue_properties /*flags*/,
                                 cl_bool /*enable*/, cl_command_queue_properties* /*old*/) {
  return CL_INVALID_OPERATION;
}

}  // extern "C"

}  // namespace kcheck::emulator::api
