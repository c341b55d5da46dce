// Draws the dumps of a run, one after another, into one trace.
#pragma once

#include "host_analyzer/timeline/process_drawing.h"

namespace npusan::timeline {

class Timeline {
 public:
  // `verdict` is that of the same dumps, in the same order. They share the instructions equally.
  Timeline(const Verdict& verdict, size_t dumps, u64 maxInstructions);

  // Throws MalformedData, after which the dump must be ended.
  void consume(const Chunk& chunk);
  void endDump();

  const Trace& finish();

 private:
  void beginDump();

  const Verdict* verdict_;
  Canvas canvas_;
  size_t dumpsLeft_;
  u64 maxInstructions_;
  u64 instructionsLeft_;  // for the dumps after this one
  std::map<u32, ProcessDrawing> processes_;
  u32 processesBegun_ = 0;
};

}  // namespace npusan::timeline
