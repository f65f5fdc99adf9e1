// A program as bytes: its bitcode, and the machine code made of it so far.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "devices/emulator/engine.h"

namespace kcheck::emulator {

struct Saved {
  Program::Kind kind = Program::Kind::kObject;
  std::string bitcode;
  std::map<std::string, std::string> objects;
};

// Machine code depends on the layout of the emulator's structures, which any rebuild may change.
const std::string& BuildOfEmulator();
// Differs for boards that compile differently.
std::string BinaryIdentity(const Profile& board);

std::string Pack(const std::string& identity, const Saved& saved);
// Machine code for another processor is left out.
std::optional<Saved> Unpack(const std::string& identity, std::string_view binary);

}  // namespace kcheck::emulator
