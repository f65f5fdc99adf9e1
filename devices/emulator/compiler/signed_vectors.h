// clang marks signed arithmetic on scalars as not wrapping, by which an overflow is found, but not that on
// vectors. Only the source tells which vectors are signed.
#pragma once

#include <map>
#include <tuple>

namespace clang {
class ASTContext;
class Expr;
}  // namespace clang

namespace llvm {
class Module;
}

namespace kcheck::emulator {

class SignedVectors {
 public:
  void Read(const clang::ASTContext& source);
  // The module is that source's, as clang has made it.
  void MarkArithmetic(llvm::Module& module) const;

 private:
  // The line, the column, LLVM's opcode, and the size and number of lanes.
  using Operation = std::tuple<unsigned, unsigned, unsigned, unsigned, unsigned>;

  void Note(const clang::ASTContext& source, const clang::Expr& expression);

  // All operations of one macro share a place. They count as signed only if all that look alike are.
  std::map<Operation, bool> is_signed_;
};

}  // namespace kcheck::emulator
