// A call of a collective. It checks the arguments as HCCL does while the call is being planned, and then
// queues it.
#pragma once

#include "runtime/acl/call.h"
#include "runtime/hccl/exchange.h"

namespace npusan::model {

class Request {
 public:
  using Pieces = std::vector<Piece>;

  Request(const char* name, HcclComm comm);

  u32 self() const { return rank_ ? rank_->rank : 0; }
  u32 ranks() const { return rank_ ? rank_->ranks : 0; }

  // Only the first refusal counts.
  template <class... Facts>
  void require(bool condition, HcclResult otherwise, fmt::format_string<Facts...> reason, Facts&&... facts) {
    if (condition || error_ != HCCL_SUCCESS) return;
    error_ = otherwise;
    reportRefusal(call_.name(), otherwise, fmt::format(reason, std::forward<Facts>(facts)...));
  }
  void requireApart(const void* src, const void* dst);

  // Pieces that are made from here on have this type.
  DataType typed(HcclDataType type);
  // Of that type.
  Reduction reduction(HcclReduceOp op);
  u32 member(u32 rank);

  // One number for each rank, from row `row` of an array.
  std::vector<u64> numbers(const void* array, u32 row = 0);

  Piece piece(u32 rank, const void* buffer, u64 offset, u64 count);
  // For each rank, a piece that is its own part of the buffer.
  Pieces parts(const void* buffer, const std::vector<u64>& counts, const std::vector<u64>& offsets);
  Pieces parts(const void* buffer, const std::vector<u64>& counts);
  Pieces parts(const void* buffer, u64 count) { return parts(buffer, std::vector(ranks(), count)); }
  // For each rank, the whole buffer.
  Pieces whole(const void* buffer, u64 count) {
    return parts(buffer, std::vector(ranks(), count), std::vector<u64>(ranks()));
  }

  Plan pairwise(bool sends, const void* buffer, u64 count, HcclDataType type, u32 partner);

  HcclResult queue(const Plan& plan, aclrtStream stream) { return queue(std::vector{plan}, stream); }
  HcclResult queue(const std::vector<Plan>& plans, aclrtStream stream);
  HcclResult error() const { return error_; }

 private:
  Call call_;
  std::shared_ptr<Rank> rank_;
  DataType type_ = DataType::INT8;
  HcclResult error_ = HCCL_SUCCESS;
};

}  // namespace npusan::model
