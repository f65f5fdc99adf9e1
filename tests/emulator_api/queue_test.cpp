// The order of commands.
#include <bitset>
#include <future>
#include <random>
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
    cl_command_queue own = nullptr;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &own, nullptr);
    clFlush(own);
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
  clFinish(loose);
  EXPECT_THAT(Read(buffer), ElementsAre(3));
}

TEST_F(Queues, AFailureEndsWhatWaitsForItAndCallsBack) {
  cl_mem buffer = Buffer({5});
  cl_event gate = clCreateUserEvent(context, &code);
  cl_event done = Fill(queue, buffer, 1, gate);
  std::promise<cl_int> heard;
  clSetEventCallback(
      done, CL_COMPLETE,
      [](cl_event, cl_int status, void* into) {
        static_cast<std::promise<cl_int>*>(into)->set_value(status);
      },
      &heard);
  clSetUserEventStatus(gate, -1);
  EXPECT_LT(heard.get_future().get(), 0);
  EXPECT_EQ(clWaitForEvents(1, &done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_THAT(Read(buffer), ElementsAre(5));
}

TEST_F(Queues, ACommandIsQueuedUntilAFlush) {
  cl_event done = Fill(queue, Buffer({0}), 1);
  cl_int status = 99;
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  EXPECT_EQ(status, CL_QUEUED);
  EXPECT_EQ(StatusOf(done), CL_COMPLETE);
}

// The reference is the closure of what each command follows. Each command writes one of a few words.
TEST_F(Queues, ARaceIsFoundJustWhereNoChainOrdersTwoCommands) {
  constexpr size_t kCommands = 12;
  std::mt19937 random(7);
  int racing_runs = 0;
  for (int run = 0; run < 300; ++run) {
    const std::array queues = {
        clCreateCommandQueue(context, device, 0, &code),
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code)};
    std::vector<cl_mem> words(24);
    for (cl_mem& word : words) word = Buffer({0});
    using Commands = std::bitset<kCommands>;
    std::vector<Commands> through;  // Each command, with all that it follows.
    std::vector<cl_event> events;
    std::array<Commands, 2> all, barred;
    std::map<cl_mem, Commands> writers;
    Commands awaited;
    bool races = false;
    const auto before = Ask<cl_uint>(KC_DEVICE_FINDING_COUNT);
    for (size_t i = 0; i < kCommands; ++i) {
      const size_t on = random() % 2, need = random() % (i + 1);
      const bool is_barrier = random() % 4 == 0, has_need = need < i && random() % 2 == 0;
      Commands follows = awaited | (on == 0 || (is_barrier && !has_need) ? all[on] : barred[on]);
      if (has_need) follows |= through[need];
      if (is_barrier) {
        cl_event done = nullptr;
        clEnqueueBarrierWithWaitList(queues[on], has_need ? 1 : 0, has_need ? &events[need] : nullptr, &done);
        events.push_back(done);
      } else {
        cl_mem word = words[random() % words.size()];
        events.push_back(Fill(queues[on], word, 1, has_need ? events[need] : nullptr));
        races |= (writers[word] & ~follows).any();
        writers[word].set(i);
      }
      all[on] |= through.emplace_back(follows.set(i));
      if (is_barrier) barred[on] = follows;
      clFlush(queues[on]);
      if (const size_t wait = random() % (4 * kCommands); wait <= i) {
        clWaitForEvents(1, &events[wait]);
        awaited |= through[wait];
      }
    }
    ASSERT_EQ(Ask<cl_uint>(KC_DEVICE_FINDING_COUNT) > before, races) << "run " << run;
    racing_runs += races ? 1 : 0;
    for (cl_mem word : words) clReleaseMemObject(word);
    for (cl_event event : events) clReleaseEvent(event);
    for (cl_command_queue each : queues) clReleaseCommandQueue(each);
  }
  EXPECT_GT(racing_runs, 50);
  EXPECT_LT(racing_runs, 250);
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
