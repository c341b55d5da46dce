// The physical cores of one device. Launches get free ones in the order in which they asked.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "emulator/core/fiber.h"
#include "recorder/dump/messages.h"

namespace npusan::model {

class CoreClaim;

class CorePool {
 public:
  // The launches that a forked child has inherited never run.
  void forgetClaims();

 private:
  friend CoreClaim;

  struct PhysicalCore {
    const CoreClaim* holder = nullptr;
    std::unique_ptr<Fiber> fiber;  // made on first use
  };

  void distribute();

  std::vector<PhysicalCore> cubes_;
  std::vector<PhysicalCore> vectors_;
  std::vector<CoreClaim*> claims_;
};

// A launch's share of a pool. A place is the cores of one block: a single vector core, or else those that it
// needs of a cube core and the two vector cores that belong to it.
class CoreClaim {
 public:
  CoreClaim(CorePool& pool, const Soc& soc, const LaunchShape& shape, LaunchNumber launch);
  CoreClaim(const CoreClaim&) = delete;
  CoreClaim& operator=(const CoreClaim&) = delete;
  ~CoreClaim();

  // The places that it has been given since the last call.
  std::vector<u32> takeNewPlaces() { return std::exchange(fresh_, {}); }
  bool hasNewPlaces() const { return !fresh_.empty(); }
  // It has no use for more than so many at a time.
  void limitTo(u32 places) { wanted_ = std::min(wanted_, places); }
  void giveBack(u32 place);

  Fiber& fiber(u32 place, u32 member);

  bool holdsAny() const { return held_ > 0; }
  bool wantsMore() const { return held_ < wanted_; }
  // A launch that waits for its cores, or else one whose cores it waits for, or else null.
  const CoreClaim* rival() const;
  LaunchNumber launch() const { return launch_; }

 private:
  friend CorePool;

  CorePool::PhysicalCore& coreAt(u32 place, u32 member) const;
  bool anyHeldBy(u32 place, const CoreClaim* holder) const;
  bool isFree(u32 place) const;
  void setHolder(u32 place, const CoreClaim* holder);
  void takeFreePlaces();
  bool waitsFor(const CoreClaim& other) const;

  CorePool* pool_;
  LaunchShape shape_;
  LaunchNumber launch_;
  u32 places_;  // on the whole chip
  u32 wanted_;
  u32 held_ = 0;
  std::vector<u32> fresh_;
};

}  // namespace npusan::model
