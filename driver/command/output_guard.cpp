#include "driver/command/output_guard.h"

#include <clang/Driver/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/WithColor.h>

#include "driver/command/options.h"

using namespace llvm;

namespace npusan::driver {
namespace {

// Only a regular file has contents to lose.
std::optional<sys::fs::UniqueID> identityOf(StringRef path) {
  sys::fs::file_status status;
  if (path == "-" || sys::fs::status(path, status) || !sys::fs::is_regular_file(status)) return std::nullopt;
  return status.getUniqueID();
}

class GuardedFileSystem : public vfs::ProxyFileSystem {
 public:
  explicit GuardedFileSystem(OutputGuard& guard) : ProxyFileSystem(vfs::getRealFileSystem()), guard_(guard) {}

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    guard_.addInput(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  OutputGuard& guard_;
};

}  // namespace

void OutputGuard::refuseOverwriting(StringRef output, StringRef input) const {
  WithColor::error(errs(), command_) << "the output '" << output << "' would overwrite the input '" << input
                                     << "'\n";
  sys::RunInterruptHandlers();  // removes temporary files
  sys::Process::Exit(kUsageError, true);
}

void OutputGuard::addInput(StringRef path) {
  const std::optional<sys::fs::UniqueID> file = identityOf(path);
  if (!file) return;
  if (const auto output = outputs_.find(*file); output != outputs_.end())
    refuseOverwriting(output->second, path);
  inputs_.try_emplace(*file, path);
}

void OutputGuard::addOutput(StringRef path) {
  const std::optional<sys::fs::UniqueID> file = identityOf(path);
  if (!file) return;
  if (const auto input = inputs_.find(*file); input != inputs_.end()) refuseOverwriting(path, input->second);
  outputs_.try_emplace(*file, path);
}

void OutputGuard::addCommandLine(ArrayRef<const char*> arguments) {
  namespace id = clang::driver::options;
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const opt::InputArgList parsed = clang::driver::getDriverOptTable().ParseArgs(
      arguments, missingIndex, missingCount, opt::Visibility(id::ClangOption));
  for (const opt::Arg* input : parsed.filtered(id::OPT_INPUT, id::OPT__DASH_DASH, id::OPT_include,
                                               id::OPT_imacros, id::OPT_include_pch, id::OPT_T)) {
    for (const char* path : input->getValues()) addInput(path);
  }
  for (const std::string& folder : parsed.getAllArgValues(id::OPT_L)) {
    for (const std::string& library : parsed.getAllArgValues(id::OPT_l)) {
      if (library.starts_with(':')) addInput(formatv("{0}/{1}", folder, library.substr(1)).str());
      for (const char* extension : {"so", "a"})
        addInput(formatv("{0}/lib{1}.{2}", folder, library, extension).str());
    }
  }
  for (const opt::Arg* output : parsed.filtered(id::OPT_MJ)) addOutput(output->getValue());
  if (parsed.hasArg(id::OPT_emit_static_lib)) addOutput(parsed.getLastArgValue(id::OPT_o));
  SmallVector<StringRef> linkerWords;
  for (const opt::Arg* passed : parsed.filtered(id::OPT_Wl_COMMA, id::OPT_Xlinker))
    append_range(linkerWords, passed->getValues());
  addLinkerArguments(linkerWords);
}

// Any other word that names a file, such as a script or an archive, is taken for an input.
void OutputGuard::addLinkerArguments(ArrayRef<StringRef> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    auto [option, value] = words[i].split('=');
    if (!option.starts_with("-")) {
      addInput(words[i]);
      continue;
    }
    option = option.ltrim('-');
    const bool writes = is_contained({"o", "output", "Map", "dependency-file"}, option);
    const bool namesNoFile = is_contained(
        {"h", "soname", "e", "entry", "u", "undefined", "wrap", "init", "fini", "y", "z"}, option);
    if ((writes || namesNoFile) && value.empty() && i + 1 < words.size()) value = words[++i];
    if (writes) {
      addOutput(value);
    } else if (!namesNoFile) {
      addInput(value);
    }
  }
}

void OutputGuard::addOutputsOf(const clang::CompilerInvocation& invocation) {
  const clang::CodeGenOptions& codegen = invocation.getCodeGenOpts();
  const clang::DependencyOutputOptions& dependencies = invocation.getDependencyOutputOpts();
  const clang::FrontendOptions& frontend = invocation.getFrontendOpts();
  for (const std::string* path :
       {&frontend.OutputFile, &frontend.TimeTracePath, &frontend.StatsFile, &dependencies.OutputFile,
        &dependencies.DOTOutputFile, &dependencies.HeaderIncludeOutputFile,
        &invocation.getDiagnosticOpts().DiagnosticSerializationFile,
        &invocation.getDiagnosticOpts().DiagnosticLogFile, &codegen.OptRecordFile, &codegen.SplitDwarfOutput,
        &codegen.StackUsageOutput, &codegen.CoverageNotesFile})
    addOutput(*path);
}

void OutputGuard::addInputFolder(StringRef folder) {
  for (const auto& [file, path] : outputs_) {
    SmallString<0> real;
    if (!sys::fs::real_path(path, real) && real.starts_with((folder + "/").str()))
      refuseOverwriting(path, real);
  }
}

IntrusiveRefCntPtr<vfs::FileSystem> OutputGuard::fileSystem() {
  return makeIntrusiveRefCnt<GuardedFileSystem>(*this);
}

}  // namespace npusan::driver
