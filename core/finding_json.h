// A finding as JSON, in results and in the emulator's report. docs/findings.md lists the keys.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/finding.h"
#include "core/magnitudes.h"
#include "core/memory_peak.h"

namespace kcheck {

nlohmann::ordered_json ToJson(const Finding& finding);
// Throws the library's exception, or InputError without a place.
Finding FindingFromJson(const nlohmann::ordered_json& record);
nlohmann::ordered_json ToJson(const MemoryPeak& peak);
MemoryPeak PeakFromJson(const nlohmann::ordered_json& record);
nlohmann::ordered_json ToJson(const Magnitudes& magnitudes);
Magnitudes MagnitudesFromJson(const nlohmann::ordered_json& record);

}  // namespace kcheck
