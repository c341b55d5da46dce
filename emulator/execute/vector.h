// The vector unit. A repeat reads all its sources before it writes.
#pragma once

#include "emulator/memory/core.h"
#include "recorder/records/vector.h"

namespace npusan::model {

void execute(Core& core, const Elementwise& in);
void execute(Core& core, const Requantise& in);

void execute(Core& core, const Compare& in);
void execute(Core& core, const Select& in);
void execute(Core& core, const MoveCmpMask& in);

void execute(Core& core, const Reduce& in);

void execute(Core& core, const Broadcast& in);
void execute(Core& core, const Gather& in);
void execute(Core& core, const Compact& in);
void execute(Core& core, const Transpose& in);
void execute(Core& core, const SetBlockList& in);
void execute(Core& core, const LoadBlockList& in);
void execute(Core& core, const TransposeBlocks& in);

void execute(Core& core, const TransposeMatrix& in);
void execute(Core& core, const MoveProposalField& in);
void execute(Core& core, const SortProposals& in);
void execute(Core& core, const Sort& in);
void execute(Core& core, const Merge& in);

}  // namespace npusan::model
