// Writing output without losing what a user wrote or edited in its place.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/files.h"

namespace kcheck {

// A stamp is the hash of the rest of its file, so it shows whether the file is still as we wrote it.
// `form` is the stamp's text, with {} for the hash.
std::string Stamp(std::string_view rest, std::string_view form);

// Paths within a folder, and their bytes.
using FileSet = std::map<Path, std::string>;

// Adds a list of the files' hashes, by which a later WriteFolder knows those that nobody has edited.
void Seal(FileSet& files);
// Whether they are just what was sealed: none edited, added or removed.
bool IsSealed(FileSet files);
// Its regular files, at any depth. Throws InputError.
FileSet ReadFolder(const Path& folder);

// Writes into `parent`/`name`, or else `name`-2 and so on: the first where only sealed, unedited files would
// be replaced, and that is not `reserved`. Returns that name. Throws ToolError.
std::string WriteFolder(const FileSet& files, const Path& parent, const std::string& name,
                        const std::function<bool(const std::string&)>& reserved = {});

// Whether writing `bytes` there would lose nothing: it is absent, or holds them already.
bool IsFreeFor(const Path& path, std::string_view bytes);

}  // namespace kcheck
