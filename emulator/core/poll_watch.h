// The GM that a loop reads in one turn, so that changes elsewhere do not use up a loop that has a count.
#pragma once

#include <vector>

#include "emulator/memory/core.h"

namespace npusan::model {

class PollWatch {
 public:
  using Place = std::pair<u64, u64>;  // address and size

  explicit PollWatch(Core& core) : core_(&core) {}
  PollWatch(const PollWatch&) = delete;
  PollWatch& operator=(const PollWatch&) = delete;

  // Remembers what the reads since the last turn ended would give now, and watches the next turn.
  void endTurn();

  const std::vector<Place>& places() const { return places_; }
  // Whether that turn read GM, and only in a few places, for as long as it was watched.
  bool readFewPlaces() const { return !places_.empty() && places_.size() <= kPlaces; }
  // Whether it read just what the turn before it did.
  bool repeats() const { return repeats_; }
  // Whether GM has changed anywhere since the turn ended.
  bool anyChange() const { return core_->gmVersion() != version_; }
  // Whether it may have changed where that turn read.
  bool news() const { return anyChange() && (!whole_ || contents() != contents_); }

 private:
  static constexpr size_t kPlaces = 128;
  // Watching is slow, and the loop may have ended.
  static constexpr u32 kAccesses = 4096;

  void note(Address address, u64 size, bool write);
  size_t contents() const;

  Core* core_;
  std::vector<Place> reading_;
  u32 accessesLeft_ = 0;

  std::vector<Place> places_;
  bool whole_ = false;  // the turn read nowhere else
  bool repeats_ = false;
  size_t contents_ = 0;
  u64 version_ = ~u64{0};
};

}  // namespace npusan::model
