#include "runtime/hccl/exchange.h"

#include <algorithm>

#include "emulator/memory/gm_checksums.h"
#include "runtime/hccl/reduce.h"
#include "runtime/process/process.h"

namespace npusan::model {
namespace {

// By CollectiveOp, as the vendor's profiler names them.
constexpr std::string_view kProfilerNames[] = {
    "hcom_barrier_",       "hcom_allReduce_",  "hcom_reduce_",     "hcom_broadcast_",      "hcom_allGather_",
    "hcom_reduceScatter_", "hcom_scatter_",    "hcom_allGatherv_", "hcom_reduceScatterv_", "hcom_alltoall_",
    "hcom_alltoallv_",     "hcom_alltoallvc_", "hcom_send_",       "hcom_receive_"};
static_assert(std::size(kProfilerNames) == kEnumSize<CollectiveOp>);

// An area starts with one of these for each rank.
struct Share {
  u64 offset;
  u64 size;       // of the part that lay inside its allocation
  bool recorded;  // false too if there is no piece
};
constexpr u64 kSharesBytes = kMaxRanks * sizeof(Share);

// Apart from the ids that a program reports.
constexpr u64 kOwnNotifies = u64{1} << 63U;

std::pair<u64, u64> spanOf(const std::vector<Piece>& pieces) {
  u64 begin = ~u64{0};
  u64 end = 0;
  for (const Piece& piece : pieces) {
    if (piece.size == 0) continue;
    begin = std::min(begin, piece.address);
    end = std::max(end, piece.address + piece.size);
  }
  return begin < end ? std::pair(begin, end - begin) : std::pair<u64, u64>();
}

// Whatever its size, no more of a piece is moved than its allocation holds.
u64 sizeInBounds(Core& port, const Piece& piece) {
  const Window allocation = port.gm().near(piece.address);
  return allocation.holds(piece.address, 0) ? std::min(piece.size, allocation.end - piece.address) : 0;
}

// Of what `work` reads and writes through its port; empty unless checksums are wanted.
template <class Work>
Checksums throughPort(const Origin& origin, Work work) {
  const Process::Locked process = Process::lock();
  const bool recorded = process->recording().wants(Level::task);
  const SharedGm::Turn turn(process->sharedGm(), recorded);
  const Recording::WriteWatch watch(process->recording(), recorded);
  GmChecksums sums(process->machine().gm);
  Core port = process->port();
  if (process->wantsChecksums()) port.checksums = &sums;
  work(port);
  return sums.finish(origin.stream->id);
}

class Exchange {
 public:
  Exchange(std::shared_ptr<Rank> rank, Plan plan);

  bool advance(const Origin& origin);
  void giveUp(const Origin& origin, StuckCause cause);
  const Checksums& checksums() const { return checksums_; }

 private:
  enum class State : u8 { Queued, Arrived, Abandoned, Finished };

  void announce(const Origin& origin) const;
  void hand(const Origin& origin, Core& port) const;
  void take(const Origin& origin, Core& port) const;
  std::vector<u32> absentRanks() const;
  Seat seatOf(u32 rank) const { return pairwise() ? members_.front() : members_[rank]; }
  bool pairwise() const { return plan_.op == CollectiveOp::Send || plan_.op == CollectiveOp::Recv; }
  TaskRecord step(TaskKind kind, u32 from, u32 to, bool recorded) const;

  std::shared_ptr<Rank> rank_;
  Plan plan_;
  Seat own_{};
  std::vector<Seat> members_;  // of a send or receive, only the other end
  u64 round_;
  Checksums checksums_{};
  State state_ = State::Queued;
};

Exchange::Exchange(std::shared_ptr<Rank> rank, Plan plan) : rank_(std::move(rank)), plan_(std::move(plan)) {
  const u32 self = rank_->rank;
  if (plan_.op == CollectiveOp::Send) {
    own_ = Seat::ofSender(self, plan_.partner);
    members_ = {Seat::ofReceiver(self, plan_.partner)};
  } else if (plan_.op == CollectiveOp::Recv) {
    own_ = Seat::ofReceiver(plan_.partner, self);
    members_ = {Seat::ofSender(plan_.partner, self)};
  } else {
    own_ = Seat::inCollectives(self);
    for (u32 member = 0; member < rank_->ranks; ++member) members_.push_back(Seat::inCollectives(member));
  }
  round_ = ++rank_->rounds[own_.index].queued;
}

bool Exchange::advance(const Origin& origin) {
  GroupState& group = rank_->group();
  u64& finished = rank_->rounds[own_.index].finished;
  if (state_ == State::Finished || finished + 1 < round_) return state_ == State::Finished;
  if (state_ == State::Queued) {
    // Once a wait has been given up the rounds are out of step, and the rest fail at once.
    state_ = group.broken ? State::Abandoned : State::Arrived;
    announce(origin);
    checksums_ = throughPort(origin, [&](Core& port) {
      if (state_ == State::Arrived) hand(origin, port);
    });
  }
  if (const std::vector<u32> absent = absentRanks(); state_ == State::Arrived && !absent.empty()) {
    const bool left = std::ranges::any_of(absent, [this](u32 rank) { return rank_->hasLeft(rank); });
    // A rank may arrive and leave between the two looks.
    if (!(left || group.broken) || absentRanks() != absent) return false;
    giveUp(origin, left ? StuckCause::Left : StuckCause::Idle);
  }
  if (state_ == State::Abandoned) {
    rank_->asyncError = HCCL_E_REMOTE;
    Process::lock()->device(origin.stream->device).error = ACL_ERROR_RT_WAIT_TIMEOUT;
  }
  checksums_.outputs = throughPort(origin, [&](Core& port) { take(origin, port); }).outputs;
  ++finished;
  state_ = State::Finished;
  Process::lock()->streams().wake();
  return true;
}

void Exchange::giveUp(const Origin& origin, StuckCause cause) {
  std::vector<u32> absent = absentRanks();
  if (state_ != State::Arrived || absent.empty()) return;
  const auto stays = [this](u32 rank) { return !rank_->hasLeft(rank); };
  if (!std::ranges::all_of(absent, stays)) std::erase_if(absent, stays);
  state_ = State::Abandoned;
  rank_->group().broken = true;
  Process::lock()->reportStuck(origin, {.cause = cause,
                                        .group = rank_->file->identity(),
                                        .rank = rank_->rank,
                                        .sequence = round_,
                                        .op = plan_.op,
                                        .absentRanks = absent});
}

std::vector<u32> Exchange::absentRanks() const {
  std::vector<u32> absent;
  for (const Seat& member : members_) {
    if (rank_->group().arrivals[member.index] < round_) absent.push_back(member.rank);
  }
  return absent;
}

void Exchange::announce(const Origin& origin) const {
  const Process::Locked process = Process::lock();
  if (!process->recording().wants(Level::op)) return;
  Collective record{origin.call,   process->recording().intern(kProfilerNames[indexOf(plan_.op)]),
                    plan_.op,      rank_->file->identity(),
                    rank_->rank,   origin.stream->id,
                    round_,        plan_.count,
                    plan_.type,    plan_.reduce,
                    plan_.partner, pairwise() ? Algorithm::NONE : Algorithm::MESH};
  std::tie(record.src, record.srcSize) = spanOf(plan_.out);
  std::tie(record.dst, record.dstSize) = spanOf(plan_.in);
  if (plan_.op >= CollectiveOp::AllGatherV && !pairwise()) {
    for (const Piece& piece : plan_.out) record.bytesTo.push_back(piece.size);
    for (const Piece& piece : plan_.in) record.bytesFrom.push_back(piece.size);
  }
  record.stack = origin.stack;
  process->recording().post(Level::op, record);
}

TaskRecord Exchange::step(TaskKind kind, u32 from, u32 to, bool recorded) const {
  TaskRecord task = blankTask(kind);
  task.groupName = rank_->nameId();
  task.rank = rank_->rank;
  task.remoteRank = from == rank_->rank ? to : from;
  task.notify = {rank_->file->identity(), kOwnNotifies | u64{pairwise()} << 32U | from << 16U | to,
                 recorded ? round_ : 0};
  if (from == to) return task;
  task.transport = Transport::SDMA;
  task.link = Link::HCCS;
  return task;
}

void Exchange::hand(const Origin& origin, Core& port) const {
  const u64 area = own_.areaOf(round_);
  const bool recorded = Process::lock()->recording().wants(Level::task);
  std::vector<Share> shares(rank_->ranks);
  Share last{kSharesBytes, 0, recorded};
  const Piece* previous = nullptr;
  for (const Piece& piece : plan_.out) {
    if (previous == nullptr || piece.address != previous->address || piece.size != previous->size) {
      last = {last.offset + last.size, sizeInBounds(port, piece), recorded};
      if (const u8* bytes = last.size > 0 ? port.view({Space::GM, piece.address}, last.size, false) : nullptr)
        rank_->file->write(area + last.offset, std::as_bytes(std::span(bytes, last.size)));
    }
    shares[piece.rank] = last;
    previous = &piece;

    TaskRecord copy = step(TaskKind::Memcpy, rank_->rank, piece.rank, true);
    copy.src = piece.address;
    copy.size = piece.size;
    copy.type = plan_.type;
    if (piece.size > 0) postTask(copy, origin);
    if (piece.rank != rank_->rank || pairwise())
      postTask(step(TaskKind::Notify_Record, rank_->rank, piece.rank, true), origin);
  }
  rank_->file->write(area, std::as_bytes(std::span(shares)));
  Process::lock()->channel().flush();
  rank_->group().arrivals[own_.index] = round_;
  Process::lock()->streams().wake();
}

// Pieces are reduced in rank order, so every rank and every run gets the same bits.
void Exchange::take(const Origin& origin, Core& port) const {
  std::vector<std::byte> total;
  std::vector<std::byte> bytes;
  for (const Piece& piece : plan_.in) {
    const u64 area = seatOf(piece.rank).areaOf(round_);
    Share share{};
    if (state_ == State::Arrived)
      rank_->file->read(area + rank_->rank * sizeof share, std::as_writable_bytes(std::span(&share, 1)));
    bytes.resize(std::min(share.size, sizeInBounds(port, piece)));
    rank_->file->read(area + share.offset, bytes);
    const bool combines = plan_.reduce != Reduction::None && &piece != &plan_.in.front();
    if (combines) {
      reduceInto(total, bytes, plan_.type, plan_.reduce);
    } else {
      total.swap(bytes);
    }
    if (plan_.reduce == Reduction::None || &piece == &plan_.in.back())
      port.write({Space::GM, piece.address}, total.data(), total.size());

    if (piece.rank != rank_->rank || pairwise())
      postTask(step(TaskKind::Notify_Wait, piece.rank, rank_->rank, share.recorded), origin);
    TaskRecord copy =
        step(combines ? TaskKind::Reduce_Inline : TaskKind::Memcpy, piece.rank, rank_->rank, share.recorded);
    copy.dst = piece.address;
    copy.size = piece.size;
    copy.type = plan_.type;
    copy.reduce = combines ? plan_.reduce : Reduction::None;
    if (piece.size > 0) postTask(copy, origin);
  }
}

}  // namespace

Task exchangeTask(const std::shared_ptr<Rank>& rank, const std::vector<Plan>& plans) {
  const auto exchanges = std::make_shared<std::vector<Exchange>>();
  for (const Plan& plan : plans) exchanges->emplace_back(rank, plan);
  const auto advance = [exchanges](const Origin& origin) {
    bool finished = true;
    for (Exchange& exchange : *exchanges) finished &= exchange.advance(origin);
    const Process::Locked process = Process::lock();
    if (!finished || !process->wantsChecksums()) return finished;
    for (const Exchange& exchange : *exchanges) process->recording().post(Level::op, exchange.checksums());
    return true;
  };
  const auto giveUp = [exchanges](const Origin& origin, StuckCause cause) {
    for (Exchange& exchange : *exchanges) exchange.giveUp(origin, cause);
  };
  return {advance, giveUp};
}

}  // namespace npusan::model
