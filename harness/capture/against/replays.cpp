#include "harness/capture/against/replays.h"

#include <algorithm>

#include "core/error.h"
#include "harness/capture/launch_variants.h"

namespace kcheck::capture {

Job Replay::ToJob() const {
  return {.source = program->job.source,
          .options = program->job.options,
          .buffers = buffers,
          .launches = {launch},
          .timeout = program->job.timeout};
}

Replays::Replays(const Recording& recording, const Profile& device)
    : programs_{.folder = recording.folder}, folder_(programs_, files_.path()) {
  std::set<std::string> seen;
  for (const auto& [key, launch] : recording.traced) {
    if (seen.insert(launch.program).second) programs_.launches.push_back(launch);
  }
  folder_.PreparePrograms(true, &device);
}

Replay Replays::Make(const RecordedLaunch& launch) {
  RecordedLaunch without_data = launch;
  without_data.before = RecordedContents();
  CapturedTest captured = TestOfLaunch(without_data, folder_, Likeness::kArguments);
  Test& test = captured.entry.test;
  if (!test.unsupported.empty()) return {test.unsupported};
  if (!variants_.contains(launch.program))
    variants_.emplace(launch.program, VariantOfCaptured(std::move(test), tests_));
  return {"", &variants_.at(launch.program), std::move(captured.launch), std::move(captured.buffers),
          std::move(captured.uses)};
}

const Replay& Replays::Of(const RecordedLaunch& launch) {
  const auto [entry, is_new] = replays_.try_emplace(launch.key);
  if (is_new)
    entry->second = Guarded([&] { return Make(launch); }, [](const char* why) { return Replay{why}; });
  return entry->second;
}

bool Replays::HasSameParameters(const RecordedLaunch& launch, const Profile& one,
                                const Profile& other) const {
  const CapturedProgram& program = folder_.ProgramOf(launch.program);
  const auto parameters = [&](const Profile& board) -> std::optional<std::vector<ParameterUse>> {
    const auto signatures = CompiledSignatures(folder_.path() / program.source, program.options, &board);
    if (!signatures || !signatures->contains(launch.kernel)) return std::nullopt;
    return signatures->at(launch.kernel).parameters;
  };
  const auto fields = [](const ParameterUse& parameter) {
    return parameter.layout.value_or(Layout()).fields;
  };
  const auto ours = parameters(one), theirs = parameters(other);
  return ours && theirs && std::ranges::equal(*ours, *theirs, {}, fields, fields);
}

}  // namespace kcheck::capture
