#include "harness/diagnosis/culprits.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <span>

#include "core/text.h"

namespace kcheck {
namespace {

// Calls `visit` with each word, bracket and semicolon outside comments, literals and directives.
void ForEachToken(std::string_view source, const std::function<void(std::string_view)>& visit) {
  static const RE2 kToken(R"(//[^\n]*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"
                          R"(|#(?:\\\n|/\*(?s:.*?)\*/|[^\n])*|(\w+|[(){};]))",
                          RE2::Latin1);
  re2::StringPiece rest(source.data(), source.size());
  re2::StringPiece token;
  while (RE2::FindAndConsume(&rest, kToken, &token)) {
    if (!token.empty()) visit({token.data(), token.size()});
  }
}

class CulpritSearch {
 public:
  CulpritSearch(const Job& job, const std::function<Verdict(const Job&)>& build)
      : job_(job), build_(build), texts_(FindKernelTexts(job.source)) {}

  std::vector<std::string> Names() const {
    std::vector<std::string> names;  // Branches of an #if may each define the same kernel.
    for (const KernelText& text : texts_) {
      if (std::count(names.begin(), names.end(), text.name) == 0) names.push_back(text.name);
    }
    return names;
  }

  Verdict BuildOnly(std::span<const std::string> kernels) {
    Verdict verdict =
        build_({.source = SourceWith({kernels.begin(), kernels.end()}), .options = job_.options});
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
  // Every line keeps its number, and every directive stays.
  std::string SourceWith(std::set<std::string, std::less<>> kept) const {
    for (auto text = texts_.rbegin(); text != texts_.rend(); ++text) {
      if (!kept.contains(text->name)) continue;
      // A kernel may call another.
      ForEachToken(std::string_view(job_.source).substr(text->begin, text->end - text->begin),
                   [&](std::string_view token) { kept.emplace(token); });
    }
    std::string source;
    size_t copied = 0;
    for (const KernelText& text : texts_) {
      if (kept.contains(text.name)) continue;
      source.append(job_.source, copied, text.begin - copied);
      source += DirectivesOf(std::string_view(job_.source).substr(text.begin, text.end - text.begin));
      copied = text.end;
    }
    return source.append(job_.source, copied);
  }

  // Pragmas go with the code that they are about.
  static std::string DirectivesOf(std::string_view text) {
    std::string kept;
    bool continued = false;
    for (const std::string_view line : SplitLines(text)) {
      const bool keep = continued || (Trim(line).starts_with('#') && !Contains(line, "pragma"));
      continued = keep && line.ends_with('\\');
      kept.append(keep ? line : "").push_back('\n');
    }
    if (!kept.empty()) kept.pop_back();
    return kept;
  }

  const Job& job_;
  const std::function<Verdict(const Job&)>& build_;
  std::vector<KernelText> texts_;
  std::vector<std::pair<std::string, std::string>> culprits_;
  bool cut_short_ = false;
};

}  // namespace

std::vector<KernelText> FindKernelTexts(std::string_view source) {
  std::vector<KernelText> texts;
  KernelText text;
  bool started = false;
  bool is_kernel = false;
  int braces = 0;
  int parentheses = 0;
  std::string_view previous;
  ForEachToken(source, [&](std::string_view token) {
    const size_t at = token.data() - source.data();
    const bool keyword = token == "kernel" || token == "__kernel";
    if (keyword) braces = parentheses = 0;  // A kernel with a bracket left open ends where the next begins.
    if (keyword && is_kernel && !text.name.empty()) {
      texts.push_back({text.name, text.begin, at});
      started = false;
    }
    if (!started) text = {.begin = at};
    started = true;
    is_kernel = is_kernel || keyword;
    if (token == "(" && parentheses++ == 0 && braces == 0 && !previous.starts_with("__attribute")) {
      text.name = previous;
    }
    if (token == ")") --parentheses;
    if (token == "{") ++braces;
    if ((token == "}" && --braces <= 0) || (token == ";" && braces == 0)) {
      if (is_kernel && token == "}") texts.push_back({text.name, text.begin, at + 1});
      started = is_kernel = false;
      braces = parentheses = 0;
    }
    previous = token;
  });
  if (is_kernel && !text.name.empty()) texts.push_back({text.name, text.begin, source.size()});
  return texts;
}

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
