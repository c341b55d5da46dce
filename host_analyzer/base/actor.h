// One execution of one instruction.
#pragma once

#include <bit>

#include "host_analyzer/base/stacks.h"
#include "recorder/dump/site_table.h"
#include "recorder/records/sync.h"
#include "recorder/records/threads.h"

namespace npusan {

// A record's place in its core's program order, counted from 1.
using Epoch = u32;

// A point in the work of one of a core's queues.
struct Moment {
  u32 core;
  u32 queue;
  Epoch epoch;
};

// What SIMT code adds to an actor.
struct [[gnu::packed]] ThreadParty {
  u64 x : 11 = 0;
  u64 y : 11 = 0;
  u64 z : 11 = 0;
  u64 isThread : 1 = 0;
  u64 isNamed : 1 = 0;  // x, y and z are its threadIdx; otherwise it stands for several threads
  u64 isFlag : 1 = 0;   // threads and the scalar unit may race on it on purpose

  static ThreadParty ofThread(Dim3 place) { return {place.x, place.y, place.z, 1, 1}; }
  bool operator==(const ThreadParty&) const = default;
};

struct Actor {
  u32 core = 0;
  Epoch epoch = 0;
  StackId stack = kNoStack;
  u16 opcode = 0;
  Pipe pipe = Pipe::S;
  SiteTraits traits;
  ThreadParty party;

  u32 queue() const { return queueOf(pipe); }
  bool sameInstruction(const Actor& other) const {
    return stack == other.stack && opcode == other.opcode && pipe == other.pipe &&
           std::bit_cast<u32>(traits) == std::bit_cast<u32>(other.traits);
  }
  Moment moment() const { return {core, queue(), epoch}; }
};

}  // namespace npusan
