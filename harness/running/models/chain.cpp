#include "harness/running/models/chain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/process.h"
#include "core/text.h"
#include "harness/running/planning/plan.h"

namespace kcheck {
namespace {

// The knobs that say how a runtime holds a whole model, each with its plain value.
const KnobValues& PlainForms() {
  static const KnobValues forms = {{"PRECISION", "float"}, {"LAYOUT", "nchw"}, {"WINOGRAD", int64_t{0}}};
  return forms;
}

// Rounding adds up from layer to layer with no useful bound, so this is shown and not judged.
std::string DescribeDrift(const std::string& name, const Tensor& actual, const Tensor& expected) {
  double difference = 0;
  double largest = 0;
  for (int64_t i = 0; i < expected.type.count(); ++i) {
    if (!std::isfinite(expected.at(i))) continue;
    difference =
        std::isnan(actual.at(i)) ? INFINITY : std::max(difference, std::fabs(actual.at(i) - expected.at(i)));
    largest = std::max(largest, std::fabs(expected.at(i)));
  }
  return fmt::format("{} ends at most {:.2g} from the reference's, whose largest value is {:.3g}",
                     Printable(name), difference, largest);
}

class ChainRunner {
 public:
  ChainRunner(const Network& network, const Variant& variant, const Target& target, Workshop& workshop,
              Bench& bench)
      : network_(network),
        where_(variant.test->where),
        target_(target),
        workshop_(workshop),
        bench_(bench),
        schedule_(network.schedule),
        values_(network.given) {
    for (const auto& [name, value] : variant.bindings) schedule_[name] = value;
    for (const Layer& layer : network.layers) {
      if (!layer.unsupported.empty()) continue;
      total_ += layer.has_kernel() ? 1 : 0;
      for (const std::string& input : layer.step.inputs) ++readers_[input];
    }
  }

  Trial Run() {
    Verdict whole = {.evidence = target_.is_predicted() ? Evidence::kPredicted : Evidence::kObserved,
                     .numerics = Numerics::kChecked};
    int64_t position = 0;
    for (const Layer& layer : network_.layers) {
      ThrowIfInterrupted();
      if (!layer.unsupported.empty()) continue;
      if (layer.step.on_host) {
        if (RunOnHost(layer)) continue;
        whole.details.push_back(
            fmt::format("it ends at {}, which keeps another number of boxes than the reference does; {} did "
                        "not run in it",
                        layer.name, Counted(total_ - position, "later layer")));
        if (position < total_) whole = {.status = Status::kSkip, .message = whole.details.back()};
        return {whole};
      }
      ++position;
      Trial trial = RunLayer(layer);
      Verdict& verdict = trial.verdict;
      const bool ran = (verdict.status == Status::kPass || verdict.status == Status::kRisk) &&
                       !trial.outcome.outputs.empty();
      if (verdict.numerics == Numerics::kUnchecked) whole.numerics = Numerics::kUnchecked;
      if (ran && verdict.status == Status::kPass) continue;
      const bool wrong = verdict.failed() && verdict.cause == Cause::kWrongResult;
      verdict.message = fmt::format("{} at {}, layer {} of {}: {}",
                                    ran     ? "is at risk"
                                    : wrong ? "leaves the reference"
                                            : "stops",
                                    layer.name, position, total_, verdict.message);
      if (!ran && verdict.succeeded()) verdict.status = Status::kSkip;
      if (!ran) return trial;
      if (whole.status == Status::kPass) whole = verdict;
    }
    if (const int64_t gaps = std::ranges::count_if(
            network_.layers, [](const Layer& layer) { return !layer.unsupported.empty(); });
        gaps > 0) {
      whole.details.push_back(
          fmt::format("it starts afresh after {} with no kernel", Counted(gaps, "layer")));
    }
    JudgeOutputs(whole);
    return {whole};
  }

 private:
  // False where the later layers do not fit what it gives.
  bool RunOnHost(const Layer& layer) {
    const Tensor& output = values_[layer.step.outputs[0]] =
        layer.step.on_host(values_.at(layer.step.inputs[0]));
    return output.type == layer.host_output;
  }

  Trial RunLayer(const Layer& layer) {
    std::vector<Tensor> inputs;
    for (const std::string& name : layer.step.inputs) {
      inputs.push_back(values_.at(name));
      if (--readers_[name] == 0 && !network_.outputs.contains(name)) values_.erase(name);
    }
    auto link = std::make_shared<ChainLink>();
    try {
      PlannedTest planned =
          std::move(Plan({{.tests = {LayerTest(layer, inputs, schedule_, where_)}}}, {}).at(0));
      link->test = std::move(planned.test);
      link->variant = MakeVariant(link->test, planned.variants.at(0));
    } catch (const InputError& error) {
      return {ErrorVerdict(error.what())};
    }
    link->variant.passes_on_outputs = true;
    is_coarser_ |= link->variant.method != Method() && inputs[0].type.element != ElementType::kHalf;
    Trial trial = RunTrial(link->variant, target_, {}, workshop_, bench_);
    workshop_.references.Forget(link->test);
    const std::vector<Buffer>& buffers = link->variant.job.buffers;
    for (size_t i = inputs.size(), output = 0;
         i < trial.outcome.outputs.size() && output < layer.step.outputs.size(); ++i) {
      if (IsOutput(buffers[i].role))
        values_[layer.step.outputs[output++]] = {buffers[i].type, trial.outcome.outputs[i]};
    }
    trial.link = std::move(link);
    return trial;
  }

  void JudgeOutputs(Verdict& verdict) const {
    for (const auto& [name, expected] : network_.outputs) {
      const auto actual = values_.find(name);
      if (actual == values_.end() || network_.given.contains(name)) continue;
      verdict.details.push_back(DescribeDrift(name, actual->second, expected));
      const auto stored = network_.stored.find(name);
      if (stored == network_.stored.end() || is_coarser_) continue;
      const auto difference = DifferenceFromStored(Printable(name), actual->second, stored->second);
      verdict.details.push_back(difference.value_or(Printable(name) + " agrees with the stored output"));
      if (!difference) continue;
      verdict.status = Status::kFail;
      verdict.cause = Cause::kWrongResult;
      verdict.evidence = Evidence::kObserved;
      verdict.signature = verdict.message =
          "each layer is within its bound, but together they miss the stored output";
    }
  }

  const Network& network_;
  Location where_;
  const Target& target_;
  Workshop& workshop_;
  Bench& bench_;
  Bindings schedule_;
  NamedTensors values_;
  std::map<std::string, int64_t> readers_;
  int64_t total_ = 0;
  bool is_coarser_ = false;  // Half or Winograd was used, which the stored outputs were not made with.
};

}  // namespace

Test ChainTest(Network network, const Location& where) {
  Test test = {.where = where, .name = "chain", .schedule_where = where};
  // A diagnosis may take each of these back; the other knobs are the layers' own affair.
  for (const auto& [name, plain] : PlainForms()) {
    const auto chosen = network.schedule.find(name);
    if (chosen == network.schedule.end() || chosen->second == plain) continue;
    test.space.knobs.push_back({name, {plain, chosen->second}});
    test.schedule.emplace_back(*chosen);
  }
  test.subject = WholeProgram{.network = std::make_shared<const Network>(std::move(network))};
  return test;
}

Trial RunChain(const Network& network, const Variant& variant, const Target& target, Workshop& workshop,
               Bench& bench) {
  if (!target.runs_at_full_size()) {
    return {{.status = Status::kSkip, .message = "this device does not run layers at their full size"}};
  }
  return ChainRunner(network, variant, target, workshop, bench).Run();
}

}  // namespace kcheck
