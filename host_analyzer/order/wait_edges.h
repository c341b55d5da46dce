// Says which instructions release each wait of one launch, for drawing. It pairs them by counting, as the
// hardware does, and judges nothing.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "host_analyzer/trace/walked.h"
#include "recorder/records/cross_core.h"

namespace npusan {

class WaitEdges {
 public:
  // The caller's name for an instruction.
  using Mark = u64;

  // The instructions that together release a wait, or one wait on each of several cores.
  using Senders = std::shared_ptr<const std::vector<Mark>>;

  struct Edge {
    Senders senders;
    Mark wait;
    std::string_view kind;  // "flag", "mutex" or "cross-core"
  };

  // A signal of many cores is whole once those that are `shown` have sent it. Each edge is passed to
  // `found` when both its ends have been added, in whichever order they come.
  WaitEdges(LaunchShape shape, std::function<bool(u32 core)> shown, std::function<void(const Edge&)> found)
      : shape_(shape), shown_(std::move(shown)), found_(std::move(found)) {}

  // Takes the instructions of the cores that are shown, each core's in program order.
  void add(const WalkedInstruction& instruction, Mark mark);
  // Counting cannot go on across a gap, so no more edges are found.
  void noteLostRecords() { lostRecords_ = true; }

  // Whether the core has entered a software synchronisation and not left it.
  bool insideSoftSync(u32 core) const { return cores_.contains(core) && cores_.at(core).inSoftSync; }

 private:
  // The n-th signal releases the n-th wait. These have not been paired yet.
  struct Channel {
    std::list<Senders> signals;
    std::list<Mark> waits;
  };
  enum class Medium : u8 { Flag, Counter, SyncAll, Slot };
  using ChannelKey = std::tuple<Medium, u32, u32>;

  struct Unlock {
    Pipe pipe;
    Mark mark;
  };

  struct Core {
    std::array<std::optional<Mark>, kQueues> last;
    std::map<u8, std::vector<Unlock>>
        unlocks;  // of each mutex, since the last one that waited for all before it
    bool inSoftSync = false;
  };

  struct Rounds {
    size_t senders = 0;  // that are shown
    std::map<u32, std::list<Mark>> bySender;
  };

  struct Issued {
    u32 core;
    Mark mark;
  };

  void flag(Issued issued, bool waits, Pipe from, Pipe to, u8 id);
  void lock(Issued issued, const BufferLock& lock);
  void softSync(Issued issued, const SoftSync& sync);
  void message(Issued issued, const MessageMark& message);
  void send(Issued issued, Medium medium, const CrossCoreRoute& route);

  void signal(const ChannelKey& key, Senders senders);
  void wait(const ChannelKey& key, Mark mark);
  void pair(Channel& channel, Medium medium);
  void give(const Edge& edge) const;
  std::vector<u32> shownAmong(const CoreSet& cores) const;

  LaunchShape shape_;
  std::function<bool(u32)> shown_;
  std::function<void(const Edge&)> found_;
  bool lostRecords_ = false;
  std::map<u32, Core> cores_;
  std::map<ChannelKey, Channel> channels_;
  std::map<u64, Rounds> rounds_;                     // by route
  std::map<std::pair<u64, u16>, Senders> messages_;  // that have not been received
};

}  // namespace npusan
