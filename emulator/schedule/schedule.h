// Chooses among the orders that the ordering rules allow. The same choice always gives the same run.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "recorder/dump/schedule_name.h"

namespace npusan::model {

// What the compiler has said about the place that issues an instruction.
struct Site {
  u64 id = 0;  // 0 in code that is not being recorded, where auto-sync may apply to anything
  SiteTraits traits{.tensorApi = true};
  bool onLateLine = false;
};

class Schedule {
 public:
  explicit Schedule(const ScheduleName& name = {});

  // A stream's tasks run as soon as they may.
  bool eager() const { return kind_ == Kind::Eager || kind_ == Kind::LateLine; }
  // They run only when something waits for them.
  bool late() const { return kind_ == Kind::Late; }
  bool seeded() const { return kind_ == Kind::Seed; }
  bool defersInstructions() const { return kind_ != Kind::Eager; }

  // The seed's next number below `bound`, which must not be 0.
  u64 draw(u64 bound);

  // These are at random under a seed. Otherwise they give the first, the last, and false.
  u64 firstOf(u64 count) { return seeded() ? draw(count) : 0; }
  u64 lastOf(u64 count) { return seeded() ? draw(count) : count - 1; }
  bool onceIn(u64 times) { return seeded() && draw(times) == 0; }

  // The choices of one launch, which do not depend on how many the earlier launches have made.
  Schedule forLaunch();
  // Whether this site's instructions take effect as late as they may.
  bool holds(const Site& site, u32 queue) const;

  // The program's sites, which are kept only if instructions are deferred.
  void learnSites(u64 firstId, std::string_view encodedTable);
  Site siteWithId(u64 id) const { return id < sites_->byId.size() ? sites_->byId[id] : Site{}; }

 private:
  using Kind = ScheduleName::Kind;

  struct Sites {
    ScheduleName name;
    std::vector<Site> byId;
  };

  Kind kind_ = Kind::Eager;
  u64 state_ = 0;
  u64 salt_ = 0;                  // says which sites a seed holds
  std::shared_ptr<Sites> sites_;  // shared with the schedules of launches
};

}  // namespace npusan::model
