// What the compiler has made, kept between the processes of programs that run under kcheck.
#pragma once

#include <optional>
#include <string>

namespace kcheck::emulator {

bool HasCache();
// A key holds all that decides the bytes, but for the build of the emulator and the processor.
std::optional<std::string> FindInCache(const std::string& key);
void KeepInCache(const std::string& key, const std::string& bytes);

}  // namespace kcheck::emulator
