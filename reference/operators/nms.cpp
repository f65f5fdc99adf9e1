// Greedy non-maximum suppression. Tied scores, and overlaps within rounding of the threshold, may go either
// way: each way is followed, and an output's range covers them all. Past so many ways, the rest may be any
// box.
#include "reference/operator.h"
#include "reference/sums.h"

namespace kcheck::reference {
namespace {

enum class Overlap { kNo, kMaybe, kYes };

class Suppression {
 public:
  Suppression(const Call& call, std::span<const double> boxes, std::span<const double> scores)
      : call_(call),
        boxes_(boxes),
        scores_(scores),
        threshold_(call.operation.Real("iou_threshold", 0.5)),
        slots_(call.types[0].shape[1], Range{kInfinity, -kInfinity}) {
    const double least = RoundTo(call.inputs[1].type.element, call.operation.Real("score_threshold", 0));
    Path path = {.overlaps = std::vector(scores.size(), Overlap::kNo)};
    for (int64_t box = 0; box < std::ssize(scores); ++box) {
      if (scores[box] > least) path.order.push_back(box);
    }
    SortByLeftEdge(path.order);
    const int64_t top_k = call.operation.Integer("top_k", -1);
    candidates_ = top_k < 0 ? path.order.size() : std::min<size_t>(top_k, path.order.size());
    std::ranges::stable_sort(path.order, [&](int64_t a, int64_t b) { return scores[a] > scores[b]; });
    for (pending_ = {path}; !pending_.empty();) {
      Path next = std::move(pending_.back());
      pending_.pop_back();
      Follow(std::move(next));
    }
  }

  const std::vector<Range>& slots() const { return slots_; }

 private:
  struct Path {
    std::vector<int64_t> order;
    std::vector<int64_t> kept;
    std::vector<Overlap> overlaps;  // By box: its worst with those that are kept.
    size_t position = 0;
    size_t settled = 0;  // The order before this position has been chosen.
  };
  static constexpr int kMostForks = 256;

  Overlap Compare(int64_t first, int64_t second) const {
    const double* a = &boxes_[4 * first];
    const double* b = &boxes_[4 * second];
    const auto area = [](double x1, double y1, double x2, double y2) {
      return std::max(x2 - x1, 0.0) * std::max(y2 - y1, 0.0);
    };
    const double both =
        area(std::max(a[0], b[0]), std::max(a[1], b[1]), std::min(a[2], b[2]), std::min(a[3], b[3]));
    if (both == 0 && threshold_ >= 0) return Overlap::kNo;
    const double areas = area(a[0], a[1], a[2], a[3]) + area(b[0], b[1], b[2], b[3]);
    const double excess = both - threshold_ * (areas - both);
    const Precision& precision = call_.precision;
    const double doubt =
        (MeanError(precision) + 6 * precision.unit) * (both + threshold_ * areas) + 4 * precision.underflow;
    return std::fabs(excess) < doubt ? Overlap::kMaybe : excess > 0 ? Overlap::kYes : Overlap::kNo;
  }

  Overlap CompareWithAll(int64_t box, const std::vector<int64_t>& others) const {
    Overlap worst = Overlap::kNo;
    for (size_t i = 0; i < others.size() && worst != Overlap::kYes; ++i)
      worst = std::max(worst, Compare(box, others[i]));
    return worst;
  }

  void SortByLeftEdge(const std::vector<int64_t>& boxes) {
    by_left_edge_ = boxes;
    if (threshold_ < 0 || !std::ranges::all_of(boxes_, [](double edge) { return std::isfinite(edge); }))
      return;
    std::ranges::sort(by_left_edge_, {}, [&](int64_t box) { return boxes_[4 * box]; });
    widest_ = 0;
    for (const int64_t box : boxes) widest_ = std::max(*widest_, boxes_[4 * box + 2] - boxes_[4 * box]);
  }

  // The boxes that one may suppress. Every path needs them, and a detector has tens of thousands of boxes.
  const std::vector<std::pair<int64_t, Overlap>>& Neighbours(int64_t box) {
    const auto [entry, is_new] = neighbours_.try_emplace(box);
    if (!is_new) return entry->second;
    const auto left_edge = [&](int64_t other) { return boxes_[4 * other]; };
    auto next = widest_ ? std::ranges::lower_bound(by_left_edge_, left_edge(box) - *widest_, {}, left_edge)
                        : by_left_edge_.begin();
    for (; next != by_left_edge_.end() && (!widest_ || left_edge(*next) < boxes_[4 * box + 2]); ++next) {
      if (const Overlap overlap = Compare(*next, box); overlap != Overlap::kNo)
        entry->second.emplace_back(*next, overlap);
    }
    return entry->second;
  }

  void Admit(size_t slot, int64_t box) {
    if (slot < slots_.size()) slots_[slot] = Hull(slots_[slot], Exactly(static_cast<double>(box)));
  }

  template <typename Change>
  void Fork(const Path& path, Change change) {
    if (forks_ < kMostForks) {
      ++forks_;
      return change(pending_.emplace_back(path));
    }
    for (; followed_slots_ > path.kept.size(); --followed_slots_) {
      Admit(followed_slots_ - 1, -1);
      Admit(followed_slots_ - 1, std::ssize(scores_) - 1);
    }
  }

  // Boxes of one score that leave each other alone only swap places. Otherwise each may come first.
  void OpenTie(Path& path) {
    size_t end = path.position + 1;
    while (end < path.order.size() && scores_[path.order[end]] == scores_[path.order[path.position]]) ++end;
    path.settled = path.position + 1;
    if (end == path.settled) return;
    std::vector<int64_t> survivors;
    bool independent = end <= candidates_;
    for (size_t i = path.position; i < end && independent; ++i) {
      const Overlap overlap = path.overlaps[path.order[i]];
      if (overlap == Overlap::kYes) continue;
      independent = overlap == Overlap::kNo && CompareWithAll(path.order[i], survivors) == Overlap::kNo;
      survivors.push_back(path.order[i]);
    }
    if (!independent) {
      for (size_t i = path.position + 1; i < end; ++i) {
        Fork(path, [&](Path& fork) { std::swap(fork.order[fork.position], fork.order[i]); });
      }
      return;
    }
    path.settled = end;
    if (survivors.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(survivors);
    for (size_t i = 0; i < survivors.size(); ++i) {
      Admit(path.kept.size() + i, lowest);
      Admit(path.kept.size() + i, highest);
    }
  }

  void Follow(Path path) {
    const bool forks = !call_.single_answer;
    for (; path.position < candidates_ && path.kept.size() < followed_slots_; ++path.position) {
      if (forks && path.position >= path.settled) OpenTie(path);
      const int64_t box = path.order[path.position];
      const Overlap overlap = path.overlaps[box];
      if (forks && overlap == Overlap::kMaybe) Fork(path, [](Path& fork) { ++fork.position; });
      if (overlap == Overlap::kYes) continue;
      path.kept.push_back(box);
      for (const auto& [other, theirs] : Neighbours(box))
        path.overlaps[other] = std::max(path.overlaps[other], theirs);
    }
    for (size_t slot = 0; slot < slots_.size(); ++slot)
      Admit(slot, slot < path.kept.size() ? path.kept[slot] : -1);
  }

  const Call& call_;
  std::span<const double> boxes_;
  std::span<const double> scores_;
  double threshold_;
  std::vector<Range> slots_;
  size_t followed_slots_ = slots_.size();  // Those from here on take any box.
  size_t candidates_;
  std::vector<int64_t> by_left_edge_;
  std::optional<double> widest_;  // None where any two boxes may suppress each other, however far apart.
  std::map<int64_t, std::vector<std::pair<int64_t, Overlap>>> neighbours_;
  std::vector<Path> pending_;
  int forks_ = 0;
};

std::vector<TensorType> NmsTypes(const Operation& operation) {
  operation.RequireInputs(2, 2);
  operation.AllowOnly({"iou_threshold", "score_threshold", "top_k", "max_output"});
  for (const char* key : {"iou_threshold", "score_threshold", "top_k"}) operation.Real(key, 0);
  const Shape& boxes = operation.inputs[0].shape;
  const Shape& scores = operation.inputs[1].shape;
  Require(operation, scores.size() == 2 && boxes == Shape{scores[0], scores[1], 4},
          "the inputs must be [B, N, 4] and [B, N], not {} and {}", ToString(boxes), ToString(scores));
  return {{ElementType::kInt, {boxes[0], operation.Integer("max_output", 100)}}};
}

void ComputeNms(Call& call) {
  const std::vector<double> boxes = call.Reals(0);
  const std::vector<double> scores = call.Reals(1);
  const int64_t count = call.shape(1)[1];
  int64_t index = 0;
  for (int64_t image = 0; image < call.shape(1)[0]; ++image) {
    const Suppression suppression(call, std::span(boxes).subspan(image * count * 4, count * 4),
                                  std::span(scores).subspan(image * count, count));
    for (const Range& slot : suppression.slots()) call.outputs[0].Put(index++, slot);
  }
}

// Real boxes that often overlap, and scores with no ties.
void NmsFills(const Operation& operation, std::vector<Fill>& fills) {
  const TensorType type = {operation.inputs[0].element,
                           {std::clamp<int64_t>(operation.inputs[0].count(), 4, 1 << 22)}};
  const double extent = IsFloat(type.element) ? 1 : 100;
  std::vector<double> corners =
      ToDoubles(Materialize({ElementType::kFloat, type.shape}, {.low = 0, .high = extent, .seed = 1}));
  for (size_t i = 0; i < corners.size(); ++i) {
    corners[i] = i % 4 < 2 ? 0.6 * corners[i] : corners[i - 2] + 0.1 * extent + 0.3 * corners[i];
  }
  fills = {{.data = FromDoubles(type, corners).data}, DistinctFill(operation.inputs[1], 0, 1)};
}

}  // namespace

void AddNms(OperatorTable& table) { table["nms"] = {NmsTypes, ComputeNms, false, nullptr, NmsFills}; }

}  // namespace kcheck::reference
