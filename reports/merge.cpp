// Merges runs and shards so that no result is lost or doubled.
#include "reports/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "core/error.h"
#include "core/kept_files.h"
#include "core/text.h"
#include "reports/baseline.h"
#include "reports/journal.h"
#include "reports/old_dumps.h"
#include "reports/results_file.h"
#include "reports/summary.h"

namespace kcheck {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostShardsNamed = 12;

// A run that was killed has its results in the journal alone.
Run ReadRunFolder(const Path& folder) {
  const Path results = folder / "results.json";
  const Path journal = folder / "results.jsonl";
  std::error_code ignored;
  const bool has_results = fs::exists(results, ignored);
  const bool has_journal = fs::exists(journal, ignored);
  if (!has_results && !has_journal) {
    throw InputError({folder.string()}, "no results.json here; name folders that 'kcheck run --out' wrote");
  }
  Run run = has_results ? ReadResults(results) : Run{};
  if (!run.complete && !run.only_left_out && has_journal) {
    std::vector<Result> logged = LatestIn(ReadJournal(journal), run.journal_start);
    if (logged.size() > run.results.size()) run.results = std::move(logged);
  }
  return run;
}

// Of two records of one variant, the one that says more is kept, so a pass never hides a failure.
int WeightOf(const Result& result) {
  const Verdict& verdict = result.verdict;
  if (verdict.failed()) return verdict.status == Status::kFlaky ? 7 : 6;
  if (verdict.status == Status::kRisk) return 5;
  if (result.kernel_seconds) return result.pace() == Pace::kSlower ? 4 : 3;
  return verdict.succeeded() ? 2 : verdict.status == Status::kError ? 1 : 0;
}

// One program may meet other faults from run to run.
void TakeFaults(const Result& other, Result& kept) {
  Verdict& verdict = kept.verdict;
  const std::optional<OwnFailure> own = OwnFailureOf(verdict), others = OwnFailureOf(other.verdict);
  bool has_news = !own && others && other.standing != Standing::kKnown;
  for (const Finding& finding : other.verdict.findings)
    has_news |= AddFinding(finding, verdict.findings).is_new && finding.fails() && !finding.known;
  if (std::ranges::any_of(verdict.findings, &Finding::fails)) verdict.also = own ? own : others;
  if (has_news) kept.standing = Standing::kPlain;
}

// A tree of 100,000 keys misses the processor's cache at every level.
struct VariantKeyHash {
  size_t operator()(const VariantKey& key) const {
    std::string text = key.device + key.case_file + key.test;
    for (const auto& knob : key.knobs) text += " " + ToString(knob.second);
    return HashNumber(text);
  }
};

class RunMerger {
 public:
  void Add(const Path& folder) {
    Run run = ReadRunFolder(folder);
    has_left_out_ |= run.only_left_out;
    if (!run.complete && !run.only_left_out) {
      Incomplete(fmt::format("the run in {} is incomplete", folder.string()));
    } else if (run.shards > 1 && std::ssize(run.results) < run.planned) {
      Incomplete(fmt::format("the shard in {} lacks {}", folder.string(),
                             Counted(run.planned - std::ssize(run.results), "result")));
    }
    for (const std::string& note : run.notes) {
      if (!IsAboutOldDumps(note)) Note(note);
    }
    Shards& shards = shards_[{run.plan, run.shards}];
    if (shards.example.empty()) shards.example = folder;
    const auto [earlier, is_new] = shards.folders.try_emplace(run.shard, folder);
    if (!is_new && run.shards > 1) {
      Note(fmt::format("shard {}/{} is doubled: it is in both {} and {}", run.shard, run.shards,
                       earlier->second.string(), folder.string()));
    }
    for (Result& result : run.results) {
      // Until they are carried, dumps go by their whole paths.
      for (std::string* dump : DumpsOf(result)) {
        const std::optional<Path> path = DumpFolder(*dump, folder);
        lost_dumps_ += !dump->empty() && !path ? 1 : 0;
        *dump = path.value_or("");
      }
      Add(std::move(result));
    }
  }

  Run Finish(const Path& out) {
    for (const auto& [plan, shards] : shards_) NoteMissing(plan.second, shards);
    if (doubled_ > 0) {
      Note(fmt::format("{} came more than once; each counts once, and a failure outweighs a pass",
                       Counted(doubled_, "result")));
    }
    CarryDumps(out);
    merged_.only_left_out = merged_.complete && has_left_out_;
    merged_.complete &= !has_left_out_;
    return std::move(merged_);
  }

 private:
  struct Shards {
    Path example;
    std::map<int, Path> folders;
  };

  void Note(const std::string& note) {
    if (notes_.insert(note).second) merged_.notes.push_back(note);
  }

  void Incomplete(const std::string& note) {
    merged_.complete = false;
    Note(note);
  }

  void NoteMissing(int count, const Shards& shards) {
    std::vector<std::string> missing;
    for (int64_t shard = 1; shard <= count && missing.size() < kMostShardsNamed; ++shard) {
      if (!shards.folders.contains(shard)) missing.push_back(fmt::format("{}/{}", shard, count));
    }
    if (missing.empty()) return;
    const int64_t others = count - std::ssize(shards.folders) - std::ssize(missing);
    Incomplete(fmt::format("missing from the run that {} is a part of: shard {}{}", shards.example.string(),
                           Join(missing, ", "), others > 0 ? fmt::format(" and {} more", others) : ""));
    for (const auto& [plan, other] : shards_) {
      if (plan.second != count || other.example <= shards.example) continue;
      Note(fmt::format("{} and {} are not shards of one run: their sources, data, variants or devices differ",
                       shards.example.string(), other.example.string()));
    }
  }

  void Add(Result result) {
    const auto [place, is_new] = places_.try_emplace(KeyOf(result), merged_.results.size());
    if (is_new) {
      merged_.results.push_back(std::move(result));
      return;
    }
    ++doubled_;
    Result& kept = merged_.results[place->second];
    if (WeightOf(result) > WeightOf(kept)) std::swap(kept, result);
    TakeFaults(result, kept);
    if (kept.verdict.status == Status::kFail && result.verdict.succeeded()) {
      const bool same_job = !kept.identity.empty() && kept.identity == result.identity;
      if (same_job) kept.verdict.status = Status::kFlaky;
      kept.verdict.details.emplace_back(same_job ? "the same job passed in another run"
                                                 : "it passed in another run, with another kernel or driver");
    }
  }

  void CarryDumps(const Path& out) {
    const Path own = fs::weakly_canonical(out) / "dumps";
    std::map<std::string, std::string> carried;
    std::set<std::string> taken;
    // Where `out` is one of the runs, its dumps stay put, and so choose their names first.
    for (const bool in_place : {true, false}) {
      for (Result& result : merged_.results) {
        for (std::string* dump : DumpsOf(result)) {
          const Path path = *dump;
          if (!path.is_absolute() || (path.parent_path() == own) != in_place) continue;
          const auto [name, is_new] = carried.try_emplace(*dump, "dumps/" + path.filename().string());
          if (is_new && !in_place) {
            name->second = WriteFolder(ReadFolder(path), out, name->second,
                                       [&](const std::string& wanted) { return taken.contains(wanted); });
          }
          taken.insert(*dump = name->second);
        }
      }
    }
    if (lost_dumps_ > 0) Note(fmt::format("no dump was found for {}", Counted(lost_dumps_, "failure")));
  }

  Run merged_{.complete = true};
  std::unordered_map<VariantKey, size_t, VariantKeyHash> places_;
  std::map<std::pair<std::string, int>, Shards> shards_;  // By plan and number of shards.
  std::set<std::string> notes_;
  int64_t doubled_ = 0, lost_dumps_ = 0;
  bool has_left_out_ = false;
};

}  // namespace

Run MergeRuns(const std::vector<Path>& folders, const Path& out) {
  RunMerger merger;
  for (const Path& folder : folders) merger.Add(folder);
  return merger.Finish(out);
}

}  // namespace kcheck
