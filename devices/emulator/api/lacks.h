// Refusing what the board has and the emulator lacks.
#pragma once

#include "devices/emulator/api/call.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator::api {

[[noreturn]] inline void RefuseLacking(const std::string& feature) {
  ReportLack(feature);
  throw Refusal{.code = CL_INVALID_OPERATION, .is_reported = true};
}

}  // namespace kcheck::emulator::api
