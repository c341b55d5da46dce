// Records of the vector unit, whose operands are all in UB. Tags 96 to 127.
#pragma once

#include "recorder/records/lanewise.h"
#include "recorder/records/rearranging.h"

namespace npusan {

using VectorRecords = TypeList<Elementwise, Requantise, Compare, Select, MoveCmpMask, Reduce, Broadcast,
                               Gather, Compact, Transpose, SetBlockList, LoadBlockList, TransposeBlocks, Sort,
                               Merge, TransposeMatrix, MoveProposalField, SortProposals>;

}  // namespace npusan
