// One execution of one instruction.
#pragma once

#include "host_analyzer/replay/stacks.h"
#include "recorder/records/sync.h"
#include "recorder/site_table.h"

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
  Moment moment() const { return {core, queue(), epoch}; }
};

}  // namespace npusan
