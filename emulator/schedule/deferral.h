// Decides when one core's accesses take effect, under a schedule that is not eager.
//
// Flags, waits and signals still run as soon as they may, so the records and their order are as
// ever. Each access notes what it must follow, by the rules in docs/ordering.md, and goes in flight.
// Where the analyzer's rule needs footprints, this one orders more, and never less.
#pragma once

#include <map>

#include "emulator/memory/core.h"
#include "emulator/schedule/in_flight.h"
#include "recorder/records/moves.h"
#include "recorder/records/mutex.h"
#include "recorder/records/vector.h"

namespace npusan::model {

// What orders an instruction besides its pipe's flags and barriers.
struct Ties {
  bool registers = false;  // it passes values to or from other instructions in the vector unit's registers
  bool unitFlag = false;
  bool accumulates = false;
  bool fillsPipeline = false;
  bool immediate = false;  // it must take effect as it starts
};

template <class Instruction, class... Families>
constexpr bool kIsOneOf = (std::is_base_of_v<Families, Instruction> || ...);

// The kernel's stack and constants, whose scalar accesses the model does not see.
inline bool isHostMemory(Address address) {
  return address.space == Space::GM && !GlobalMemory::contains(address.offset);
}

template <class Instruction>
Ties tiesOf(const Instruction& in) {
  Ties ties{.registers = kIsOneOf<Instruction, Select, MoveCmpMask, Compact, Merge, SetBlockList,
                                  LoadBlockList, TransposeBlocks>};
  if constexpr (kIsOneOf<Instruction, Compare>) ties.registers = in.toCmpMask;
  if constexpr (kIsOneOf<Instruction, Reduce>)
    ties.registers = in.op != ReduceOp::Sum || in.output == ReduceOutput::Accumulator;
  if constexpr (kIsOneOf<Instruction, Mad, Fixpipe>) ties.unitFlag = in.unitFlag >= UnitFlag::Keep;
  if constexpr (kIsOneOf<Instruction, Mad>) {
    ties.accumulates = in.addend == Addend::Result;
    ties.fillsPipeline = (in.m / 16) * (in.n / 16) >= 10;
  }
  if constexpr (requires { in.src.space; }) ties.immediate |= isHostMemory(in.src);
  if constexpr (requires { in.dst.space; }) ties.immediate |= isHostMemory(in.dst);
  return ties;
}

// One operand of a scalar access.
struct ScalarUse {
  Address address;
  u64 size;
  bool writes;
};

class Deferral {
 public:
  // The record functions leave the site of each instruction in `lastSite`, which is null if they do not run.
  Deferral(Core& core, Schedule& schedule, bool autoSync, u64* lastSite);

  // Of the instruction that is being issued. It is given out once.
  Site takeSite();
  bool holds(const Site& site, Pipe pipe) const { return schedule_->holds(site, queueOf(pipe)); }
  InFlight& inFlight() { return inFlight_; }
  Schedule& schedule() { return *schedule_; }

  // These are called as an instruction reaches the head of its queue.

  void start(Pipe pipe, const Site& site, Ties ties, std::function<void()> effect);
  // Gives what has to be finished before a scalar access, after which `startScalar` notes it.
  const Frontier& orderScalar(const Site& site, const ScalarUse& use);
  void startScalar(const Site& site, const ScalarUse& use);

  void note(const SetFlag& set);
  void note(const WaitFlag& wait);
  void note(const HardwareFlag& flag);
  void note(const Barrier& barrier);
  void note(const DataBarrier& barrier) {
    if (barrier.coversUb()) order(Pipe::S, Pipe::S);
  }
  void note(const BufferLock& lock, u32 place);
  void note(const CrossCoreSignal& signal) { publish(signal.pipe); }
  void note(const CrossCoreWait& /*wait*/) { hearFromOtherCores(); }

  // Other cores may rely on all that the pipe has been given.
  void publish(Pipe pipe) { inFlight_.finish(done(pipe)); }
  // What they say may imply this core's own stores.
  void hearFromOtherCores() { inFlight_.releaseStores(); }
  // For a record function that reads the operands of the vector instruction being issued.
  void finishVectorOperands();
  // For the scalar unit's read of a register that the vector unit sets, with and without an interlock.
  void finishRegisters() { inFlight_.finish(registerUser_); }
  void startResultRead();

  Frontier done(Pipe pipe);

 private:
  // What is complete when the pipe's next instruction starts.
  Frontier& known(Pipe pipe);
  void order(Pipe from, Pipe to) { known(to).join(done(from)); }
  void orderBySite(Pipe pipe, const Site& site);
  void autoSync(Pipe from, Pipe to);
  void drain() { known(Pipe::S) = Frontier::everythingUpTo(tickets_); }
  bool inProgramOrder(const Site& site) const;
  Ticket nextTicket(Pipe pipe, const Site& site);
  std::deque<Frontier>& flag(Pipe from, Pipe to, u8 id) { return flags_[{queueOf(from), queueOf(to), id}]; }

  Core* core_;
  Schedule* schedule_;
  bool autoSync_;
  u64* lastSite_;
  InFlight inFlight_;

  Ticket tickets_ = 0;
  std::array<Ticket, kQueues> last_{};
  std::array<Frontier, kQueues> known_{};
  std::array<bool, kQueues> usedTensors_{};  // since the pipes were last drained
  std::map<std::array<u32, 3>, std::deque<Frontier>> flags_;
  std::map<u8, MutexOrder<Frontier>> mutexes_;
  // Each reaches as far as the last instruction of its sort.
  Frontier registerUser_;
  Frontier largeMad_;
  Frontier flaggedMad_;
  Frontier flaggedFixpipe_;
};

}  // namespace npusan::model
