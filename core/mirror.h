// Our copy of a program's buffer, as it changes from launch to launch. A worker keeps the buffer between
// jobs, and is sent only what has changed since it last had it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kcheck {

class Mirror {
 public:
  // It starts as zeros, at version 0.
  explicit Mirror(size_t size);

  const std::string& bytes() const { return bytes_; }
  uint64_t version() const { return version_; }

  void Apply(std::string_view patch);
  std::string PatchSince(uint64_t version) const;

 private:
  std::string bytes_;
  uint64_t version_ = 0;
  std::vector<uint64_t> changed_in_;  // By chunk: a version.
};

using Mirrors = std::vector<std::shared_ptr<const Mirror>>;
// What a launch wrote: a patch (core/patch.h) for each of its buffers.
using Changes = std::vector<std::string>;

}  // namespace kcheck
