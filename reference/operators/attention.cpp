// attention: softmax(scale * q k' + mask) v, with grouped heads.
#include <bit>

#include "reference/blas.h"
#include "reference/heads.h"
#include "reference/indexing.h"
#include "reference/sums.h"

namespace kcheck::reference {
namespace {

struct Attention {
  explicit Attention(const Operation& operation)
      : q(Checked(operation), 0, "q_num_heads"),
        k(operation, 1, "kv_num_heads"),
        v(operation, 2, "kv_num_heads"),
        y(q),
        scale(operation.Real("scale", 1 / std::sqrt(static_cast<double>(q.size)))),
        softcap(operation.Real("softcap", 0)),
        causal(operation.Integer("is_causal", 0) != 0),
        past(operation.Integer("past_length", 0)) {
    Require(operation,
            k.batch == q.batch && v.batch == q.batch && k.size == q.size && q.size > 0 && k.tokens > 0 &&
                v.tokens == k.tokens && v.count == k.count && q.count % k.count == 0,
            "the keys {} and the values {} do not suit the queries {}", ToString(k.shape()),
            ToString(v.shape()), ToString(q.shape()));
    Require(operation, past >= 0 && past <= k.tokens, "'past_length' must be from 0 to the {} keys",
            k.tokens);
    y.size = v.size;
    if (operation.inputs.size() < 4) return;
    const Shape scores = {q.batch, q.count, q.tokens, k.tokens};
    const Shape& mask = operation.inputs[3].shape;
    Require(operation, Broadcast(operation, scores, mask) == scores,
            "the mask {} does not suit the scores {}", ToString(mask), ToString(scores));
    mask_strides = BroadcastStrides(mask, scores);
  }
  static const Operation& Checked(const Operation& operation) {
    operation.RequireInputs(3, 4);
    operation.AllowOnly({"scale", "is_causal", "softcap", "q_num_heads", "kv_num_heads", "past_length"});
    return operation;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used at once.
  }

  Heads q, k, v, y;
  double scale, softcap;
  bool causal;
  int64_t past;
  Shape mask_strides;  // Empty without a mask.
};

// A matrix, and the absolute values of its elements.
struct SizedMatrix {
  // Some tokens of one head: as rows, or as columns.
  SizedMatrix(const Tensor& tensor, const Heads& heads, int64_t item, int64_t head, int64_t first,
              int64_t count, bool as_columns)
      : values(count * heads.size), sizes(values.size()) {
    for (int64_t token = 0; token < count; ++token) {
      const int64_t start = heads.Start(item, head, first + token);
      for (int64_t i = 0; i < heads.size; ++i) {
        const int64_t place = as_columns ? i * count + token : token * heads.size + i;
        values[place] = tensor.at(start + i);
        sizes[place] = std::fabs(values[place]);
      }
    }
  }

  std::vector<double> values, sizes;
};

// The bound holds for three passes and for one, whose sums are rescaled as the largest score grows.
class AttentionRows {
 public:
  explicit AttentionRows(Call& call)
      : call_(call),
        precision_(call.precision),
        problem_(call.operation),
        keys_(problem_.k.tokens),
        // The scale may be applied to each factor as its square root.
        of_scores_(precision_, {.terms = problem_.q.size,
                                .left = SpreadOf(call.inputs[0]),
                                .right = SpreadOf(call.inputs[1]),
                                .scale = problem_.scale}),
        of_scale_(2 * precision_.Of(Builtin::kSqrt) + MeanError(precision_) + 2 * precision_.unit) {}

  void PutAll() {
    constexpr int64_t kTileRows = 64;
    const int64_t group = problem_.q.count / problem_.k.count;
    for (int64_t item = 0; item < problem_.q.batch; ++item) {
      for (int64_t shared = 0; shared < problem_.k.count; ++shared) {
        const SizedMatrix k(call_.inputs[1], problem_.k, item, shared, 0, keys_, true);
        const SizedMatrix v(call_.inputs[2], problem_.v, item, shared, 0, keys_, false);
        for (int64_t head = shared * group; head < (shared + 1) * group; ++head) {
          for (int64_t first = 0; first < problem_.q.tokens; first += kTileRows)
            PutTile({item, head, first}, std::min(kTileRows, problem_.q.tokens - first), k, v);
        }
      }
    }
  }

 private:
  struct Query {
    int64_t item, head, token;
  };
  // What turns a row's sums into outputs.
  struct Totals {
    double weight = 0;
    double doubt = 0;
    double least_weight = 0;
  };

  void PutTile(Query first, int64_t rows, const SizedMatrix& k, const SizedMatrix& v) {
    const SizedMatrix q(call_.inputs[0], problem_.q, first.item, first.head, first.token, rows, false);
    const int64_t size = problem_.v.size;
    std::vector<double> weights(rows * keys_), doubts(weights.size()), sums(rows * size), errors(sums.size());
    Multiply(rows, keys_, problem_.q.size, q.values.data(), k.values.data(), weights.data());
    Multiply(rows, keys_, problem_.q.size, q.sizes.data(), k.sizes.data(), doubts.data());
    std::vector<Totals> totals(rows);
    for (int64_t row = 0; row < rows; ++row) {
      Score({first.item, first.head, first.token + row}, &weights[row * keys_], &doubts[row * keys_]);
      totals[row] = Weigh(&weights[row * keys_], &doubts[row * keys_]);
    }
    Multiply(rows, size, keys_, weights.data(), v.values.data(), sums.data());
    Multiply(rows, size, keys_, doubts.data(), v.sizes.data(), errors.data());
    for (int64_t i = 0; i < rows * size; ++i) {
      call_.outputs[0].Put(problem_.y.Start(first.item, first.head, first.token + i / size) + i % size,
                           Result(sums[i], errors[i], totals[i / size]));
    }
  }

  double MaskAt(Query query, int64_t key) const {
    if (problem_.causal && key > query.token + problem_.past) return -kInfinity;
    const Shape& strides = problem_.mask_strides;
    if (strides.empty()) return 0;
    const Tensor& mask = call_.inputs[3];
    const double entry = mask.at(query.item * strides[0] + query.head * strides[1] +
                                 query.token * strides[2] + key * strides[3]);
    return IsFloat(mask.type.element) ? entry : entry != 0 ? 0 : -kInfinity;
  }

  // From products and their magnitudes to scores and their errors.
  void Score(Query query, double* scores, double* errors) const {
    for (int64_t key = 0; key < keys_; ++key) {
      double score = scores[key] * problem_.scale;
      const double magnitude = errors[key] * std::fabs(problem_.scale);
      double error =
          of_scores_.Error(score, magnitude) + 2 * precision_.unit * magnitude + of_scale_ * std::fabs(score);
      if (const double cap = problem_.softcap; cap > 0) {
        const double capped = std::tanh(score / cap);
        error += MeanError(precision_) * std::fabs(score) +
                 cap * precision_.Error(Builtin::kTanh, score / cap, capped);
        score = cap * capped;
      }
      const double mask = MaskAt(query, key);
      scores[key] = mask == -kInfinity ? mask : score + mask;
      errors[key] = std::isinf(mask) ? 0 : error + 2 * precision_.unit * (std::fabs(score) + std::fabs(mask));
    }
  }

  // From scores and their errors to weights, and how far each may be off once it has been summed.
  Totals Weigh(double* weights, double* doubts) const {
    const double peak = *std::max_element(weights, weights + keys_);
    const auto seen = static_cast<uint64_t>(keys_ - std::count(weights, weights + keys_, -kInfinity));
    const double of_sums =
        static_cast<double>(seen + 2) * precision_.unit + MeanError(precision_) +
        static_cast<double>(std::bit_width(seen)) * (precision_.Of(Builtin::kExp) + precision_.unit);
    Totals totals;
    for (int64_t key = 0; key < keys_; ++key) {
      const double score = weights[key];
      if (score == -kInfinity) {
        weights[key] = 0;
        continue;
      }
      // A kernel need not subtract the peak where nothing overflows.
      const double exponent =
          std::max(peak - score, std::fmin(std::fabs(score), std::log(precision_.format.largest)));
      const double error = doubts[key] + precision_.OfExp(exponent) + of_sums;
      weights[key] = std::exp(score - peak);
      doubts[key] =
          std::exp(score - peak + error) - weights[key] + static_cast<double>(seen) * precision_.underflow;
      totals.weight += weights[key];
      totals.doubt += doubts[key];
      totals.least_weight += std::exp(score - peak - error);
    }
    return totals;
  }

  Range Result(double sum, double error, const Totals& totals) const {
    // A query that sees no key gives zeros in ONNX, and NaN in most kernels.
    if (totals.weight == 0) return call_.single_answer ? Exactly(0) : Range{kNan, 0};
    const double value = sum / totals.weight;
    if (precision_.ideal()) return Exactly(value);
    const double bound = (error + std::fabs(value) * totals.doubt) / totals.least_weight +
                         2 * static_cast<double>(keys_) * precision_.underflow;
    return std::isfinite(value + bound) ? Near(value, bound) : kAnything;
  }

  Call& call_;
  const Precision& precision_;
  Attention problem_;
  int64_t keys_;
  SumBound of_scores_;
  double of_scale_;
};

// Smaller queries would weigh all keys nearly alike.
void AttentionFills(const Operation& operation, std::vector<Fill>& fills) {
  fills[0] = {.low = -4, .high = 4};
  if (fills.size() > 3 && !IsFloat(operation.inputs[3].element)) fills[3] = {.low = 0, .high = 1};
}

// Each key keeps one element of its value, so that an output rests on few keys and a lost one shows.
std::optional<std::vector<Fill>> SparseValues(const Operation& operation, std::vector<Fill> fills,
                                              const Arithmetic& /*arithmetic*/) {
  const Heads v = Attention(operation).v;
  if (fills[2].data || fills[2].low > 0 || fills[2].high < 0 || v.size < 2) return std::nullopt;
  const Tensor dense = Materialize(operation.inputs[2], fills[2]);
  std::vector<double> values(dense.type.count());
  for (int64_t head = 0; head < v.batch * v.count; ++head) {
    for (int64_t key = 0; key < v.tokens; ++key) {
      const int64_t place = v.Start(head / v.count, head % v.count, key) + (head + key) % v.size;
      values[place] = dense.at(place);
    }
  }
  fills[2] = {.data = FromDoubles(dense.type, values).data};
  return fills;
}

}  // namespace

void AddAttention(OperatorTable& table) {
  table["attention"] = {
      [](const Operation& operation) { return Shaped(operation, Attention(operation).y.shape()); },
      [](Call& call) { AttentionRows(call).PutAll(); },
      false,
      nullptr,
      AttentionFills,
      SparseValues};
}

}  // namespace kcheck::reference
