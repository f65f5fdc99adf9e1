// A copy of a launch's memory, read through the program's own queue so that it sees what the kernel sees.
#pragma once

#include "devices/capture/launch_plan.h"

namespace kcheck::capture {

class Snapshot {
 public:
  // Queues the reads, behind `waits`.
  Snapshot(cl_command_queue queue, const std::vector<Region>& regions, cl_uint wait_count,
           const cl_event* waits);
  // The same into `room`, whose strings only grow, and with no limit on the size.
  Snapshot(cl_command_queue queue, const std::vector<Region>& regions, cl_uint wait_count,
           const cl_event* waits, std::vector<std::string> room);
  // Waits, since the driver writes into this object.
  ~Snapshot();
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  bool Ready() const;
  // An event that ends after `launch` and the reads. Null where the driver refuses.
  cl_event MarkerBehind(cl_command_queue queue, cl_event launch) const;
  // Waits, stores the contents, and notes them as `event` of launch `number`.
  void Store(const char* event, uint64_t number);
  // Waits, and gives up the contents.
  cl_int MoveTo(std::vector<std::string>& contents);

 private:
  void ReadAll(cl_command_queue queue, const std::vector<Region>& regions, cl_uint wait_count,
               const cl_event* waits);
  void Read(cl_command_queue queue, const MemoryView& view, char* into, cl_uint wait_count,
            const cl_event* waits);
  void Await();

  std::vector<std::string> contents_;
  std::vector<cl_event> reads_;
  bool too_large_ = false;
  cl_int code_ = CL_SUCCESS;
};

// Stores each region's bytes, as far as the limit allows, and notes them as `event` of launch `number`.
void NoteContents(const char* event, uint64_t number, cl_int code, const std::vector<std::string>& contents);

bool HasEnded(cl_event event);
// Waits for it. An error is the event's own where it has one.
cl_int AwaitEvent(cl_event event);

}  // namespace kcheck::capture
