// One operator under `npusan op`, with all that has been built for it.
#pragma once

#include <deque>

#include "operators/base/launches.h"
#include "operators/build/kernels.h"
#include "operators/build/ports.h"
#include "operators/cases/case_files.h"
#include "operators/search/families.h"

namespace npusan::op {

// A case that takes longer is stopped, unless the request has another limit.
constexpr u32 kCaseSeconds = 30;

struct Subject {
  Subject(const OperatorRequest& asked, const std::vector<CaseFile>& files, const Project& project,
          const HostLibrary& library, const Definition& definition, Workshop& shop);

  // Such as "x=float16:3x17 dim=0".
  std::string shapesOf(const Case& concrete) const;
  std::string commandFor(const Case& concrete) const;
  KernelChoice choiceOf(const Trial& trial) const {
    return {trial.sketch.row, trial.key(), signature.isDeterministic(trial.sketch.attributes)};
  }
  // Null until its kernel is built.
  const fs::path* kernelOf(const Trial& trial) const { return kernels.libraryOf(choiceOf(trial)); }
  u32 secondsFor(const Trial& trial) const;
  Launch launchOf(const Trial& trial, std::string name) const;
  // Named by the command that repeats it.
  Launch launchOf(const Trial& trial) const { return launchOf(trial, commandFor(trial.concrete)); }

  const OperatorRequest& request;
  const std::vector<CaseFile>& caseFiles;
  fs::path root;  // of its repository
  const HostLibrary& host;
  Workshop& workshop;
  Kernels kernels;
  Signature signature;
  Tiler tiler;
  fs::path portLibrary;
  std::deque<Statement> statements;
  std::deque<Family> families;
};

}  // namespace npusan::op
