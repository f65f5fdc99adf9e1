// clGetDeviceInfo: the profile's own answers, and the rest as they follow from its version and extensions.
#include <algorithm>

#include "core/emulator_report.h"
#include "core/features.h"
#include "core/portable/emulator_link.h"
#include "core/text.h"
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/platform.h"

namespace kcheck::emulator::api {
namespace {

// A figure as wide as its query says.
Info Figure(cl_device_info name, uint64_t figure) {
  switch (name) {
    case CL_DEVICE_TYPE:
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
    case CL_DEVICE_SINGLE_FP_CONFIG:
    case CL_DEVICE_HALF_FP_CONFIG:
      return cl_ulong{figure};
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_PARAMETER_SIZE:
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      return static_cast<size_t>(figure);
    default:
      return static_cast<cl_uint>(figure);
  }
}

Answers ProfileAnswers(const Board& board) {
  const Profile& profile = board.profile();
  Answers answers = {{CL_DEVICE_NAME, profile.device_name},
                     {CL_DEVICE_EXTENSIONS, Join(board.extensions(), " ")},
                     {CL_DEVICE_MAX_WORK_ITEM_SIZES, std::vector<size_t>(profile.max_work_item_sizes.begin(),
                                                                         profile.max_work_item_sizes.end())}};
  for (const auto& query : kTextQueries) answers.emplace(query.code, profile.*query.field);
  for (const auto& query : kNumberQueries) {
    if (const auto& figure = profile.*query.field) answers.emplace(query.code, Figure(query.code, *figure));
  }
  for (const auto& query : kHintQueries) {
    // These are answered below, by the versions that have them.
    if (query.code == CL_DEVICE_QUEUE_PROPERTIES || query.code == CL_DEVICE_SVM_CAPABILITIES ||
        query.code == CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) {
      continue;
    }
    if (const auto hint = profile.hints.find(std::string(query.key)); hint != profile.hints.end()) {
      answers.emplace(query.code, Figure(query.code, hint->second));
    } else if (Contains(query.key, "_vector_width_")) {
      const bool absent = (query.key.ends_with("half") && !board.Has("cl_khr_fp16")) ||
                          (query.key.ends_with("double") && !board.Has("cl_khr_fp64")) ||
                          (query.key.ends_with("long") && !board.HasFeature("int64"));
      answers.emplace(query.code, absent ? 0U : 1U);
    }
  }
  return answers;
}

Answers Version12Answers(const Board& board) {
  constexpr cl_device_fp_config kDoubleModes = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                               CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  return {{CL_DEVICE_PLATFORM, ThePlatform()},
          {CL_DEVICE_VENDOR_ID, 0U},
          {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3U},
          {CL_DEVICE_MAX_CLOCK_FREQUENCY, 1000U},
          {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, 128U},
          {CL_DEVICE_DOUBLE_FP_CONFIG, board.Has("cl_khr_fp64") ? kDoubleModes : 0},
          {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_uint{CL_READ_WRITE_CACHE}},
          {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 64U},
          {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cl_ulong{256 << 10}},
          {CL_DEVICE_LOCAL_MEM_TYPE, cl_uint{CL_LOCAL}},
          {CL_DEVICE_ERROR_CORRECTION_SUPPORT, false},
          {CL_DEVICE_HOST_UNIFIED_MEMORY, true},
          {CL_DEVICE_PROFILING_TIMER_RESOLUTION, size_t{1}},
          {CL_DEVICE_ENDIAN_LITTLE, true},
          {CL_DEVICE_AVAILABLE, true},
          {CL_DEVICE_COMPILER_AVAILABLE, true},
          {CL_DEVICE_LINKER_AVAILABLE, true},
          {CL_DEVICE_EXECUTION_CAPABILITIES, cl_bitfield{CL_EXEC_KERNEL}},
          {CL_DEVICE_QUEUE_PROPERTIES, board.queue_flags()},
          {CL_DEVICE_BUILT_IN_KERNELS, ""},
          {CL_DEVICE_PRINTF_BUFFER_SIZE, size_t{1} << 20},
          {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, true},
          {CL_DEVICE_PARENT_DEVICE, cl_device_id{}},
          {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0U},
          {CL_DEVICE_PARTITION_PROPERTIES, cl_device_partition_property{0}},
          {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_bitfield{0}},
          {CL_DEVICE_PARTITION_TYPE, std::vector<cl_device_partition_property>()},
          {CL_DEVICE_REFERENCE_COUNT, 1U}};
}

// Queues on the device and pipes are reported where the board must have them. To use one is a named lack.
Answers Version20Answers(const Board& board) {
  const cl_uint queues = board.version() < 300 || board.HasFeature("device_enqueue") ? 1 : 0;
  const cl_uint pipes = board.version() < 300 || board.HasFeature("pipes") ? 1 : 0;
  const size_t variables = board.HasFeature("program_scope_global_variables") ? 65536 : 0;
  const size_t images =
      board.HasFeature("read_write_images") ? board.Limit(&Profile::max_write_image_args) : 0;
  return {{CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, static_cast<cl_uint>(images)},
          {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, variables},
          {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, variables},
          {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
           cl_bitfield{queues} * (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)},
          {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, queues * 16384},
          {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, queues * 262144},
          {CL_DEVICE_MAX_ON_DEVICE_QUEUES, queues},
          {CL_DEVICE_MAX_ON_DEVICE_EVENTS, queues * 1024},
          {CL_DEVICE_SVM_CAPABILITIES, board.svm_capabilities()},
          {CL_DEVICE_MAX_PIPE_ARGS, pipes * 16},
          {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, pipes},
          {CL_DEVICE_PIPE_MAX_PACKET_SIZE, pipes * 1024},
          {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0U},
          {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0U},
          {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0U}};
}

Answers Version21Answers(const Board& board) {
  const std::vector<int64_t>& widths = board.profile().sub_group_sizes;
  const size_t group = board.Limit(&Profile::max_work_group_size);
  return {{CL_DEVICE_IL_VERSION, board.Has("cl_khr_il_program") ? "SPIR-V_1.0" : ""},
          {CL_DEVICE_MAX_NUM_SUB_GROUPS,
           static_cast<cl_uint>(widths.empty() ? 0 : (group - 1) / std::ranges::min(widths) + 1)},
          {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, board.Has("cl_khr_subgroups")}};
}

Answers VersioningAnswers(const Board& board) {
  return {{CL_DEVICE_NUMERIC_VERSION, NumericVersion(board.version())},
          {CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR,
           NumericVersion(VersionNumber(board.profile().opencl_c_version))},
          {CL_DEVICE_EXTENSIONS_WITH_VERSION, WithVersions(board.extensions())},
          {CL_DEVICE_ILS_WITH_VERSION,
           NamesWithVersion(SplitWords(board.Has("cl_khr_il_program") ? "SPIR-V" : ""), 100)},
          {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, NamesWithVersion({}, 100)}};
}

Answers Version30Answers(const Board& board) {
  const auto with = [&](std::string_view feature, cl_bitfield bits) {
    return board.HasFeature(feature) ? bits : 0;
  };
  const cl_bitfield atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                              with("atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
                              with("atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
                              with("atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
                              with("atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
  const bool modern = VersionNumber(board.profile().opencl_c_version) >= 200;
  std::vector<cl_name_version> languages;
  for (const int version : {100, 110, 120, 200, 300}) {
    if (version != 200 || modern) languages.push_back(NamesWithVersion({"OpenCL C"}, version)[0]);
  }
  const auto multiple = board.PreferredMultiple();
  return {{CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, atomics},
          {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, atomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL},
          {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, true},
          {CL_DEVICE_OPENCL_C_ALL_VERSIONS, languages},
          {CL_DEVICE_OPENCL_C_FEATURES, NamesWithVersion(board.features(), 300)},
          {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, multiple},
          {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
           board.HasFeature("work_group_collective_functions")},
          {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, board.HasFeature("generic_address_space")},
          {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, with("device_enqueue", CL_DEVICE_QUEUE_SUPPORTED)},
          {CL_DEVICE_PIPE_SUPPORT, board.HasFeature("pipes")},
          {CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00"}};
}

// The first answer to a query stands.
Answers AllAnswers(const Board& board) {
  Answers answers = ProfileAnswers(board);
  answers.merge(Version12Answers(board));
  answers.merge(ExtensionAnswers(&Extension::device_answers));
  if (board.version() >= 200) answers.merge(Version20Answers(board));
  if (board.version() >= 210) answers.merge(Version21Answers(board));
  if (board.version() >= 300 || board.Has("cl_khr_extended_versioning"))
    answers.merge(VersioningAnswers(board));
  if (board.version() >= 300) answers.merge(Version30Answers(board));
  return answers;
}

Info DeviceInfo(cl_device_info name) {
  if (name == KC_DEVICE_FINDING_COUNT) return FindingCount(Status::kFail);
  if (name == KC_DEVICE_RISK_COUNT) return FindingCount(Status::kRisk);
  if (name == KC_DEVICE_LACK_COUNT) return LackCount();
  if (name == KC_DEVICE_REPORT) return ReportSoFar();
  if (name == KC_DEVICE_CALLER) return ReportLine({.host = CallSite::Here().Describe()});
  static const auto* answers = new Answers(AllAnswers(Board::Get()));
  const auto found = answers->find(name);
  if (found == answers->end()) ExtensionDefines(Place::kDeviceQuery, name);
  Require(found != answers->end(), CL_INVALID_VALUE);
  return found->second;
}

}  // namespace

extern "C" cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                                  size_t* size) {
  return Call([&] {
    RequireDevice(device);
    DeviceInfo(name).Give(room, value, size);
  });
}

}  // namespace kcheck::emulator::api
