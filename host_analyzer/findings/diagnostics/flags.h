// Faults in flags, locks, signals between cores, and the registers that a kernel leaves behind.
#pragma once

#include "host_analyzer/findings/finding.h"
#include "recorder/records/sync.h"

namespace npusan::fault {

struct FlagName {
  Pipe from;
  Pipe to;
  u8 id;
};
// Such as "the flag from MTE2 to V, id 0".
std::string describeFlag(FlagName flag);

struct NoSuchFlag {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite set;
  FlagName flag;
  CoreKind core;
};
Finding describe(const NoSuchFlag& fault);

struct FlagSetTwice {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite set;
  FindingSite earlier;
  FlagName flag;
};
Finding describe(const FlagSetTwice& fault);

struct FlagLeftSet {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite set;
  FlagName flag;
};
Finding describe(const FlagLeftSet& fault);

struct NoSuchMutex {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite site;
};
Finding describe(const NoSuchMutex& fault);

struct UnpairedLock {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite site;
  std::optional<FindingSite> holder;
  BufferLock lock;
  Pipe holdersPipe;
};
Finding describe(const UnpairedLock& fault);

struct LockLeftHeld {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite holder;
  u8 id;
};
Finding describe(const LockLeftHeld& fault);

struct SignalFromScalarPipe {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite signal;
  Pipe pipe;
};
Finding describe(const SignalFromScalarPipe& fault);

struct CounterOverflow {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite signal;
  std::string receiver;
  u32 id;
  size_t limit;
};
Finding describe(const CounterOverflow& fault);

struct SignalsLeft {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite signal;
  std::string receiver;
  u32 id;
  size_t count;
};
Finding describe(const SignalsLeft& fault);

struct UnfinishedRound {
  static constexpr Kind kKind = Kind::FlagMisuse;
  FindingSite signal;
  u32 id;
  size_t signalled;
  u32 senders;
};
Finding describe(const UnfinishedRound& fault);

// A barrier has one site, and a flag pair two.
struct RedundantSync {
  static constexpr Kind kKind = Kind::RedundantSync;
  std::vector<FindingSite> sites;
};
Finding describe(const RedundantSync& fault);

NPUSAN_ENUM(KernelState, Mask, MaskMode, AtomicMode, Fpc, QuantPre, LreluAlpha)

struct StateLeak {
  static constexpr Kind kKind = Kind::StateLeak;
  FindingSite setter;
  KernelState state;
};
Finding describe(const StateLeak& fault);

}  // namespace npusan::fault
