// Faults between ranks and streams: collectives that disagree, and waits that were given up.
#pragma once

#include "host_analyzer/findings/finding.h"
#include "recorder/dump/task_messages.h"

namespace npusan::fault {

// Such as "rank 3" or "ranks 1, 2 and 5".
std::string describeRanks(const std::vector<u32>& ranks);

// One rank's call.
struct CollectivePart {
  Collective record;  // without its `call`, which points into a chunk
  std::string call;
  StackId stack;

  u64 bytesTo(const CollectivePart& other) const { return entry(record.bytesTo, other); }
  u64 bytesFrom(const CollectivePart& other) const { return entry(record.bytesFrom, other); }

 private:
  static u64 entry(const std::vector<u64>& byRank, const CollectivePart& other) {
    return other.record.rank < byRank.size() ? byRank[other.record.rank] : 0;
  }
};

enum class Difference : u8 { Call, Type, Operator, Root, Count, BytesSent, BytesReceived };

struct CollectiveMismatch {
  static constexpr Kind kKind = Kind::CollectiveMismatch;
  Difference difference;
  const CollectivePart& part;
  const CollectivePart& earlier;
  std::string_view group;
  bool pairwise;
};
Finding describe(const CollectiveMismatch& fault);

// A wait of a stream or a rank.
struct HostWait {
  enum class Partner : u8 {
    Unknown,
    NeverComes,
    ComesTooLate  // a notify that the host records only after it has waited for it
  };

  const Stuck& record;
  std::string_view call;
  StackId stack;
  std::string_view group;
  std::vector<u32> ranks;
  Partner partner = Partner::Unknown;
};
// Such as "HcclAllReduce on rank 0 of a communicator waits for rank 1".
std::string describeWait(const HostWait& wait);

// One wait whose partner never comes, or several that wait for each other.
struct HostDeadlock {
  static constexpr Kind kKind = Kind::Deadlock;
  std::vector<HostWait> waits;
};
Finding describe(const HostDeadlock& fault);

}  // namespace npusan::fault
