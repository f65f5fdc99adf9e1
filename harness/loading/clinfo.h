// Saved clinfo output: plain, --raw, --json and AMD's own, also as pasted into a tracker.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/profile.h"

namespace kcheck {

// Every device that shows at least one limit. What is missing or cut off is left unknown.
std::vector<Profile> ParseClinfo(std::string_view text);

// Records what another query says of one extension, unless the profile's own lists have settled it.
void NoteExtension(Profile& profile, const std::string& name, bool present);

}  // namespace kcheck
