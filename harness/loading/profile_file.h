// Profiles: the shipped ones, YAML files and saved clinfo output. Faults are InputErrors with file:line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/profile.h"

namespace kcheck {

// A shipped profile's name, or the path of a profile or of saved clinfo output, where `#N` after the path
// picks one device of several. Nothing where it is neither.
std::optional<Profile> FindProfile(const std::string& name);
std::vector<Profile> ShippedProfiles();

// A profile file. A compiler given as a command is left out, since dumps hold these and no dump holds a
// command.
std::string ProfileYaml(const Profile& profile);

}  // namespace kcheck
