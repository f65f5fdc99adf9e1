// The elements that a launch changed on either of two devices, as columns of one type each.
#pragma once

#include "core/mirror.h"
#include "harness/capture/replayed_buffer.h"

namespace kcheck::capture {

struct WrittenColumn {
  size_t buffer = 0;
  ElementType type = ElementType::kUchar;
  bool normalized = false;
  std::vector<int64_t> offsets;  // In bytes, rising.
};

// By column.
using ColumnValues = std::vector<Tensor>;

class WrittenElements {
 public:
  // `before` must outlive it, unchanged. A struct gives a column for each field, and none for its padding.
  WrittenElements(const Mirrors& before, const std::vector<ObservedBuffer>& uses, const Changes& one,
                  const Changes& other);

  const std::vector<WrittenColumn>& columns() const { return columns_; }
  // As any run of the launch left them.
  ColumnValues Read(const Changes& changes) const;

 private:
  const Mirrors& before_;
  std::vector<WrittenColumn> columns_;
};

}  // namespace kcheck::capture
