// The part of Qualcomm's interface that Khronos's headers lack, and that the emulator carries out.
#pragma once

#include <CL/cl_ext.h>

namespace kcheck::emulator::api {

inline constexpr cl_command_queue_properties kRecordableQueue = 1U << 30;
inline constexpr cl_device_info kMostRecordedLaunchesQuery = 0x41DE;

inline constexpr cl_context_properties kPerformanceHint = 0x40C2;
inline constexpr cl_uint kHighPerformance = 0x40C3, kNormalPerformance = 0x40C4, kLowPerformance = 0x40C5;

inline constexpr cl_uint kImageBytesQuery = 0x411B, kImageBaseAlignmentQuery = 0x411F;

// Changes to a recording. `launch` counts its launches from 0.
struct ArgumentUpdate {
  cl_uint launch;
  cl_uint index;  // Or a cl_kernel_exec_info.
  size_t size;
  const void* value;
};
struct OffsetUpdate {
  cl_uint launch;
  size_t offset[3];  // NOLINT(modernize-avoid-c-arrays)
};
struct SizeUpdate {
  cl_uint launch;
  const size_t* size;
};

struct RecordingHandle;

// Programs also look these up as symbols of the library.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

RecordingHandle* clNewRecordingQCOM(cl_command_queue queue, cl_int* code);
cl_int clEndRecordingQCOM(RecordingHandle* recording);
cl_int clRetainRecordingQCOM(RecordingHandle* recording);
cl_int clReleaseRecordingQCOM(RecordingHandle* recording);
cl_int clEnqueueRecordingQCOM(cl_command_queue queue, RecordingHandle* recording, size_t argument_count,
                              const ArgumentUpdate* arguments, size_t offset_count,
                              const OffsetUpdate* offsets, size_t global_count, const SizeUpdate* globals,
                              size_t local_count, const SizeUpdate* locals, cl_uint count,
                              const cl_event* needs, cl_event* event);
cl_int clEnqueueRecordingSVMQCOM(cl_command_queue queue, RecordingHandle* recording, size_t argument_count,
                                 const ArgumentUpdate* arguments, size_t pointer_count,
                                 const ArgumentUpdate* pointers, size_t offset_count,
                                 const OffsetUpdate* offsets, size_t global_count, const SizeUpdate* globals,
                                 size_t local_count, const SizeUpdate* locals, size_t info_count,
                                 const ArgumentUpdate* infos, cl_uint count, const cl_event* needs,
                                 cl_event* event);
cl_int clSetPerfHintQCOM(cl_context context, cl_uint hint);
cl_int clQueryImageInfoQCOM(cl_device_id device, cl_mem_flags flags, const cl_image_format* format,
                            const cl_image_desc* description, cl_uint name, size_t room, void* value,
                            size_t* size);

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace kcheck::emulator::api
