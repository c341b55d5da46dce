// Each collective, as the pieces that a rank sends and receives. One of no elements returns before any
// check, and meets no other rank.
#include <numeric>

#include "hccl/hccl.h"
#include "runtime/hccl/request.h"

using namespace npusan;
using namespace npusan::model;

namespace {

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
  if (count == 0) return HCCL_SUCCESS;
  Request request(__func__, comm);
  Plan plan{CollectiveOp::AllReduce, count, request.typed(type), request.reduction(op)};
  plan.out = request.whole(src, count);
  plan.in = request.whole(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp op, uint32_t root,
                      HcclComm comm, aclrtStream stream) {
  if (count == 0) return HCCL_SUCCESS;
  Request request(__func__, comm);
  Plan plan{CollectiveOp::Reduce, count, request.typed(type), request.reduction(op), request.member(root)};
  plan.out = {request.piece(root, src, 0, count)};
  request.require(dst != nullptr, HCCL_E_PTR, "the destination is null, which it may be on no rank");
  if (request.self() == root) plan.in = request.whole(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclBroadcast(void* buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream) {
  if (count == 0) return HCCL_SUCCESS;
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
  if (count == 0) return HCCL_SUCCESS;
  Request request(__func__, comm);
  Plan plan{CollectiveOp::AllGather, count, request.typed(type)};
  plan.out = request.whole(src, count);
  plan.in = request.parts(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclAllGatherV(void* src, uint64_t count, void* dst, const void* dstCounts, const void* dstOffsets,
                          HcclDataType type, HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  const std::vector<u64> counts = request.numbers(dstCounts);
  if (sumOf(counts) == 0) return request.error();
  Plan plan{CollectiveOp::AllGatherV, count, request.typed(type)};
  plan.out = request.whole(src, count);
  plan.in = request.parts(dst, counts, request.numbers(dstOffsets));
  return request.queue(plan, stream);
}

HcclResult HcclReduceScatter(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream) {
  if (count == 0) return HCCL_SUCCESS;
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
  if (sumOf(counts) == 0) return request.error();
  Plan plan{CollectiveOp::ReduceScatterV, sumOf(counts), request.typed(type), request.reduction(op)};
  plan.out = request.parts(src, counts, request.numbers(srcOffsets));
  plan.in = request.whole(dst, count);
  return request.queue(plan, stream);
}

HcclResult HcclScatter(void* src, void* dst, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                       aclrtStream stream) {
  if (count == 0) return HCCL_SUCCESS;
  Request request(__func__, comm);
  Plan plan{CollectiveOp::Scatter, count, request.typed(type), Reduction::None, request.member(root)};
  if (request.self() == root) plan.out = request.parts(src, count);
  plan.in = {request.piece(root, dst, 0, count)};
  return request.queue(plan, stream);
}

HcclResult HcclAlltoAll(const void* src, uint64_t srcCount, HcclDataType srcType, const void* dst,
                        uint64_t dstCount, HcclDataType dstType, HcclComm comm, aclrtStream stream) {
  if (srcCount == 0 && dstCount == 0) return HCCL_SUCCESS;
  Request request(__func__, comm);
  request.require(srcCount == dstCount, HCCL_E_PARA, "it sends {} elements to each rank, and receives {}",
                  srcCount, dstCount);
  request.require(srcType == dstType, HCCL_E_PARA, "it sends one data type, and receives another");
  request.requireApart(src, dst);
  Plan plan{CollectiveOp::AlltoAll, srcCount, request.typed(srcType)};
  plan.out = request.parts(src, srcCount);
  plan.in = request.parts(dst, dstCount);
  return request.queue(plan, stream);
}

HcclResult HcclAlltoAllV(const void* src, const void* srcCounts, const void* srcOffsets, HcclDataType srcType,
                         const void* dst, const void* dstCounts, const void* dstOffsets, HcclDataType dstType,
                         HcclComm comm, aclrtStream stream) {
  Request request(__func__, comm);
  request.requireApart(src, dst);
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
  request.requireApart(src, dst);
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
  if (count == 0) return HCCL_SUCCESS;
  Request request(__func__, comm);
  request.require(to != request.self(), HCCL_E_NOT_SUPPORT, "rank {} sends to itself", to);
  return request.queue(request.pairwise(true, src, count, type, to), stream);
}

HcclResult HcclRecv(void* dst, uint64_t count, HcclDataType type, uint32_t from, HcclComm comm,
                    aclrtStream stream) {
  if (count == 0) return HCCL_SUCCESS;
  Request request(__func__, comm);
  request.require(from != request.self(), HCCL_E_NOT_SUPPORT, "rank {} receives from itself", from);
  return request.queue(request.pairwise(false, dst, count, type, from), stream);
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem* items, uint32_t count, HcclComm comm, aclrtStream stream) {
  if (count == 0) return HCCL_SUCCESS;
  Request request(__func__, comm);
  request.require(items != nullptr, HCCL_E_PTR, "the list is null");
  if (items == nullptr) return request.error();
  std::vector<Plan> plans;
  for (const HcclSendRecvItem& item : std::span(items, count)) {
    request.require(item.sendRecvType <= HCCL_RECV, HCCL_E_PARA, "an item is neither a send nor a receive");
    plans.push_back(request.pairwise(item.sendRecvType == HCCL_SEND, item.buf, item.count, item.dataType,
                                     item.remoteRank));
  }
  return request.queue(plans, stream);
}
