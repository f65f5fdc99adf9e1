// The keys that each map of a case file may hold. A test keeps docs/case.schema.json in step with them.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace kcheck::case_keys {

using Keys = std::vector<std::string>;

inline Keys Union(std::initializer_list<Keys> parts) {
  Keys all;
  for (const Keys& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

inline const Keys kFile = {"tests", "devices", "defaults", "format"};

// A test has one subject, and that decides which of the other keys apply.
inline const Keys kSubjects = {"source", "code", "generator", "op", "command", "unsupported"};
inline const Keys kAnySubject = {"name",     "params",   "knobs",   "where",
                                 "schedule", "requires", "timeout", "expect"};
inline const Keys kAnyKernel = {"options", "reference", "tolerance"};
inline const Keys kLaunch = {"kernel", "global", "local", "offset", "args"};
inline const Keys kOwnKernel = {"buffers", "launches", "launch"};
inline const Keys kBuiltIn = {"inputs", "attributes"};
inline const Keys kTest = Union({kSubjects, kAnySubject, kAnyKernel, kLaunch, kOwnKernel, kBuiltIn});

inline const Keys kRequires = {"extensions"};
inline const Keys kExpect = {"status", "cause", "device", "when"};
inline const Keys kTolerance = {"abs", "rel"};

inline const Keys kRoles = {"in", "out", "inout", "scratch"};
inline const Keys kArgumentKinds = Union({kRoles, {"local", "scalar", "buffer", "sampler"}});
inline const Keys kBuffer = {"shape", "type", "fill", "image"};
inline const Keys kInput = {"name", "shape", "type", "fill"};
inline const Keys kLocal = {"local", "shape", "type"};
inline const Keys kScalar = {"scalar", "type", "value", "bytes"};
inline const Keys kSubBuffer = {"buffer", "offset", "size"};
inline const Keys kSampler = {"sampler", "normalized", "addressing", "filter"};
inline const Keys kFill = {"uniform", "step", "seed", "file"};
inline const Keys kImage = {"normalized", "array", "bgra", "buffer"};

inline const Keys kReferenceKinds = {"op", "code", "source", "files", "ranges", "command"};
inline const Keys kReferenceKernel = {"kernel", "global"};

}  // namespace kcheck::case_keys
