// Each collective, as the pieces that a rank sends and receives.
#include <numeric>

#include "hccl/hccl.h"
#include "recorder/dump/element_sizes.h"
#include "runtime/acl/call.h"
#include "runtime/hccl/exchange.h"

using namespace npusan;
using namespace npusan::model;

namespace {

using Pieces = std::vector<Piece>;

// Checks the arguments of a call while it is being planned, and then queues it.
class Request {
 public:
  Request(const char* name, HcclComm comm) : call_(name, Call::Queues{}), rank_(findRank(comm)) {
    require(rank_ != nullptr, HCCL_E_PTR);
  }

  u32 self() const { return rank_ ? rank_->rank : 0; }
  u32 ranks() const { return rank_ ? rank_->ranks : 0; }

  void require(bool condition, HcclResult otherwise) {
    if (!condition && error_ == HCCL_SUCCESS) error_ = otherwise;
  }

  // Pieces that are made from here on have this type.
  DataType typed(HcclDataType type) {
    require(type <= HCCL_DATA_TYPE_INT128, HCCL_E_NOT_SUPPORT);
    return type_ = type <= HCCL_DATA_TYPE_INT128 ? static_cast<DataType>(type) : DataType::INT8;
  }
  Reduction reduction(HcclReduceOp op) {
    require(op <= HCCL_REDUCE_MIN, HCCL_E_PARA);
    return op <= HCCL_REDUCE_MIN ? static_cast<Reduction>(op) : Reduction::SUM;
  }
  u32 member(u32 rank) { return require(rank < ranks(), HCCL_E_PARA), rank; }

  // One number for each rank, from row `row` of an array.
  std::vector<u64> numbers(const void* array, u32 row = 0) {
    require(array != nullptr, HCCL_E_PTR);
    if (array == nullptr) return std::vector<u64>(ranks());
    const u64* first = static_cast<const u64*>(array) + row * ranks();
    return {first, first + ranks()};
  }

  Piece piece(u32 rank, const void* buffer, u64 offset, u64 count) {
    constexpr u64 kMaxCount = u64{1} << 48U;
    require(buffer != nullptr || count == 0, HCCL_E_PTR);
    require(count <= kMaxCount && offset <= 256 * kMaxCount, HCCL_E_PARA);
    return {rank, std::bit_cast<u64>(buffer) + offset * bytesOf(type_), count * bytesOf(type_)};
  }
  // For each rank, a piece that is its own part of the buffer.
  Pieces parts(const void* buffer, const std::vector<u64>& counts, const std::vector<u64>& offsets) {
    Pieces pieces;
    for (u32 rank = 0; rank < ranks(); ++rank)
      pieces.push_back(piece(rank, buffer, offsets[rank], counts[rank]));
    return pieces;
  }
  Pieces parts(const void* buffer, const std::vector<u64>& counts) {
    std::vector<u64> offsets(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), u64{0});
    return parts(buffer, counts, offsets);
  }
  Pieces parts(const void* buffer, u64 count) { return parts(buffer, std::vector(ranks(), count)); }
  // For each rank, the whole buffer.
  Pieces whole(const void* buffer, u64 count) {
    return parts(buffer, std::vector(ranks(), count), std::vector<u64>(ranks()));
  }

  Plan pairwise(bool sends, const void* buffer, u64 count, HcclDataType type, u32 partner) {
    Plan plan{sends ? CollectiveOp::Send : CollectiveOp::Recv, count, typed(type), Reduction::None,
              member(partner)};
    (sends ? plan.out : plan.in).push_back(piece(partner, buffer, 0, count));
    return plan;
  }

  HcclResult queue(const Plan& plan, aclrtStream stream) { return queue(std::vector{plan}, stream); }
  HcclResult queue(const std::vector<Plan>& plans, aclrtStream stream) {
    if (error_ != HCCL_SUCCESS) return error_;
    const auto make = [rank = rank_, plans](Stream& /*stream*/) { return exchangeTask(rank, plans); };
    return call_.submit(stream, make) == ACL_SUCCESS ? HCCL_SUCCESS : HCCL_E_PTR;
  }

 private:
  Call call_;
  std::shared_ptr<Rank> rank_;
  DataType type_ = DataType::INT8;
  HcclResult error_ = HCCL_SUCCESS;
};

u64 sumOf(const std::vector<u64>& counts) { return std::reduce(counts.begin(), counts.end()); }

}  // namespace

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  return request.queue(
      {.op = CollectiveOp::Barrier, .out = request.whole(nullptr, 0), .in = request.whole(nullptr, 0)},
      stream);
}

HcclResult HcclAllReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  Plan plan{CollectiveOp::AllReduce, count, request.typed(type), request.reduction(op)};
  plan.out = request.whole(src, count);
  plan.in = request.whole(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp op, uint32_t root,
                      HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  Plan plan{CollectiveOp::Reduce, count, request.typed(type), request.reduction(op), request.member(root)};
  plan.out = {request.piece(root, src, 0, count)};
  if (request.self() == root) plan.in = request.whole(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclBroadcast(void* buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream) {
  Request request(__func__, comm);
  Plan plan{CollectiveOp::Broadcast, count, request.typed(type), Reduction::None, request.member(root)};
  if (request.self() == root) {
    plan.out = request.whole(buffer, count);
    std::erase_if(plan.out, [root](const Piece& piece) { return piece.rank == root; });
  } else {
    plan.in = {request.piece(root, buffer, 0, count)};
  }
  return request.queue(plan, stream);
}

HcclResult HcclAllGather(void* src, void* dst, uint64_t count, HcclDataType type, HcclComm comm,
                         aclrtStream stream) {
  Request request(__func__, comm);
  Plan plan{CollectiveOp::AllGather, count, request.typed(type)};
  plan.out = request.whole(src, count);
  plan.in = request.parts(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclAllGatherV(void* src, uint64_t count, void* dst, const void* dstCounts, const void* dstOffsets,
                          HcclDataType type, HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  Plan plan{CollectiveOp::AllGatherV, count, request.typed(type)};
  plan.out = request.whole(src, count);
  plan.in = request.parts(dst, request.numbers(dstCounts), request.numbers(dstOffsets));
  return request.queue(plan, stream);
}

HcclResult HcclReduceScatter(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  Plan plan{CollectiveOp::ReduceScatter, count, request.typed(type), request.reduction(op)};
  plan.out = request.parts(src, count);
  plan.in = request.whole(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclReduceScatterV(void* src, const void* srcCounts, const void* srcOffsets, void* dst,
                              uint64_t count, HcclDataType type, HcclReduceOp op, HcclComm comm,
                              aclrtStream stream) {
  Request request(__func__, comm);
  const std::vector<u64> counts = request.numbers(srcCounts);
  Plan plan{CollectiveOp::ReduceScatterV, sumOf(counts), request.typed(type), request.reduction(op)};
  plan.out = request.parts(src, counts, request.numbers(srcOffsets));
  plan.in = request.whole(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclScatter(void* src, void* dst, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                       aclrtStream stream) {
  Request request(__func__, comm);
  Plan plan{CollectiveOp::Scatter, count, request.typed(type), Reduction::None, request.member(root)};
  if (request.self() == root) plan.out = request.parts(src, count);
  plan.in = {request.piece(root, dst, 0, count)};
  return request.queue(plan, stream);
}

HcclResult HcclAlltoAll(const void* src, uint64_t srcCount, HcclDataType srcType, const void* dst,
                        uint64_t dstCount, HcclDataType dstType, HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  Plan plan{CollectiveOp::AlltoAll, srcCount, request.typed(srcType)};
  plan.out = request.parts(src, srcCount);
  request.typed(dstType);
  plan.in = request.parts(dst, dstCount);
  return request.queue(plan, stream);
}

HcclResult HcclAlltoAllV(const void* src, const void* srcCounts, const void* srcOffsets, HcclDataType srcType,
                         const void* dst, const void* dstCounts, const void* dstOffsets, HcclDataType dstType,
                         HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  const std::vector<u64> counts = request.numbers(srcCounts);
  Plan plan{CollectiveOp::AlltoAllV, sumOf(counts), request.typed(srcType)};
  plan.out = request.parts(src, counts, request.numbers(srcOffsets));
  request.typed(dstType);
  plan.in = request.parts(dst, request.numbers(dstCounts), request.numbers(dstOffsets));
  return request.queue(plan, stream);
}

// Row i of the matrix is what rank i sends to each rank.
HcclResult HcclAlltoAllVC(const void* src, const void* countMatrix, HcclDataType srcType, const void* dst,
                          HcclDataType dstType, HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  const std::vector<u64> row = request.numbers(countMatrix, request.self());
  std::vector<u64> column(request.ranks());
  for (u32 rank = 0; rank < request.ranks(); ++rank)
    column[rank] = request.numbers(countMatrix, rank)[request.self()];
  Plan plan{CollectiveOp::AlltoAllVC, sumOf(row), request.typed(srcType)};
  plan.out = request.parts(src, row);
  request.typed(dstType);
  plan.in = request.parts(dst, column);
  return request.queue(plan, stream);
}

HcclResult HcclSend(void* src, uint64_t count, HcclDataType type, uint32_t to, HcclComm comm,
                    aclrtStream stream) {
  Request request(__func__, comm);
  request.require(to != request.self(), HCCL_E_PARA);
  return request.queue(request.pairwise(true, src, count, type, to), stream);
}

HcclResult HcclRecv(void* dst, uint64_t count, HcclDataType type, uint32_t from, HcclComm comm,
                    aclrtStream stream) {
  Request request(__func__, comm);
  request.require(from != request.self(), HCCL_E_PARA);
  return request.queue(request.pairwise(false, dst, count, type, from), stream);
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem* items, uint32_t count, HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  if (items == nullptr) return HCCL_E_PTR;
  std::vector<Plan> plans;
  for (const HcclSendRecvItem& item : std::span(items, count)) {
    request.require(item.sendRecvType <= HCCL_RECV, HCCL_E_PARA);
    plans.push_back(request.pairwise(item.sendRecvType == HCCL_SEND, item.buf, item.count, item.dataType,
                                     item.remoteRank));
  }
  return request.queue(plans, stream);
}
