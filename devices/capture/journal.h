// Writes this process's part of the recording. Nothing here throws for a full disk or prints: the host says
// so.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "devices/capture/recording.h"

namespace kcheck::capture {

using Json = nlohmann::json;

const Json& Settings();
uint64_t DataLimit();

// Adds a line to the journal. It is in the kernel's hands when this returns.
void Note(const char* event, Json fields);
void AppendToOwnFile(const char* extension, std::string_view bytes);
Progress& OwnProgress();
// Changes in the child of a fork, which starts a journal of its own.
int JournalSerial();

std::string HashOf(std::string_view bytes);
uint64_t ShortHashOf(std::string_view bytes);
// These give the blob's name. Data counts against the limit, and has no name once that is reached.
std::string StoreText(std::string_view bytes);
std::string StoreJson(const Json& value);
std::optional<std::string> StoreData(std::string_view bytes);
void StoreFile(const std::string& name, std::string_view bytes);

std::optional<std::string> ReadWhole(const std::string& path);
std::optional<std::string> ReadStored(const std::string& name);

// The program must not notice a fault of ours.
template <typename Action>
void Quietly(Action&& action) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    try {
      Note("fault", {{"what", error.what()}});
    } catch (const std::exception&) {
      // There was no memory even for the note.
    }
  }
}

}  // namespace kcheck::capture
