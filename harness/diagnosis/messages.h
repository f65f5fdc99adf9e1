// Reads compilers' and drivers' logs with the patterns in vendor_messages.txt.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/outcome.h"
#include "core/result.h"

namespace kcheck {

struct Complaint {
  Cause cause = Cause::kBuildError;
  std::string line;  // With file names cut down to their last part.
  std::string kernel;
  std::optional<int64_t> needed;
  std::optional<int64_t> limit;
};

// Every line that the first pattern to match anywhere matches.
std::vector<Complaint> FindComplaints(std::string_view log);

// Registers, spills and local memory, by kernel. Figures that come before any kernel's name have none.
std::vector<KernelFigures> FiguresInLog(std::string_view log);

// The line without its place, paths, addresses and figures: what stays when knobs move or the source shrinks.
std::string Gist(std::string_view line);

}  // namespace kcheck
