// Launches trials in batches, each under an `npusan run` of its own, and keeps count of what they reach.
#pragma once

#include "operators/sweep/subject.h"

namespace npusan::op {

// A finding, as far as the search needs to know it.
struct Sighting {
  bool overrunsGm() const { return isError && kind == "out-of-bounds" && inGm && !inTensor; }

  std::string fingerprint;
  std::string kind;
  bool isError = false;
  bool inGm = false;
  bool inTensor = false;    // it is about the size that the kernel has declared, and not about an allocation
  std::optional<u32> port;  // whose memory it is about
};

struct TrialRun {
  Trial trial;
  double seconds = 0;
  bool stopped = false;
  bool reachedNewLines = false;
  std::vector<Sighting> sightings;
};

struct Batch {
  std::vector<TrialRun> runs;  // without those that the time did not suffice for
  Words gaps;
};

class Runs {
 public:
  explicit Runs(Subject& subject);

  // No trial but the first starts after `seconds`, unless that is 0. `done` is called from a wait for the
  // workshop's jobs, or never if the search has been interrupted.
  void start(std::vector<Trial> trials, double seconds, const std::function<void(Batch)>& done);
  // Adds the counts, and what was never reached.
  void report(OperatorResult& result) const;
  u64 cases() const { return cases_; }

 private:
  Batch collect(const std::vector<Trial>& trials, const std::string& stem, const Finished& finished);
  void readReport(const std::string& file, const std::map<std::string, TrialRun*>& byName, Words& gaps);

  Subject& subject_;
  fs::path counts_;  // the folder that all batches count in
  u32 batches_ = 0;
  u64 cases_ = 0;
  u64 records_ = 0;
  bool lostCases_ = false;
  std::set<std::string> kernelNames_;
  std::set<u32> rows_;
  std::set<u64> keys_;
};

// The command that runs such a list. It is first written to `file`.
Words launcherCommand(const LaunchList& list, const fs::path& file, const Workshop& workshop);

}  // namespace npusan::op
