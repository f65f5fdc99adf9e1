// Among several .cl files, tells those that are built from the helpers that only serve them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/files.h"

namespace kcheck {

// Every identifier outside comments, those in directives too.
std::set<std::string> NamesIn(std::string_view source);

struct SortedSources {
  std::set<Path> helpers;  // They have no kernel, or another of the files includes them.
  // For a source, the helpers that define what it uses and that it does not include: its host program must
  // put them before it. In the order in which to build them.
  std::map<Path, std::vector<Path>> preludes;
};
// Throws InputError for a file that cannot be read.
SortedSources SortSources(const std::vector<Path>& files);

}  // namespace kcheck
