// An extension that a board lists works or is a named lack, and one that it does not list is not there.
#include <array>

#include "devices/emulator/api/extension_table.h"
#include "devices/emulator/api/qualcomm.h"
#include "tests/emulator_api/shipped/as_board.h"

namespace kcheck {
namespace {

namespace api = emulator::api;
using testing::ElementsAre;
using testing::IsEmpty;

class Extensions : public AsBoard {
 protected:
  // Passes a number that the emulator lacks. False where this test has no call for its place.
  bool Pass(api::Place place, uint64_t number) {
    using enum api::Place;
    const std::array<cl_properties, 3> list = {number, 1, 0};
    const std::array<cl_context_properties, 3> for_context = {static_cast<cl_context_properties>(number), 1,
                                                              0};
    const auto narrow = static_cast<cl_uint>(number);
    const cl_image_desc plain = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
    size_t size = 0;
    cl_event event = nullptr;
    switch (place) {
      case kDeviceQuery:
        return clGetDeviceInfo(device, narrow, 0, nullptr, &size) != CL_SUCCESS;
      case kImageQuery:
        return clGetImageInfo(Image({CL_RGBA, CL_FLOAT}, plain), narrow, 0, nullptr, &size) != CL_SUCCESS;
      case kProfilingQuery:
        clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event);
        clFinish(queue);
        return clGetEventProfilingInfo(event, narrow, 0, nullptr, &size) != CL_SUCCESS;
      case kContextProperty:
        return clCreateContext(for_context.data(), 1, &device, nullptr, nullptr, &code) == nullptr;
      case kQueueProperty:
        return clCreateCommandQueueWithProperties(context, device, list.data(), &code) == nullptr;
      case kMemoryProperty:
        return clCreateBufferWithProperties(context, list.data(), 0, 4, nullptr, &code) == nullptr;
      case kMemoryFlag:
        return clCreateBuffer(context, number, 4, nullptr, &code) == nullptr;
      case kImageType:
        return Image({CL_RGBA, CL_FLOAT}, {narrow, 4, 4}) == nullptr;
      case kImageChannels:
        return Image({narrow, CL_UNORM_INT8}, plain) == nullptr;
      case kSamplerProperty:
        return clCreateSamplerWithProperties(context, list.data(), &code) == nullptr;
      case kSamplerFilter:
        return clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, narrow, &code) == nullptr;
      case kExecutionInfo:
        return clSetKernelExecInfo(Kernel("kernel void f() {}", {}), narrow, 4, &narrow) != CL_SUCCESS;
      case kImportType: {
        const std::array<cl_import_properties_arm, 3> type = {CL_IMPORT_TYPE_ARM, narrow, 0};
        return clImportMemoryARM(context, 0, type.data(), &size, sizeof size, &code) == nullptr;
      }
      case kQueueFlag:
        break;
    }
    return false;
  }

  void ExpectEveryListedExtension() {
    const auto& table = api::ExtensionTable();
    const api::Board& board = api::Board::Get();
    for (const std::string& name : board.extensions()) {
      const auto row = std::ranges::find(table, name, &api::Extension::name);
      ASSERT_NE(row, table.end()) << name << " has no row";
      size_t size = 0;
      for (const auto& [query, answer] : row->device_answers ? row->device_answers(board) : api::Answers())
        EXPECT_EQ(clGetDeviceInfo(device, query, 0, nullptr, &size), CL_SUCCESS) << name;
      for (const auto& [query, answer] :
           row->platform_answers ? row->platform_answers(board) : api::Answers())
        EXPECT_EQ(clGetPlatformInfo(platform, query, 0, nullptr, &size), CL_SUCCESS) << name;
      for (const api::ExtensionFunction& function : row->functions) {
        const bool is_later = function.since > CL_MAKE_VERSION(0, 9, 0);
        EXPECT_TRUE(is_later || Extension<void*>(std::string(function.name).c_str())) << function.name;
      }
    }
    EXPECT_THAT(Report().lacks, IsEmpty());
  }
};

std::vector<Profile> EmulatedProfiles() {
  std::vector<Profile> profiles = ShippedProfiles();
  std::erase_if(profiles, [](const Profile& board) { return board.compiler && !board.compiler->optional; });
  return profiles;
}

TEST_F(Extensions, EveryShippedOneHasItsFunctionsAndAnswers) {
  ASSERT_GT(EmulatedProfiles().size(), 10);
  for (const Profile& board : EmulatedProfiles()) As(board, [&] { ExpectEveryListedExtension(); });
  As("emulator", [&] { ExpectEveryListedExtension(); });
}

TEST_F(Extensions, EachNumberThatIsLackingNamesItsExtension) {
  for (const api::Extension& row : api::ExtensionTable()) {
    Profile board{.name = std::string(row.name), .version = "OpenCL 3.0"};
    board.extensions = {board.name, "cl_arm_import_memory"};
    for (const api::ExtensionCode& number : row.codes) {
      if (number.works) continue;
      As(board, [&] {
        EXPECT_TRUE(Pass(number.place, number.last)) << std::hex << number.last;
        EXPECT_THAT(Report().lacks, ElementsAre(row.name)) << std::hex << number.last;
      });
    }
  }
}

TEST_F(Extensions, AFunctionThatIsLackingNamesItsExtension) {
  As("mali-g710", [&] {
    EXPECT_EQ(KCHECK_EXTENSION(clCreateSemaphoreWithPropertiesKHR)(context, nullptr, &code), nullptr);
    EXPECT_EQ(code, CL_INVALID_OPERATION);
    EXPECT_EQ(Extension<cl_int (*)(void*, void*, int)>("clReImportSemaphoreSyncFdKHR")(nullptr, nullptr, 0),
              CL_INVALID_OPERATION);
    // As the loader calls it.
    const cl_icd_dispatch* table = *reinterpret_cast<const cl_icd_dispatch**>(context);
    table->clCreateFromEGLImageKHR(context, nullptr, nullptr, 0, nullptr, &code);
    table->clCreateFromGLBuffer(context, 0, 1, &code);
    EXPECT_EQ(code, CL_INVALID_OPERATION);
    EXPECT_THAT(Report().lacks,
                ElementsAre("cl_khr_egl_image", "cl_khr_external_semaphore_sync_fd", "cl_khr_semaphore"));
  });
}

TEST_F(Extensions, OneThatTheBoardDoesNotListIsNotThere) {
  As("vivante-gc7000", [&] {
    for (const api::Extension& row : api::ExtensionTable()) {
      if (row.name == "cl_khr_gl_sharing") continue;
      for (const api::ExtensionFunction& function : row.functions)
        EXPECT_EQ(Extension<void*>(std::string(function.name).c_str()), nullptr) << function.name;
    }
    size_t size = 0;
    EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM, 0, nullptr, &size),
              CL_INVALID_VALUE);
    EXPECT_EQ(api::clSetPerfHintQCOM(context, api::kLowPerformance), CL_INVALID_OPERATION);
    clCreateCommandQueue(context, device, api::kRecordableQueue, &code);
    EXPECT_EQ(code, CL_INVALID_VALUE);
    EXPECT_THAT(Report().lacks, IsEmpty());
  });
}

TEST_F(Extensions, TheLanguagesThatAreLackingAreNamedToo) {
  const auto expect_lack = [&](const char* text, const char* options, const char* lack) {
    cl_kernel kernel = Kernel(text, {}, options);
    ASSERT_EQ(code, CL_SUCCESS);
    EXPECT_EQ(Launch(kernel, {1}), CL_INVALID_OPERATION);
    EXPECT_THAT(Report().lacks, ElementsAre(lack));
  };
  As("mali-g610", [&] { expect_lack("kernel void f() {}", "-cl-std=CLC++", "cl_ext_cxx_for_opencl"); });
  As("videocore4", [&] { expect_lack("kernel void f(counter32_t c) {}", "", "counter32_t"); });
  As("mali-t860", [&] {
    EXPECT_EQ(BuildCode("-cl-std=CLC++"), CL_INVALID_BUILD_OPTIONS);
    EXPECT_EQ(BuildCode("-Werror", "__attribute__((arm_thread_limit_hint(64))) kernel void f() {}"),
              CL_SUCCESS);
  });
}

TEST_F(Extensions, AMaliAnswersAsItsListing) {
  As("mali-g610-g13p0", [&] {
    EXPECT_EQ(Ask<cl_ulong>(CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM), 0b1111);
    EXPECT_EQ(Ask<cl_bitfield>(CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM), 0b10111);
    EXPECT_EQ(Ask<size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION), 1000);
    std::array<cl_name_version, 100> versions{};
    clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION, sizeof versions, versions.data(),
                      nullptr);
    std::map<std::string, cl_version> by_name;
    for (const cl_name_version& extension : versions) by_name[extension.name] = extension.version;
    EXPECT_EQ(by_name["cl_arm_scheduling_controls"], 0x4000);
    EXPECT_EQ(by_name["cl_khr_command_buffer"], 0x9000);
    EXPECT_EQ(by_name["cl_khr_integer_dot_product"], 0x800000);
    EXPECT_EQ(by_name["cl_khr_fp16"], 0x400000);
    const std::array<cl_queue_properties, 3> unbatched = {CL_QUEUE_KERNEL_BATCHING_ARM, CL_FALSE, 0};
    EXPECT_NE(clCreateCommandQueueWithProperties(context, device, unbatched.data(), &code), nullptr);
  });
}

TEST_F(Extensions, ImportedHostMemoryIsSharedWithoutAMap) {
  As("mali-t860", [&] {
    alignas(128) std::array<int, 32> host = {20};
    cl_mem buffer = KCHECK_EXTENSION(clImportMemoryARM)(context, CL_MEM_READ_WRITE, nullptr, host.data(),
                                                        sizeof host, &code);
    cl_kernel kernel = Kernel("kernel void f(global int* y) { *y += 1; }", {buffer});
    for (const int expected : {21, 43}) {
      ASSERT_EQ(Launch(kernel, {1}), CL_SUCCESS);
      clFinish(queue);
      EXPECT_EQ(host[0], expected);
      host[0] *= 2;
    }
    clReleaseMemObject(buffer);
    EXPECT_THAT(Report().findings, IsEmpty());
  });
}

TEST_F(Extensions, ArmsSharedMemoryIsOpenCls) {
  As("mali-g52", [&] {
    EXPECT_EQ(Ask<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES_ARM), CL_DEVICE_SVM_COARSE_GRAIN_BUFFER_ARM);
    auto* shared = static_cast<int*>(KCHECK_EXTENSION(clSVMAllocARM)(context, CL_MEM_READ_WRITE, 4, 0));
    cl_kernel kernel = Kernel("kernel void f(global int* y) { *y = 7; }", {});
    ASSERT_EQ(KCHECK_EXTENSION(clSetKernelArgSVMPointerARM)(kernel, 0, shared), CL_SUCCESS);
    Launch(kernel, {1});
    KCHECK_EXTENSION(clEnqueueSVMMapARM)(queue, CL_TRUE, CL_MAP_READ, shared, 4, 0, nullptr, nullptr);
    EXPECT_EQ(*shared, 7);
  });
}

TEST_F(Extensions, AnImageMadeToTheRequirementsIsTaken) {
  As("adreno-750", [&] {
    const cl_image_format format = {CL_RGBA, CL_HALF_FLOAT};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 65, 3};
    const auto required = [&]<typename Value>(cl_uint name, Value value) {
      code = KCHECK_EXTENSION(clGetImageRequirementsInfoEXT)(context, nullptr, 0, &format, &shape, name,
                                                             sizeof value, &value, nullptr);
      return value;
    };
    EXPECT_EQ(required(CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT, size_t{0}), 64 * 8);
    EXPECT_EQ(required(CL_IMAGE_REQUIREMENTS_SIZE_EXT, size_t{0}), 128 * 8 * 3);
    EXPECT_EQ(required(CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT, 0U), 16384);
    required(CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT, 0U);
    EXPECT_EQ(code, CL_INVALID_IMAGE_DESCRIPTOR);
    KCHECK_EXTENSION(clGetDeviceImageInfoQCOM)
    (device, 65, 3, &format, CL_IMAGE_ROW_PITCH, sizeof(size_t), &shape.image_row_pitch, nullptr);
    EXPECT_EQ(shape.image_row_pitch, 128 * 8);
    shape.buffer = clCreateBuffer(context, 0, size_t{128} * 8 * 3, nullptr, &code);
    EXPECT_NE(Image(format, shape), nullptr);
    EXPECT_EQ(api::clSetPerfHintQCOM(context, api::kLowPerformance), CL_SUCCESS);
    EXPECT_EQ(api::clSetPerfHintQCOM(context, 1), CL_INVALID_VALUE);
  });
}

TEST_F(Extensions, FloatAtomicsHaveTheCapabilitiesThatTheyClaim) {
  As("emulator", [&] {
    EXPECT_EQ(Ask<cl_bitfield>(0x4231), 0x60006);
    EXPECT_EQ(Ask<cl_bitfield>(0x4233), 0x70007);
    cl_mem sums = Buffer({0, 0, 0, 0, 0, 0, 0, 0});
    cl_kernel kernel = Kernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void f(global int* y) {
          atomic_fetch_add((global atomic_float*)y, 0.5f);
          atomic_fetch_max((global atomic_float*)y + 1, (float)get_global_id(0));
          atomic_fetch_add((global atomic_double*)y + 1, 0.5);
          atomic_fetch_add((global atomic_half*)(y + 4), 0.5h);
          atomic_fetch_min((global atomic_half*)(y + 5), -(half)get_global_id(0));
          atomic_store((global atomic_half*)(y + 6), atomic_load((global atomic_half*)(y + 7)) + 1.0h); })",
                              {sums}, "-cl-std=CL3.0");
    ASSERT_EQ(Launch(kernel, {3}), CL_SUCCESS);
    // 1.5f, 2.0f, 1.5, 1.5h, -2.0h and 1.0h.
    EXPECT_THAT(Read(sums), ElementsAre(0x3fc00000, 0x40000000, 0, 0x3ff80000, 0x3e00, 0xc000, 0x3c00, 0));
  });
}

}  // namespace
}  // namespace kcheck
