#include "driver/library/system_instances.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>

using namespace llvm;

namespace npusan::driver {
namespace {

bool isSystemOnly(const clang::Decl& declaration);

bool isSystemOnly(const clang::TemplateArgument& argument) {
  using Argument = clang::TemplateArgument;
  if (argument.getKind() == Argument::Pack)
    return all_of(argument.pack_elements(), [](const Argument& each) { return isSystemOnly(each); });
  if (argument.getKind() != Argument::Type && argument.getKind() != Argument::Integral) return false;
  const clang::Type* type =
      (argument.getKind() == Argument::Type ? argument.getAsType() : argument.getIntegralType())
          .getNonReferenceType()
          .getTypePtr();
  while (type->isPointerType() || type->isArrayType()) type = type->getPointeeOrArrayElementType();
  const clang::TagDecl* tag = type->getAsTagDecl();
  return tag != nullptr ? isSystemOnly(*tag) : type->isBuiltinType();
}

bool isSystemOnly(const clang::Decl& declaration) {
  if (!declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation()))
    return false;
  const clang::TemplateArgumentList* arguments = nullptr;
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration))
    arguments = function->getTemplateSpecializationArgs();
  if (const auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration))
    arguments = &record->getTemplateArgs();
  const auto* scope = cast<clang::Decl>(declaration.getDeclContext());
  return (arguments == nullptr ||
          all_of(arguments->asArray(), [](const auto& argument) { return isSystemOnly(argument); })) &&
         (!isa<clang::TagDecl, clang::FunctionDecl>(scope) || isSystemOnly(*scope));
}

// Clang is told to instantiate all, and the others are hidden from it meanwhile.
class InstanceSorter : public clang::ASTConsumer {
 public:
  explicit InstanceSorter(clang::CompilerInstance& instance) : instance_(instance) {}

 private:
  bool HandleTopLevelDecl(clang::DeclGroupRef /*group*/) override {
    if (instance_.getSema().inTemplateInstantiation()) return true;
    auto& pending = instance_.getSema().PendingInstantiations;
    const auto first = pending.begin() + std::min(sorted_, pending.size());
    const auto others = std::remove_if(first, pending.end(), [this](const auto& wanted) {
      if (isa<clang::FunctionDecl>(wanted.first) && isSystemOnly(*wanted.first)) return false;
      return hidden_.push_back(wanted), true;
    });
    pending.erase(others, pending.end());
    sorted_ = pending.size();
    return true;
  }
  void HandleInterestingDecl(clang::DeclGroupRef /*precompiled*/) override {}

  void HandleTranslationUnit(clang::ASTContext& /*context*/) override {
    append_range(instance_.getSema().PendingInstantiations, hidden_);
  }

  clang::CompilerInstance& instance_;
  size_t sorted_ = 0;
  std::vector<clang::Sema::PendingImplicitInstantiation> hidden_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> precompileSystemInstances(clang::CompilerInstance& instance) {
  instance.getLangOpts().PCHInstantiateTemplates = 1;
  return std::make_unique<InstanceSorter>(instance);
}

}  // namespace npusan::driver
