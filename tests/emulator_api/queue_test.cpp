// The order of commands.
#include <thread>

#include "tests/emulator_api/device.h"

namespace kcheck {
namespace {

using testing::ElementsAre;

class Queues : public OnDevice {
 protected:
  cl_event Fill(cl_command_queue into, cl_mem buffer, int value, cl_event after = nullptr) {
    cl_event done = nullptr;
    EXPECT_EQ(
        clEnqueueFillBuffer(into, buffer, &value, 4, 0, 4, after ? 1 : 0, after ? &after : nullptr, &done),
        CL_SUCCESS);
    return done;
  }

  static cl_int StatusOf(cl_event event) {
    cl_int status = 99;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status;
  }
};

TEST_F(Queues, AUserEventHoldsBackAllThatFollowsUntilAnotherThreadEndsIt) {
  cl_mem buffer = Buffer({0});
  cl_event gate = clCreateUserEvent(context, &code);
  Fill(queue, buffer, 1, gate);
  cl_event last = Fill(queue, buffer, 2);
  EXPECT_GT(StatusOf(last), CL_RUNNING);
  const std::jthread opener([&] { clSetUserEventStatus(gate, CL_COMPLETE); });
  EXPECT_THAT(Read(buffer), ElementsAre(2));
}

TEST_F(Queues, OutOfOrderOnlyABarrierHoldsOthersBack) {
  cl_command_queue loose =
      clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
  cl_mem buffer = Buffer({0});
  cl_event gate = clCreateUserEvent(context, &code);
  Fill(loose, buffer, 1, gate);
  EXPECT_EQ(StatusOf(Fill(loose, buffer, 2)), CL_COMPLETE);
  clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr);
  EXPECT_GT(StatusOf(Fill(loose, buffer, 3)), CL_RUNNING);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_THAT(Read(buffer), ElementsAre(3));
}

TEST_F(Queues, AFailureEndsWhatWaitsForItAndCallsBack) {
  cl_mem buffer = Buffer({5});
  cl_event gate = clCreateUserEvent(context, &code);
  cl_event done = Fill(queue, buffer, 1, gate);
  cl_int heard = 0;
  clSetEventCallback(
      done, CL_COMPLETE, [](cl_event, cl_int status, void* into) { *static_cast<cl_int*>(into) = status; },
      &heard);
  clSetUserEventStatus(gate, -1);
  EXPECT_LT(heard, 0);
  EXPECT_EQ(clWaitForEvents(1, &done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_THAT(Read(buffer), ElementsAre(5));
}

TEST_F(Queues, ALaunchKeepsTheArgumentsThatItWasGiven) {
  cl_mem first = Buffer({0}), second = Buffer({0});
  cl_kernel kernel = Kernel("kernel void f(global int* y) { *y = 4; }", {first});
  cl_event gate = clCreateUserEvent(context, &code);
  clEnqueueTask(queue, kernel, 1, &gate, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &second);
  clReleaseKernel(kernel);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_THAT(Read(first), ElementsAre(4));
  EXPECT_THAT(Read(second), ElementsAre(0));
}

}  // namespace
}  // namespace kcheck
