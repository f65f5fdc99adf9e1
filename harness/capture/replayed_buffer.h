// Turns what a launch did to one buffer into its role, and into what a replay may leave there.
#pragma once

#include <optional>
#include <string>

#include "core/job.h"
#include "harness/capture/signatures.h"

namespace kcheck::capture {

struct ObservedBuffer {
  Layout layout;
  bool has_known_layout = true;
  bool may_read = true;
  bool may_write = true;
  bool depends_on_order = false;  // The order of work-items decides its values, so any are accepted.
  bool normalized = false;        // An image whose integers are rounded from floats.
  Blob before;
  Blob after;  // Null where the launch did not finish.
};

struct ReplayedBuffer {
  Role role = Role::kIn;
  Tensor before;
  std::optional<Tensor> after;  // For an output.
  Accepted range;               // Where the usual bound round `after` would not do.
  std::string caveat;           // What `range` leaves unchecked.
};

// What follows the last whole struct must stay as it was recorded.
ReplayedBuffer PlanReplay(const ObservedBuffer& buffer, const std::string& options);

// The usual bound, as a range.
Accepted UsualRange(const Tensor& expected, const std::string& options);

// For a buffer whose type nobody can tell: whether all the words that changed are floats of everyday size.
bool LooksLikeFloats(const std::string& before, const std::string& after);

}  // namespace kcheck::capture
