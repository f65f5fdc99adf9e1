#include "harness/diagnosis/culprits.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {
namespace {

class CulpritSearch {
 public:
  CulpritSearch(const Job& job, const std::function<Verdict(const Job&)>& build) : job_(job), build_(build) {}

  std::vector<std::string> Names() const {
    std::vector<std::string> names;  // Branches of an #if may each define the same kernel.
    for (const KernelDefinition& text : FindKernels(job_.source)) {
      if (std::count(names.begin(), names.end(), text.name) == 0) names.push_back(text.name);
    }
    return names;
  }

  Verdict BuildOnly(std::span<const std::string> kernels) {
    Verdict verdict = build_(
        {.source = IsolateKernels(job_.source, {kernels.begin(), kernels.end()}), .options = job_.options});
    if (verdict.status == Status::kError) cut_short_ = true;
    return verdict;
  }

  // Halves a set of kernels that fails together.
  void Split(std::span<const std::string> kernels, const Verdict& failure) {
    if (kernels.size() == 1) {
      culprits_.emplace_back(kernels[0], failure.message);
      return;
    }
    for (const auto half : {kernels.first(kernels.size() / 2), kernels.subspan(kernels.size() / 2)}) {
      if (cut_short_) return;
      if (const Verdict verdict = BuildOnly(half); verdict.failed()) Split(half, verdict);
    }
  }

  const std::vector<std::pair<std::string, std::string>>& culprits() const { return culprits_; }
  bool cut_short() const { return cut_short_; }

 private:
  const Job& job_;
  const std::function<Verdict(const Job&)>& build_;
  std::vector<std::pair<std::string, std::string>> culprits_;
  bool cut_short_ = false;
};

}  // namespace

void NameCulprits(const Job& job, const std::function<Verdict(const Job&)>& build, Verdict& failure) {
  CulpritSearch search(job, build);
  const std::vector<std::string> names = search.Names();
  if (names.size() == 1) failure.kernel = names[0];
  if (names.size() < 2) return;
  // Some drivers refuse any program with no kernel, so only the same failure counts.
  if (search.BuildOnly({}).signature == failure.signature) {
    failure.details.emplace_back("it fails the same way with every kernel left out");
    return;
  }
  search.Split(names, failure);
  std::vector<std::string> culprits;
  for (const auto& [kernel, message] : search.culprits()) {
    culprits.push_back(kernel);
    failure.details.push_back(fmt::format("{} fails alone: {}", kernel, message));
  }
  failure.kernel = Join(culprits, ", ");
  if (search.cut_short()) {
    failure.details.emplace_back("the device failed before every kernel had been tried");
  } else if (culprits.empty()) {
    failure.details.push_back(fmt::format(
        "the program fails only as a whole: each of its {} kernels builds in a smaller one", names.size()));
  } else if (culprits.size() < names.size()) {
    failure.details.push_back(
        fmt::format("{} of the {} kernels build", names.size() - culprits.size(), names.size()));
  }
}

}  // namespace kcheck
