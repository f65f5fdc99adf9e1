// The program's text, kept in its module so that findings can quote it after a link or from a binary.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "devices/emulator/engine.h"

namespace llvm {
class DILocation;
class Module;
}  // namespace llvm

namespace kcheck::emulator {

void KeepSource(llvm::Module& module, std::string_view source, const Headers& headers);

class SourceLines {
 public:
  explicit SourceLines(const llvm::Module& module) : module_(module) {}

  // The program's own source has no file. A header on the disk has its whole path.
  FindingSite Locate(const llvm::DILocation* location);
  // The strings that it has cited so far, by hash.
  const std::map<std::string, std::string_view>& cited() const { return cited_; }

 private:
  struct File {
    std::string name;
    std::string source;  // The hash of the string that it is part of.
    std::string text;    // Of one on the disk.
    std::map<int, std::string_view> lines;
  };
  const File& FileOf(const std::string& unit, const std::string& name);
  StackFrame FrameOf(const llvm::DILocation& location);

  const llvm::Module& module_;
  std::map<std::pair<std::string, std::string>, File> files_;
  std::map<std::string, std::string_view> cited_;
};

}  // namespace kcheck::emulator
