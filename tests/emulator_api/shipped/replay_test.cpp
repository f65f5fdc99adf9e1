// Command buffers and Qualcomm's recordings.
#include <array>

#include "devices/emulator/api/qualcomm.h"
#include "tests/emulator_api/shipped/as_board.h"

namespace kcheck {
namespace {

namespace api = emulator::api;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kAppendDigit =
    "kernel void f(global int* y, int digit) { y[get_global_id(0)] = y[get_global_id(0)] * 10 + digit; }";
constexpr cl_int kInvalidSyncPoints = -1139, kIncompatibleQueue = -1140;
constexpr cl_properties kFlags = 0x1293, kSimultaneousUse = 1;
using Points = std::vector<cl_uint>;

// As version 0.9.0 has the functions.
class Replays : public AsBoard {
 protected:
  template <typename... Arguments>
  cl_int Call(const char* name, Arguments... arguments) {
    return Extension<cl_int (*)(Arguments...)>(name)(arguments...);
  }

  void Begin(cl_properties flags = 0) {
    const std::array<cl_properties, 3> properties = {kFlags, flags, 0};
    commands = Extension<void* (*)(cl_uint, cl_command_queue*, const cl_properties*, cl_int*)>(
        "clCreateCommandBufferKHR")(1, &queue, properties.data(), &code);
  }

  // Gives its sync point.
  template <typename... Operands>
  cl_uint Add(const char* name, const Points& waits, Operands... operands) {
    cl_uint point = 0;
    code = Call(name, commands, nullptr, operands..., static_cast<cl_uint>(waits.size()),
                waits.empty() ? nullptr : waits.data(), &point, nullptr);
    return point;
  }

  cl_uint AddLaunch(cl_kernel kernel, int digit, const Points& waits = {}, size_t global = 1) {
    clSetKernelArg(kernel, 1, sizeof digit, &digit);
    return Add("clCommandNDRangeKernelKHR", waits, nullptr, kernel, 1U, nullptr, &global, nullptr);
  }

  cl_int Finalize() { return Call("clFinalizeCommandBufferKHR", commands); }
  cl_int Enqueue(cl_event* event = nullptr, cl_event gate = nullptr) {
    return Call("clEnqueueCommandBufferKHR", 0U, nullptr, commands, gate ? 1U : 0U, gate ? &gate : nullptr,
                event);
  }

  cl_int RecordLaunch(cl_command_queue recordable, cl_kernel kernel, int digit, size_t global) {
    clSetKernelArg(kernel, 1, sizeof digit, &digit);
    return clEnqueueNDRangeKernel(recordable, kernel, 1, nullptr, &global, nullptr, 0, nullptr, nullptr);
  }

  cl_int EnqueueRecording(api::RecordingHandle* recording,
                          const std::vector<api::ArgumentUpdate>& arguments = {},
                          const std::vector<api::OffsetUpdate>& offsets = {},
                          const std::vector<api::SizeUpdate>& globals = {},
                          const std::vector<api::SizeUpdate>& locals = {}) {
    return api::clEnqueueRecordingQCOM(queue, recording, arguments.size(), arguments.data(), offsets.size(),
                                       offsets.data(), globals.size(), globals.data(), locals.size(),
                                       locals.data(), 0, nullptr, nullptr);
  }

  void* commands = nullptr;
};

TEST_F(Replays, ACommandBufferRunsOnlyWhenEnqueuedAndAsItWasRecorded) {
  As("mali-g710", [&] {
    cl_mem y = Buffer({0, 0}), source = Buffer({0});
    cl_kernel kernel = Kernel(kAppendDigit, {y});
    Begin();
    int pattern = 9;
    Add("clCommandFillBufferKHR", {}, source, &pattern, sizeof pattern, size_t{0}, sizeof pattern);
    pattern = 0;
    Add("clCommandCopyBufferKHR", {}, source, y, size_t{0}, sizeof(int), sizeof(int));
    AddLaunch(kernel, 1);
    AddLaunch(kernel, 2, {}, 2);
    clReleaseKernel(kernel);
    clReleaseMemObject(source);
    ASSERT_EQ(Finalize(), CL_SUCCESS);
    EXPECT_THAT(Read(y), ElementsAre(0, 0));
    cl_event event = nullptr;
    ASSERT_EQ(Enqueue(&event), CL_SUCCESS);
    EXPECT_THAT(Read(y), ElementsAre(12, 92));
    ASSERT_EQ(Enqueue(), CL_SUCCESS);
    EXPECT_EQ(Call("clReleaseCommandBufferKHR", commands), CL_SUCCESS);
    EXPECT_THAT(Read(y), ElementsAre(1212, 92));
    cl_command_type type = 0;
    clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
    EXPECT_EQ(type, 0x12A8);
    EXPECT_THAT(Report().findings, IsEmpty());
  });
}

TEST_F(Replays, ACommandIsRefusedWhenItIsRecorded) {
  As("mali-g710", [&] {
    cl_mem y = Buffer({0});
    cl_kernel kernel = Kernel(kAppendDigit, {y});
    const size_t wide = 2048;
    Begin();
    Add("clCommandNDRangeKernelKHR", {}, nullptr, kernel, 1U, nullptr, &wide, nullptr);
    EXPECT_EQ(code, CL_INVALID_KERNEL_ARGS);
    AddLaunch(kernel, 1, {5});
    EXPECT_EQ(code, kInvalidSyncPoints);
    Add("clCommandNDRangeKernelKHR", {}, nullptr, kernel, 1U, nullptr, &wide, &wide);
    EXPECT_EQ(code, CL_INVALID_WORK_GROUP_SIZE);
    Add("clCommandCopyBufferKHR", {}, Buffer({1, 2}), y, size_t{0}, size_t{0}, size_t{8});
    EXPECT_EQ(code, CL_INVALID_VALUE);
    EXPECT_EQ(Enqueue(), CL_INVALID_OPERATION);
    Finalize();
    AddLaunch(kernel, 1);
    EXPECT_EQ(code, CL_INVALID_OPERATION);
    cl_command_queue other = clCreateCommandQueue(context, device, 0, &code);
    EXPECT_EQ(Call("clEnqueueCommandBufferKHR", 1U, &other, commands, 0U, nullptr, nullptr),
              kIncompatibleQueue);
    EXPECT_EQ(Enqueue(), CL_SUCCESS);
    EXPECT_THAT(Read(y), ElementsAre(0));
  });
}

TEST_F(Replays, APendingCommandBufferNeedsTheFlagToBeEnqueuedAgain) {
  for (const cl_properties flags : {cl_properties{0}, kSimultaneousUse}) {
    As("mali-g710", [&] {
      cl_mem y = Buffer({0});
      Begin(flags);
      AddLaunch(Kernel(kAppendDigit, {y}), 1);
      Finalize();
      cl_event gate = clCreateUserEvent(context, &code);
      ASSERT_EQ(Enqueue(nullptr, gate), CL_SUCCESS);
      EXPECT_EQ(Enqueue(), flags != 0 ? CL_SUCCESS : CL_INVALID_OPERATION);
      clSetUserEventStatus(gate, CL_COMPLETE);
      EXPECT_THAT(Read(y), ElementsAre(flags != 0 ? 11 : 1));
    });
  }
}

TEST_F(Replays, OutOfOrderOnlySyncPointsAndBarriersOrderTheCommands) {
  enum class Order { kNone, kSyncPoint, kBarrier, kBarrierOnAnother };
  for (const Order order : {Order::kNone, Order::kSyncPoint, Order::kBarrier, Order::kBarrierOnAnother}) {
    As("mali-g710", [&] {
      queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
      cl_kernel kernel = Kernel(kAppendDigit, {Buffer({0})});
      Begin();
      const cl_uint another = AddLaunch(Kernel(kAppendDigit, {Buffer({0})}), 1), first = AddLaunch(kernel, 1);
      if (order == Order::kBarrier) Add("clCommandBarrierWithWaitListKHR", {});
      if (order == Order::kBarrierOnAnother) Add("clCommandBarrierWithWaitListKHR", {another});
      AddLaunch(kernel, 2, order == Order::kSyncPoint ? Points{first} : Points());
      Finalize();
      cl_event event = nullptr;
      ASSERT_EQ(Enqueue(&event), CL_SUCCESS);
      clWaitForEvents(1, &event);
      std::vector<Cause> causes;
      for (const Finding& finding : Report().findings) causes.push_back(finding.cause);
      const bool races = order == Order::kNone || order == Order::kBarrierOnAnother;
      EXPECT_EQ(causes, std::vector<Cause>(races ? 1 : 0, Cause::kCommandRace)) << static_cast<int>(order);
    });
  }
}

TEST_F(Replays, ACommandBufferDoesNotHoldItsKernelsArguments) {
  As("mali-g710", [&] {
    cl_mem y = Buffer({0});
    Begin();
    AddLaunch(Kernel(kAppendDigit, {y}), 1);
    Finalize();
    clReleaseMemObject(y);
    EXPECT_NE(Enqueue(), CL_SUCCESS);
    const std::vector<Finding> findings = Report().findings;
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].cause, Cause::kUseAfterRelease);
  });
}

TEST_F(Replays, LaterVersionsTakePropertiesInEveryCommand) {
  Profile board = Shipped("mali-g710");
  board.extension_versions["cl_khr_command_buffer"] = "0.9.5";
  As(board, [&] {
    cl_mem y = Buffer({0});
    Begin();
    Add("clCommandCopyBufferKHR", {}, nullptr, Buffer({4, 5}), y, sizeof(int), size_t{0}, sizeof(int));
    Finalize();
    Enqueue();
    EXPECT_THAT(Read(y), ElementsAre(5));
    EXPECT_NE(Extension<void*>("clCommandSVMMemcpyKHR"), nullptr);
  });
  As("mali-g710", [&] { EXPECT_EQ(Extension<void*>("clCommandSVMMemcpyKHR"), nullptr); });
}

TEST_F(Replays, ARecordingRunsOnlyWhenEnqueuedAndKeepsItsChanges) {
  As("adreno-650", [&] {
    cl_mem y = Buffer({0, 0, 0});
    cl_kernel kernel = Kernel(kAppendDigit, {y});
    cl_command_queue recordable = clCreateCommandQueue(context, device, api::kRecordableQueue, &code);
    api::RecordingHandle* recording = api::clNewRecordingQCOM(recordable, &code);
    ASSERT_EQ(RecordLaunch(recordable, kernel, 1, 1), CL_SUCCESS);
    ASSERT_EQ(RecordLaunch(recordable, kernel, 2, 1), CL_SUCCESS);
    ASSERT_EQ(api::clEndRecordingQCOM(recording), CL_SUCCESS);
    clReleaseCommandQueue(recordable);
    EXPECT_THAT(Read(y), ElementsAre(0, 0, 0));
    ASSERT_EQ(EnqueueRecording(recording), CL_SUCCESS);
    EXPECT_THAT(Read(y), ElementsAre(12, 0, 0));
    const int seven = 7;
    const size_t two = 2;
    ASSERT_EQ(
        EnqueueRecording(recording, {{1, 1, sizeof seven, &seven}}, {{1, {1}}}, {{1, &two}}, {{1, &two}}),
        CL_SUCCESS);
    EXPECT_THAT(Read(y), ElementsAre(121, 7, 7));
    ASSERT_EQ(EnqueueRecording(recording), CL_SUCCESS);
    EXPECT_THAT(Read(y), ElementsAre(1211, 77, 77));
    EXPECT_EQ(api::clReleaseRecordingQCOM(recording), CL_SUCCESS);
    EXPECT_THAT(Report().findings, IsEmpty());
  });
}

TEST_F(Replays, ARefusedRecordingRunsNothing) {
  As("adreno-750", [&] {
    cl_mem y = Buffer({0});
    cl_kernel kernel = Kernel(kAppendDigit, {y});
    api::clNewRecordingQCOM(queue, &code);
    EXPECT_EQ(code, CL_INVALID_COMMAND_QUEUE);
    cl_command_queue recordable = clCreateCommandQueue(context, device, api::kRecordableQueue, &code);
    EXPECT_EQ(RecordLaunch(recordable, kernel, 1, 1), CL_INVALID_OPERATION);
    api::RecordingHandle* recording = api::clNewRecordingQCOM(recordable, &code);
    RecordLaunch(recordable, kernel, 1, 1);
    RecordLaunch(recordable, kernel, 2, 1);
    EXPECT_EQ(EnqueueRecording(recording), CL_INVALID_OPERATION);
    api::clEndRecordingQCOM(recording);
    const size_t wide = 2048;
    EXPECT_EQ(EnqueueRecording(recording, {}, {}, {{2, &wide}}), CL_INVALID_VALUE);
    EXPECT_EQ(EnqueueRecording(recording, {{1, 1, sizeof wide, &wide}}), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(EnqueueRecording(recording, {}, {}, {}, {{1, &wide}}), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_THAT(Read(y), ElementsAre(0));
    EXPECT_THAT(Report().lacks, IsEmpty());
    EXPECT_EQ(clEnqueueCopyBuffer(recordable, Buffer({1}), y, 0, 0, 4, 0, nullptr, nullptr),
              CL_INVALID_OPERATION);
    EXPECT_THAT(Report().lacks, ElementsAre("commands other than launches on a recordable queue"));
  });
}

}  // namespace
}  // namespace kcheck
