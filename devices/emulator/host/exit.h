// The end of the process: calls that come after a board's driver has gone, and what can only then be judged.
#pragma once

namespace kcheck::emulator {

// For each call of OpenCL. The first stands for the loading of a board's driver.
void NoteCallBeforeExit();

}  // namespace kcheck::emulator
