#include "driver/launch/launch_source.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>

#include "compiler_pass/ir/annotations.h"
#include "driver/launch/launch_module.h"
#include "driver/launch/launch_text.h"

using namespace llvm;

namespace npusan::driver {
namespace {

constexpr const char* kHeaderFolderMacro = "GEN_ACLRT=";

// The kernel gets the workspace without the system's part.
constexpr const char* kWorkspaceEntry = R"(#ifdef HAVE_WORKSPACE
extern "C" __aicore__ inline __attribute__((used)) __gm__ uint8_t*
#ifdef HAVE_TILING
{}
#else
{}
#endif
(__gm__ uint8_t* workspace) {{
  AscendC::SetSysWorkspaceForce(workspace);
  return AscendC::GetUserWorkspace(workspace);
}}
#endif
)";

// Those in a precompiled header are the library's, which has no kernels.
void collectKernels(const clang::DeclContext& scope, std::vector<const clang::FunctionDecl*>& kernels) {
  for (const clang::Decl* declaration : scope.noload_decls()) {
    if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      collectKernels(*cast<clang::DeclContext>(declaration), kernels);
    const clang::FunctionDecl* function = declaration->getAsFunction();
    if (function == nullptr || !function->isThisDeclarationADefinition() ||
        function->isFunctionTemplateSpecialization() || isa<clang::CXXMethodDecl>(function))
      continue;
    if (any_of(function->specific_attrs<clang::AnnotateAttr>(),
               [](const auto* mark) { return mark->getAnnotation() == pass::annotation::kKernel; }))
      kernels.push_back(function);
  }
}

// A header that is right already keeps its time, so that what includes it is not compiled again.
Error updateHeader(const Twine& path, StringRef text) {
  if (const auto present = MemoryBuffer::getFile(path); present && (*present)->getBuffer() == text)
    return Error::success();
  const std::string name = path.str();
  if (const std::error_code error = sys::fs::create_directories(sys::path::parent_path(name)))
    return createFileError(name, error);
  return writeToOutput(name, [text](raw_ostream& out) { return out << text, Error::success(); });
}

class LaunchPragma : public clang::PragmaHandler {
 public:
  LaunchPragma(clang::CompilerInstance& instance, LaunchRequest request, std::string& declarations)
      : PragmaHandler("__npusan_launch_functions"),
        instance_(instance),
        request_(std::move(request)),
        declarations_(declarations) {}

 private:
  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& /*name*/) override {
    preprocessor.DiscardUntilEndOfDirective();
    if (instance_.getDiagnostics().hasErrorOccurred()) return;
    instance_.getSema().PerformPendingInstantiations();
    std::vector<const clang::FunctionDecl*> kernels;
    collectKernels(*instance_.getASTContext().getTranslationUnitDecl(), kernels);
    if (kernels.empty()) return;
    std::string text = request_.headerFolder.empty() ? "" : launchFunctionsOf(kernels);
    if (request_.olderForm) text += fmt::format(kWorkspaceEntry, kWorkspaceBeforeTiling, kWorkspaceLast);
    // Beside the prelude, it counts as npusan's code in a stack.
    const std::string name = instance_.getPreprocessorOpts().Includes.front() + ".launch";
    const clang::FileID file = instance_.getSourceManager().createFileID(
        MemoryBuffer::getMemBufferCopy(text, name), clang::SrcMgr::C_System, 0, 0, introducer.Loc);
    preprocessor.EnterSourceFile(file, nullptr, introducer.Loc);
  }

  // A name has one launch function, so of overloads only the first gets one.
  std::string launchFunctionsOf(ArrayRef<const clang::FunctionDecl*> kernels) {
    std::string definitions;
    StringSet<> seen;
    for (const clang::FunctionDecl* kernel : kernels) {
      const LaunchText text = launchTextOf(*kernel);
      if (!seen.insert(text.headerName).second) continue;
      definitions += text.definition;
      declarations_ += text.declaration;
      if (Error error = updateHeader(Twine(request_.headerFolder) + "/" + text.headerName, text.header)) {
        clang::DiagnosticsEngine& diagnostics = instance_.getDiagnostics();
        diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal,
                                                       "cannot write a launch header for GEN_ACLRT: %0"))
            << toString(std::move(error));
      }
    }
    return definitions;
  }

  clang::CompilerInstance& instance_;
  LaunchRequest request_;
  std::string& declarations_;
};

}  // namespace

LaunchRequest launchRequestOf(const clang::CompilerInvocation& invocation) {
  LaunchRequest request;
  for (const StringRef macro : make_first_range(invocation.getPreprocessorOpts().Macros)) {
    request.olderForm |= macro == "__NPUSAN_OLDER_LAUNCH__";
    if (macro.starts_with(kHeaderFolderMacro)) request.headerFolder = macro.split('=').second.trim('"');
  }
  return request;
}

void forgetHeaderFolder(clang::CompilerInvocation& invocation) {
  erase_if(invocation.getPreprocessorOpts().Macros,
           [](const auto& macro) { return macro.first.starts_with(kHeaderFolderMacro); });
}

void handleLaunchPragma(clang::CompilerInstance& instance, const LaunchRequest& request,
                        std::string& declarations) {
  instance.getPreprocessor().AddPragmaHandler(new LaunchPragma(instance, request, declarations));
}

}  // namespace npusan::driver
