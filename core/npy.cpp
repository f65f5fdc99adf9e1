#include "core/npy.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/descriptor.h"
#include "core/error.h"
#include "core/expression.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kLongestNpyHeader = 16 << 10;
// In the order of ElementType.
constexpr auto kNpyTypes = NameTable("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8");

// What follows 'key': in the header's Python dictionary, up to the first of `ends`.
std::string_view NpyField(std::string_view header, std::string_view key, std::string_view ends) {
  const size_t colon = header.find(':', header.find(fmt::format("'{}'", key)));
  if (colon == std::string_view::npos) throw InputError(fmt::format("its .npy header has no '{}'", key));
  const std::string_view rest = Trim(header.substr(colon + 1));
  return Trim(rest.substr(0, rest.find_first_of(ends)));
}

Shape NpyShape(std::string_view tuple) {
  if (!tuple.starts_with('(')) throw InputError("its .npy header has a damaged shape");
  Shape shape;
  // Python 2 wrote sizes as 3L.
  for (const std::string& word : SplitWords(ReplaceAll(ReplaceAll(tuple.substr(1), ",", " "), "L", " "))) {
    const Value size = ParseValue(word);
    if (!std::holds_alternative<int64_t>(size) || shape.size() == 64) {
      throw InputError("its .npy header has a damaged shape");
    }
    shape.push_back(std::get<int64_t>(size));
  }
  return shape;
}

std::string FromFortranOrder(const TensorType& type, std::string_view data) {
  const int64_t size = SizeOf(type.element), count = type.count();
  std::string ordered(data.size(), '\0');
  for (int64_t index = 0; index < count; ++index) {
    int64_t rest = index, source = 0;
    for (size_t axis = type.shape.size(); axis-- > 0; rest /= type.shape[axis]) {
      source = source * type.shape[axis] + rest % type.shape[axis];
    }
    data.copy(ordered.data() + index * size, size, source * size);
  }
  return ordered;
}

struct NpyHeader {
  TensorType type;
  bool big_endian = false;
  bool fortran_order = false;
};

// `bytes` may be only the start of a file of `file_size` bytes.
NpyHeader ParseNpyHeader(std::string_view bytes, int64_t file_size) {
  if (bytes.size() < 12 || !bytes.starts_with(kNpyMagic)) {
    throw InputError(bytes.starts_with("PK") ? "it is an .npz archive; save one array with numpy.save"
                                             : "it is not an .npy file");
  }
  if (bytes[6] < 1 || bytes[6] > 3) throw InputError("its .npy version is unknown");
  const size_t start = bytes[6] == 1 ? 10 : 12;
  size_t length = 0;
  for (size_t at = start; at-- > 8;) length = length << 8 | static_cast<unsigned char>(bytes[at]);
  if (length > bytes.size() - start) throw InputError("its .npy header is cut short");
  const std::string header = ReplaceAll(bytes.substr(start, length), "\"", "'");

  const std::string descr = ReplaceAll(NpyField(header, "descr", ",}"), "'", "");
  const std::string code = descr == "|b1" ? "u1" : descr.substr(std::min<size_t>(1, descr.size()));
  const auto* known = std::find(kNpyTypes.begin(), kNpyTypes.end(), code);
  if (known == kNpyTypes.end()) {
    throw InputError(fmt::format("its type {:.40} is not a plain integer or float", Printable(descr)));
  }
  const TensorType type{static_cast<ElementType>(known - kNpyTypes.begin()),
                        NpyShape(NpyField(header, "shape", ")"))};
  const int64_t stored = file_size - static_cast<int64_t>(start + length);
  if (stored != type.bytes()) {
    throw InputError(fmt::format("it holds {} bytes of data, but its shape {} needs {}", WithCommas(stored),
                                 ToString(type.shape), WithCommas(type.bytes())));
  }
  return {type, descr.starts_with('>'), NpyField(header, "fortran_order", ",}") == "True"};
}

template <typename Parse>
auto NamingFile(const Path& path, const Parse& parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

bool IsPacked(const Path& path) { return path.extension() == kPackedExtension; }

// The first `most` bytes of what was packed, and the size of all.
std::pair<std::string, int64_t> Unpack(std::string_view packed, size_t most) {
  const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > static_cast<uint64_t>(kMaxTensorBytes))
    throw InputError("it is not one zstd frame that states its size, or is too large");
  std::string bytes(std::min<uint64_t>(size, most), '\0');
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_inBuffer from{packed.data(), packed.size(), 0};
  ZSTD_outBuffer to{bytes.data(), bytes.size(), 0};
  const size_t left = ZSTD_decompressStream(context.get(), &to, &from);
  if (ZSTD_isError(left) != 0 || to.pos != bytes.size() || (bytes.size() == size && left != 0))
    throw InputError("it is damaged or cut short");
  return {std::move(bytes), size};
}

}  // namespace

std::string PackNpy(std::string_view npy) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(npy.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), npy.data(), npy.size());
  if (ZSTD_isError(size) != 0) throw ToolError(ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

Tensor ParseNpy(std::string_view bytes) {
  const auto [type, big_endian, fortran_order] = ParseNpyHeader(bytes, std::ssize(bytes));
  const std::string_view stored = bytes.substr(bytes.size() - type.bytes());
  std::string data = fortran_order ? FromFortranOrder(type, stored) : std::string(stored);
  if (big_endian) {
    const int64_t size = SizeOf(type.element);
    for (auto element = data.begin(); element != data.end(); element += size)
      std::reverse(element, element + size);
  }
  return {type, MakeBlob(std::move(data))};
}

Tensor ReadNpy(const Path& path) {
  const std::string bytes = ReadFile(path, kMaxTensorBytes);
  return NamingFile(
      path, [&] { return IsPacked(path) ? ParseNpy(Unpack(bytes, SIZE_MAX).first) : ParseNpy(bytes); });
}

TensorType ReadNpyType(const Path& path) {
  const std::string packed = IsPacked(path) ? ReadFile(path, kMaxTensorBytes) : "";
  return NamingFile(path, [&] {
    if (IsPacked(path)) {
      const auto [start, size] = Unpack(packed, kLongestNpyHeader);
      return ParseNpyHeader(start, size).type;
    }
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string start(kLongestNpyHeader, '\0');
    const ssize_t got = file.is_open() ? read(file.get(), start.data(), start.size()) : -1;
    if (got < 0) throw InputError(std::strerror(errno));
    return ParseNpyHeader(start.substr(0, got), lseek(file.get(), 0, SEEK_END)).type;
  });
}

std::string FormatNpy(const Tensor& tensor) {
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  kNpyTypes[static_cast<size_t>(tensor.type.element)], fmt::join(tensor.type.shape, ", "),
                  tensor.type.shape.size() == 1 ? "," : "");
  // The format asks that the data start at a multiple of 64.
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  const std::string lengths = {1, 0, static_cast<char>(header.size() & 255),
                               static_cast<char>(header.size() >> 8)};
  return std::string(kNpyMagic) + lengths + header + *tensor.data;
}

void RequireNpyFits(const Path& npy, const std::string& name, int64_t count) {
  const TensorType stored = ReadNpyType(npy);
  if (stored.count() == count) return;
  throw InputError(fmt::format("{} has the shape {}, but '{}' has {}", npy.string(), ToString(stored.shape),
                               name, Counted(count, "element")));
}

}  // namespace kcheck
