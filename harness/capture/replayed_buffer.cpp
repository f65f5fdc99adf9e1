#include "harness/capture/replayed_buffer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "reference/reference.h"

namespace kcheck::capture {
namespace {

// A range that is being written, element by element.
struct RangeDraft {
  ElementType element;
  std::string low, high;

  RangeDraft(ElementType type, const Accepted& start) : element(type), low(*start.low), high(*start.high) {}

  void SetBits(int64_t index, uint64_t least, uint64_t most) {
    std::memcpy(&low[index * SizeOf(element)], &least, SizeOf(element));
    std::memcpy(&high[index * SizeOf(element)], &most, SizeOf(element));
  }
  void Set(int64_t index, double least, double most) {
    KcStore(ToPortable(element), low.data(), index, least);
    KcStore(ToPortable(element), high.data(), index, most);
  }
  void AcceptAnything(int64_t index) {
    if (IsFloat(element)) return Set(index, NAN, INFINITY);
    const uint64_t least = IsUnsigned(element) ? 0 : uint64_t{1} << (8 * SizeOf(element) - 1);
    SetBits(index, least, least - 1);
  }
  Accepted Finish() { return {MakeBlob(std::move(low)), MakeBlob(std::move(high))}; }
};

uint64_t BitsAt(const std::string& bytes, int64_t offset, int64_t size) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[offset], size);
  return bits;
}

bool ChangedAt(const ObservedBuffer& buffer, int64_t offset, int64_t size) {
  return BitsAt(*buffer.before, offset, size) != BitsAt(*buffer.after, offset, size);
}

// A buffer has one element type. A mixed struct is seen as unsigned words as wide as its widest float.
ElementType ViewType(const Layout& layout) {
  if (const auto uniform = layout.Uniform(); uniform && layout.size % SizeOf(*uniform) == 0) return *uniform;
  int64_t width = 1;
  for (const Field& field : layout.fields) {
    const int64_t size = SizeOf(field.element);
    if (IsFloat(field.element) && layout.size % size == 0) width = std::max(width, size);
  }
  return width == 8   ? ElementType::kUlong
         : width == 4 ? ElementType::kUint
         : width == 2 ? ElementType::kUshort
                      : ElementType::kUchar;
}

// An element that the launch did not change may have been left alone, so only `inout` is safe for it.
Role RoleOf(const ObservedBuffer& buffer, ElementType view) {
  if (!buffer.after || *buffer.after == *buffer.before) return buffer.may_write ? Role::kInout : Role::kIn;
  if (buffer.may_read || buffer.layout.Padded() || !buffer.layout.Uniform()) return Role::kInout;
  for (int64_t at = 0; at < std::ssize(*buffer.after); at += SizeOf(view)) {
    if (!ChangedAt(buffer, at, SizeOf(view))) return Role::kInout;
  }
  return Role::kOut;
}

// The values at `offset` of every `stride` bytes.
Tensor Column(const std::string& bytes, ElementType element, int64_t offset, int64_t stride) {
  std::string column;
  for (size_t at = 0; at + stride <= bytes.size(); at += stride)
    column.append(bytes, at + offset, SizeOf(element));
  const TensorType type{element, {std::ssize(bytes) / stride}};
  return {type, MakeBlob(std::move(column))};
}

// The usual bound grows with the largest value. Rubbish that the launch left alone must not widen it, so
// such elements are set aside, each with a narrow range of its own. Nothing where there are none.
Accepted RangeIgnoringRubbish(const Tensor& before, const Tensor& after, const std::string& options) {
  const ElementType element = after.type.element;
  const int64_t size = SizeOf(element), count = after.type.count();
  double largest_changed = -1;
  for (int64_t i = 0; i < count; ++i) {
    const bool changed = BitsAt(*before.data, i * size, size) != BitsAt(*after.data, i * size, size);
    if (changed && std::isfinite(after.at(i)))
      largest_changed = std::max(largest_changed, std::fabs(after.at(i)));
  }
  const auto rubbish = [&](int64_t i) {
    return std::isfinite(after.at(i)) && std::fabs(after.at(i)) > 16 * largest_changed;
  };
  std::string tidied;
  for (int64_t i = 0; largest_changed > 0 && i < count; ++i) {
    if (!rubbish(i)) continue;
    if (tidied.empty()) tidied = *after.data;
    KcStore(ToPortable(element), tidied.data(), i, 0);
  }
  if (tidied.empty()) return {};
  RangeDraft range(element, UsualRange({after.type, MakeBlob(std::move(tidied))}, options));
  const double few_ulps = element == ElementType::kHalf    ? 0x1p-8
                          : element == ElementType::kFloat ? 0x1p-20
                                                           : 0x1p-49;
  for (int64_t i = 0; i < count; ++i) {
    const double value = after.at(i);
    if (rubbish(i)) range.Set(i, value - std::fabs(value) * few_ulps, value + std::fabs(value) * few_ulps);
  }
  return range.Finish();
}

Accepted RangeOfField(const ObservedBuffer& buffer, const Field& field, const std::string& options) {
  const Tensor before = Column(*buffer.before, field.element, field.offset, buffer.layout.size);
  const Tensor after = Column(*buffer.after, field.element, field.offset, buffer.layout.size);
  const Accepted tidied = RangeIgnoringRubbish(before, after, options);
  return tidied ? tidied : UsualRange(after, options);
}

// A float's range as unsigned words. These rise with its size, so across zero the recorded sign is kept.
std::pair<uint64_t, uint64_t> AsWords(uint64_t value, uint64_t low, uint64_t high, int64_t size) {
  const uint64_t sign = uint64_t{1} << (8 * size - 1);
  const auto same_side = [&](uint64_t end) { return ((end ^ value) & sign) == 0 ? end : value & sign; };
  return std::minmax({value, same_side(low), same_side(high)});
}

// Field by field. Padding may hold anything.
void FillStructRange(const ObservedBuffer& buffer, const std::string& options, RangeDraft& range,
                     std::string& caveat) {
  const Layout& layout = buffer.layout;
  const int64_t word = SizeOf(range.element), words = layout.size / word,
                count = std::ssize(*buffer.after) / layout.size;
  int64_t unchecked = 0;
  for (int64_t w = 0; w < words; ++w) {
    int64_t covered = 0;
    const Field* real = nullptr;
    for (const Field& field : layout.fields) {
      const int64_t shared =
          std::min(field.offset + SizeOf(field.element), (w + 1) * word) - std::max(field.offset, w * word);
      covered += std::max<int64_t>(shared, 0);
      if (shared > 0 && IsFloat(field.element)) real = &field;
    }
    if (covered < word || (real != nullptr && (real->offset != w * word || SizeOf(real->element) != word))) {
      unchecked += covered;
      for (int64_t i = 0; i < count; ++i) range.AcceptAnything(i * words + w);
    } else if (real != nullptr) {
      const Accepted own = RangeOfField(buffer, *real, options);
      for (int64_t i = 0; i < count; ++i) {
        std::pair ends{BitsAt(*own.low, i * word, word), BitsAt(*own.high, i * word, word)};
        if (!IsFloat(range.element))
          ends = AsWords(BitsAt(*buffer.after, (i * words + w) * word, word), ends.first, ends.second, word);
        range.SetBits(i * words + w, ends.first, ends.second);
      }
    }
  }
  if (unchecked > 0)
    caveat = fmt::format("{} of the {} bytes of each struct are not compared", unchecked, layout.size);
}

}  // namespace

Accepted UsualRange(const Tensor& expected, const std::string& options) {
  if (!IsFloat(expected.type.element)) return {expected.data, expected.data};
  reference::Arithmetic arithmetic = reference::ArithmeticOf({}, options);
  arithmetic.flushes_denormals = true;
  return reference::Around(expected, expected.type.element, arithmetic, std::nullopt);
}

ReplayedBuffer PlanReplay(const ObservedBuffer& buffer, const std::string& options) {
  const ElementType view = ViewType(buffer.layout);
  const TensorType type{view, {std::ssize(*buffer.before) / SizeOf(view)}};
  ReplayedBuffer replayed{.role = RoleOf(buffer, view), .before = {type, buffer.before}};
  if (replayed.role == Role::kIn || !buffer.after) return replayed;
  const Tensor after{type, buffer.after};
  replayed.after = after;
  const bool is_struct = buffer.layout.Padded() || (buffer.layout.HasFloats() && !IsFloat(view));
  if (!buffer.depends_on_order && !is_struct && !buffer.normalized) {
    if (IsFloat(view)) replayed.range = RangeIgnoringRubbish(replayed.before, after, options);
    return replayed;
  }

  RangeDraft range(view, {after.data, after.data});
  if (buffer.depends_on_order) {
    for (int64_t i = 0; i < type.count(); ++i) range.AcceptAnything(i);
    replayed.caveat = "the values depend on the order of the work-items' atomics, and are not compared";
    replayed.role = Role::kInout;
  } else if (is_struct) {
    FillStructRange(buffer, options, range, replayed.caveat);
  } else {
    // Devices may round a float to either neighbouring level.
    const double levels = std::ldexp(1.0, 8 * static_cast<int>(SizeOf(view))),
                 bottom = IsUnsigned(view) ? 0 : -levels / 2;
    for (int64_t i = 0; i < type.count(); ++i) {
      range.Set(i, std::max(bottom, after.at(i) - 1), std::min(bottom + levels - 1, after.at(i) + 1));
    }
  }
  replayed.range = range.Finish();
  return replayed;
}

bool LooksLikeFloats(const std::string& before, const std::string& after) {
  if (after.size() % sizeof(float) != 0) return false;
  const bool changed = before != after;
  for (size_t i = 0; i < after.size() / sizeof(float); ++i) {
    if (changed &&
        before.compare(i * sizeof(float), sizeof(float), after, i * sizeof(float), sizeof(float)) == 0)
      continue;
    const double size = std::fabs(KcLoad(KC_FLOAT, after.data(), i));
    if (size != 0 && !(size > 0x1p-60 && size < 0x1p60)) return false;
  }
  return true;
}

}  // namespace kcheck::capture
