// What a board's driver refuses, by its version and its profile.
#include <array>

#include "tests/emulator_api/shipped/as_board.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Refusals : public AsBoard {
 protected:
  cl_program Compiled(const char* options = "") {
    cl_program program = Source("kernel void f(int count) {}");
    EXPECT_EQ(clCompileProgram(program, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr),
              CL_SUCCESS);
    return program;
  }

  cl_program Linked(cl_program object, const char* options) {
    return clLinkProgram(context, 0, nullptr, options, 1, &object, nullptr, nullptr, &code);
  }

  cl_uint FormatCount(cl_mem_flags flags) {
    cl_uint count = 0;
    code = clGetSupportedImageFormats(context, flags, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count);
    return count;
  }

  cl_int QueueCode(cl_queue_properties name, cl_queue_properties value) {
    const std::array<cl_queue_properties, 3> list = {name, value, 0};
    clCreateCommandQueueWithProperties(context, device, list.data(), &code);
    return code;
  }
};

TEST_F(Refusals, ABinaryMustBeBuiltWithGoodOptions) {
  As("mali-g610", [&] {
    cl_program program = Linked(Compiled(), "");
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    const std::vector<unsigned char> binary(size);
    const unsigned char* bytes = binary.data();
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
    cl_program loaded = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &code);
    KernelOf(loaded, {});
    EXPECT_EQ(code, CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT_EQ(clBuildProgram(loaded, 0, nullptr, "-no-such-option", nullptr, nullptr),
              CL_INVALID_BUILD_OPTIONS);
    EXPECT_EQ(clBuildProgram(loaded, 0, nullptr, "-DN=1 -cl-std=CL2.0", nullptr, nullptr), CL_SUCCESS);
    EXPECT_NE(KernelOf(loaded, {}), nullptr);
  });
}

TEST_F(Refusals, BuildsAndLinksEachTakeTheirOwnOptions) {
  As("mali-g610", [&] {
    EXPECT_EQ(BuildCode("-create-library"), CL_INVALID_BUILD_OPTIONS);
    EXPECT_EQ(BuildCode("-enable-link-options"), CL_INVALID_BUILD_OPTIONS);
    for (const char* options : {"-DX=1", "-cl-std=CL1.2", "-enable-link-options"}) {
      EXPECT_EQ(Linked(Compiled(), options), nullptr);
      EXPECT_EQ(code, CL_INVALID_LINKER_OPTIONS);
    }
    cl_program linked =
        Linked(Linked(Compiled(), "-create-library -enable-link-options"), "-cl-fast-relaxed-math");
    EXPECT_EQ(code, CL_SUCCESS);
    EXPECT_EQ(clBuildProgram(linked, 0, nullptr, "", nullptr, nullptr), CL_INVALID_OPERATION);
  });
}

TEST_F(Refusals, AVendorsOptionIsKnownOrMisspeltOrALack) {
  As("mali-g610", [&] {
    EXPECT_EQ(BuildCode("-cl-arm-non-uniform-work-group-size -fregister-allocation=32"), CL_SUCCESS);
    EXPECT_EQ(BuildCode("-cl-arm-non-uniform-workgroup-size"), CL_INVALID_BUILD_OPTIONS);
    EXPECT_EQ(BuildCode("-qcom-accelerate-16-bit"), CL_INVALID_BUILD_OPTIONS);
  });
  As("adreno-750", [&] {
    EXPECT_EQ(Launch(Kernel("kernel void f() {}", {}, "-qcom-accelerate-16-bit=true"), {1}), CL_SUCCESS);
    EXPECT_EQ(Launch(Kernel("kernel void f() {}", {}, "-qcom-unheard-of"), {1}), CL_INVALID_OPERATION);
    EXPECT_THAT(Report().lacks, ElementsAre("the build option -qcom-unheard-of"));
  });
}

TEST_F(Refusals, AnUndeclaredNameIsALackOnlyAsABuiltInOfAListedExtension) {
  const auto build = [&](const std::string& value) {
    const std::string source = "kernel void f(global int* y) { *y = " + value + "; }";
    const char* text = source.c_str();
    return clBuildProgram(clCreateProgramWithSource(context, 1, &text, nullptr, nullptr), 0, nullptr, "",
                          nullptr, nullptr);
  };
  As("powervr-g6230", [&] {
    EXPECT_EQ(build("img_width"), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_EQ(build("img_swap_x(1)"), CL_BUILD_PROGRAM_FAILURE);
  });
  As("adreno-750", [&] { EXPECT_EQ(build("qcom_offset"), CL_BUILD_PROGRAM_FAILURE); });
  As("mali-g52", [&] {
    EXPECT_EQ(build("ARM_OFFSET"), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_EQ(build("arm_dot((char4)1, (char4)1)"), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_EQ(Launch(Kernel("kernel void f() { arm_get_core_id(); }", {}), {1}), CL_INVALID_OPERATION);
    EXPECT_THAT(Report().lacks, ElementsAre("arm_get_core_id"));
  });
  As("mali-g52-g13p0", [&] { EXPECT_EQ(build("arm_dot((char4)1, (char4)1)"), CL_SUCCESS); });
}

TEST_F(Refusals, RoundedDivisionNeedsTheBoardToOfferIt) {
  const char* option = "-cl-fp32-correctly-rounded-divide-sqrt";
  As("mali-g610", [&] { EXPECT_EQ(BuildCode(option), CL_INVALID_BUILD_OPTIONS); });
  As(Profile{.name = "exact", .version = "OpenCL 1.2", .single_fp_config = 191},
     [&] { EXPECT_EQ(BuildCode(option), CL_SUCCESS); });
}

TEST_F(Refusals, ShippedBoardsAnswerWithTheirListingsFigures) {
  As("vivante-gc7000", [&] { EXPECT_EQ(Ask<cl_bitfield>(CL_DEVICE_SINGLE_FP_CONFIG), 14); });
  As("powervr-g6230", [&] { EXPECT_EQ(Ask<size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), 8192); });
  As("mali-g52", [&] {
    EXPECT_EQ(Ask<size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), 65536);
    EXPECT_EQ(Ask<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT), 64);
  });
}

TEST_F(Refusals, ArgumentsAreDescribedOnlyWithTheOption) {
  As("emulator", [&] {
    std::array<char, 8> name{};
    const auto ask = [&](cl_kernel kernel, cl_kernel_arg_info query = CL_KERNEL_ARG_NAME) {
      return clGetKernelArgInfo(kernel, 0, query, name.size(), name.data(), nullptr);
    };
    cl_kernel plain = Kernel("kernel void f(int count) {}", {});
    EXPECT_EQ(ask(plain), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    EXPECT_EQ(ask(plain, KC_ARGUMENT_INFO_ALWAYS + CL_KERNEL_ARG_NAME), CL_SUCCESS);
    EXPECT_STREQ(name.data(), "count");
    EXPECT_EQ(ask(KernelOf(Linked(Compiled("-cl-kernel-arg-info"), ""), {})), CL_SUCCESS);
  });
}

TEST_F(Refusals, AHostPointerUnderAnImageMustBeAligned) {
  As("mali-g610", [&] {
    alignas(512) static std::array<char, 2048> host;
    for (const size_t start : {16, 512}) {
      cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 64, 1};
      shape.buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 1024, &host[start], &code);
      Image({CL_RGBA, CL_FLOAT}, shape);
      EXPECT_EQ(code, start == 512 ? CL_SUCCESS : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    }
  });
}

TEST_F(Refusals, ABoardWithoutAListOfFormatsOffersOpenClsMinimum) {
  As("mali-g610", [&] {
    // Twelve types of R, RG and RGBA, BGRA and two of depth; and sRGBA to be read.
    EXPECT_EQ(FormatCount(CL_MEM_READ_WRITE), 39);
    EXPECT_EQ(FormatCount(CL_MEM_READ_ONLY), 40);
    EXPECT_EQ(FormatCount(CL_MEM_KERNEL_READ_AND_WRITE), 18);
    FormatCount(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    EXPECT_EQ(code, CL_INVALID_VALUE);
    const cl_image_format srgb = {CL_sRGBA, CL_UNORM_INT8};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
    clCreateImage(context, CL_MEM_WRITE_ONLY, &srgb, &shape, nullptr, &code);
    EXPECT_EQ(code, CL_IMAGE_FORMAT_NOT_SUPPORTED);
  });
  As("mali-t860", [&] { EXPECT_EQ(FormatCount(CL_MEM_KERNEL_READ_AND_WRITE), 0); });
}

TEST_F(Refusals, AnyOtherFormatIsARisk) {
  const auto findings = [&](cl_image_format format) {
    EXPECT_NE(Image(format, {CL_MEM_OBJECT_IMAGE2D, 4, 4}), nullptr);
    return Report().findings;
  };
  As("emulator", [&] { EXPECT_THAT(findings({CL_RGx, CL_FLOAT}), IsEmpty()); });
  As("mali-t860", [&] {
    for (const cl_channel_order order : {CL_R, CL_RG, CL_RGBA}) {
      for (const cl_channel_type type : {CL_HALF_FLOAT, CL_FLOAT, CL_UNSIGNED_INT32, CL_SNORM_INT8})
        EXPECT_THAT(findings({order, type}), IsEmpty());
    }
    const std::vector<Finding> found = findings({CL_RGx, CL_FLOAT});
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].status, Status::kRisk);
    EXPECT_EQ(found[0].summary, "the board may not have the image format RGx/FLOAT");
  });
}

TEST_F(Refusals, ALaterVersionsCallsAreNotThere) {
  const auto refused = [&] {
    std::vector<bool> calls;
    calls.push_back(clCreateCommandQueueWithProperties(context, device, nullptr, &code) == nullptr);
    calls.push_back(clCreateSamplerWithProperties(context, nullptr, &code) == nullptr);
    calls.push_back(clCloneKernel(Kernel("kernel void f() {}", {}), &code) == nullptr);
    calls.push_back(clCreateBufferWithProperties(context, nullptr, 0, 4, nullptr, &code) == nullptr);
    return calls;
  };
  As("mali-t860", [&] { EXPECT_THAT(refused(), ElementsAre(true, true, true, true)); });
  As("mali-g52", [&] { EXPECT_THAT(refused(), ElementsAre(false, false, true, true)); });
  As("mali-g610", [&] { EXPECT_THAT(refused(), ElementsAre(false, false, false, true)); });
  As("mali-g710", [&] { EXPECT_THAT(refused(), ElementsAre(false, false, false, false)); });
  As("videocore4", [&] {
    EXPECT_NE(KCHECK_EXTENSION(clCreateCommandQueueWithPropertiesKHR)(context, device, nullptr, &code),
              nullptr);
  });
}

TEST_F(Refusals, QueuesHaveOnlyTheBoardsProperties) {
  As("videocore4", [&] {
    EXPECT_EQ(Ask<cl_bitfield>(CL_DEVICE_QUEUE_PROPERTIES), CL_QUEUE_PROFILING_ENABLE);
    clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
    EXPECT_EQ(code, CL_INVALID_QUEUE_PROPERTIES);
  });
  As("mali-g610", [&] {
    EXPECT_EQ(QueueCode(CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR), CL_SUCCESS);
    EXPECT_EQ(QueueCode(CL_QUEUE_PRIORITY_KHR, 12345), CL_INVALID_VALUE);
    EXPECT_EQ(QueueCode(CL_QUEUE_THROTTLE_KHR, CL_QUEUE_THROTTLE_LOW_KHR), CL_INVALID_VALUE);
  });
}

TEST_F(Refusals, SharedMemoryIsAsFineAsTheBoards) {
  const auto allocate = [&](cl_svm_mem_flags flags) {
    return static_cast<int*>(clSVMAlloc(context, flags, 4, 0));
  };
  As("videocore6", [&] { EXPECT_EQ(allocate(0), nullptr); });
  As("mali-g610", [&] { EXPECT_EQ(allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER), nullptr); });
  As("adreno-750", [&] {
    EXPECT_EQ(Ask<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES), 11);
    // MNN asks for atomics wherever the board has them, and uses none.
    int* shared = allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    ASSERT_NE(shared, nullptr);
    *shared = 4;
    cl_kernel kernel = Kernel("kernel void f(global int* y) { *y += 1; }", {});
    clSetKernelArgSVMPointer(kernel, 0, shared);
    Launch(kernel, {1});
    clFinish(queue);
    EXPECT_EQ(*shared, 5);
    EXPECT_THAT(Report().findings, IsEmpty());
  });
}

TEST_F(Refusals, ABoardThatSaysSoHasNoRaggedGroups) {
  const auto launch = [&] { return Launch(Kernel("kernel void f() {}", {}, "-cl-std=CL3.0"), {10}, {4}); };
  As("videocore6", [&] { EXPECT_EQ(launch(), CL_INVALID_WORK_GROUP_SIZE); });
  As("mali-g710", [&] { EXPECT_EQ(launch(), CL_SUCCESS); });
}

TEST_F(Refusals, ThePreferredMultipleIsTheProfilesOrASubGroup) {
  for (const auto& board : {std::pair<std::string, size_t>{"mali-t860", 4}, {"mali-g610", 16}}) {
    As(board.first, [&] {
      size_t multiple = 0;
      clGetKernelWorkGroupInfo(Kernel("kernel void f() {}", {}), device,
                               CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof multiple, &multiple,
                               nullptr);
      EXPECT_EQ(multiple, board.second);
    });
  }
}

TEST_F(Refusals, AMaliPrintsOnlyToItsCallback) {
  As("mali-g610", [&] {
    constexpr const char* kPrinting = "kernel void f() { printf(\"seen\"); }";
    testing::internal::CaptureStdout();
    Launch(Kernel(kPrinting, {}), {1});
    clFinish(queue);
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "");

    const auto print = +[](const char* text, size_t size, size_t /*complete*/, void* user) {
      static_cast<std::string*>(user)->append(text, size);
    };
    const std::array<cl_context_properties, 3> list = {CL_PRINTF_CALLBACK_ARM,
                                                       reinterpret_cast<cl_context_properties>(print), 0};
    std::string printed;
    context = clCreateContext(
        list.data(), 1, &device, [](const char*, const void*, size_t, void*) {}, &printed, &code);
    queue = clCreateCommandQueue(context, device, 0, &code);
    Launch(Kernel(kPrinting, {}), {1});
    clFinish(queue);
    EXPECT_EQ(printed, "seen");
  });
}

}  // namespace
}  // namespace kcheck
