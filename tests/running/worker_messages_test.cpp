// Whatever a damaged worker sends is either understood or refused.
#include <gmock/gmock.h>

#include <random>

#include "devices/worker/frames.h"
#include "devices/worker_replies.h"

namespace kcheck {
namespace {

Job OneOutputJob() {
  return {.buffers = {{"y", Role::kOut, {ElementType::kInt, {2}}}},
          .launches = {{.args = {BufferArgument(0)}}},
          .rounds = {{}}};
}

std::string SoundReply() {
  std::string stream;
  const auto write = [&](std::string_view bytes) { stream += bytes; };
  const nlohmann::json step = {{"phase", 3},    {"call", "c"}, {"code", 0}, {"launch", 0},
                               {"argument", 0}, {"buffer", 0}, {"round", 0}};
  WriteFrame(write, {{"is", "built"}, {"log", "note \xff"}, {"kernels", nlohmann::json::array()}});
  WriteFrame(write, {{"is", "alive"}, {"step", step}});
  WriteFrame(write, {{"is", "done"}, {"step", step}, {"faults", {{0, 0, 0, 0, 0, 0, 0, 1, 1}}}},
             {"12345678", ""});
  return stream;
}

Outcome OutcomeIn(std::string_view stream) {
  WorkerReply reply;
  ReadReply(
      [&](char* into, size_t size) {
        if (size > stream.size()) throw BrokenStream("cut short");
        stream.remove_prefix(stream.copy(into, size));
      },
      OneOutputJob(), reply);
  return reply.outcome;
}

TEST(WorkerMessages, ASoundReplyIsRead) {
  const Outcome outcome = OutcomeIn(SoundReply());
  ASSERT_EQ(outcome.faults.size(), 1U);
  EXPECT_EQ(outcome.faults[0].worst, 1);
  EXPECT_EQ(*outcome.outputs[0], "12345678");
}

TEST(WorkerMessages, ADamagedReplyNeverPointsOutsideTheJob) {
  std::mt19937 random(3);
  const std::string sound = SoundReply();
  int refused = 0;
  for (int turn = 0; turn < 4000; ++turn) {
    std::string stream = sound;
    stream[random() % stream.size()] = static_cast<char>(turn % 2 == 0 ? random() : '0' + random() % 10);
    try {
      const Outcome outcome = OutcomeIn(stream);
      ASSERT_TRUE(outcome.launch <= 0 && outcome.buffer <= 0 && outcome.round == 0 && outcome.argument <= 0);
      for (const BufferFault& fault : outcome.faults) ASSERT_TRUE(fault.buffer == 0 && fault.worst < 2);
    } catch (const BrokenStream&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace kcheck
