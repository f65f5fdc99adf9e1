#include "devices/emulator/compiler/signed_vectors.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace kcheck::emulator {
namespace {

// The instruction that clang makes of it, if that can overflow; else 0.
unsigned OpcodeOf(const clang::Expr& expression) {
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression)) {
    if (unary->isIncrementDecrementOp()) return llvm::Instruction::Add;
    return unary->getOpcode() == clang::UO_Minus ? llvm::Instruction::Sub : 0;
  }
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression);
  if (binary == nullptr) return 0;
  switch (binary->getOpcode()) {
    case clang::BO_Add:
    case clang::BO_AddAssign:
      return llvm::Instruction::Add;
    case clang::BO_Sub:
    case clang::BO_SubAssign:
      return llvm::Instruction::Sub;
    case clang::BO_Mul:
    case clang::BO_MulAssign:
      return llvm::Instruction::Mul;
    default:
      return 0;
  }
}

}  // namespace

void SignedVectors::Note(const clang::ASTContext& source, const clang::Expr& expression) {
  const unsigned opcode = OpcodeOf(expression);
  const auto* vector = opcode != 0 ? expression.getType()->getAs<clang::VectorType>() : nullptr;
  if (vector == nullptr || !vector->getElementType()->isIntegerType()) return;
  // As in debug information, a macro's argument stands where it is written.
  const clang::SourceManager& files = source.getSourceManager();
  const clang::PresumedLoc place = files.getPresumedLoc(files.getFileLoc(expression.getExprLoc()));
  if (place.isInvalid()) return;
  // Debug information has 16 bits for a column.
  const Operation operation(place.getLine(), place.getColumn() > UINT16_MAX ? 0 : place.getColumn(), opcode,
                            source.getTypeSize(vector->getElementType()), vector->getNumElements());
  is_signed_.try_emplace(operation, true).first->second &= vector->getElementType()->isSignedIntegerType();
}

void SignedVectors::Read(const clang::ASTContext& source) {
  // Not by recursion, since generated sources nest thousands deep.
  std::vector<const clang::Stmt*> pending;
  for (const clang::Decl* declaration : source.getTranslationUnitDecl()->decls()) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr && function->doesThisDeclarationHaveABody())
      pending.push_back(function->getBody());
  }
  while (!pending.empty()) {
    const clang::Stmt* statement = pending.back();
    pending.pop_back();
    if (statement == nullptr) continue;
    if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) Note(source, *expression);
    if (const auto* block = llvm::dyn_cast<clang::BlockExpr>(statement)) pending.push_back(block->getBody());
    llvm::append_range(pending, statement->children());
  }
}

void SignedVectors::MarkArithmetic(llvm::Module& module) const {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
      const llvm::DebugLoc& place = instruction.getDebugLoc();
      if (type == nullptr || !place) continue;
      const auto found = is_signed_.find({place.getLine(), place.getCol(), instruction.getOpcode(),
                                          type->getScalarSizeInBits(), type->getNumElements()});
      if (found != is_signed_.end() && found->second) instruction.setHasNoSignedWrap();
    }
  }
}

}  // namespace kcheck::emulator
