// What a buffer would hold if no half had overflowed and no NaN had been born, where that is not what it does
// hold. scheduler/twin.h tells how those bytes are found.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace kcheck::emulator {

struct Overflow;

class TwinBytes {
 public:
  struct Piece {
    size_t offset = 0;
    std::vector<std::byte> bytes;
    std::shared_ptr<Overflow> cause;
    bool is_faint = false;  // Too near the real values to be a finding, unless a later launch scales them.

    size_t end() const { return offset + bytes.size(); }
  };

  // Cut to that range.
  std::vector<Piece> In(size_t offset, size_t size) const;
  void Erase(size_t offset, size_t size);
  // In place of what was there.
  void Put(Piece piece);

 private:
  std::map<size_t, Piece> pieces_;  // By their last bytes. None overlap.
};

}  // namespace kcheck::emulator
