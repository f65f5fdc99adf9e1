// Finds which of a board's traits make a job's numbers wrong, by emulating the board without them.
#pragma once

#include <functional>

#include "core/job.h"
#include "core/outcome.h"
#include "core/profile.h"
#include "core/trait.h"

namespace kcheck {

// Runs a job on the emulator as that board.
using BoardRunner = std::function<Outcome(const Profile&, const Job&)>;

// The widths that GPUs have.
inline constexpr auto kUsualSubGroupWidths = std::to_array<int64_t>({32, 64, 16, 128, 8, 4});

Profile WithSubGroupWidth(Profile board, int64_t width);
Profile WithDenormals(const Profile& board);

struct TraitBlame {
  // "flushes denormals to zero". Without all that it names the job is right, and none of them is spare.
  std::string what;
  std::optional<FindingSite> site;  // The first operation that the first of them touched.
};
// `wrong` is the job's outcome on the board. Nothing where no set of traits is to blame.
std::optional<TraitBlame> BlameTraits(const Profile& board, const Job& job, const Outcome& wrong,
                                      const BoardRunner& run,
                                      const std::function<bool(const Outcome&)>& is_right);

}  // namespace kcheck
