#include "harness/oracles/layout.h"

#include <fmt/core.h>

#include <algorithm>

namespace kcheck {
namespace {

using LayoutPart = LayoutLevel::Part;

// With every axis, each counted from the front.
std::vector<LayoutLevel> AllLevels(const OperandSpec& spec, const Shape& shape) {
  const int64_t rank = std::ssize(shape);
  std::vector<LayoutLevel> levels = spec.layout;
  for (LayoutLevel& level : levels) {
    if (level.axis < -rank || level.axis >= rank)
      throw InputError(spec.where, fmt::format("the layout of '{}' names an axis that {} lacks", spec.buffer,
                                               ToString(shape)));
    level.axis += level.axis < 0 ? rank : 0;
  }
  for (int64_t axis = rank - 1; axis >= 0; --axis) {
    const auto count = [&](LayoutPart part) {
      return std::ranges::count_if(
          levels, [&](const LayoutLevel& level) { return level.axis == axis && level.part == part; });
    };
    const int64_t inner = count(LayoutPart::kWhole) + count(LayoutPart::kWithinBlock);
    if (inner > 1 || count(LayoutPart::kBlocks) > count(LayoutPart::kWithinBlock)) {
      throw InputError(
          spec.where, fmt::format("the layout of '{}' must have axis {} once, or once with / and once with %",
                                  spec.buffer, axis));
    }
    if (inner == 0) levels.insert(levels.begin(), {axis});
  }
  return levels;
}

}  // namespace

Shape Layout::ShapeIn(const OperandSpec& spec, const Shape& stored) {
  const std::vector<LayoutLevel> levels = AllLevels(spec, stored);
  Shape shape(stored.size());
  for (size_t i = 0; i < levels.size(); ++i) {
    if (i >= stored.size() || levels[i].part != LayoutPart::kWhole)
      throw InputError(
          spec.where,
          fmt::format("the layout of '{}' has / or %, so it needs the operator's 'shape'", spec.buffer));
    shape[levels[i].axis] = stored[i];
  }
  return shape;
}

Layout::Layout(const OperandSpec& spec, Shape shape, int64_t room, const Bindings& bindings)
    : shape_(std::move(shape)),
      padded_(shape_),
      axes_(shape_.size()),
      offset_(spec.offset.empty() ? 0 : spec.offset[0].Evaluate(bindings)),
      room_(room) {
  const auto require = [&](bool holds, const std::string& fault) {
    if (!holds) throw InputError(spec.where, fmt::format("the layout of '{}' {}", spec.buffer, fault));
  };
  require(ElementCount(shape_) > 0 && offset_ >= 0 && offset_ <= room,
          "is empty, or starts outside the buffer");
  const std::vector<LayoutLevel> levels = AllLevels(spec, shape_);
  for (const LayoutLevel& level : levels) {
    if (level.part != LayoutPart::kBlocks)
      axes_[level.axis].block =
          level.part == LayoutPart::kWhole ? shape_[level.axis] : level.block.Evaluate(bindings);
    require(axes_[level.axis].block >= 1 && axes_[level.axis].block <= kMaxTensorBytes,
            "has a block that is out of range");
  }
  int64_t stride = 1;
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    Axis& axis = axes_[level->axis];
    const bool counts_blocks = level->part == LayoutPart::kBlocks;
    const int64_t blocks = (shape_[level->axis] + axis.block - 1) / axis.block;
    if (counts_blocks) {
      require(level->block.Evaluate(bindings) == axis.block,
              "must have one number after an axis's / and its %");
      padded_[level->axis] = blocks * axis.block;
    }
    (counts_blocks ? axis.block_stride : axis.stride) = stride;
    stride = ElementCount({stride, counts_blocks ? blocks : axis.block});
  }
  int64_t needed = offset_ + 1;
  for (size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    require(axis.block_stride > 0 || axis.block >= shape_[i],
            fmt::format("has room for {} along axis {}, which has {}", axis.block, i, shape_[i]));
    needed += (padded_[i] - 1) / axis.block * axis.block_stride + (padded_[i] - 1) % axis.block * axis.stride;
  }
  require(needed <= room,
          fmt::format("takes {} elements for {}, but the buffer has {}", needed, ToString(shape_), room));
}

std::vector<int64_t> Layout::PlacesOf(const Shape& shape) const {
  std::vector<int64_t> places = {offset_};
  for (size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    std::vector<int64_t> inner;
    inner.reserve(places.size() * shape[i]);
    for (const int64_t start : places) {
      for (int64_t at = 0; at < shape[i]; ++at)
        inner.push_back(start + at / axis.block * axis.block_stride + at % axis.block * axis.stride);
    }
    places = std::move(inner);
  }
  return places;
}

std::vector<int64_t> Layout::Places() const { return PlacesOf(shape_); }

std::vector<int64_t> Layout::SparePlaces() const {
  if (!has_spare_places()) return {};
  std::vector<bool> taken(room_);
  for (const int64_t place : Places()) taken[place] = true;
  std::vector<int64_t> spare = PlacesOf(padded_);
  std::erase_if(spare, [&](int64_t place) { return taken[place]; });
  return spare;
}

void Layout::AddTo(Digest& digest) const {
  digest.Add(shape_).Add(offset_);
  for (const Axis& axis : axes_) digest.Add(Shape{axis.block, axis.block_stride, axis.stride});
}

}  // namespace kcheck
