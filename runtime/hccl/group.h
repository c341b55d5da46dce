// A communicator: what its ranks share, whether they are threads or processes, and one rank's view.
//
// Ranks meet in numbered rounds. In each, a rank leaves its data in its own area of the shared file
// and takes what it needs from the others' once all have arrived. Two areas in turn are enough:
// whoever has finished round n + 1 knows that all have finished reading round n.
#pragma once

#include "hccl/hccl_types.h"
#include "runtime/process/notifies.h"

namespace npusan::model {

constexpr u32 kMaxRanks = 256;

// One rank's place in a series of rounds: the group's collectives, or the sends from one rank to another.
struct Seat {
  static constexpr u32 kCount = kMaxRanks + 2 * kMaxRanks * kMaxRanks;

  static Seat inCollectives(u32 rank) { return {rank, rank}; }
  static Seat ofSender(u32 from, u32 to) { return {from, kMaxRanks + 2 * (from * kMaxRanks + to)}; }
  static Seat ofReceiver(u32 from, u32 to) { return {to, ofSender(from, to).index + 1}; }

  // Where in the file it leaves the data of a round.
  u64 areaOf(u64 round) const { return (2 * u64{index} + round % 2 + 1) << 40U; }

  u32 rank;
  u32 index;
};

struct GroupState {
  struct Member {
    std::atomic<pid_t> process;  // 0 until it joins
    std::atomic<bool> left;
  };

  NotifyTable notifies;
  std::atomic<u32> ranks;
  std::atomic<bool> broken;                     // a rank has given up a wait
  std::array<char, COMM_NAME_MAX_LENGTH> name;  // written by rank 0 before it joins
  std::array<Member, kMaxRanks> members;
  std::array<std::atomic<u64>, Seat::kCount> arrivals;  // the last round at each seat
};

class Rank {
 public:
  // Null if the rank is taken, or others have named another size.
  static std::shared_ptr<Rank> join(std::shared_ptr<SharedFile> file, u32 rank, u32 ranks, u32 device,
                                    std::string name);
  Rank(const Rank&) = delete;
  Rank& operator=(const Rank&) = delete;
  ~Rank();

  GroupState& group() const { return file->as<GroupState>(); }
  // It has ended, or destroyed its communicator.
  bool hasLeft(u32 other) const;
  u64 nameId() const;

  const std::shared_ptr<SharedFile> file;
  const u32 rank;
  const u32 ranks;
  const u32 device;
  std::string name;

  // By seat.
  struct Rounds {
    u64 queued = 0;
    u64 finished = 0;
  };
  std::map<u32, Rounds> rounds;
  HcclResult asyncError = HCCL_SUCCESS;

 private:
  Rank(std::shared_ptr<SharedFile> shared, u32 own, u32 all, u32 on, std::string called)
      : file(std::move(shared)), rank(own), ranks(all), device(on), name(std::move(called)) {}
};

// Null for a stale or wild handle.
std::shared_ptr<Rank> findRank(HcclComm handle);
// A program that goes on after that has no communicator to use, which is no further fault.
bool someCreationHasFailed();

}  // namespace npusan::model
