// The bytes that an instruction reads and writes, for showing them.
#pragma once

#include <map>

#include "host_analyzer/footprint/footprint.h"
#include "host_analyzer/trace/walked.h"

namespace npusan {

class ListedAccesses {
 public:
  explicit ListedAccesses(const WalkedInstruction& instruction);

  // Sorted and merged, by the name of their space.
  std::map<std::string_view, std::vector<Range>> ranges(Mode side) const;
  // Such as "GM 0x1000+96 x5 every 160", or "aiv1:UB 0x0+32" in another core.
  std::string text(Mode side) const;
  // The names of the other cores whose buffers it reaches.
  const std::map<Owner, std::string>& owners() const { return owners_; }

 private:
  Footprint footprint_;
  std::map<Owner, std::string> owners_;
};

}  // namespace npusan
