// What kcheck-record, the auditor, the wrapper and the layer agree on.
#pragma once

#include <array>

namespace kcheck::capture {

// The names under which frameworks open OpenCL.
inline constexpr std::array kLibraryNames = {"libOpenCL.so.1", "libOpenCL.so",      "libmali.so",
                                             "libmali.so.1",   "libMali.so",        "libGLES_mali.so",
                                             "libPVROCL.so",   "libOpenCL-pixel.so"};
// Programs call functions in this one that no other has.
inline constexpr const char* kPixelLibrary = "libOpenCL-pixel.so";

// In a recording: links to the wrapper and to any emulator; a file for each loader that takes the layer,
// whose name ends in its identity; and a folder for each stand-in.
inline constexpr const char* kWrapperLink = "wrapper.so";
inline constexpr const char* kEmulatorLink = "emulator.so";
inline constexpr const char* kLayeredPrefix = "layered-";
inline constexpr const char* kStandInPrefix = "library-";
// Beside the stand-in on Android, whose linker expands no $ORIGIN in a name. CMakeLists.txt has it too.
inline constexpr const char* kAndroidDriverLink = "libkcheck-driver.so";

// A wrapper's `bool (const void* code)`: whether it sees the calls of the loader that holds this code.
inline constexpr const char* kWrapperSees = "kcheck_wrapper_sees";

}  // namespace kcheck::capture
