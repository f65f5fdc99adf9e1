#include "harness/running/alike_failures.h"

#include <fmt/core.h>

#include <set>

#include "core/digest.h"

namespace kcheck {
namespace {

// A signature covers only the gravest finding. The others count too, so that none is hidden.
std::string KindOfFailure(const Result& result) {
  const Verdict& verdict = result.verdict;
  std::set<std::string> faults;
  for (const Finding& finding : verdict.findings) {
    const StackFrame* place = FirstPlaceOf(finding);
    faults.insert(fmt::format("{} {} {} {} {}", Name(finding.cause), FaultName(finding.summary),
                              finding.kernel, place != nullptr ? PlaceOf(*place) : "", finding.known));
  }
  if (verdict.also) faults.emplace(Name(verdict.also->cause));
  return Digest()
      .Add(result.case_file)
      .Add(result.is_of_bare_source() ? std::string() : result.test + "\n" + verdict.kernel)
      .Add(result.device)
      .Add(Name(verdict.status))
      .Add(Name(result.standing))
      .Add(verdict.signature.empty() ? verdict.message : verdict.signature)
      .Add(std::vector(faults.begin(), faults.end()))
      .Hex();
}

}  // namespace

AlikeFailures::Place AlikeFailures::Add(const Result& failure, std::shared_future<SharedDump> dump) {
  std::string kind = KindOfFailure(failure);
  const std::lock_guard lock(mutex_);
  Place& next = next_.try_emplace(std::move(kind), Place{0, std::move(dump)}).first->second;
  return {next.earlier++, next.dump};
}

}  // namespace kcheck
