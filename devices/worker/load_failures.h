// Why drivers do not load. An ICD loader passes over such a driver in silence.
#pragma once

#include <string>

namespace kcheck::worker {

// Prints a line for each, with the dynamic loader's reason. With `library` set, of that one alone.
void PrintLoadFailures(const std::string& library);

}  // namespace kcheck::worker
