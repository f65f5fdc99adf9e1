// A result as JSON. Private to this folder, since it shows the JSON library.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/result.h"

namespace kcheck {

using Json = nlohmann::ordered_json;

// On one line. Bytes that are not UTF-8, as drivers' logs may hold, become U+FFFD.
std::string JsonText(const Json& value);

Json ToJson(const KnobValues& knobs);
Json ToJson(const Result& result);
Json ToJson(const FailureGroup& group);

// These throw Json::exception, or InputError without a place.
Result ResultFromJson(const Json& record);
FailureGroup GroupFromJson(const Json& group);

}  // namespace kcheck
