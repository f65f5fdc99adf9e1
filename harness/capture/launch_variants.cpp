#include "harness/capture/launch_variants.h"

#include "harness/running/prepare.h"

namespace kcheck::capture {

Variant VariantOfCaptured(Test test, std::deque<Test>& tests) {
  auto& source = std::get<SourceText>(test.subject);
  source.text = ReadTextFile(source.file);
  source.folder = source.file.parent_path();
  PlannedTest planned = std::move(Plan({{.tests = {std::move(test)}}}, {}).at(0));
  return MakeVariant(tests.emplace_back(std::move(planned.test)), planned.variants.at(0));
}

LaunchVariants::LaunchVariants(const Recording& recording, const std::vector<const RecordedLaunch*>& launches,
                               Likeness likeness) {
  Recording part{.folder = recording.folder};
  for (const RecordedLaunch* launch : launches) {
    RecordedLaunch& copy = part.launches.emplace_back(*launch);
    copy.repeat = false;
    if (likeness == Likeness::kSizes) copy.before.reset();
  }
  CaseFolder folder(part, folder_.path());
  folder.PreparePrograms(likeness != Likeness::kSizes);
  for (size_t i = 0; i < launches.size(); ++i) {
    Entry& entry = entries_.emplace_back(Entry{launches[i]});
    const auto make = [&] {
      Test test = TestOfLaunch(part.launches[i], folder, likeness).entry.test;
      entry.obstacle = test.unsupported;
      if (entry.obstacle.empty()) entry.variant = VariantOfCaptured(std::move(test), tests_);
    };
    Guarded(make, [&](const char* why) { entry.obstacle = why; });
  }
}

}  // namespace kcheck::capture
