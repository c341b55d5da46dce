// The communicators of a job. The nth collective of each rank is one operation, and so are the nth
// send from one rank to another and the nth receive at that end.
#pragma once

#include "host_analyzer/findings/diagnostics/ranks.h"
#include "host_analyzer/findings/verdict.h"
#include "recorder/dump/task_messages.h"

namespace npusan {

// A device of a process.
using Party = std::pair<u32, u32>;

class Collectives {
 public:
  static constexpr u32 kMaxRanks = 4096;

  // The collectives of a group have no ends; sends and receives have a sender and a receiver.
  struct Series {
    u32 from = kNoRank;
    u32 to = kNoRank;

    static Series of(CollectiveOp op, u32 rank, u32 partner);
    auto operator<=>(const Series&) const = default;
  };

  struct Member {
    Party party;
    std::map<Series, u64> begun;  // the last of each series
  };

  using Part = fault::CollectivePart;
  struct Group {
    std::string name;
    u32 ranks = 0;
    std::map<u32, Member> members;
    std::map<std::pair<Series, u64>, std::vector<Part>> open;
    bool outOfStep = false;  // ranks have made different calls, so later ones cannot be paired
    bool neverFormed = false;
  };

  explicit Collectives(Verdict& verdict) : verdict_(&verdict) {}

  void join(const Communicator& communicator, std::string name, u32 process);
  void begin(const Collective& collective, StackId stack);
  Group& group(u64 identity);

  void noteMissingRanks() const;

 private:
  void compare(Group& group, const Part& part, const Part& earlier);

  Verdict* verdict_;
  std::map<u64, Group> groups_;
};

}  // namespace npusan
