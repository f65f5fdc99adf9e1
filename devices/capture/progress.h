// Which launches are under way, and which call failed first. An error often surfaces calls after its launch.
#pragma once

#include "devices/capture/driver.h"
#include "devices/capture/journal.h"

namespace kcheck::capture {

// Gives a launch its number in this process.
class WatchedLaunch {
 public:
  WatchedLaunch(const std::string& kernel, cl_command_queue queue);

  uint64_t number() const { return number_; }
  bool on_chosen_device() const { return on_chosen_device_; }
  // It counts as unfinished from Start until `event` completes. That is null where it was refused.
  void Start();
  void Until(cl_event event) const;

 private:
  uint64_t number_;
  uint64_t kernel_;
  bool on_chosen_device_;
  uint64_t* slot_ = nullptr;
};

// The program has waited for `queue`; with null, for some event.
void NoteWait(cl_command_queue queue);
// `why` is one of recording.h's.
void CountMissed(const char* why, const std::string& name);

// `fields` say what is known of the call. The unfinished launches are noted with it, as suspects.
void NoteFailure(const char* call, cl_int code, Json fields = Json::object());
// Notes `code` where it is an error, and gives it back.
cl_int Checked(const char* call, cl_int code);

}  // namespace kcheck::capture
