// A profile as JSON: the form in which the emulator takes it, and by which it is identified.
#pragma once

#include <string>
#include <string_view>

#include "core/profile.h"

namespace kcheck {

// Holds every field, on one line. Equal profiles give equal text.
std::string ProfileToJson(const Profile& profile);
// A key that is left out keeps its default. Throws InputError, without a place.
Profile ProfileFromJson(std::string_view text);

}  // namespace kcheck
