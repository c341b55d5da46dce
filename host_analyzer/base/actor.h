// One execution of one instruction.
#pragma once

#include <bit>

#include "host_analyzer/base/stacks.h"
#include "recorder/dump/site_table.h"
#include "recorder/records/sync.h"

namespace npusan {

// A record's place in its core's program order, counted from 1.
using Epoch = u32;

// A point in the work of one of a core's queues.
struct Moment {
  u32 core;
  u32 queue;
  Epoch epoch;
};

struct Actor {
  u32 core = 0;
  Epoch epoch = 0;
  StackId stack = kNoStack;
  u16 opcode = 0;
  Pipe pipe = Pipe::S;
  SiteTraits traits;

  u32 queue() const { return queueOf(pipe); }
  bool sameInstruction(const Actor& other) const {
    return stack == other.stack && opcode == other.opcode && pipe == other.pipe &&
           std::bit_cast<u32>(traits) == std::bit_cast<u32>(other.traits);
  }
  Moment moment() const { return {core, queue(), epoch}; }
};

}  // namespace npusan
