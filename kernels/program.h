// A job under construction: its macros, its text from cl/, its buffers and its launches.
//
// Each buffer, say `x`, gets the macros X_LOAD(i) and X_STORE(i, value) over its row-major elements.
// `real` is the type that the kernels compute in.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernels/generator.h"
#include "kernels/indexing.h"

namespace kcheck::kernels {

using Names = std::vector<std::string>;

// A file of cl/ without its opening comment or, as "file.cl:name", the part under a line "//== name".
// A line may list several names.
std::string_view SourceOf(std::string_view place);
// "x" gives "X".
std::string MacroPrefix(std::string_view name);

struct Kernel {
  std::string name;
  // Places for SourceOf. Their text may use ${KERNEL}, ${PARAMETERS}, ${INPUT_PARAMETERS}, ${INPUTS}, the
  // knobs and `words`. With none, an earlier kernel is launched again.
  Names places;
  Names reads;
  Names writes;
  Shape items;  // Rounded up to whole work-groups.
  Shape group;
  Bindings words;
  std::vector<Argument> scalars;  // After the buffers.
};

class Program {
 public:
  Program(const Operation& operation, const KnobValues& schedule);

  const Operation& operation() const { return operation_; }
  Method& method() { return method_; }
  // `absent` stands for a knob that the operator lacks.
  int64_t Knob(std::string_view name, int64_t absent = 1) const;
  bool KnobIs(std::string_view name, std::string_view value) const;

  // By default, `real` follows the first input.
  void ComputeIn(ElementType type);
  ElementType real() const { return real_; }
  // C for the value as a `real`; an integer type saturates.
  std::string Literal(double value) const;

  void Define(std::string_view name, std::string_view text);
  void Define(std::string_view name, int64_t number);
  void DefineReal(std::string_view name, double value) { Define(name, Literal(value)); }
  void Include(std::string_view place, const Bindings& words = {});
  // For text that several kernels share.
  void IncludeOnce(const std::string& place) {
    if (included_.insert(place).second) Include(place);
  }

  // Declares the next buffer of its role. `accessors` is false where the caller defines its macros.
  void Declare(Buffer buffer, bool accessors = true);
  // Names the operator's next input.
  void Input(const std::string& name);
  const TensorType& NextInput() const;
  void Output(const std::string& name, const TensorType& type) { Declare({name, Role::kOut, type}); }
  void Scratch(const std::string& name, const TensorType& type) { Declare({name, Role::kScratch, type}); }
  const Buffer& Find(std::string_view name) const;

  // C that reads or writes one element of a buffer, whatever its type.
  std::string Load(const Buffer& buffer, std::string_view index) const;
  static std::string Store(const Buffer& buffer, std::string_view index, std::string_view value);

  void Add(const Kernel& kernel);
  // Runs after all kernels given to Add.
  void AddLast(Kernel kernel) { last_.push_back(std::move(kernel)); }

  Generated Finish();

 private:
  std::string Parameters(const Names& names, bool written) const;
  std::string Preamble() const;

  const Operation& operation_;
  KnobValues schedule_;
  Bindings knobs_;
  Method method_;
  ElementType real_ = ElementType::kFloat;
  std::string defines_;
  std::string accessors_;
  std::string body_;
  std::set<std::string> included_;
  std::vector<Buffer> buffers_;
  size_t inputs_ = 0;
  std::vector<Launch> launches_;
  std::vector<Kernel> last_;
};

}  // namespace kcheck::kernels
