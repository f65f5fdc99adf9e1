#include "devices/emulator/host/rows.h"

#include <cstring>

#include "core/text.h"

namespace kcheck::emulator {

ByteSet Rows::Bytes(const std::byte* base) const {
  const auto offset = [&](const std::byte* at) {
    return reinterpret_cast<uintptr_t>(at) - reinterpret_cast<uintptr_t>(base);
  };
  if (static_cast<size_t>(end() - start) == count() * extent[0]) return {offset(start), offset(end())};
  ByteSet bytes = ByteSet::Within(offset(start), offset(end()));
  for (size_t row = 0; row < count(); ++row) bytes.Add(offset(Row(row)), extent[0]);
  bytes.Seal();
  return bytes;
}

void Rows::CopyFrom(const Rows& from) const {
  for (size_t row = 0; row < count(); ++row) std::memmove(Row(row), from.Row(row), extent[0]);
}

std::string Rows::Hash() const {
  std::string hashes;
  for (size_t row = 0; row < count(); ++row)
    hashes += kcheck::Hash({reinterpret_cast<const char*>(Row(row)), extent[0]});
  return kcheck::Hash(hashes);
}

void Poison(std::byte* start, size_t size) {
  const size_t first = std::min(size, sizeof kHostPoison);
  for (size_t i = 0; i < first; ++i)
    start[i] = static_cast<std::byte>(kHostPoison >> reinterpret_cast<uintptr_t>(start + i) % 8 * 8);
  for (size_t done = first; done < size; done *= 2)
    std::memcpy(start + done, start, std::min(done, size - done));
}

void Poison(const Rows& rows) {
  for (size_t row = 0; row < rows.count(); ++row) Poison(rows.Row(row), rows.extent[0]);
}

}  // namespace kcheck::emulator
