#include "driver/jobs.h"

#include <clang/Driver/Driver.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Signals.h>

#include "driver/library/quiet_run.h"
#include "driver/options.h"

using namespace llvm;

namespace npusan::driver {
namespace {

struct Job {
  const clang::driver::Command* command;
  std::shared_ptr<clang::CompilerInvocation> invocation;  // null for an assembler or a linker

  bool reads(clang::Language language) const {
    return invocation && invocation->getFrontendOpts().DashX.getLanguage() == language;
  }
};

// With -save-temps one job preprocesses and the next compiles. That text is for one kind of core only, so the
// second job reads the source again.
void readSourceAgain(clang::CompilerInvocation& compiling, ArrayRef<Job> earlier) {
  clang::FrontendOptions& frontend = compiling.getFrontendOpts();
  const StringRef input = frontend.Inputs.front().getFile();
  const auto newestFirst = reverse(earlier);
  const auto maker = find_if(newestFirst, [input](const Job& job) {
    return job.invocation && job.invocation->getFrontendOpts().OutputFile == input;
  });
  if (maker == newestFirst.end()) {
    throw std::runtime_error("'" + input.str() +
                             "' is preprocessed; give its source, which is read once for each kind of core");
  }
  clang::CompilerInvocation& preprocessing = *maker->invocation;
  frontend.Inputs = preprocessing.getFrontendOpts().Inputs;
  frontend.DashX = preprocessing.getFrontendOpts().DashX;
  compiling.getPreprocessorOpts() = preprocessing.getPreprocessorOpts();
  compiling.getHeaderSearchOpts() = preprocessing.getHeaderSearchOpts();
  compiling.getDependencyOutputOpts() = preprocessing.getDependencyOutputOpts();
  preprocessing.getDiagnosticOpts().IgnoreWarnings = 1;
}

// Empty after an error, which Clang has then reported.
std::optional<std::vector<Job>> planJobs(clang::driver::Compilation& compilation) {
  std::vector<Job> jobs;
  for (const clang::driver::Command& command : compilation.getJobs()) {
    Job job{&command};
    if (const ArrayRef<const char*> words = command.getArguments();
        !words.empty() && StringRef(words[0]) == "-cc1") {
      job.invocation = std::make_shared<clang::CompilerInvocation>();
      if (!clang::CompilerInvocation::CreateFromArgs(*job.invocation, words.drop_front(),
                                                     compilation.getDriver().getDiags()))
        return std::nullopt;
    }
    if (job.reads(clang::Language::CXX) && job.invocation->getFrontendOpts().DashX.isPreprocessed())
      readSourceAgain(*job.invocation, jobs);
    jobs.push_back(std::move(job));
  }
  return jobs;
}

// Clang itself compiles C, in a process where the guard would not see the headers.
void showHeadersTo(OutputGuard& guard, const clang::CompilerInvocation& invocation) {
  if (!sys::fs::is_regular_file(invocation.getFrontendOpts().Inputs.front().getFile())) return;
  clang::PreprocessOnlyAction action;
  runQuietly(action, std::make_shared<clang::CompilerInvocation>(invocation), guard.fileSystem());
}

}  // namespace

int runJobs(clang::driver::Compilation& compilation, const Dialect& dialect,
            ArrayRef<std::string> headerFolders, OutputGuard& guard) {
  for (const char* temporary : compilation.getTempFiles()) sys::RemoveFileOnSignal(temporary);
  const std::optional<std::vector<Job>> jobs = planJobs(compilation);
  if (!jobs) return kCompileError;
  for (const Job& job : *jobs) {
    for (const std::string& output : job.command->getOutputFilenames()) guard.addOutput(output);
    if (job.invocation) guard.addOutputsOf(*job.invocation);
  }
  for (const std::string& folder : headerFolders) guard.addInputFolder(folder);
  for (const Job& job : *jobs) {
    if ((job.reads(clang::Language::C) || job.reads(clang::Language::Asm)) &&
        !job.invocation->getFrontendOpts().DashX.isPreprocessed())
      showHeadersTo(guard, *job.invocation);
  }
  for (const Job& job : *jobs) {
    const clang::driver::Command* failed = nullptr;
    if (job.reads(clang::Language::CXX) ? !compileSource(*job.invocation, dialect, guard.fileSystem())
                                        : compilation.ExecuteCommand(*job.command, failed) != 0)
      return kCompileError;
  }
  return 0;
}

}  // namespace npusan::driver
