// The board's extensions, as the entry points ask about them. One that it lists works or is a named lack.
#pragma once

#include <algorithm>

#include "devices/emulator/api/extension_table.h"

namespace kcheck::emulator::api {

cl_version VersionOf(std::string_view extension);
// The board's, as the *_EXTENSIONS_WITH_VERSION queries give them.
std::vector<cl_name_version> WithVersions(const std::vector<std::string>& extensions);
// For a function that a program can reach though the board does not list its extension.
void RequireExtension(std::string_view extension);

// Null where the board lists no extension that has it.
void* FindExtensionFunction(std::string_view name);
// The body of a function that the emulator lacks.
[[noreturn]] void RefuseFunction(std::string_view name);
// All that `part` of the board's extensions answer.
Answers ExtensionAnswers(Answers (*Extension::*part)(const Board&));

// Whether an extension of the board's defines `code`. Refuses, and reports the lack, where the emulator does
// not carry it out.
bool ExtensionDefines(Place place, uint64_t code);
// Those of `flags` that the board's extensions define, with the same refusal.
cl_bitfield ExtensionFlags(Place place, cl_bitfield flags);
// Refuses with `code` a property that no extension of the board's defines, or a value that it cannot have.
void RequireExtensionProperty(Place place, uint64_t name, uint64_t value, cl_int code);

// A list whose names are OpenCL's own, those in `core`, or those of the board's extensions.
template <typename Property>
Properties<Property> ReadProperties(Place place, const Property* list, std::vector<Property> core,
                                    cl_int code) {
  std::vector<Property> known = core;
  for (const Property* at = list; at != nullptr && *at != 0; at += 2) {
    if (std::ranges::count(core, *at) > 0) continue;
    RequireExtensionProperty(place, at[0], at[1], code);
    known.push_back(*at);
  }
  return {list, known, code};
}

}  // namespace kcheck::emulator::api
