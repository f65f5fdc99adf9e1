#include "devices/emulator/compiler/binary.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/MemoryBuffer.h>

#include <charconv>
#include <set>

#include "core/features.h"
#include "core/text.h"
#include "devices/emulator/compiler/jit.h"

namespace kcheck::emulator {
namespace {

constexpr std::string_view kMagic = "kcheck emulator program\n";

}  // namespace

const std::string& BuildOfEmulator() {
  static const std::string kHash = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&BuildOfEmulator), &library);
    auto file = llvm::MemoryBuffer::getFile(library.dli_fname, false, false);
    if (!file) file = llvm::MemoryBuffer::getFile("/proc/self/exe", false, false);
    return LLVM_VERSION_STRING + (file ? Hash((*file)->getBuffer()) : "");
  }();
  return kHash;
}

std::string BinaryIdentity(const Profile& board) {
  return fmt::format(
      "{} {} {} {} {}", FeatureMacros(board, {}), ClangExtensions(board, 300, false),
      board.address_bits.value_or(0), board.single_fp_config.value_or(0),
      fmt::join(std::set<int64_t>(board.sub_group_sizes.begin(), board.sub_group_sizes.end()), ","));
}

// After the magic line and a hash come parts, each as its length, a colon and its bytes.
std::string Pack(const std::string& identity, const Saved& saved) {
  std::string parts;
  const auto add = [&](std::string_view part) { (parts += fmt::format("{}:", part.size())) += part; };
  add(std::to_string(static_cast<int>(saved.kind)));
  add(saved.bitcode);
  add(Hash(HostIdentity()));
  for (const auto& [key, object] : saved.objects) {
    add(key);
    add(object);
  }
  return std::string(kMagic) + Hash(BuildOfEmulator() + identity + parts) + parts;
}

std::optional<Saved> Unpack(const std::string& identity, std::string_view binary) {
  const size_t header = kMagic.size() + Hash("").size();
  if (!binary.starts_with(kMagic) || binary.size() < header) return std::nullopt;
  std::string_view rest = binary.substr(header);
  if (!binary.substr(kMagic.size()).starts_with(Hash(BuildOfEmulator() + identity + std::string(rest)))) {
    return std::nullopt;
  }
  const auto next = [&] {
    size_t size = 0;
    rest.remove_prefix(std::from_chars(rest.begin(), rest.end(), size).ptr + 1 - rest.begin());
    const std::string_view part = rest.substr(0, size);
    rest.remove_prefix(part.size());
    return std::string(part);
  };
  Saved saved{.kind = static_cast<Program::Kind>(std::stoi(next()))};
  saved.bitcode = next();
  if (next() != Hash(HostIdentity())) return saved;
  while (!rest.empty()) {
    const std::string key = next();
    saved.objects[key] = next();
  }
  return saved;
}

}  // namespace kcheck::emulator
