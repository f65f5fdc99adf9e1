// Describes wrong elements to a person.
#pragma once

#include <string>
#include <vector>

#include "core/job.h"
#include "core/result.h"

namespace kcheck::reference {

struct Mismatch {
  // The worst element with its place, value and accepted range; then the pattern, where there is one.
  std::vector<std::string> details;
  MismatchMap map;
};
Mismatch DescribeMismatch(const std::string& name, const Tensor& actual, const Accepted& accepted);

}  // namespace kcheck::reference
