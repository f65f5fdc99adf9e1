// One kernel's machine code. It is made at the first launch, when it is known which arguments can race or
// hold unset bytes, and again only for a launch that it does not cover.
#pragma once

#include <list>
#include <map>

#include "devices/emulator/compiler/regions.h"
#include "devices/emulator/compiler/variables.h"

namespace kcheck::emulator {

// Object files, by kernel and what they were compiled for.
using Objects = std::map<std::string, std::string>;

struct Arithmetic {
  bool flushes_denormals = false;
  bool rounds_to_zero = false;
};

class KernelCompiler {
 public:
  KernelCompiler(const llvm::Module& program, const KernelSignature& signature, const Variables& variables,
                 Arithmetic arithmetic);

  const KernelPlan& plan() const { return plan_; }
  // Takes the object from `objects`, or adds it.
  const KernelCode& Compile(const std::vector<RegionMode>& modes, Tier tier, size_t work_items,
                            Objects& objects);

 private:
  struct Variant {
    std::vector<RegionMode> modes;
    Tier tier;
    bool optimised;
    KernelCode code;
    std::shared_ptr<void> loaded;
  };

  bool IsWorthOptimising(size_t work_items) const;

  std::unique_ptr<llvm::Module> module_;
  llvm::Function* function_;
  KernelPlan plan_;
  std::optional<RegionMap> regions_;
  bool flushes_in_code_ = false;
  bool has_loops_ = false;
  size_t size_ = 0;  // In instructions, of which each access or wait counts as several.
  std::list<Variant> variants_;
};

}  // namespace kcheck::emulator
