// Kernels that do not get to their end: waits that nothing can release, and traps.
#pragma once

#include "host_analyzer/findings/diagnostics/flags.h"

namespace npusan::fault {

enum class Awaited : u8 { Flag, Lock, Drain, SoftSync, Signal, GmChange, FullUnits, EmptyUnits, Threads };

// Why what is awaited does not come.
enum class Obstacle : u8 {
  NoneSent,
  AllTaken,       // earlier waits have had them
  HeldUp,         // the release is queued behind another wait
  CoreSilent,     // one core of a round has not signalled
  CoreNotStarted  // and is waiting for a physical core
};

struct Wait {
  FindingSite site;
  Awaited awaited;
  Obstacle obstacle = Obstacle::NoneSent;
  FlagName flag{};  // of a lock or a signal, only the id
  std::string missingCore;
  std::optional<FindingSite> related;  // the release that is held up, or the last one like it
  ThreadsStuck threads{};              // those that spin, or that miss the barrier
};

struct KernelDeadlock {
  static constexpr Kind kKind = Kind::Deadlock;
  std::vector<Wait> chain;          // from the cause outwards
  std::optional<Wait> closingWait;  // that the cause waits for in turn
  std::string soc;
  u32 residentBlocks;
  std::string rival;  // a kernel that competes with this one for cores, if there is any
};
Finding describe(const KernelDeadlock& fault);

// Two launches that each need all their blocks on the chip at once, and do not fit together.
struct BarriersShareChip {
  static constexpr Kind kKind = Kind::Deadlock;
  struct Side {
    std::string kernel;
    FindingSite barrier;
    u32 cores;
  };
  Side later;
  Side earlier;
  std::string_view coreKind;
  u32 coresOnChip;
};
Finding describe(const BarriersShareChip& fault);

struct Trapped {
  static constexpr Kind kKind = Kind::Trap;
  FindingSite site;
};
Finding describe(const Trapped& fault);

}  // namespace npusan::fault
