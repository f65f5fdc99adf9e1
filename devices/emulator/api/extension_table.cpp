// A number that Khronos's headers of 2023 lack is written out, with what it means beside it.
#include "devices/emulator/api/extension_table.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/text.h"
#include "devices/emulator/api/command_buffer.h"
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/qualcomm.h"
#include "devices/emulator/api/recording.h"

namespace kcheck::emulator::api {
namespace {

using enum Place;

template <FunctionName kName, typename Signature>
struct LackingFunction;

// A function that returns a handle has its code in its last parameter.
template <FunctionName kName, typename Result, typename... Parameters>
struct LackingFunction<kName, Result(Parameters...)> {
  static Result Refuse(Parameters... parameters) {
    const cl_int code = Call([] { RefuseFunction(kName.text); }, kName.text);
    if constexpr (std::is_same_v<Result, cl_int>) return code;
    const auto last = std::get<sizeof...(Parameters)>(std::make_tuple(0, parameters...));
    if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
      if (last != nullptr) *last = code;
    }
    return Result();
  }
};

// The parameters of a function that returns a code are not read, so its signature may leave them out.
template <FunctionName kName, typename Signature = cl_int()>
ExtensionFunction Lacks() {
  return {kName.text, reinterpret_cast<void*>(&LackingFunction<kName, Signature>::Refuse), false};
}
#define KCHECK_LACKS(name) Lacks<#name, decltype(name)>()

template <typename Function>
ExtensionFunction Works(std::string_view name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}
#define KCHECK_WORKS(name) Works(#name, name)

ExtensionCode Lacks(Place place, uint64_t first, uint64_t last = 0) {
  return {place, first, std::max(first, last), false};
}

ExtensionCode Works(Place place, uint64_t code, std::vector<uint64_t> values = {}) {
  return {place, code, code, true, std::move(values)};
}

// Of a function that makes a buffer from something foreign.
using Import = cl_mem(cl_context, cl_mem_flags, cl_mem_flags, size_t, void*, cl_int*);

cl_int SetArmExecutionInfo(cl_kernel kernel, cl_uint name, size_t size, const void* value) {
  if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM) name = CL_KERNEL_EXEC_INFO_SVM_PTRS;
  if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM_ARM) name = CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM;
  return clSetKernelExecInfo(kernel, name, size, value);
}

Answers DotProductAnswers(const Board& /*board*/) {
  const cl_device_integer_dot_product_acceleration_properties_khr unaccelerated{};
  return {{CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
           cl_bitfield{CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                       CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR}},
          {CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR, unaccelerated},
          {CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR, unaccelerated}};
}

Answers UuidAnswers(const Board& /*board*/) {
  return {{CL_DEVICE_UUID_KHR, std::array<cl_uchar, CL_UUID_SIZE_KHR>{}},
          {CL_DRIVER_UUID_KHR, std::array<cl_uchar, CL_UUID_SIZE_KHR>{}},
          {CL_DEVICE_LUID_VALID_KHR, false},
          {CL_DEVICE_LUID_KHR, std::array<cl_uchar, CL_LUID_SIZE_KHR>{}},
          {CL_DEVICE_NODE_MASK_KHR, 0U}};
}

// Each bit stands for a feature of the language.
Answers FloatAtomicAnswers(const Board& board) {
  Answers answers;
  for (const auto& [query, type] : {std::pair{0x4231, "fp32"}, {0x4232, "fp64"}, {0x4233, "fp16"}}) {
    cl_bitfield bits = 0;
    for (const auto& [shift, space] : {std::pair{0, "global"}, {16, "local"}}) {
      for (const auto& [bit, operation] : {std::pair{1, "load_store"}, {2, "add"}, {4, "min_max"}}) {
        if (board.HasFeature(fmt::format("ext_{}_{}_atomic_{}", type, space, operation)))
          bits |= bit << shift;
      }
    }
    answers.emplace(query, bits);
  }
  return answers;
}

template <cl_uint kImported, cl_uint kExported>
Answers SemaphoreHandleAnswers(const Board& board) {
  std::vector<cl_uint> types;
  if (board.Has("cl_khr_external_semaphore_sync_fd")) types.push_back(CL_SEMAPHORE_HANDLE_SYNC_FD_KHR);
  if (board.Has("cl_khr_external_semaphore_opaque_fd")) types.push_back(CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR);
  return {{kImported, types}, {kExported, types}};
}

template <cl_uint kQuery, auto kValue>
Answers OneAnswer(const Board& /*board*/) {
  return {{kQuery, kValue}};
}

std::vector<Extension> KhronosRows() {
  return {
      {.name = "cl_khr_command_buffer",
       .functions = CommandBufferFunctions(),
       .device_answers = CommandBufferAnswers,
       .version = CL_MAKE_VERSION(0, 9, 0)},
      {"cl_khr_command_buffer_mutable_dispatch",
       {Lacks<"clUpdateMutableCommandsKHR">(), Lacks<"clGetMutableCommandInfoKHR">()},
       {Lacks(kDeviceQuery, 0x12B0)}},  // Its capabilities.
      {"cl_khr_create_command_queue", {KCHECK_WORKS(clCreateCommandQueueWithPropertiesKHR)}},
      {.name = "cl_khr_device_uuid", .device_answers = UuidAnswers},
      {"cl_khr_egl_event", {KCHECK_LACKS(clCreateEventFromEGLSyncKHR)}},
      {"cl_khr_egl_image",
       {KCHECK_LACKS(clCreateFromEGLImageKHR), KCHECK_LACKS(clEnqueueAcquireEGLObjectsKHR),
        KCHECK_LACKS(clEnqueueReleaseEGLObjectsKHR)}},
      {"cl_khr_external_memory",
       {Lacks<"clEnqueueAcquireExternalMemObjectsKHR">(), Lacks<"clEnqueueReleaseExternalMemObjectsKHR">()},
       {Lacks(kDeviceQuery, 0x204F), Lacks(kMemoryProperty, 0x2051), Lacks(kMemoryProperty, 0x2060, 0x2069)}},
      {"cl_khr_external_semaphore",
       {Lacks<"clGetSemaphoreHandleForTypeKHR">()},
       {},
       SemaphoreHandleAnswers<CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR,
                              CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR>,
       SemaphoreHandleAnswers<CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR,
                              CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR>},
      {"cl_khr_external_semaphore_sync_fd", {Lacks<"clReImportSemaphoreSyncFdKHR">()}},
      {"cl_khr_gl_event", {KCHECK_LACKS(clCreateEventFromGLsyncKHR)}},
      {"cl_khr_gl_sharing",
       {KCHECK_LACKS(clGetGLContextInfoKHR), KCHECK_LACKS(clCreateFromGLBuffer),
        KCHECK_LACKS(clCreateFromGLTexture), KCHECK_LACKS(clCreateFromGLTexture2D),
        KCHECK_LACKS(clCreateFromGLTexture3D), KCHECK_LACKS(clCreateFromGLRenderbuffer),
        KCHECK_LACKS(clGetGLObjectInfo), KCHECK_LACKS(clGetGLTextureInfo),
        KCHECK_LACKS(clEnqueueAcquireGLObjects), KCHECK_LACKS(clEnqueueReleaseGLObjects)},
       // A context that names none of OpenGL's shares nothing.
       {Works(kContextProperty, CL_GL_CONTEXT_KHR), Works(kContextProperty, CL_EGL_DISPLAY_KHR),
        Works(kContextProperty, CL_GLX_DISPLAY_KHR),
        Lacks(kContextProperty, CL_WGL_HDC_KHR, CL_CGL_SHAREGROUP_KHR)}},
      {.name = "cl_khr_il_program",
       .functions = {KCHECK_LACKS(clCreateProgramWithILKHR)},
       .device_answers =
           [](const Board&) {
             return Answers{{CL_DEVICE_IL_VERSION_KHR, "SPIR-V_1.0"}};
           }},
      {"cl_khr_initialize_memory", {}, {Lacks(kContextProperty, CL_CONTEXT_MEMORY_INITIALIZE_KHR)}},
      {.name = "cl_khr_integer_dot_product",
       .device_answers = DotProductAnswers,
       .version = CL_MAKE_VERSION(2, 0, 0)},
      {"cl_khr_mipmap_image",
       {},
       {Lacks(kSamplerProperty, CL_SAMPLER_MIP_FILTER_MODE_KHR, CL_SAMPLER_LOD_MAX_KHR)}},
      {.name = "cl_khr_pci_bus_info",
       .device_answers = OneAnswer<CL_DEVICE_PCI_BUS_INFO_KHR, cl_device_pci_bus_info_khr{}>},
      {"cl_khr_priority_hints",
       {},
       {Works(kQueueProperty, CL_QUEUE_PRIORITY_KHR,
              {CL_QUEUE_PRIORITY_HIGH_KHR, CL_QUEUE_PRIORITY_MED_KHR, CL_QUEUE_PRIORITY_LOW_KHR})}},
      {"cl_khr_semaphore",
       {KCHECK_LACKS(clCreateSemaphoreWithPropertiesKHR), Lacks<"clEnqueueWaitSemaphoresKHR">(),
        Lacks<"clEnqueueSignalSemaphoresKHR">(), Lacks<"clGetSemaphoreInfoKHR">(),
        Lacks<"clRetainSemaphoreKHR">(), Lacks<"clReleaseSemaphoreKHR">()},
       {},
       OneAnswer<CL_DEVICE_SEMAPHORE_TYPES_KHR, cl_uint{CL_SEMAPHORE_TYPE_BINARY_KHR}>,
       OneAnswer<CL_PLATFORM_SEMAPHORE_TYPES_KHR, cl_uint{CL_SEMAPHORE_TYPE_BINARY_KHR}>},
      {.name = "cl_khr_spir",
       .device_answers =
           [](const Board&) {
             return Answers{{CL_DEVICE_SPIR_VERSIONS, "1.2"}};
           }},
      {"cl_khr_spirv_queries", {}, {Lacks(kDeviceQuery, 0x12B9, 0x12BB)}},
      {"cl_khr_subgroups", {Works("clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo)}},
      {"cl_khr_suggested_local_work_size", {KCHECK_WORKS(clGetKernelSuggestedLocalWorkSizeKHR)}},
      {"cl_khr_throttle_hints",
       {},
       {Works(kQueueProperty, CL_QUEUE_THROTTLE_KHR,
              {CL_QUEUE_THROTTLE_HIGH_KHR, CL_QUEUE_THROTTLE_MED_KHR, CL_QUEUE_THROTTLE_LOW_KHR})}},
  };
}

std::vector<Extension> MultiVendorRows() {
  return {
      {"cl_ext_atomic_counters_32", {}, {Lacks(kDeviceQuery, 0x4032)}},  // Their number.
      {.name = "cl_ext_cxx_for_opencl",
       .device_answers = OneAnswer<CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT, cl_version{1 << 22}>},
      {.name = "cl_ext_float_atomics", .device_answers = FloatAtomicAnswers},
      {.name = "cl_ext_image_requirements_info",
       .functions = {KCHECK_WORKS(clGetImageRequirementsInfoEXT)},
       .version = CL_MAKE_VERSION(0, 5, 0)},
      // Khronos's registry reserves these three numbers for it, and does not say which is which.
      {"cl_ext_image_tiling_control",
       {},
       {Lacks(kDeviceQuery, 0x4234, 0x4236), Lacks(kMemoryProperty, 0x4234, 0x4236),
        Lacks(kImageQuery, 0x4234, 0x4236)}},
      {"cl_ext_immutable_memory_objects", {}, {Lacks(kMemoryFlag, 1 << 6)}},
  };
}

// As a Mali-G610's listing has them.
Answers SchedulingAnswers(const Board& /*board*/) {
  return {
      {CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM,
       cl_bitfield{CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM | CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM |
                   CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM |
                   CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM}},
      {CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM, std::vector<cl_int>{32, 64}}};
}

Answers CoreAnswers(const Board& board) {
  const size_t cores = board.Limit(&Profile::max_compute_units);
  return {{CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM, cores < 64 ? (cl_ulong{1} << cores) - 1 : ~cl_ulong{0}}};
}

std::vector<Extension> ArmRows() {
  return {
      {.name = "cl_arm_controlled_kernel_termination",
       .device_answers = OneAnswer<CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM,
                                   cl_bitfield{CL_DEVICE_CONTROLLED_TERMINATION_SUCCESS_ARM |
                                               CL_DEVICE_CONTROLLED_TERMINATION_FAILURE_ARM}>},
      {.name = "cl_arm_core_id", .device_answers = CoreAnswers},
      {"cl_arm_import_memory_dma_buf", {}, {Lacks(kImportType, CL_IMPORT_TYPE_DMA_BUF_ARM)}},
      // Older drivers list only this name, whatever they can import.
      {"cl_arm_import_memory",
       {KCHECK_WORKS(clImportMemoryARM)},
       {Works(kImportType, CL_IMPORT_TYPE_HOST_ARM), Lacks(kImportType, CL_IMPORT_TYPE_DMA_BUF_ARM),
        Lacks(kImportType, CL_IMPORT_TYPE_ANDROID_HARDWARE_BUFFER_ARM)}},
      // The slots that it has, and a queue's.
      {"cl_arm_job_slot_selection", {}, {Lacks(kDeviceQuery, 0x41E0), Lacks(kQueueProperty, 0x41E1)}},
      {"cl_arm_printf",
       {},
       {Works(kContextProperty, CL_PRINTF_CALLBACK_ARM), Works(kContextProperty, CL_PRINTF_BUFFERSIZE_ARM)}},
      // These are hints for speed alone. Those that it lacks are not among its capabilities.
      {"cl_arm_scheduling_controls",
       {},
       {Works(kQueueProperty, CL_QUEUE_KERNEL_BATCHING_ARM),
        Works(kExecutionInfo, CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_ARM),
        Works(kExecutionInfo, CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM),
        Lacks(kQueueProperty, CL_QUEUE_DEFERRED_FLUSH_ARM), Lacks(kQueueProperty, 0x41F3),  // Fewer cores.
        Lacks(kExecutionInfo, 0x41E8), Lacks(kExecutionInfo, 0x41F1)},  // Fewer warps, and batches.
       SchedulingAnswers},
      {"cl_arm_shared_virtual_memory",
       {Works("clSVMAllocARM", clSVMAlloc), Works("clSVMFreeARM", clSVMFree),
        Works("clEnqueueSVMFreeARM", clEnqueueSVMFree), Works("clEnqueueSVMMemcpyARM", clEnqueueSVMMemcpy),
        Works("clEnqueueSVMMemFillARM", clEnqueueSVMMemFill), Works("clEnqueueSVMMapARM", clEnqueueSVMMap),
        Works("clEnqueueSVMUnmapARM", clEnqueueSVMUnmap),
        Works("clSetKernelArgSVMPointerARM", clSetKernelArgSVMPointer),
        Works("clSetKernelExecInfoARM", SetArmExecutionInfo)},
       {},
       [](const Board& board) {
         return Answers{{CL_DEVICE_SVM_CAPABILITIES_ARM, board.svm_capabilities()}};
       }},
  };
}

std::vector<Extension> QualcommRows() {
  constexpr uint64_t kOne = 1;
  return {
      {"cl_qcom_accelerated_image_ops", {}, {Lacks(kImageType, 0x4110), Lacks(kDeviceQuery, 0x4111, 0x4115)}},
      {"cl_qcom_compressed_image", {}, {Lacks(kMemoryFlag, kOne << 38)}},
      {"cl_qcom_compressed_yuv_image_read", {}, {Lacks(kMemoryFlag, kOne << 39)}},
      {"cl_qcom_create_buffer_from_image",
       {Lacks<"clCreateBufferFromImageQCOM", cl_mem(cl_mem, cl_mem_flags, cl_int*)>()}},
      {"cl_qcom_ext_host_ptr",
       {KCHECK_WORKS(clGetDeviceImageInfoQCOM)},
       {Lacks(kMemoryFlag, CL_MEM_EXT_HOST_PTR_QCOM)},
       [](const Board&) {
         return Answers{{CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM, size_t{0}},
                        {CL_DEVICE_PAGE_SIZE_QCOM, size_t{4096}}};
       }},
      {"cl_qcom_extended_query_image_info", {KCHECK_WORKS(clQueryImageInfoQCOM)}},
      {"cl_qcom_filter_bicubic", {}, {Lacks(kSamplerFilter, 0x411C)}},
      {"cl_qcom_large_buffer", {}, {Lacks(kMemoryProperty, 0x41A6)}},
      // Every other function of it comes in a table that these give.
      {"cl_qcom_ml_ops",
       {Lacks<"clQueryMLInterfaceVersionsQCOM">(), Lacks<"clGetMLInterfaceQCOM">(),
        Lacks<"clGetMLInterfaceV1QCOM", void*()>(), Lacks<"clGetMLInterfaceV2QCOM", void*()>(),
        Lacks<"clGetMLInterfaceV3QCOM", void*()>(), Lacks<"clGetMLInterfaceV4QCOM", void*()>()}},
      {"cl_qcom_onchip_global_memory",
       {},
       {Lacks(kMemoryProperty, 0x41A2, 0x41A3), Lacks(kDeviceQuery, 0x41A4)}},
      {"cl_qcom_other_image", {}, {Lacks(kMemoryFlag, kOne << 37), Lacks(kImageChannels, 0x4000, 0x4FFF)}},
      {"cl_qcom_perf_hint",
       {KCHECK_WORKS(clSetPerfHintQCOM)},
       {Works(kContextProperty, kPerformanceHint, {kHighPerformance, kNormalPerformance, kLowPerformance})}},
      // None, high, normal and low.
      {"cl_qcom_priority_hint", {}, {Works(kContextProperty, 0x40C9, {0, 0x40CA, 0x40CB, 0x40CC})}},
      {"cl_qcom_protected_context", {}, {Lacks(kContextProperty, 0x40C7), Lacks(kContextProperty, 0x4117)}},
      {"cl_qcom_recordable_queues",
       {KCHECK_WORKS(clNewRecordingQCOM), KCHECK_WORKS(clEndRecordingQCOM),
        KCHECK_WORKS(clRetainRecordingQCOM), KCHECK_WORKS(clReleaseRecordingQCOM),
        KCHECK_WORKS(clEnqueueRecordingQCOM), KCHECK_WORKS(clEnqueueRecordingSVMQCOM)},
       {Works(kQueueFlag, kRecordableQueue)},
       OneAnswer<kMostRecordedLaunchesQuery, kMostLaunchesInRecording>},
  };
}

Answers WidthAnswers(const Board& board) {
  std::vector<size_t> widths(board.profile().sub_group_sizes.begin(), board.profile().sub_group_sizes.end());
  std::ranges::sort(widths);
  return {{CL_DEVICE_SUB_GROUP_SIZES_INTEL, widths}};
}

Answers AmdAnswers(const Board& board) {
  const std::vector<int64_t>& widths = board.profile().sub_group_sizes;
  return {
      {CL_DEVICE_BOARD_NAME_AMD, board.profile().device_name},
      {CL_DEVICE_WAVEFRONT_WIDTH_AMD, static_cast<cl_uint>(widths.empty() ? 64 : std::ranges::min(widths))}};
}

Answers NvidiaAnswers(const Board& /*board*/) {
  return {{CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 5U},
          {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0U},
          {CL_DEVICE_WARP_SIZE_NV, 32U},
          {CL_DEVICE_GPU_OVERLAP_NV, true},
          {CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, false},
          {CL_DEVICE_INTEGRATED_MEMORY_NV, false}};
}

std::vector<Extension> OtherVendorsRows() {
  return {
      // 0 stands for a device that cannot tell.
      {.name = "cl_altera_device_temperature", .device_answers = OneAnswer<0x40F3, cl_int{0}>},
      {"cl_altera_live_object_tracking",
       {Lacks<"clTrackLiveObjectsAltera", void()>(), Lacks<"clReportLiveObjectsAltera", void()>()}},
      {.name = "cl_amd_device_attribute_query", .device_answers = AmdAnswers},
      {"cl_img_generate_mipmap", {Lacks<"clEnqueueGenerateMipmapIMG">()}},
      {"cl_img_yuv_image", {}, {Lacks(kImageChannels, 0x40D0, 0x40D1)}},  // NV21 and YV12.
      {.name = "cl_intel_required_subgroup_size", .device_answers = WidthAnswers},
      {"cl_intel_subgroups", {Works("clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo)}},
      {"cl_nv_create_buffer", {Lacks<"clCreateBufferNV", Import>()}},
      {.name = "cl_nv_device_attribute_query", .device_answers = NvidiaAnswers},
      {"cl_vc4cl_performance_counters",
       {},
       {Lacks(kProfilingQuery, CL_PROFILING_COMMAND_END + 10, CL_PROFILING_COMMAND_END + 14)}},
  };
}

// These add to the language, to OpenCL's own calls and queries, or to an extension above.
constexpr std::string_view kWithoutOwnCalls =
    "cl_khr_3d_image_writes cl_khr_byte_addressable_store cl_khr_depth_images cl_khr_expect_assume "
    "cl_khr_extended_bit_ops cl_khr_extended_versioning cl_khr_fp16 cl_khr_fp64 "
    "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_icd "
    "cl_khr_image2d_from_buffer cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_spirv_linkonce_odr "
    "cl_khr_spirv_no_integer_wrap_decoration cl_khr_srgb_image_writes cl_khr_subgroup_ballot "
    "cl_khr_subgroup_clustered_reduce cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_arithmetic "
    "cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_rotate cl_khr_subgroup_shuffle "
    "cl_khr_subgroup_shuffle_relative cles_khr_int64 cl_ext_image_from_buffer cl_arm_import_memory_host "
    "cl_arm_integer_dot_product_accumulate_int16 cl_arm_integer_dot_product_accumulate_int8 "
    "cl_arm_integer_dot_product_accumulate_saturate_int8 cl_arm_integer_dot_product_int8 "
    "cl_arm_non_uniform_work_group_size cl_arm_thread_limit_hint cl_img_egl_image cl_img_spirv "
    "cl_intel_subgroups_char "
    "cl_intel_subgroups_long cl_intel_subgroups_short cl_nv_pragma_unroll "
    "cl_qcom_android_ahardwarebuffer_host_ptr cl_qcom_android_native_buffer_host_ptr "
    "cl_qcom_bfloat16_product cl_qcom_bitreverse cl_qcom_dmabuf_host_ptr cl_qcom_dot_product8 "
    "cl_qcom_ext_host_ptr_iocoherent cl_qcom_extract_image_plane cl_qcom_ion_host_ptr "
    "cl_qcom_reqd_sub_group_size cl_qcom_subgroup_shuffle cl_qcom_vector_image_ops";

}  // namespace

const std::vector<Extension>& ExtensionTable() {
  static const auto* table = [] {
    static const auto* names = new std::vector<std::string>(SplitWords(kWithoutOwnCalls));
    auto* rows = new std::vector<Extension>();
    for (const auto part : {KhronosRows, MultiVendorRows, ArmRows, QualcommRows, OtherVendorsRows})
      std::ranges::move(part(), std::back_inserter(*rows));
    for (const std::string& name : *names) rows->push_back({name});
    return rows;
  }();
  return *table;
}

}  // namespace kcheck::emulator::api
