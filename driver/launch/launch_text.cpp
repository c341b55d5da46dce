#include "driver/launch/launch_text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler_pass/ir/demangler.h"

using namespace llvm;

namespace npusan::driver {
namespace {

// The second half is what aclrtlaunch_triple_chevrons_func.h asks for.
constexpr const char* kLaunchHeader = R"(// Written by npusan's compiler.
#ifndef NPUSAN_LAUNCH_{name}
#define NPUSAN_LAUNCH_{name}
#include {acl}
#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#endif
{structs}{linkage}{head}uint32_t aclrtlaunch_{name}(uint32_t npusanBlocks, aclrtStream npusanStream{parameters});
#endif

#if defined(NPUSAN_TRIPLE_CHEVRONS) && !defined(NPUSAN_TRIPLE_CHEVRONS_{name})
#define NPUSAN_TRIPLE_CHEVRONS_{name}
{head}inline uint32_t {name}(uint32_t npusanBlocks, void*, void* npusanStream{parameters}) {{
  return aclrtlaunch_{name}{instance}(npusanBlocks, npusanStream{names});
}}
#endif
)";

constexpr const char* kLaunchDefinition = R"({label}{head}__attribute__((used, nodebug, section("{section}")))
uint32_t {function}(uint32_t npusanBlocks, void* npusanStream{parameters}) {{
  ::{kernel}{instance}({arguments}) __npusan_then_launch(npusanBlocks, nullptr, npusanStream);
  return 0;
}}
)";

class LaunchWriter {
 public:
  explicit LaunchWriter(const clang::FunctionDecl& kernel)
      : kernel_(kernel),
        template_(kernel.getDescribedFunctionTemplate()),
        name_(kernel.getNameAsString()),
        policy_(kernel.getASTContext().getPrintingPolicy()) {
    policy_.SuppressUnwrittenScope = true;
    policy_.FullyQualifiedName = true;
    for (const clang::ParmVarDecl* parameter : kernel.parameters()) add(*parameter);
    if (template_ == nullptr) return;
    for (const clang::NamedDecl* parameter : *template_->getTemplateParameters()) addToTemplate(*parameter);
  }

  LaunchText text() const {
    return {"aclrtlaunch_" + name_ + ".h", header(), definition() + instances(), declaration()};
  }

 private:
  template <class Print>
  static std::string printed(Print print) {
    std::string text;
    raw_string_ostream out(text);
    print(out);
    return pass::replaceAll(text, "__generic", "__gm__");
  }

  // The host does not see the source's own names for types.
  std::string spell(clang::QualType type) const {
    if (!type->isInstantiationDependentType()) type = type.getCanonicalType();
    return printed([&](raw_ostream& out) { type.getUnqualifiedType().print(out, policy_); });
  }

  void add(const clang::ParmVarDecl& parameter) {
    const clang::QualType type = parameter.getType().getNonPackExpansionType().getNonReferenceType();
    const char* dots = parameter.isParameterPack() ? "..." : "";
    const std::string name = parameter.getName().empty()
                                 ? fmt::format("npusanArgument{}", parameter.getFunctionScopeIndex())
                                 : parameter.getNameAsString();
    std::string hostType = spell(type);
    std::string argument = name;
    if (type->isPointerType()) {
      hostType = type->getPointeeType().isConstQualified() ? "const void*" : "void*";
      argument = "__npusan_argument() = " + name;
    } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
      hostType = fmt::format("{}{}{}", type.isConstQualified() || template_ != nullptr ? "const " : "",
                             hostType, template_ != nullptr ? "&" : "*");
      if (template_ == nullptr) argument = "*" + name;
      structs_ += declaredAhead(*record);
    }
    parameters_ += fmt::format(", {}{} {}", hostType, dots, name);
    names_ += fmt::format(", {}{}", name, dots);
    arguments_.push_back(fmt::format("({}){}", argument, dots));
  }

  static bool isGlobal(const clang::Decl& declaration) {
    return declaration.getDeclContext()->getRedeclContext()->isTranslationUnit();
  }

  // So that the text may come before the struct's own header. Empty if it cannot.
  static std::string declaredAhead(const clang::RecordDecl& record) {
    if (record.getIdentifier() == nullptr || isa<clang::ClassTemplateSpecializationDecl>(record) ||
        !isGlobal(record))
      return "";
    return fmt::format("{} {};\n", record.getKindName().str(), record.getNameAsString());
  }

  std::string declaration() const {
    if (template_ != nullptr || !isGlobal(kernel_) || !kernel_.isExternallyVisible()) return "";
    std::string structs;
    std::vector<std::string> types;
    for (const clang::ParmVarDecl* parameter : kernel_.parameters()) {
      clang::QualType named = parameter->getType();
      while (named->isPointerType()) named = named->getPointeeType();
      const std::string ahead = named->isRecordType() ? declaredAhead(*named->getAsRecordDecl()) : "";
      if (ahead.empty() && !named->isBuiltinType()) return "";
      structs += ahead;
      types.push_back(spell(parameter->getType()));
    }
    return fmt::format("{}{}__global__ __aicore__ void {}({});\n", structs,
                       kernel_.isExternC() ? "extern \"C\" " : "", name_, join(types, ", "));
  }

  void addToTemplate(const clang::NamedDecl& parameter) {
    const char* dots = parameter.isParameterPack() ? "..." : "";
    const std::string name = parameter.getName().empty() ? fmt::format("NpusanParameter{}", instance_.size())
                                                         : parameter.getNameAsString();
    std::string kind = "template <class...> class";
    const clang::TemplateArgumentLoc* usual = nullptr;
    if (const auto* value = dyn_cast<clang::NonTypeTemplateParmDecl>(&parameter)) {
      kind = spell(value->getType().getNonPackExpansionType());
      if (value->hasDefaultArgument()) usual = &value->getDefaultArgument();
    } else if (const auto* type = dyn_cast<clang::TemplateTypeParmDecl>(&parameter)) {
      kind = "class";
      if (type->hasDefaultArgument()) usual = &type->getDefaultArgument();
    }
    head_.push_back(fmt::format("{}{} {}{}", kind, dots, name,
                                usual != nullptr ? " = " + spell(usual->getArgument()) : ""));
    instance_.push_back(name + dots);
  }

  std::string spell(const clang::TemplateArgument& argument) const {
    if (argument.getKind() == clang::TemplateArgument::Type) return spell(argument.getAsType());
    const clang::ASTContext& context = kernel_.getASTContext();
    if (argument.getKind() == clang::TemplateArgument::Expression) {
      const clang::Expr& value = *argument.getAsExpr();
      if (!value.isValueDependent() && value.isIntegerConstantExpr(context))
        return spell({context, value.EvaluateKnownConstInt(context), value.getType().getCanonicalType()});
    }
    return printed([&](raw_ostream& out) { argument.print(policy_, out, /*IncludeType=*/true); });
  }

  std::string head() const { return template_ != nullptr ? "template <" + join(head_, ", ") + ">\n" : ""; }
  std::string instance() const { return template_ != nullptr ? "<" + join(instance_, ", ") + ">" : ""; }

  std::string header() const {
    return fmt::format(kLaunchHeader, fmt::arg("acl", R"("acl/acl_base.h")"), fmt::arg("name", name_),
                       fmt::arg("structs", structs_),
                       fmt::arg("linkage", template_ != nullptr ? "" : "extern \"C\" "),
                       fmt::arg("head", head()), fmt::arg("parameters", parameters_),
                       fmt::arg("instance", instance()), fmt::arg("names", names_));
  }

  // By its label, a function cannot clash with a declaration that the source has written for it.
  std::string definition() const {
    const std::string function = (template_ != nullptr ? "aclrtlaunch_" : "__npusan_launch_") + name_;
    const std::string label =
        template_ != nullptr ? ""
                             : fmt::format("uint32_t {}(uint32_t, void*{}) __asm__(\"aclrtlaunch_{}\");\n",
                                           function, parameters_, name_);
    const std::string kernel =
        printed([this](raw_ostream& out) { kernel_.printQualifiedName(out, policy_); });
    return fmt::format(kLaunchDefinition, fmt::arg("label", label), fmt::arg("head", head()),
                       fmt::arg("section", kLaunchSection), fmt::arg("function", function),
                       fmt::arg("parameters", parameters_), fmt::arg("kernel", kernel),
                       fmt::arg("instance", instance()), fmt::arg("arguments", join(arguments_, ", ")));
  }

  // Taking an instance's address is enough to have it compiled.
  std::string instances() const {
    std::string text;
    if (template_ == nullptr) return text;
    for (const auto [number, made] : enumerate(template_->specializations())) {
      if (!made->isDefined()) continue;
      const std::string arguments = printed([&, made = made](raw_ostream& out) {
        printTemplateArgumentList(out, made->getTemplateSpecializationArgs()->asArray(), policy_);
      });
      text += fmt::format("static auto __npusan_instance_{0}_{1} = &aclrtlaunch_{0}{2};\n", name_, number,
                          arguments);
    }
    return text;
  }

  const clang::FunctionDecl& kernel_;
  const clang::FunctionTemplateDecl* template_;
  std::string name_;
  clang::PrintingPolicy policy_;
  std::string structs_;
  std::string parameters_;  // each after a comma, as are the names
  std::string names_;
  std::vector<std::string> arguments_;  // of the kernel
  std::vector<std::string> head_;       // the template's parameters
  std::vector<std::string> instance_;   // and their names
};

}  // namespace

LaunchText launchTextOf(const clang::FunctionDecl& kernel) { return LaunchWriter(kernel).text(); }

}  // namespace npusan::driver
