// Sees which files the programs that a function starts make use of, however they are linked or written.
#pragma once

#include <functional>
#include <string>

namespace kcheck {

struct FileUse {
  enum class Kind {
    kLook,            // It is run, or only asked about.
    kOpen,            // It is opened for reading; if it is a folder, so are its names.
    kWrite,           // Or made, moved or removed.
    kSocket,          // A server is asked. `path` is empty for one on the network.
    kScratch,         // The function itself makes or removes it.
    kUnknown,         // A call that could not be followed.
    kLostPrivileges,  // It is a program such as sudo, which does not work while it is watched.
  };

  Kind kind = Kind::kUnknown;
  std::string path;  // Absolute.
};

// Runs `action` on a thread of its own, and `see` on this one before each use takes place. Where the system
// cannot watch, `action` still runs and there is one use, kUnknown. Throws what `action` throws.
void WatchFiles(const std::function<void()>& action, const std::function<void(const FileUse&)>& see);

}  // namespace kcheck
