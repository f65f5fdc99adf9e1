// What the parts of the case-file loader share: the test under construction, and the names in its scope.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"
#include "harness/loading/yaml.h"

namespace kcheck {

// `float4` is 4 lanes of float. `float3` has 3 and is stored as 4.
struct VectorType {
  ElementType element = ElementType::kFloat;
  int lanes = 1;

  int stored_lanes() const { return lanes == 3 ? 4 : lanes; }
};

// The one key of `kinds` that the map holds. Without any, a misspelling of one is named if there is one.
std::string KindOf(const Yaml& map, std::string_view what, const std::vector<std::string>& kinds,
                   const std::vector<std::string>& other_keys);

// case_scope.cpp. These need the test's subject, params and knobs.
Expression ReadExpression(const Yaml& value, Test& test);
std::vector<Expression> ReadExpressions(const Yaml& list, Test& test);
// The value, where no knob is involved.
std::optional<int64_t> ConstantOf(const Expression& expression, const Test& test);
// A number, or a param that holds one.
std::optional<double> RealOf(const Yaml& value, const Test& test);
// Text whose ${NAME}s are all params, knobs or `more_names`.
std::string ReadTemplate(const Yaml& value, const Test& test, const Bindings& more_names = {});
std::vector<std::string> ReadArgv(const Yaml& list, const Test& test, const Bindings& more_names = {});
Path ReadExistingFile(const Yaml& value, const Path& folder);
// The map's `code:` or `source:`.
SourceText ReadSource(const Yaml& map, const Path& folder);

// case_values.cpp
VectorType ReadVectorType(const Yaml& map);
void ReadFill(const Yaml& fill, Test& test, BufferSpec& buffer);
ArgumentSpec ReadScalar(const Yaml& map, Test& test);

// case_launches.cpp
std::string ReadKernelName(const Yaml& map);
std::vector<Expression> ReadGlobalSize(const Yaml& list, Test& test);
void ReadInputs(const Yaml& list, Test& test);
void ReadLaunches(const Yaml& map, Test& test);

// case_references.cpp
Operation ReadOperation(const Yaml& name, const std::vector<Yaml::Entry>& attributes, Test& test);
Reference ReadReference(const Yaml& map, Test& test);

}  // namespace kcheck
