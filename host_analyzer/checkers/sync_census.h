// The barriers and flag pairs that the user wrote, for finding those that order nothing. Each
// candidate is left out of one more replay; it is redundant if that gives no new finding.
#pragma once

#include <map>
#include <set>

#include "host_analyzer/order/launch_context.h"

namespace npusan {

// A flag inside EnQue, say, is not the user's to change.
bool isWrittenByUser(const Stacks& stacks, const Actor& actor);

class SyncCensus {
 public:
  // Removing a line removes it for all its callers, so candidates go by place and not by stack.
  using Place = Frame;

  struct Candidate {
    std::set<Place> places;
    Finding note;
  };

  explicit SyncCensus(const Stacks& stacks) : stacks_(&stacks) {}

  void noteBarrier(const LaunchContext& context, const Actor& barrier);
  void notePair(const LaunchContext& context, const Actor& set, const Actor& wait);

  std::vector<Candidate> candidates() const;

  void leaveOut(std::set<Place> places) { leftOut_ = std::move(places); }
  bool isLeftOut(const Actor& actor) const { return !leftOut_.empty() && leftOut_.contains(placeOf(actor)); }

 private:
  const Place& placeOf(const Actor& actor) const { return stacks_->top(stacks_->userPart(actor.stack)); }
  void remember(const std::pair<Place, Place>& key, const LaunchContext& context,
                std::vector<FindingSite> sites);

  const Stacks* stacks_;
  std::map<std::pair<Place, Place>, Finding> seen_;  // a barrier's place twice, or a set's and its wait's
  std::set<Place> insideLibrary_;
  std::set<Place> leftOut_;
};

}  // namespace npusan
