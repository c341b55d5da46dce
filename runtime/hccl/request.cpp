#include "runtime/hccl/request.h"

#include <numeric>

#include "hccl/hccl_comm.h"
#include "recorder/base/names.h"
#include "recorder/dump/element_sizes.h"

namespace npusan::model {
namespace {

// The sends and receives of one rank and stream since HcclGroupStart.
struct Batch {
  std::shared_ptr<Rank> rank;
  Stream* stream;
  std::vector<Plan> plans;
};
thread_local constinit u32 groupDepth = 0;
struct OpenBatches : std::vector<Batch> {
  OpenBatches() = default;
  OpenBatches(const OpenBatches&) = delete;
  OpenBatches& operator=(const OpenBatches&) = delete;
  ~OpenBatches() {  // NOLINT(bugprone-exception-escape): the thread is ending
    if (!empty())
      Process::lock()->fail("a thread ended before its HcclGroupEnd, so its sends and receives did not run");
  }
};
thread_local OpenBatches batches;

void submitBatch(Call& call, const Batch& batch) {
  call.submit(*batch.stream, [rank = batch.rank, plans = batch.plans](Stream& /*stream*/) {
    return exchangeTask(rank, plans);
  });
}

template <class... Types>
bool isAmong(DataType type, Types... types) {
  return ((type == types) || ...);
}

}  // namespace

Request::Request(const char* name, HcclComm comm) : call_(name, Call::Queues{}), rank_(findRank(comm)) {
  if (rank_ == nullptr && someCreationHasFailed()) error_ = HCCL_E_PTR;
  require(rank_ != nullptr, HCCL_E_PTR, "the communicator is null, or has been destroyed");
}

void Request::requireApart(const void* src, const void* dst) {
  require(src == nullptr || src != dst, HCCL_E_PARA, "it cannot work in place");
}

DataType Request::typed(HcclDataType type) {
  const bool known =
      type < HCCL_DATA_TYPE_INT128 || (type >= HCCL_DATA_TYPE_HIF8 && type <= HCCL_DATA_TYPE_FP8E8M0);
  require(known, HCCL_E_NOT_SUPPORT, "data type {} is not supported", static_cast<int>(type));
  return type_ = known ? static_cast<DataType>(type) : DataType::INT8;
}

Reduction Request::reduction(HcclReduceOp op) {
  using enum DataType;
  require(op <= HCCL_REDUCE_MIN, HCCL_E_PARA, "there is no operator {}", static_cast<int>(op));
  require(isAmong(type_, INT8, INT16, INT32, INT64, UINT64, FP16, BFP16, FP32, FP64), HCCL_E_NOT_SUPPORT,
          "{} cannot be reduced", nameOf(type_));
  require(op != HCCL_REDUCE_PROD || !isAmong(type_, INT16, BFP16), HCCL_E_NOT_SUPPORT, "{} has no product",
          nameOf(type_));
  return op <= HCCL_REDUCE_MIN ? static_cast<Reduction>(op) : Reduction::SUM;
}

u32 Request::member(u32 rank) {
  require(rank < ranks(), HCCL_E_PARA, "there is no rank {} among {}", rank, ranks());
  return rank;
}

std::vector<u64> Request::numbers(const void* array, u32 row) {
  require(array != nullptr, HCCL_E_PTR, "an array of counts or offsets is null");
  if (array == nullptr) return std::vector<u64>(ranks());
  const u64* first = static_cast<const u64*>(array) + row * ranks();
  return {first, first + ranks()};
}

Piece Request::piece(u32 rank, const void* buffer, u64 offset, u64 count) {
  constexpr u64 kMaxCount = (u64{1} << 35U) - 1;  // the vendor's
  constexpr u64 kMaxOffset = u64{1} << 56U;
  require(buffer != nullptr || count == 0, HCCL_E_PTR, "a buffer is null");
  require(count <= kMaxCount && offset <= kMaxOffset, HCCL_E_PARA, "{} elements from {} on are too many",
          count, offset);
  return {rank, std::bit_cast<u64>(buffer) + offset * bytesOf(type_), count * bytesOf(type_)};
}

Request::Pieces Request::parts(const void* buffer, const std::vector<u64>& counts,
                               const std::vector<u64>& offsets) {
  Pieces pieces;
  for (u32 rank = 0; rank < ranks(); ++rank)
    pieces.push_back(piece(rank, buffer, offsets[rank], counts[rank]));
  return pieces;
}

Request::Pieces Request::parts(const void* buffer, const std::vector<u64>& counts) {
  std::vector<u64> offsets(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), u64{0});
  return parts(buffer, counts, offsets);
}

Plan Request::pairwise(bool sends, const void* buffer, u64 count, HcclDataType type, u32 partner) {
  Plan plan{sends ? CollectiveOp::Send : CollectiveOp::Recv, count, typed(type), Reduction::None,
            member(partner)};
  (sends ? plan.out : plan.in).push_back(piece(partner, buffer, 0, count));
  return plan;
}

HcclResult Request::queue(const std::vector<Plan>& plans, aclrtStream stream) {
  const StreamEntry* entry = Handles<StreamEntry>::find(stream);
  require(entry != nullptr, HCCL_E_PTR, "the stream is null, or has been destroyed");
  if (error_ != HCCL_SUCCESS) return error_;
  if (groupDepth == 0 || plans.front().op < CollectiveOp::Send)
    return submitBatch(call_, {rank_, entry->stream, plans}), HCCL_SUCCESS;
  auto batch = std::ranges::find_if(
      batches, [&](const Batch& open) { return open.rank == rank_ && open.stream == entry->stream; });
  if (batch == batches.end()) batch = batches.insert(batch, {rank_, entry->stream});
  batch->plans.insert(batch->plans.end(), plans.begin(), plans.end());
  return HCCL_SUCCESS;
}

}  // namespace npusan::model

using namespace npusan::model;

HcclResult HcclGroupStart() { return ++groupDepth, HCCL_SUCCESS; }

HcclResult HcclGroupEnd() {
  Call call(__func__, Call::Queues{});
  if (groupDepth == 0)
    return reportRefusal(__func__, HCCL_E_NOT_SUPPORT, "no group has been started"), HCCL_E_NOT_SUPPORT;
  if (--groupDepth > 0) return HCCL_SUCCESS;
  for (const Batch& batch : std::exchange<std::vector<Batch>>(batches, {})) submitBatch(call, batch);
  return HCCL_SUCCESS;
}
