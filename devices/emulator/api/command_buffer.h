// cl_khr_command_buffer, in each of its provisional versions.
#pragma once

#include "devices/emulator/api/extension_table.h"

namespace kcheck::emulator::api {

std::vector<ExtensionFunction> CommandBufferFunctions();
Answers CommandBufferAnswers(const Board& board);

}  // namespace kcheck::emulator::api
