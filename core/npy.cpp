#include "core/npy.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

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

}  // namespace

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
  return NamingFile(path, [&] { return ParseNpy(bytes); });
}

TensorType ReadNpyType(const Path& path) {
  return NamingFile(path, [&] {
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
