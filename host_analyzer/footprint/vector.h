// Footprints of the vector unit. A disabled lane touches nothing.
#pragma once

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/vector.h"

namespace npusan {

void describe(const Elementwise& in, Footprint& footprint);
void trace(const Elementwise& in, Flow& flow);
void describe(const Requantise& in, Footprint& footprint);
void trace(const Requantise& in, Flow& flow);

void describe(const Compare& in, Footprint& footprint);
void trace(const Compare& in, Flow& flow);
void describe(const Select& in, Footprint& footprint);
void trace(const Select& in, Flow& flow);
void describe(const MoveCmpMask& in, Footprint& footprint);
void trace(const MoveCmpMask& in, Flow& flow);

void describe(const Reduce& in, Footprint& footprint);
void trace(const Reduce& in, Flow& flow);

void describe(const Broadcast& in, Footprint& footprint);
void trace(const Broadcast& in, Flow& flow);
void describe(const Gather& in, Footprint& footprint);
void trace(const Gather& in, Flow& flow);
void describe(const Compact& in, Footprint& footprint);
void trace(const Compact& in, Flow& flow);

void describe(const Transpose& in, Footprint& footprint);
void trace(const Transpose& in, Flow& flow);
void describe(const LoadBlockList& in, Footprint& footprint);
void describe(const TransposeBlocks& in, Footprint& footprint);
void trace(const TransposeBlocks& in, Flow& flow);

void describe(const TransposeMatrix& in, Footprint& footprint);
void trace(const TransposeMatrix& in, Flow& flow);

void describe(const MoveProposalField& in, Footprint& footprint);
void trace(const MoveProposalField& in, Flow& flow);
void describe(const SortProposals& in, Footprint& footprint);
void trace(const SortProposals& in, Flow& flow);
void describe(const Sort& in, Footprint& footprint);
void trace(const Sort& in, Flow& flow);
void describe(const Merge& in, Footprint& footprint);
void trace(const Merge& in, Flow& flow);

}  // namespace npusan
