// Identities: hashes of everything that can change a verdict.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/files.h"
#include "core/job.h"
#include "core/operation.h"

namespace kcheck {

// Takes values in order. No two different sequences run together into the same text.
class Digest {
 public:
  Digest& Add(std::string_view text);
  Digest& Add(double number);
  Digest& Add(int64_t number);
  Digest& Add(const Shape& sizes);
  Digest& Add(const std::vector<std::string>& texts);
  Digest& Add(const Buffer& buffer);
  Digest& Add(const Launch& launch);
  Digest& Add(const Operation& operation);
  // All but its rounds.
  Digest& Add(const Job& job);
  // By content, so that a fresh checkout or another machine agrees. One that cannot be read counts as such.
  Digest& AddFile(const Path& path);

  // 16 hex digits.
  std::string Hex() const;

 private:
  std::string text_;
};

}  // namespace kcheck
