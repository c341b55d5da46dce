#include "driver/constant_narrowings.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>

using namespace llvm;

namespace npusan::driver {
namespace {

class ConstantNarrowingKeeper : public clang::ASTConsumer {
 public:
  void Initialize(clang::ASTContext& context) override { context_ = &context; }
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) walk(declaration);
    return true;
  }
  void HandleInterestingDecl(clang::DeclGroupRef /*precompiled*/) override {}

 private:
  // Templates are left for their instances.
  void walk(clang::Decl* declaration) {
    if (declaration->isTemplated() ||
        context_->getSourceManager().isInSystemHeader(declaration->getLocation()))
      return;
    if (auto* constructor = dyn_cast<clang::CXXConstructorDecl>(declaration)) {
      for (const clang::CXXCtorInitializer* member : constructor->inits()) walk(member->getInit());
    }
    if (auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
      if (function->doesThisDeclarationHaveABody() && !function->isConstexpr()) walk(function->getBody());
    } else if (auto* scope = dyn_cast<clang::DeclContext>(declaration)) {
      for (clang::Decl* member : scope->noload_decls()) walk(member);
    }
  }

  void walk(clang::Stmt* root) {
    SmallVector<clang::Stmt*> pending = {root};
    while (!pending.empty()) {
      clang::Stmt* statement = pending.pop_back_val();
      if (statement == nullptr || isa<clang::ConstantExpr>(statement)) continue;
      if (auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
        for (clang::Decl* declaration : declarations->decls()) {
          auto* variable = dyn_cast<clang::VarDecl>(declaration);
          if (variable != nullptr && variable->hasLocalStorage()) pending.push_back(variable->getInit());
        }
      } else if (auto* conversion = dyn_cast<clang::CastExpr>(statement);
                 conversion && losesBits(*conversion)) {
        conversion->setSubExpr(throughMemory(conversion->getSubExpr()));
      } else {
        append_range(pending, statement->children());
      }
    }
  }

  bool losesBits(const clang::CastExpr& conversion) const {
    const clang::Expr* given = conversion.getSubExpr();
    if (conversion.getCastKind() != clang::CK_IntegralCast || conversion.isInstantiationDependent() ||
        conversion.containsErrors() || isa<clang::StmtExpr>(given))
      return false;
    const unsigned bits = context_->getIntWidth(conversion.getType());
    clang::Expr::EvalResult constant;
    return bits <= 16 && bits < context_->getIntWidth(given->getType()) &&
           given->EvaluateAsInt(constant, *context_) && constant.Val.getInt().getActiveBits() > bits;
  }

  // ({ given; })
  clang::Expr* throughMemory(clang::Expr* given) const {
    const clang::SourceLocation begin = given->getBeginLoc();
    const clang::SourceLocation end = given->getEndLoc();
    return new (*context_) clang::StmtExpr(clang::CompoundStmt::Create(*context_, given, {}, begin, end),
                                           given->getType(), begin, end, 0);
  }

  clang::ASTContext* context_ = nullptr;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> constantNarrowingKeeper() {
  return std::make_unique<ConstantNarrowingKeeper>();
}

}  // namespace npusan::driver
