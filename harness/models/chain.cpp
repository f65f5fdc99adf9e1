#include "harness/models/chain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/digest.h"
#include "core/process.h"
#include "core/text.h"
#include "harness/running/prepare.h"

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

std::string NetworkIdentity(const Network& network) {
  Digest digest;
  for (const Layer& layer : network.layers) {
    const importers::Step& step = layer.step;
    digest.Add(layer.name).Add(layer.unsupported).Add(step.operation).Add(step.inputs).Add(step.outputs);
    digest.Add(step.output_shape.value_or(Shape())).Add(layer.host_output.type.shape);
  }
  // What a step on the host does shows in the reference's outputs.
  for (const NamedTensors* tensors : {&network.given, &network.outputs, &network.stored}) {
    digest.Add(int64_t{std::ssize(*tensors)});
    for (const auto& [name, tensor] : *tensors)
      digest.Add(name)
          .Add(Name(tensor.type.element))
          .Add(tensor.type.shape)
          .Add(tensor.data ? std::string_view(*tensor.data) : "");
  }
  for (const auto& [name, value] : network.schedule) digest.Add(name).Add(ToString(value));
  return digest.Hex();
}

class ChainRunner {
 public:
  ChainRunner(const Network& network, const Variant& variant, const TrialContext& context)
      : network_(network),
        where_(variant.test->where),
        context_(context),
        schedule_(network.schedule),
        values_(network.given) {
    for (const auto& [name, value] : variant.bindings) schedule_[name] = value;
    for (const Layer& layer : network.layers) {
      if (!layer.unsupported.empty()) continue;
      total_ += layer.has_kernel() ? 1 : 0;
      for (const std::string& input : layer.step.inputs) ++readers_[input];
    }
  }

  Attempt Run() {
    Verdict whole = {.numerics = Numerics::kChecked};
    int64_t position = 0;
    for (const Layer& layer : network_.layers) {
      ThrowIfInterrupted();
      if (!layer.unsupported.empty()) continue;
      if (layer.step.on_host) {
        RunOnHost(layer);
        continue;
      }
      ++position;
      Attempt attempt = RunLayer(layer);
      Verdict& verdict = attempt.verdict;
      const bool ran = (verdict.status == Status::kPass || verdict.status == Status::kRisk) &&
                       !attempt.outcome.outputs.empty();
      if (verdict.evidence == Evidence::kPredicted) whole.evidence = Evidence::kPredicted;
      if (verdict.numerics == Numerics::kUnchecked) whole.numerics = Numerics::kUnchecked;
      if (whole.unchecked_because.empty() && !verdict.unchecked_because.empty())
        whole.unchecked_because = fmt::format("at {}, {}", layer.name, verdict.unchecked_because);
      if (ran && verdict.status == Status::kPass) continue;
      const bool wrong = verdict.failed() && verdict.cause == Cause::kWrongResult;
      verdict.message = fmt::format("{} at {}, layer {} of {}: {}",
                                    ran     ? "is at risk"
                                    : wrong ? "leaves the reference"
                                            : "stops",
                                    layer.name, position, total_, verdict.message);
      if (!ran && verdict.succeeded()) verdict.status = Status::kSkip;
      verdict.left_out = verdict.status == Status::kSkip;
      if (!ran) return attempt;
      if (whole.status != Status::kPass) continue;
      verdict.numerics = whole.numerics;
      verdict.unchecked_because = whole.unchecked_because;
      whole = verdict;
    }
    if (const int64_t gaps = std::ranges::count_if(
            network_.layers, [](const Layer& layer) { return !layer.unsupported.empty(); });
        gaps > 0) {
      whole.message +=
          fmt::format("{}it skips {} with no kernel, and starts afresh from the reference's values",
                      whole.message.empty() ? "" : "; ", Counted(gaps, "layer"));
    }
    if (restarts_ > 0) {
      whole.details.push_back(
          fmt::format("at {}, first at {}, it keeps another number of elements than the reference does, and "
                      "goes on with the reference's",
                      Counted(restarts_, "layer"), first_restart_));
    }
    JudgeOutputs(whole);
    return {whole};
  }

 private:
  // Near a threshold, right kernels may keep another number of boxes or elements. The later layers were made
  // for the reference's number.
  void RunOnHost(const Layer& layer) {
    Tensor output = layer.step.on_host(values_.at(layer.step.inputs[0]));
    if (output.type != layer.host_output.type) {
      if (restarts_++ == 0) first_restart_ = layer.name;
      output = layer.host_output;
    }
    values_[layer.step.outputs[0]] = std::move(output);
  }

  Attempt RunLayer(const Layer& layer) {
    std::vector<Tensor> inputs;
    for (const std::string& name : layer.step.inputs) {
      inputs.push_back(values_.at(name));
      if (--readers_[name] == 0 && !network_.outputs.contains(name)) values_.erase(name);
    }
    auto ran = std::make_shared<ChainLayer>();
    try {
      PlannedTest planned =
          std::move(CheckedPlan({{.tests = {LayerTest(layer, inputs, schedule_, where_)}}}, {}).at(0));
      ran->test = std::move(planned.test);
      ran->variant = MakeVariant(ran->test, planned.variants.at(0));
    } catch (const InputError& error) {
      return {ErrorVerdict(error.what())};
    }
    ran->variant.passes_on_outputs = true;
    is_coarser_ |= ran->variant.method != Method() && inputs[0].type.element != ElementType::kHalf;
    Attempt attempt = RunKernelTrial(ran->variant, {}, context_);
    context_.resources.checks.Forget(ran->test);
    const std::vector<Buffer>& buffers = ran->variant.job.buffers;
    for (size_t i = inputs.size(), output = 0;
         i < attempt.outcome.outputs.size() && output < layer.step.outputs.size(); ++i) {
      if (IsOutput(buffers[i].role))
        values_[layer.step.outputs[output++]] = {buffers[i].type, attempt.outcome.outputs[i]};
    }
    attempt.layer = std::move(ran);
    return attempt;
  }

  void JudgeOutputs(Verdict& verdict) const {
    for (const auto& [name, expected] : network_.outputs) {
      const auto actual = values_.find(name);
      if (actual == values_.end() || network_.given.contains(name)) continue;
      verdict.details.push_back(DescribeDrift(name, actual->second, expected));
      const auto stored = network_.stored.find(name);
      if (stored == network_.stored.end() || is_coarser_ || restarts_ > 0) continue;
      const auto difference =
          DifferenceFromStored(Printable(name), actual->second, stored->second, network_.is_coarse());
      verdict.details.push_back(difference.value_or(Printable(name) + " agrees with the stored output"));
      if (!difference || network_.quantized_values > 0) continue;
      verdict.status = Status::kFail;
      verdict.cause = Cause::kWrongResult;
      verdict.evidence = Evidence::kObserved;
      verdict.unchecked_because.clear();
      verdict.signature = verdict.message =
          "each layer is within its bound, but together they miss the stored output";
    }
  }

  const Network& network_;
  Location where_;
  TrialContext context_;
  Bindings schedule_;
  NamedTensors values_;
  std::map<std::string, int64_t> readers_;
  int64_t total_ = 0;
  int64_t restarts_ = 0;
  std::string first_restart_;
  bool is_coarser_ = false;  // Half or Winograd was used, which the stored outputs were not made with.
};

class ChainSubject : public Subject {
 public:
  ChainSubject(const Network& network, const Variant& variant, const TrialContext& context)
      : network_(network), variant_(variant), context_(context) {}

  // Each layer's failure has been confirmed by a trial of its own.
  Attempt Try(Conditions /*conditions*/) override {
    const Abilities& can = context_.target.abilities();
    if (!can.runs_full_size || !can.launches_variants)
      return {{.status = Status::kSkip, .message = "this device does not run layers at their full size"}};
    Attempt attempt = ChainRunner(network_, variant_, context_).Run();
    attempt.settled = true;
    attempt.lost = false;
    return attempt;
  }

 private:
  const Network& network_;
  const Variant& variant_;
  TrialContext context_;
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
  const auto shared = std::make_shared<const Network>(std::move(network));
  test.subject = WholeProgram{.network = shared, .network_identity = NetworkIdentity(*shared)};
  return test;
}

std::unique_ptr<Subject> MakeChainSubject(const Network& network, const Variant& variant,
                                          const TrialContext& context) {
  return std::make_unique<ChainSubject>(network, variant, context);
}

}  // namespace kcheck
