#include "devices/capture/journal.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "core/descriptor.h"
#include "devices/capture/driver.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kcheck::capture {
namespace {

struct RecordingFolder {
  const char* variable = std::getenv(kRecordingVariable);
  // Without one, every write fails at once.
  std::string path = std::string(variable != nullptr ? variable : "/dev/null") + "/";
};

std::string PathIn(const std::string& name) { return Lasting<RecordingFolder>().path + name; }

int64_t Nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

// Space is claimed first, because a full disk would otherwise kill the program at a later store.
template <typename Type>
Type* MapFile(const std::string& name) {
  const Descriptor file(open(PathIn(name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open() || (errno = posix_fallocate(file.get(), 0, sizeof(Type))) != 0) return nullptr;
  void* memory = mmap(nullptr, sizeof(Type), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return memory != MAP_FAILED ? static_cast<Type*>(memory) : nullptr;
}

Totals& SharedTotals() {
  static Totals* const kMapped = MapFile<Totals>("totals");
  return kMapped != nullptr ? *kMapped : Lasting<Totals>();
}

void NoteWriteError(int cause) { __atomic_store_n(&SharedTotals().write_error, cause, __ATOMIC_RELAXED); }

std::string Serialized(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

struct ProcessJournal {
  std::string name;
  Progress* progress = nullptr;
  int serial = 0;

  // Opened each time, since programs close descriptors that they do not know.
  void Append(const char* extension, std::string_view bytes) const {
    const Descriptor file(
        open(PathIn(name + extension).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
    if (!file.is_open() || !file.WriteAll(bytes)) NoteWriteError(errno);
  }
  void Append(const Json& line) const { Append(".jsonl", Serialized(line) + "\n"); }
};

std::atomic<ProcessJournal*> current_journal = nullptr;

ProcessJournal& OwnJournal() {
  static std::mutex starting;
  static int serial = 0;
  if (ProcessJournal* journal = current_journal) return *journal;
  const std::lock_guard lock(starting);
  if (ProcessJournal* journal = current_journal) return *journal;
  if (serial == 0) pthread_atfork(nullptr, nullptr, [] { current_journal = nullptr; });
  auto* journal = new ProcessJournal{std::to_string(Nanoseconds()) + "-" + std::to_string(getpid())};
  journal->serial = ++serial;
  journal->progress = MapFile<Progress>(journal->name + ".progress");
  if (journal->progress == nullptr) {
    NoteWriteError(errno);
    journal->progress = new Progress();
  }
  journal->Append({{"event", "start"}, {"format", kRecordingFormat}, {"time", Nanoseconds()}});
  current_journal = journal;
  return *journal;
}

[[gnu::destructor]] void MarkExit() {
  if (ProcessJournal* journal = current_journal) journal->progress->exited = 1;
}

bool IsStored(const std::string& name) { return access(PathIn(name).c_str(), F_OK) == 0; }

}  // namespace

const Json& Settings() {
  static const Json* const kSettings = [] {
    const Json read = Json::parse(ReadStored("settings.json").value_or(""), nullptr, false);
    return new Json(read.is_object() ? read : Json::object());
  }();
  return *kSettings;
}

uint64_t DataLimit() { return Settings().value("max_data_bytes", kDefaultDataBytes); }

void Note(const char* event, Json fields) {
  const ProcessJournal& journal = OwnJournal();
  fields["event"] = event;
  fields["time"] = Nanoseconds();
  journal.Append(fields);
}

void AppendToOwnFile(const char* extension, std::string_view bytes) { OwnJournal().Append(extension, bytes); }

Progress& OwnProgress() { return *OwnJournal().progress; }
int JournalSerial() { return OwnJournal().serial; }

std::string HashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  std::array<char, 33> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return digits.data();
}

uint64_t ShortHashOf(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void StoreFile(const std::string& name, std::string_view bytes) {
  std::string partial = PathIn(name + ".XXXXXX");
  Descriptor file(mkostemp(partial.data(), O_CLOEXEC));
  const bool made = file.is_open();
  if (made && file.WriteAll(bytes) && file.Close() && rename(partial.c_str(), PathIn(name).c_str()) == 0)
    return;
  NoteWriteError(errno);
  if (made) unlink(partial.c_str());
}

std::string StoreText(std::string_view bytes) {
  std::string hash = HashOf(bytes);
  if (!IsStored("blobs/" + hash)) StoreFile("blobs/" + hash, bytes);
  return hash;
}

std::string StoreJson(const Json& value) { return StoreText(Serialized(value)); }

std::optional<std::string> StoreData(std::string_view bytes) {
  std::string hash = HashOf(bytes);
  if (IsStored("blobs/" + hash)) return hash;
  uint64_t* used = &SharedTotals().data_bytes;
  if (__atomic_add_fetch(used, bytes.size(), __ATOMIC_RELAXED) <= DataLimit()) {
    StoreFile("blobs/" + hash, bytes);
    if (IsStored("blobs/" + hash)) return hash;
  }
  __atomic_sub_fetch(used, bytes.size(), __ATOMIC_RELAXED);
  return std::nullopt;
}

std::optional<std::string> ReadWhole(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::optional<std::string> ReadStored(const std::string& name) { return ReadWhole(PathIn(name)); }

}  // namespace kcheck::capture
