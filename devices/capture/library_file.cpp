#include "devices/capture/library_file.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#include <cstring>

#include "core/descriptor.h"

// The linker's name for the start of the file that this code is in.
extern "C" const ElfW(Ehdr) __ehdr_start;  // NOLINT

namespace kcheck::capture {
namespace {

std::string_view Part(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset < bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

// Zeros past the end.
template <typename Record>
Record RecordAt(std::string_view bytes, uint64_t offset) {
  Record record{};
  const std::string_view part = Part(bytes, offset, sizeof record);
  if (part.size() == sizeof record) std::memcpy(&record, part.data(), sizeof record);
  return record;
}

bool HasName(std::string_view names, uint64_t offset, std::string_view name) {
  const std::string_view found = Part(names, offset, name.size() + 1);
  return found.size() > name.size() && found.starts_with(name) && found.back() == '\0';
}

}  // namespace

LibraryFile::LibraryFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open() || fstat(file.get(), &status_) != 0 || !S_ISREG(status_.st_mode)) return;
  const auto size = static_cast<size_t>(status_.st_size);
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (memory != MAP_FAILED) bytes_ = {static_cast<const char*>(memory), size};
}

LibraryFile::~LibraryFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string LibraryFile::Identity() const {
  return std::to_string(status_.st_dev) + "-" + std::to_string(status_.st_ino);
}

std::string_view LibraryFile::Section(std::string_view name) const {
  const auto header = RecordAt<ElfW(Ehdr)>(bytes_, 0);
  if (std::memcmp(header.e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
      header.e_machine != __ehdr_start.e_machine) {
    return {};
  }
  const auto section = [&](size_t index) {
    return RecordAt<ElfW(Shdr)>(bytes_, header.e_shoff + index * sizeof(ElfW(Shdr)));
  };
  const auto contents = [&](size_t index) {
    return Part(bytes_, section(index).sh_offset, section(index).sh_size);
  };
  for (size_t i = 0; i < header.e_shnum; ++i) {
    if (HasName(contents(header.e_shstrndx), section(i).sh_name, name)) return contents(i);
  }
  return {};
}

bool LibraryFile::Defines(std::string_view function) const {
  const std::string_view symbols = Section(".dynsym"), names = Section(".dynstr");
  for (size_t at = 0; at < symbols.size(); at += sizeof(ElfW(Sym))) {
    const auto symbol = RecordAt<ElfW(Sym)>(symbols, at);
    if (symbol.st_shndx != SHN_UNDEF && ELF32_ST_TYPE(symbol.st_info) == STT_FUNC &&
        HasName(names, symbol.st_name, function))
      return true;
  }
  return false;
}

bool LibraryFile::OffersOpenCl() const {
  return Defines("clGetExtensionFunctionAddress") || Defines("clIcdGetPlatformIDsKHR");
}

size_t LibraryFile::StaticTlsBytes() const {
  const std::string_view dynamic = Section(".dynamic");
  bool is_static = false;
  for (size_t at = 0; at < dynamic.size(); at += sizeof(ElfW(Dyn))) {
    const auto entry = RecordAt<ElfW(Dyn)>(dynamic, at);
    is_static |= entry.d_tag == DT_FLAGS && (entry.d_un.d_val & DF_STATIC_TLS) != 0;
  }
  const auto header = RecordAt<ElfW(Ehdr)>(bytes_, 0);
  for (size_t i = 0; is_static && i < header.e_phnum; ++i) {
    const auto segment = RecordAt<ElfW(Phdr)>(bytes_, header.e_phoff + i * sizeof(ElfW(Phdr)));
    if (segment.p_type == PT_TLS) return segment.p_memsz;
  }
  return 0;
}

bool LibraryFile::Mentions(std::string_view text) const {
  return Section(".rodata").find(text) != std::string_view::npos;
}

}  // namespace kcheck::capture
