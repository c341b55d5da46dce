// npusan-cc: Clang's own driver plans the jobs, and the C and C++ compilations among them run here.
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/ToolChain.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/WithColor.h>
#include <llvm/TargetParser/Host.h>

#include "compiler_pass/ascend_c/library_files.h"
#include "driver/command/binary_linker.h"
#include "driver/command/installation.h"
#include "driver/command/options.h"
#include "driver/command/vendor_libraries.h"
#include "driver/jobs.h"
#include "driver/library/library.h"

using namespace llvm;

namespace npusan::driver {
namespace {

std::vector<std::string> clangCommand(const Options& options, ArrayRef<std::string> arguments,
                                      const Installation& installed, const Library& library) {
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
      "-Wno-vla-cxx-extension",
      "-Wno-enum-constexpr-conversion",
      "-Wno-c++11-narrowing-const-reference",
  });
  append_range(command, arguments);
  add({"-isystem", installed.headers, "-isystem", installed.headers / "npusan_simt/vendor"});
  for (const std::string& folder : library.includeFolders) add({"-isystem", folder});
  if (library.root.empty()) add({"-idirafter", installed.headers / "without_ascendc"});
  if (options.asVendor && !options.ascendC.empty()) {
    add({"-idirafter", options.ascendC + "/include", "-L" + options.ascendC + "/lib64"});
  }
  // libgcc 12 cannot convert to bfloat16.
  add({"--rtlib=compiler-rt", "--unwindlib=libgcc", "-L" + installed.libraries.native()});
  if (!options.links) return command;
  add({"-Xlinker", "-rpath", "-Xlinker", installed.libraries, "-lnpusan_rt"});
  std::filesystem::path tiling = installed.libraries / "libnpusan_platform.so";
  if (!library.hostLibrary.empty()) {
    tiling = library.hostLibrary;
    add({"-Xlinker", "-rpath", "-Xlinker", tiling.parent_path()});
  }
  add({"-Wl,--push-state,--as-needed", "-Xlinker", tiling, "-Wl,--pop-state"});
  return command;
}

SmallVector<const char*> pointersTo(ArrayRef<std::string> words) {
  return SmallVector<const char*>(map_range(words, [](const std::string& word) { return word.c_str(); }));
}

// Clang would take llvm-ar, which its package does not depend on.
void useSystemArchiver(clang::driver::Compilation& compilation) {
  for (clang::driver::Command& command : compilation.getJobs()) {
    if (command.getSource().getKind() != clang::driver::Action::StaticLibJobClass) continue;
    command.replaceExecutable(
        compilation.getArgs().MakeArgString(compilation.getDefaultToolChain().GetProgramPath("ar")));
  }
}

int build(const Options& options, const Library& library, OutputGuard& guard) {
  const Installation installed;
  Dialect dialect{options.target,
                  {options.sanitize, library.folders},
                  installed.headers / "npusan_prelude.h",
                  library.root};
  dialect.passes.ownSources = options.ownSources;
  dialect.passes.charset = options.charset;
  dialect.command = commandName(options.asVendor);
  append_range(dialect.passes.libraryRoots,
               ArrayRef<std::string>{installed.headers, "/usr/include", "/usr/lib"});

  auto style = makeIntrusiveRefCnt<clang::DiagnosticOptions>();
  clang::TextDiagnosticPrinter printer(errs(), style.get());
  printer.setPrefix(dialect.command);
  clang::DiagnosticsEngine diagnostics(new clang::DiagnosticIDs, style, &printer, false);
  diagnostics.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "unused-command-line-argument",
                                  clang::diag::Severity::Ignored);
  clang::driver::Driver driver(NPUSAN_CLANG, sys::getDefaultTargetTriple(), diagnostics);
  const std::vector<std::string> command = clangCommand(options, options.hostArguments, installed, library);
  guard.addCommandLine(pointersTo(options.hostArguments));
  const std::unique_ptr<clang::driver::Compilation> host(driver.BuildCompilation(pointersTo(command)));
  if (!host || host->containsError() || diagnostics.hasErrorOccurred()) return kUsageError;
  dropVendorLibraries(*host);
  useSystemArchiver(*host);
  if (is_contained(options.hostArguments, "-###")) return host->getJobs().Print(errs(), "\n", true), 0;

  clang::driver::Driver deviceDriver(NPUSAN_CLANG, sys::getDefaultTargetTriple(), diagnostics);
  const std::vector<std::string> deviceCommand =
      clangCommand(options, options.deviceArguments, installed, library);
  std::unique_ptr<clang::driver::Compilation> device;
  if (deviceCommand != command && !options.dialectSources.empty()) {
    guard.addCommandLine(pointersTo(options.deviceArguments));
    device.reset(deviceDriver.BuildCompilation(pointersTo(deviceCommand)));
    if (!device || device->containsError() || diagnostics.hasErrorOccurred()) return kUsageError;
  }
  Plan plan{host.get(), device.get(), &options.dialectSources, library.folders};
  plan.headerFolders.push_back(installed.headers);
  return runJobs(plan, dialect, guard);
}

Expected<Library> libraryFor(const Options& options) {
  // A toolkit without Ascend C still serves kernels that are written in intrinsics.
  if (options.ascendC.empty() || (options.asVendor && !pass::findLibraryRoot(options.ascendC)))
    return Library{};
  return findLibrary(options.ascendC);
}

int run(ArrayRef<const char*> arguments, bool asVendor) {
  const ExitOnError orExit(std::string(commandName(asVendor)) + ": error: ", kUsageError);
  BumpPtrAllocator storage;
  SmallVector<const char*> expanded(arguments);
  OutputGuard guard(commandName(asVendor));
  const IntrusiveRefCntPtr<vfs::FileSystem> files = guard.fileSystem();
  orExit(cl::ExpansionContext(storage, cl::TokenizeGNUCommandLine)
             .setVFS(files.get())
             .expandResponseFiles(expanded));
  if (!expanded.empty() && expanded.front() == kAsVendorLinker)
    return orExit(linkKernelBinary(ArrayRef(expanded).drop_front())), 0;
  const Options options = orExit(parseOptions(expanded, asVendor));
  if (options.help) return outs() << usage(asVendor), 0;
  if (options.version) return outs() << versionText(asVendor), 0;
  if (options.verbose) errs() << StringRef(versionText(asVendor)).split('\n').first << "\n";
  for (const std::string& warning : options.warnings)
    WithColor::warning(errs(), commandName(asVendor)) << warning << "\n";
  return build(options, orExit(libraryFor(options)), guard);
}

}  // namespace
}  // namespace npusan::driver

int main(int argc, char** argv) {
  const InitLLVM llvm(argc, argv);
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  const bool asVendor = argc > 1 && argv[1] == npusan::driver::kAsVendor;
  try {
    return npusan::driver::run(ArrayRef<const char*>(argv + (asVendor ? 2 : 1), argv + argc), asVendor);
  } catch (const std::exception& error) {
    WithColor::error(errs(), npusan::driver::commandName(asVendor)) << error.what() << "\n";
    return npusan::driver::kUsageError;
  }
}
