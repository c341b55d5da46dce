#include "driver/jobs.h"

#include <clang/Driver/Driver.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Signals.h>

#include "driver/command/options.h"
#include "driver/library/quiet_run.h"

using namespace llvm;

namespace npusan::driver {
namespace {

struct Job {
  const clang::driver::Command* command;
  std::shared_ptr<clang::CompilerInvocation> invocation;  // null for an assembler or a linker
  bool inDialect = false;

  StringRef input() const { return invocation->getFrontendOpts().Inputs.front().getFile(); }
  bool reads(clang::Language language) const {
    return invocation && invocation->getFrontendOpts().DashX.getLanguage() == language;
  }
};

// Null if the input is the user's.
const Job* makerOf(StringRef input, ArrayRef<Job> earlier) {
  for (const Job& job : reverse(earlier)) {
    if (job.invocation && job.invocation->getFrontendOpts().OutputFile == input) return &job;
  }
  return nullptr;
}

// With -save-temps one job preprocesses and the next compiles. That text is for one kind of core only, so the
// second job reads the source again.
void readSourceAgain(const Job& job, const Job* maker) {
  if (maker == nullptr) {
    throw std::runtime_error("'" + job.input().str() +
                             "' is preprocessed; give its source, which is read once for each kind of core");
  }
  clang::CompilerInvocation& compiling = *job.invocation;
  clang::CompilerInvocation& preprocessing = *maker->invocation;
  clang::FrontendOptions& frontend = compiling.getFrontendOpts();
  frontend.Inputs = preprocessing.getFrontendOpts().Inputs;
  frontend.DashX = preprocessing.getFrontendOpts().DashX;
  compiling.getPreprocessorOpts() = preprocessing.getPreprocessorOpts();
  compiling.getHeaderSearchOpts() = preprocessing.getHeaderSearchOpts();
  compiling.getDependencyOutputOpts() = preprocessing.getDependencyOutputOpts();
  preprocessing.getDiagnosticOpts().IgnoreWarnings = 1;
}

// Empty after an error, which Clang has then reported.
std::optional<std::vector<Job>> planJobs(clang::driver::Compilation& compilation,
                                         const StringSet<>& dialectSources) {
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
    if (job.reads(clang::Language::CXX)) {
      const Job* maker = makerOf(job.input(), jobs);
      job.inDialect = maker != nullptr ? maker->inDialect : dialectSources.contains(job.input());
      if (job.inDialect && job.invocation->getFrontendOpts().DashX.isPreprocessed())
        readSourceAgain(job, maker);
    }
    jobs.push_back(std::move(job));
  }
  return jobs;
}

// Clang itself reads assembly, in a process where the guard would not see the headers.
void showHeadersTo(OutputGuard& guard, const clang::CompilerInvocation& invocation) {
  if (!sys::fs::is_regular_file(invocation.getFrontendOpts().Inputs.front().getFile())) return;
  clang::PreprocessOnlyAction action;
  runQuietly(action, std::make_shared<clang::CompilerInvocation>(invocation), guard.fileSystem());
}

Dialect dialectFor(const Job& job, Dialect dialect, ArrayRef<Job> deviceJobs) {
  dialect.plain = !job.inDialect;
  for (const Job& twin : deviceJobs) {
    if (job.inDialect && twin.inDialect && twin.input() == job.input())
      dialect.deviceInvocation = twin.invocation;
  }
  return dialect;
}

}  // namespace

int runJobs(const Plan& plan, const Dialect& dialect, OutputGuard& guard) {
  clang::driver::Compilation& compilation = *plan.host;
  for (const char* temporary : compilation.getTempFiles()) sys::RemoveFileOnSignal(temporary);
  const std::optional<std::vector<Job>> jobs = planJobs(compilation, *plan.dialectSources);
  const std::optional<std::vector<Job>> deviceJobs =
      plan.device != nullptr ? planJobs(*plan.device, *plan.dialectSources) : std::vector<Job>{};
  if (!jobs || !deviceJobs) return kCompileError;
  for (const Job& job : *jobs) {
    for (const std::string& output : job.command->getOutputFilenames()) guard.addOutput(output);
    if (job.invocation) guard.addOutputsOf(*job.invocation);
  }
  for (const std::string& folder : plan.headerFolders) guard.addInputFolder(folder);
  for (const Job& job : *jobs) {
    if (job.reads(clang::Language::Asm) && !job.invocation->getFrontendOpts().DashX.isPreprocessed())
      showHeadersTo(guard, *job.invocation);
  }
  for (const Job& job : *jobs) {
    const clang::driver::Command* failed = nullptr;
    if (job.reads(clang::Language::CXX) || job.reads(clang::Language::C)
            ? !compileSource(*job.invocation, dialectFor(job, dialect, *deviceJobs), guard.fileSystem())
            : compilation.ExecuteCommand(*job.command, failed) != 0)
      return kCompileError;
  }
  return 0;
}

}  // namespace npusan::driver
