// One rank's part in a collective, a send or a receive, as a mesh: it hands a piece to each rank that
// needs one, and takes a piece from each that supplies one. It ends when every member has arrived,
// but only the pieces order anything, so a broadcast is not mistaken for a barrier.
#pragma once

#include "runtime/hccl/group.h"

namespace npusan::model {

struct Piece {
  u32 rank;  // at its other end
  u64 address;
  u64 size;
};

struct Plan {
  CollectiveOp op;
  u64 count = 0;
  DataType type = DataType::None;
  Reduction reduce = Reduction::None;  // if set, the pieces that come in all go to one place
  u32 partner = kNoRank;
  std::vector<Piece> out;
  std::vector<Piece> in;
};

// The exchanges of one task do not wait for each other.
Task exchangeTask(const std::shared_ptr<Rank>& rank, const std::vector<Plan>& plans);

}  // namespace npusan::model
