// Tells the census of barriers and flag pairs, and leaves out those that it asks for.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/checkers/sync_census.h"

namespace npusan {

class UserSyncs {
 public:
  explicit UserSyncs(const CheckerInputs& inputs)
      : context_(&inputs.context), census_(inputs.options.census) {}

  void on(Issued<SetFlag>& event) const { event.dropped |= isLeftOut(event.actor); }
  void on(Issued<WaitFlag>& event) const { event.dropped |= isLeftOut(event.actor); }
  void on(Issued<Barrier>& event) const {
    if (census_ != nullptr && !event.dropped) census_->noteBarrier(*context_, event.actor);
    event.dropped |= isLeftOut(event.actor);
  }
  void on(const FlagPassed& event) const {
    if (census_ != nullptr) census_->notePair(*context_, event.set, event.wait);
  }
  void on(TurnsProposed& turns) const { turns.refused |= census_ != nullptr; }

 private:
  bool isLeftOut(const Actor& actor) const { return census_ != nullptr && census_->isLeftOut(actor); }

  const LaunchContext* context_;
  SyncCensus* census_;
};

}  // namespace npusan
