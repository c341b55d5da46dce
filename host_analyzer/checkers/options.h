#pragma once

#include <bitset>

#include "host_analyzer/findings/finding.h"

namespace npusan {

class SyncCensus;

struct AnalysisOptions {
  std::bitset<kEnumSize<Tool>> tools = ~0U;
  bool strictInit = false;
  bool leakCheck = false;
  bool unusedMemory = false;
  SyncCensus* census = nullptr;  // if redundant synchronisation is being looked for

  bool judgesAllocations() const { return leakCheck || unusedMemory; }
  bool has(Tool tool) const { return tools[indexOf(tool)]; }
};

}  // namespace npusan
