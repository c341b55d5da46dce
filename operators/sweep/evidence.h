// The smallest case that is known for each finding of an operator.
#pragma once

#include "operators/sweep/doubts.h"

namespace npusan::op {

class Evidence {
 public:
  explicit Evidence(Subject& subject) : subject_(subject) {}

  // `doubted` if its findings may come from a wrong guess.
  void add(const TrialRun& run, bool doubted = false);
  // The host code has failed, or has accepted the trial and asked for a launch that cannot be made.
  void addHostFault(const Trial& trial, bool doubted = false);

  // Accepted cases that are smaller than one that has not been tried so, for about that time. Empty if there
  // is none left.
  std::vector<Trial> nextSmallerCases(double seconds);
  size_t size() const { return findings_.size() + hostFaults_.size(); }

  // Adds the launches that show the findings, each with its size.
  void report(OperatorResult& result, std::vector<std::pair<u64, Launch>>& launches);

 private:
  struct Example {
    // An error before a warning, and a sure case before a doubtful one.
    auto rank() const {
      return std::tuple(doubt.reasons > 0 || !isError, doubt.reasons, trial.concrete.elements(), axes(),
                        doubt.assumptions.size());
    }
    size_t axes() const;

    Trial trial;
    Doubt doubt;
    bool isError = true;
    bool shrunk = false;
    double seconds = 0;
  };

  struct HostFault {
    std::string message;
    std::vector<SourcePlace> stack;
    u64 count = 0;
    std::map<u32, Example> byFamily;  // which of them count is known only at the end
  };

  Witness witnessOf(const std::string& fingerprint, const Example& example) const;
  const std::vector<SourcePlace>& placesOf(const std::vector<u64>& stack);
  std::vector<Trial> untriedSmallerCases(const Trial& larger);
  void shrinkHostFaults();

  Subject& subject_;
  std::map<std::string, Example> findings_;  // by fingerprint
  std::map<std::string, HostFault> hostFaults_;
  std::map<std::vector<u64>, std::vector<SourcePlace>> places_;
  std::set<std::string> triedSmaller_;
  std::set<std::string> missingCode_;
};

// Whether tiling has asked for a launch that the runtime refuses.
bool cannotLaunch(const Trial& trial, Subject& subject);

}  // namespace npusan::op
