// What the emulator's two fuzz targets share.
#pragma once

#include <CL/cl.h>

#include <string>

#include "tests/fuzz/choices.h"

namespace kcheck {

struct FuzzedDevice {
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

// Null where it does not build.
cl_program BuildOn(const FuzzedDevice& on, const std::string& source);
// Ends the program, as a fuzzer's finding.
void Demand(bool truth, const std::string& complaint);

void FuzzApi(const FuzzedDevice& on, Choices choices);
void FuzzPasses(const FuzzedDevice& on, Choices choices);

}  // namespace kcheck
