// Built programs, kept between runs. A verdict is never kept.
//
// pocl compiles again at launch, which a program binary does not cover, so it is given a folder of its own in
// here and keeps its builds there itself, under a hash of the preprocessed source, options, device and
// version.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "core/files.h"
#include "core/job.h"
#include "core/process.h"
#include "core/profile.h"

namespace kcheck {

class BuildCache {
 public:
  static constexpr int64_t kDefaultLimitBytes = int64_t{1} << 30;

  // $XDG_CACHE_HOME/kcheck, else ~/.cache/kcheck.
  static Path DefaultFolder();

  // What an offline compiler makes of a source with those options. A success is kept for the same `question`,
  // which names the compiler's build and whatever else decides its answer.
  static Finished RecallOrRun(const std::string& question, std::string_view source, std::string_view options,
                              const std::function<Finished()>& run);

  // Where the folder cannot be made, a temporary one serves for this run.
  explicit BuildCache(Path folder);

  Path ProgramsFolder() const { return folder_ / kProgramsFolder; }
  Path PoclFolder() const { return folder_ / "pocl"; }

  // Null where there is none, or it is damaged.
  Blob Find(const Job& job, const Profile& device) const;
  void Store(const Job& job, const Profile& device, const std::string& binary) const;

  // For a dump's repro.c, which holds no path of this machine.
  void NoteEmulator(const Path& folder) const;

  // pocl does not check its files, so a build that succeeds only without them shows that some are damaged.
  void SuspectDamage() const { suspect_ = true; }

  // Removes the builds that were used longest ago until the rest fit.
  void Trim(int64_t limit_bytes) const;
  // The same, unless that was done in the last few minutes: it has to visit every file.
  // A suspect cache is emptied.
  void TrimNowAndThen() const;

 private:
  static constexpr const char* kProgramsFolder = "programs";

  Path EntryPath(const Job& job, const Profile& device) const;

  std::optional<TemporaryFolder> substitute_;
  Path folder_;
  mutable std::atomic<bool> suspect_ = false;
};

}  // namespace kcheck
