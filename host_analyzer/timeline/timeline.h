// Draws the dumps of a run, one after another, into one trace.
#pragma once

#include "host_analyzer/timeline/canvas.h"

namespace npusan::timeline {

class Timeline {
 public:
  // `verdict` is that of the same dumps, in the same order. They share the instructions equally.
  Timeline(const Verdict& verdict, size_t dumps, u64 maxInstructions);

  // Draws the next dump as far as it is whole. Returns what it lacks of its run.
  std::vector<std::string> draw(const std::string& dump);

  const Trace& finish();

 private:
  const Verdict* verdict_;
  Canvas canvas_;
  size_t dumps_;
  u64 maxInstructions_;
  u64 instructionsLeft_;
  u32 dumpsDrawn_ = 0;
  u32 processesBegun_ = 0;
};

}  // namespace npusan::timeline
