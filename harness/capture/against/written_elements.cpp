#include "harness/capture/against/written_elements.h"

#include <algorithm>

#include "core/patch.h"

namespace kcheck::capture {
namespace {

struct ByteSpan {
  size_t from = SIZE_MAX, to = 0;

  void Cover(std::string_view patch, size_t size) {
    ForEachRun(patch, size, [&](size_t offset, std::string_view run) {
      from = std::min(from, offset);
      to = std::max(to, offset + run.size());
    });
  }
};

// A launch often writes a small part of a large buffer.
std::string PatchedSpan(const std::string& bytes, std::string_view patch, ByteSpan span) {
  std::string part = bytes.substr(span.from, span.to - span.from);
  ForEachRun(patch, bytes.size(), [&](size_t offset, std::string_view run) {
    const size_t from = std::max(offset, span.from), to = std::min(offset + run.size(), span.to);
    if (from < to) run.copy(&part[from - span.from], to - from, from - offset);
  });
  return part;
}

}  // namespace

WrittenElements::WrittenElements(const Mirrors& before, const std::vector<ObservedBuffer>& uses,
                                 const Changes& one, const Changes& other)
    : before_(before) {
  for (size_t buffer = 0; buffer < before.size(); ++buffer) {
    if (one[buffer].empty() && other[buffer].empty()) continue;
    const std::string& bytes = before[buffer]->bytes();
    Layout layout = uses[buffer].layout;
    ByteSpan span;
    span.Cover(one[buffer], bytes.size());
    span.Cover(other[buffer], bytes.size());
    const size_t stride = layout.size;
    span = {span.from / stride * stride, std::min(bytes.size(), (span.to + stride - 1) / stride * stride)};
    const std::string old = PatchedSpan(bytes, {}, span), ours = PatchedSpan(bytes, one[buffer], span),
                      theirs = PatchedSpan(bytes, other[buffer], span);
    if (!uses[buffer].has_known_layout && (LooksLikeFloats(old, ours) || LooksLikeFloats(old, theirs)))
      layout = Layout::Of(ElementType::kFloat);
    if (const auto lane = layout.Uniform(); lane && !layout.Padded()) layout = Layout::Of(*lane);

    for (const Field& field : layout.fields) {
      WrittenColumn column{buffer, field.element, uses[buffer].normalized};
      const size_t size = SizeOf(field.element);
      for (size_t at = field.offset; at + size <= old.size(); at += layout.size) {
        if (std::memcmp(&old[at], &ours[at], size) != 0 || std::memcmp(&old[at], &theirs[at], size) != 0)
          column.offsets.push_back(static_cast<int64_t>(span.from + at));
      }
      if (!column.offsets.empty()) columns_.push_back(std::move(column));
    }
  }
}

ColumnValues WrittenElements::Read(const Changes& changes) const {
  ColumnValues values;
  for (const WrittenColumn& column : columns_) {
    const size_t size = SizeOf(column.type), first = column.offsets.front();
    const std::string part = PatchedSpan(before_[column.buffer]->bytes(), changes[column.buffer],
                                         {first, column.offsets.back() + size});
    std::string packed(column.offsets.size() * size, '\0');
    for (size_t i = 0; i < column.offsets.size(); ++i)
      std::memcpy(&packed[i * size], &part[column.offsets[i] - first], size);
    values.push_back({{column.type, {std::ssize(column.offsets)}}, MakeBlob(std::move(packed))});
  }
  return values;
}

}  // namespace kcheck::capture
