// Decides by brute force what a small program can do: it walks through every legal schedule of an
// operational model of the hardware. It shares no ordering code with the analyzer, and has no clocks.
#pragma once

#include <vector>

#include "recorder/dump/any_record.h"

namespace npusan::oracle {

struct Instruction {
  Pipe pipe;  // as the instruction table declares it
  Record record;
};

struct Program {
  LaunchShape shape;
  std::vector<std::vector<Instruction>> cores;
};

struct Outcome {
  bool races = false;  // two conflicting accesses can be under way at once, and so can also swap
  bool hangs = false;
  size_t states = 0;
};

// Knows accesses, flags, barriers, mutexes and cross-core modes 0 to 2, and at most 256 of them in all.
Outcome explore(const Program& program);

}  // namespace npusan::oracle
