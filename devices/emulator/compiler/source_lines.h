// The program's text, kept in its module so that findings can quote it after a link or from a binary.
#pragma once

#include <string>

#include "devices/emulator/engine.h"

namespace llvm {
class Module;
}

namespace kcheck::emulator {

void KeepSource(llvm::Module& module, std::string_view source, const Headers& headers);

// A file's name as findings give it: empty for the program's own source.
std::string ShownFileName(std::string_view name);

// Without its indentation; empty where it is unknown.
std::string SourceLine(const llvm::Module& module, const std::string& file, int line);

}  // namespace kcheck::emulator
