#include "devices/clang/syntax_remarks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>

namespace kcheck {
namespace {

void Remark(const clang::SourceManager& sources, clang::SourceLocation at, const llvm::Twine& text) {
  if (sources.isInSystemHeader(at) || sources.isInSystemMacro(at)) return;
  const clang::PresumedLoc place = sources.getPresumedLoc(at);
  if (place.isValid())
    llvm::errs() << place.getFilename() << ":" << place.getLine() << ": remark: " << text << "\n";
}

void RemarkOn(const clang::FunctionDecl& function, const clang::SourceManager& sources) {
  if (!function.hasAttr<clang::OverloadableAttr>())
    Remark(sources, function.getLocation(), "a function named " + function.getName());
  // A generated expression can be too deep for recursion.
  for (std::vector<const clang::Stmt*> pending = {function.getBody()}; !pending.empty();) {
    const clang::Stmt* node = pending.back();
    pending.pop_back();
    if (node == nullptr) continue;
    const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(node);
    if (subscript != nullptr && subscript->getBase()->getType()->isVectorType())
      Remark(sources, subscript->getRBracketLoc(), "a subscript on a vector");
    const std::vector<const clang::Stmt*> children(node->child_begin(), node->child_end());
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
}

class Remarker : public clang::ASTConsumer {
 public:
  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && function->doesThisDeclarationHaveABody())
        RemarkOn(*function, context.getSourceManager());
    }
  }
};

class RemarkingAction : public clang::WrapperFrontendAction {
 public:
  using WrapperFrontendAction::WrapperFrontendAction;

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    // The remarks come first, since making code frees the tree.
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<Remarker>());
    consumers.push_back(WrapperFrontendAction::CreateASTConsumer(compiler, file));
    if (!consumers.back()) return nullptr;
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }
};

}  // namespace

std::unique_ptr<clang::FrontendAction> WithSyntaxRemarks(std::unique_ptr<clang::FrontendAction> action) {
  return std::make_unique<RemarkingAction>(std::move(action));
}

}  // namespace kcheck
