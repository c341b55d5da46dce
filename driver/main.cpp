// npusan-cc: Clang's own driver plans the jobs, and the C++ compilations among them run here.
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/WithColor.h>
#include <llvm/TargetParser/Host.h>

#include "driver/installation.h"
#include "driver/jobs.h"
#include "driver/library/library.h"
#include "driver/options.h"
#include "driver/vendor_libraries.h"

using namespace llvm;

namespace npusan::driver {
namespace {

std::vector<std::string> clangCommand(const Options& options, const Installation& installed,
                                      const Library& library) {
  std::vector<std::string> command = {NPUSAN_CLANG, "--driver-mode=g++"};
  const auto add = [&command](std::initializer_list<std::string> more) {
    command.insert(command.end(), more);
  };
  // Ascend C relies on what the vendor's compiler tolerates.
  add({
      "-fno-strict-aliasing",
      "-fno-strict-return",
      "-Wno-return-mismatch",
      "-Wno-missing-template-arg-list-after-template-kw",
      "-Wno-unknown-pragmas",
      "-Wno-pass-failed",
  });
  append_range(command, options.clangArguments);
  add({"-isystem", installed.headers});
  for (const std::string& folder : library.includeFolders) add({"-isystem", folder});
  if (library.root.empty()) add({"-idirafter", installed.headers / "without_ascendc"});
  // libgcc 12 cannot convert to bfloat16.
  add({"--rtlib=compiler-rt", "--unwindlib=libgcc", "-L" + installed.libraries.native()});
  if (!options.clangArguments.empty())
    add({"-Xlinker", "-rpath", "-Xlinker", installed.libraries, "-lnpusan_rt"});
  return command;
}

SmallVector<const char*> pointersTo(ArrayRef<std::string> words) {
  return SmallVector<const char*>(map_range(words, [](const std::string& word) { return word.c_str(); }));
}

int build(const Options& options, const Library& library, OutputGuard& guard) {
  const Installation installed;
  Dialect dialect{options.target,
                  {options.sanitize, library.folders},
                  installed.headers / "npusan_prelude.h",
                  library.root};
  append_range(dialect.passes.libraryRoots,
               ArrayRef<std::string>{installed.headers, "/usr/include", "/usr/lib"});

  auto style = makeIntrusiveRefCnt<clang::DiagnosticOptions>();
  clang::TextDiagnosticPrinter printer(errs(), style.get());
  printer.setPrefix("npusan-cc");
  clang::DiagnosticsEngine diagnostics(new clang::DiagnosticIDs, style, &printer, false);
  diagnostics.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "unused-command-line-argument",
                                  clang::diag::Severity::Ignored);
  clang::driver::Driver driver(NPUSAN_CLANG, sys::getDefaultTargetTriple(), diagnostics);
  const std::vector<std::string> command = clangCommand(options, installed, library);
  guard.addCommandLine(pointersTo(options.clangArguments));
  const std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(pointersTo(command)));
  if (!compilation || compilation->containsError() || diagnostics.hasErrorOccurred()) return kUsageError;
  dropVendorLibraries(*compilation);
  if (is_contained(options.clangArguments, "-###"))
    return compilation->getJobs().Print(errs(), "\n", true), 0;
  std::vector<std::string> headerFolders = library.folders;
  headerFolders.push_back(installed.headers);
  return runJobs(*compilation, dialect, headerFolders, guard);
}

int run(ArrayRef<const char*> arguments) {
  const ExitOnError orExit("npusan-cc: error: ", kUsageError);
  BumpPtrAllocator storage;
  SmallVector<const char*> expanded(arguments);
  OutputGuard guard;
  const IntrusiveRefCntPtr<vfs::FileSystem> files = guard.fileSystem();
  orExit(cl::ExpansionContext(storage, cl::TokenizeGNUCommandLine)
             .setVFS(files.get())
             .expandResponseFiles(expanded));
  const Options options = orExit(parseOptions(expanded));
  if (options.help) return outs() << usage(), 0;
  if (options.version) return outs() << "npusan-cc " NPUSAN_VERSION " (Clang " LLVM_VERSION_STRING ")\n", 0;
  return build(options, options.ascendC.empty() ? Library{} : orExit(findLibrary(options.ascendC)), guard);
}

}  // namespace
}  // namespace npusan::driver

int main(int argc, char** argv) {
  const InitLLVM llvm(argc, argv);
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  try {
    return npusan::driver::run(ArrayRef<const char*>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    WithColor::error(errs(), "npusan-cc") << error.what() << "\n";
    return npusan::driver::kUsageError;
  }
}
