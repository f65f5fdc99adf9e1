// A fuzzer's bytes as a series of choices. Once they run out, every choice is the first.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace kcheck {

class Choices {
 public:
  explicit Choices(std::string_view bytes) : rest_(bytes) {}

  bool spent() const { return rest_.empty(); }

  // `count` is at most 256.
  size_t Below(size_t count) {
    if (spent()) return 0;
    const auto byte = static_cast<unsigned char>(rest_[0]);
    rest_.remove_prefix(1);
    return byte % count;
  }

  template <typename Value>
  Value OneOf(std::initializer_list<Value> values) {
    return values.begin()[Below(values.size())];
  }

 private:
  std::string_view rest_;
};

}  // namespace kcheck
