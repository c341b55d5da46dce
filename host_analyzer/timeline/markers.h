// Finds the slices at which findings belong.
#pragma once

#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/timeline/trace.h"

namespace npusan::timeline {

class Markers {
 public:
  // A site on the host has only a stack and bytes, so it takes the first slice that fits those best.
  enum class Fit : u8 { None, Call, Task, Exact };

  explicit Markers(const Verdict& verdict);

  // Where to note the slice of an instruction that a finding names. Null for any other.
  SliceId* placeOf(LaunchId launch, u32 core, u32 epoch);
  void noteLaunch(LaunchId launch, SliceId slice) { launches_[launch] = slice; }
  void offer(StackId stack, SliceId slice, Fit fit);
  // Fits exactly the sites whose bytes start among these.
  void offerBytes(StackId stack, SliceId slice, u64 address, u64 size);

  // One marker on the track of findings, and one at each site.
  void addTo(Trace& trace) const;

 private:
  struct Candidate {
    SliceId slice = kNoSlice;
    Fit fit = Fit::None;

    void consider(Candidate other) {
      if (other.fit > fit) *this = other;
    }
  };

  SliceId sliceOf(const FindingSite& site) const;

  const Verdict* verdict_;
  std::map<std::tuple<LaunchId, u32, u32>, SliceId> instructions_;
  std::map<LaunchId, SliceId> launches_;
  std::map<StackId, std::map<const FindingSite*, Candidate>> hostSites_;
};

}  // namespace npusan::timeline
