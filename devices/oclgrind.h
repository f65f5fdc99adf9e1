// The Oclgrind simulator as a device. What it finds is in each outcome's findings.
#pragma once

#include <memory>
#include <optional>

#include "core/files.h"
#include "devices/device.h"

namespace kcheck {

std::optional<Path> FindOclgrindLibrary();

// Throws ToolError, saying how to install it, where it is missing.
std::unique_ptr<Device> MakeOclgrindDevice();

}  // namespace kcheck
