#include "devices/emulator/twin_bytes.h"

#include <algorithm>

namespace kcheck::emulator {
namespace {

TwinBytes::Piece PartOf(const TwinBytes::Piece& piece, size_t begin, size_t end) {
  begin = std::max(begin, piece.offset);
  const auto bytes = std::span(piece.bytes).subspan(begin - piece.offset, std::min(end, piece.end()) - begin);
  return {begin, {bytes.begin(), bytes.end()}, piece.cause, piece.is_faint};
}

}  // namespace

std::vector<TwinBytes::Piece> TwinBytes::In(size_t offset, size_t size) const {
  std::vector<Piece> found;
  for (auto at = pieces_.lower_bound(offset); at != pieces_.end() && at->second.offset < offset + size; ++at)
    found.push_back(PartOf(at->second, offset, offset + size));
  return found;
}

void TwinBytes::Erase(size_t offset, size_t size) {
  const size_t end = offset + size;
  for (auto at = pieces_.lower_bound(offset); at != pieces_.end() && at->second.offset < end;) {
    const Piece piece = std::move(at->second);
    at = pieces_.erase(at);
    if (piece.offset < offset) pieces_.emplace(offset - 1, PartOf(piece, 0, offset));
    if (piece.end() > end) pieces_.emplace(piece.end() - 1, PartOf(piece, end, piece.end()));
  }
}

void TwinBytes::Put(Piece piece) {
  // Cutting a piece copies it, so none grows long.
  constexpr size_t kLongestJoined = 256;
  Erase(piece.offset, piece.bytes.size());
  if (const auto before = pieces_.find(piece.offset - 1);
      before != pieces_.end() && before->second.cause == piece.cause &&
      before->second.is_faint == piece.is_faint && before->second.bytes.size() < kLongestJoined) {
    piece.offset = before->second.offset;
    piece.bytes.insert(piece.bytes.begin(), before->second.bytes.begin(), before->second.bytes.end());
    pieces_.erase(before);
  }
  const size_t last = piece.end() - 1;
  pieces_.emplace(last, std::move(piece));
}

}  // namespace kcheck::emulator
