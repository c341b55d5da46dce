#include "driver/launch_operands.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>

using namespace llvm;

namespace npusan::driver {
namespace {

bool startsLaunch(const clang::Expr& expression) {
  const auto* call = dyn_cast<clang::CallExpr>(&expression);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && callee->getIdentifier() != nullptr && callee->getName() == "__npusan_launch";
}

class LaunchJoiner : public clang::ASTConsumer {
 public:
  void Initialize(clang::ASTContext& context) override { context_ = &context; }
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) walk(declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override { walk(variable); }
  void HandleInterestingDecl(clang::DeclGroupRef /*precompiled*/) override {}

 private:
  // Templates are left for their instances.
  void walk(clang::Decl* declaration) {
    if (declaration == nullptr || declaration->isTemplated()) return;
    if (auto* constructor = dyn_cast<clang::CXXConstructorDecl>(declaration)) {
      for (const clang::CXXCtorInitializer* member : constructor->inits()) walk(member->getInit());
    }
    if (auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
      if (function->doesThisDeclarationHaveABody()) walk(function->getBody());
    } else if (auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
      walk(variable->getInit());
    } else if (auto* field = dyn_cast<clang::FieldDecl>(declaration)) {
      walk(field->getInClassInitializer());
    } else if (auto* befriending = dyn_cast<clang::FriendDecl>(declaration)) {
      walk(befriending->getFriendDecl());
    } else if (auto* scope = dyn_cast<clang::DeclContext>(declaration)) {
      for (clang::Decl* member : scope->noload_decls()) walk(member);
    }
  }

  void walk(clang::Stmt* root) {
    SmallVector<clang::Stmt*> pending = {root};
    while (!pending.empty()) {
      clang::Stmt* statement = pending.pop_back_val();
      if (auto* declarations = dyn_cast_or_null<clang::DeclStmt>(statement)) {
        HandleTopLevelDecl(declarations->getDeclGroup());
      } else if (statement != nullptr) {
        if (auto* operation = dyn_cast<clang::BinaryOperator>(statement)) join(*operation);
        append_range(pending, statement->children());
      }
    }
  }

  // A template's instances may share the operands, so those are copied and not changed.
  void join(clang::BinaryOperator& comma) const {
    if (!comma.isCommaOp() || !startsLaunch(*comma.getRHS()) || !endsInArm(*comma.getLHS())) return;
    comma.setRHS(followedBy(comma.getLHS(), comma.getRHS()));
    comma.setLHS(clang::CXXBoolLiteralExpr::Create(*context_, false, context_->BoolTy, comma.getExprLoc()));
  }

  static bool endsInArm(const clang::Expr& expression) {
    if (const auto* comma = dyn_cast<clang::BinaryOperator>(&expression))
      return comma->isCommaOp() && endsInArm(*comma->getRHS());
    return isa<clang::ConditionalOperator>(expression) && expression.getType()->isVoidType();
  }

  clang::Expr* followedBy(clang::Expr* expression, clang::Expr* launch) const {
    if (auto* choice = dyn_cast<clang::ConditionalOperator>(expression)) {
      return new (*context_) clang::ConditionalOperator(
          choice->getCond(), choice->getQuestionLoc(), choice->getLHS(), choice->getColonLoc(),
          followedBy(choice->getRHS(), launch), context_->VoidTy, clang::VK_PRValue, clang::OK_Ordinary);
    }
    if (auto* comma = dyn_cast<clang::BinaryOperator>(expression); comma != nullptr && comma->isCommaOp())
      return sequence(comma->getLHS(), followedBy(comma->getRHS(), launch));
    return sequence(expression, launch);
  }

  clang::Expr* sequence(clang::Expr* first, clang::Expr* second) const {
    return clang::BinaryOperator::Create(*context_, first, second, clang::BO_Comma, context_->VoidTy,
                                         clang::VK_PRValue, clang::OK_Ordinary, second->getBeginLoc(), {});
  }

  clang::ASTContext* context_ = nullptr;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> launchJoiner() { return std::make_unique<LaunchJoiner>(); }

}  // namespace npusan::driver
