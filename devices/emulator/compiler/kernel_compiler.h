// One kernel's machine code. It is made at the first launch, when it is known which arguments can race or
// hold uninitialized bytes, and again only for a launch that it does not cover.
#pragma once

#include <list>
#include <map>

#include "devices/emulator/compiler/instrumenter.h"
#include "devices/emulator/compiler/variables.h"

namespace kcheck::emulator {

// Object files, by a hash of the code that they were made from. An empty one says that gangs cannot run it.
using Objects = std::map<std::string, std::string>;

struct Arithmetic {
  bool flushes_denormals = false;
  bool flushes_halves = false;
  bool rounds_to_zero = false;
};

class KernelCompiler {
 public:
  KernelCompiler(const llvm::Module& program, const KernelSignature& signature, const Variables& variables,
                 Arithmetic arithmetic);

  const KernelPlan& plan() const { return plan_; }
  FlatKernel flat() const { return {*function_, signature_, variables_.names, plan_}; }
  // Takes the object from `objects`, or adds it.
  const KernelCode& Compile(const std::vector<RegionMode>& modes, Tier tier, Twin twin, const Range& range,
                            Objects& objects);

  KernelHistory history;  // The scheduler's.

 private:
  struct Compiled {
    Variant variant;
    KernelCode code;
    std::shared_ptr<void> loaded;
  };

  bool IsWorthOptimising(size_t work_items) const;
  Ganging GangingFor(const Range& range) const;
  // Null where gangs cannot run the kernel.
  const KernelCode* CompileVariant(const Variant& variant, Objects& objects);

  const KernelSignature& signature_;
  const Variables& variables_;
  std::unique_ptr<llvm::Module> module_;
  llvm::Function* function_;
  KernelPlan plan_;
  bool has_loops_ = false;
  bool runs_singly_ = false;
  bool calls_for_gangs_ = false;  // Functions that take no more than kUsualWidth lanes.
  size_t size_ = 0;               // In instructions, of which each access counts as several.
  std::map<std::pair<Tier, Twin>, size_t> work_items_;  // Of all its launches so far.
  std::list<Compiled> compiled_;
};

}  // namespace kcheck::emulator
