#include "harness/importers/suppression.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "harness/importers/folding.h"

namespace kcheck::importers {
namespace {

// ONNX's box is a centre and a size, or any two opposite corners.
Tensor CornersForEachClass(const Tensor& boxes, const TensorType& type, int64_t classes, bool centred) {
  const int64_t row_size = type.shape[1] * 4;
  std::vector<double> corners(type.count());
  for (int64_t i = 0; i < std::ssize(corners); ++i) {
    const int64_t first = i / row_size / classes * row_size + i % row_size / 4 * 4 + i % 2;
    const double a = boxes.at(first);
    const double b = boxes.at(first + 2);
    const bool low = i % 4 < 2;
    corners[i] = centred ? a + (low ? -b : b) / 2 : low ? std::min(a, b) : std::max(a, b);
  }
  return FromDoubles(type, corners);
}

// A row of image, class and box for each box that was kept.
Tensor SelectedIndices(const Tensor& kept, int64_t classes) {
  Shape rows;
  for (int64_t i = 0; i < kept.type.count(); ++i) {
    const int64_t row = i / kept.type.shape[1];
    if (kept.at(i) >= 0) rows.insert(rows.end(), {row / classes, row % classes, std::llround(kept.at(i))});
  }
  return Longs({std::ssize(rows) / 3, 3}, rows);
}

}  // namespace

Lowered LowerSuppression(const Node& node, const NodeInputs& inputs) {
  const TensorType& boxes = RequiredInput(inputs, 0).type;
  const TensorType& scores = RequiredInput(inputs, 1).type;
  if (scores.shape.size() != 3 || boxes.shape != Shape{scores.shape[0], scores.shape[2], 4})
    throw InputError("its inputs must be [B, N, 4] and [B, classes, N]");
  const auto number = [&](size_t input, double fallback) {
    const bool given = input < inputs.tensors.size() && inputs.tensors[input] != nullptr;
    return given ? NumberOf(node, inputs, input) : fallback;
  };
  const int64_t classes = scores.shape[1];
  const int64_t rows = scores.shape[0] * classes;
  const int64_t count = scores.shape[2];
  const double most = std::min(number(2, 0), static_cast<double>(count));
  if (!(most >= 1) || rows == 0) return {{}, Longs({0, 3}, {})};

  const bool centred = Operation{node.type, node.attributes}.Integer("center_point_box", 0) != 0;
  const TensorType corners = {boxes.element, {rows, count, 4}};
  if (corners.count() > kMaxFoldedElements / 8) throw InputError("it has too many boxes and classes");
  const Operation nms = {"nms",
                         {{"max_output", Shape{static_cast<int64_t>(most)}},
                          {"iou_threshold", std::vector{number(3, 0)}},
                          {"score_threshold", std::vector{number(4, -HUGE_VAL)}}},
                         {corners, {scores.element, {rows, count}}}};
  const std::string corners_name = node.outputs[0] + " corners";
  const std::string kept_name = node.outputs[0] + " kept";
  return {{{.inputs = {node.inputs[0]},
            .outputs = {corners_name},
            .on_host = [=](const Tensor& x) { return CornersForEachClass(x, corners, classes, centred); }},
           {nms, {corners_name, node.inputs[1]}, {kept_name}},
           {.inputs = {kept_name}, .outputs = node.outputs, .on_host = [=](const Tensor& kept) {
              return SelectedIndices(kept, classes);
            }}}};
}

}  // namespace kcheck::importers
