// What an operator should give, and how far off is still right.
// Faults in the operator or its attributes are InputErrors without a place.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/job.h"
#include "core/operation.h"
#include "core/profile.h"
#include "core/test.h"

namespace kcheck::reference {

// What OpenCL lets a device and its build options do to each operation.
struct Arithmetic {
  bool embedded = false;
  bool flushes_denormals = false;
  bool rounds_to_zero = false;
  bool mad = false;          // -cl-mad-enable
  bool relaxed = false;      // -cl-unsafe-math-optimizations, -cl-fast-relaxed-math
  bool finite_only = false;  // -cl-finite-math-only
  bool half_flushes_denormals = false;
  bool half_rounds_to_zero = false;
  Method method;

  bool operator==(const Arithmetic&) const = default;
};
Arithmetic ArithmeticOf(const Profile& device, std::string_view options, const Method& method = {});

std::vector<std::string> OperatorNames();

// Checks the operation. Quick, whatever the sizes.
std::vector<TensorType> OutputTypes(const Operation& operation);

// For inputs whose fill the case leaves open: ranges that suit the operator, such as a variance above zero.
std::vector<Fill> DefaultFills(const Operation& operation);

// Where the operator sums: fills from within `fills` on which its sums are exact in any order. A few
// operators give others that show as much: ties for a rounding, or rows in which few terms count.
std::optional<std::vector<Fill>> ExactFills(const Operation& operation, const std::vector<Fill>& fills,
                                            const Arithmetic& arithmetic);

// Seeded values over the range of a fill's data. A fill with no data, or with none that is a range, stays.
Fill RangeOf(ElementType type, const Fill& fill);

// Whether a NaN in any input element that is read always reaches an output.
bool PropagatesNan(const Operation& operation);

// Whether each output element comes from one element of each input.
bool IsElementwise(const Operation& operation);

// Whether it adds up whole rows of its first input, or their squares or exponentials.
bool SumsRows(const Operation& operation);

// The outputs in fp64.
std::vector<std::vector<double>> Evaluate(const Operation& operation, const std::vector<Tensor>& inputs);

// The same, rounded to the outputs' own types. Where several answers are right, this is ONNX's.
std::vector<Tensor> Outputs(const Operation& operation, const std::vector<Tensor>& inputs);

// The accepted range of each output, in the type of the buffer that holds it. `outputs` may be fewer than the
// operator's. The bound is zero wherever the inputs make the arithmetic exact. Safe to call from many
// threads.
std::vector<Accepted> Expect(const Operation& operation, const std::vector<Tensor>& inputs,
                             const std::vector<ElementType>& outputs, const Arithmetic& arithmetic,
                             const std::optional<Tolerance>& tolerance);

// The range round values that no operator explains: a reference kernel's, a file's, another variant's.
Accepted Around(const Tensor& expected, ElementType output, const Arithmetic& arithmetic,
                const std::optional<Tolerance>& tolerance);

}  // namespace kcheck::reference
