// This folder words every finding. A checker states a fault as a struct of facts, and `describe` turns
// that into a message, sites and a fix. These are the pieces that several messages share.
#pragma once

#include "host_analyzer/base/memory_object.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/finding.h"

namespace npusan::fault {

// Such as "GM [0x100, 0x200)".
std::string describeBytes(const MemoryObject& object, Range bytes);
// Such as "vadd writes UB [0x0, 0x100)".
std::string describeAccess(const FindingSite& site, Mode mode, Space space, Range bytes);
// Says which bytes of which object a finding is about.
Finding at(const MemoryObject& object, Range bytes, Finding finding);
// The bytes beyond whichever end of `bounds` the span passes, and a phrase for them.
std::pair<Range, std::string> excessOf(Range span, Range bounds, std::string_view object);

FindingSite endOfTensor(StackId stack);

}  // namespace npusan::fault
