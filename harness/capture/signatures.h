// What a captured kernel's parameters point to, and how it uses them. Drivers give only a type's name, often
// a typedef's, so clang is asked first.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/profile.h"
#include "devices/recording/journals.h"

namespace kcheck::capture {

struct Field {
  int64_t offset = 0;
  ElementType element = ElementType::kUchar;

  bool operator==(const Field&) const = default;
};

// One element of an array: a number, a vector or a struct. Bytes outside its fields are padding.
struct Layout {
  int64_t size = 1;
  std::vector<Field> fields = {{}};

  static Layout Of(ElementType element, int lanes = 1);
  // The fields' type, where they share one.
  std::optional<ElementType> Uniform() const;
  bool Padded() const;
  bool HasFloats() const;
};

// What is known of a parameter beyond its declaration.
struct ParameterUse {
  KernelParameter declared;
  std::optional<Layout> layout;
  // False only where it is certain.
  bool may_read = true;
  bool may_write = true;
  bool accumulates = false;  // Only atomics such as sums touch it, which come out the same in any order.
  std::optional<ElementType> widest_access;  // The type of its widest loads or stores, where clang tells.
};

struct Signature {
  std::vector<ParameterUse> parameters;
  bool depends_on_order = false;  // Its atomics make the results depend on the order of work-items.
};

// By kernel. Nothing where clang is missing or refuses the source. Safe to call from many threads.
// The source sees the extensions of `board`, or else all.
std::optional<std::map<std::string, Signature>> CompiledSignatures(const Path& source,
                                                                   const std::string& options,
                                                                   const Profile* board = nullptr);

// From what the driver said. With no compiler to ask, any atomic in the source counts against every kernel.
Signature ReportedSignature(const RecordedLaunch& launch, bool mentions_atomics);

}  // namespace kcheck::capture
