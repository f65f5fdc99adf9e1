#include "harness/targets/target.h"

#include <fmt/core.h>

#include "core/digest.h"
#include "core/profile_json.h"

namespace kcheck {

std::string Target::Driver() const {
  const Profile& runs = machine();
  return fmt::format("{}, {}{}", runs.name,
                     runs.driver_version.starts_with(runs.platform) ? "" : runs.platform + " ",
                     runs.driver_version);
}

std::string Target::Identity() const {
  Profile steady = machine();
  // pocl's memory sizes, and the image sizes that it derives, follow what is free at the moment.
  for (const auto& query : kNumberQueries) {
    if (query.key.ends_with("_size") && query.key != "max_work_group_size" && query.key != "local_mem_size")
      steady.*query.field = {};
    if (query.key.starts_with("image") && query.key != "image_support") steady.*query.field = {};
  }
  return Digest().Add(ProfileToJson(steady)).Hex();
}

Outcome Target::Run(const Job& job, const RunOptions& options, Sessions& sessions) const {
  return sessions.Run(*device_, job, options);
}

Verdict Target::Judge(const Job& job, const Outcome& outcome, const Experiment& experiment) const {
  return kcheck::Judge(job, outcome, machine(), experiment);
}

RemoteRun Target::RunProgram(const Test& /*test*/, const Command& /*command*/,
                             const capture::RecorderSettings& /*recorder*/) const {
  return {Verdict{.status = Status::kSkip,
                  .message = "a whole program cannot run here; `kcheck capture` makes tests of its kernels"}};
}

}  // namespace kcheck
