#include "emulator/launch/run_ahead.h"

#include <sched.h>

#include <algorithm>
#include <csignal>
#include <system_error>

namespace npusan::model {
namespace {

using namespace std::chrono_literals;

// Starting a thread takes a tenth of that.
constexpr RunAhead::Duration kLeastWorkOfThread = 400us;
// Below that, the journal and the analyzer cost more than the block.
constexpr RunAhead::Duration kShortestBlock = 50us;
// A block that takes longer than this, and so many times the first, runs again in its turn.
constexpr RunAhead::Duration kLeastDeadline = 100ms;
constexpr int kDeadlineInFirstBlocks = 16;
// Of journals and records, in a batch and between launches.
constexpr u64 kMostBatchBytes = u64{512} << 20U;
constexpr u64 kWantedBytesOfThread = u64{8} << 20U;

// While one exists, this thread takes only the signals of a crash, and so do the threads that it starts.
class CrashesOnly {
 public:
  CrashesOnly() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int crash : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigdelset(&blocked, crash);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous_);
  }
  CrashesOnly(const CrashesOnly&) = delete;
  CrashesOnly& operator=(const CrashesOnly&) = delete;
  ~CrashesOnly() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// A crash may be a stack overflow, so its handler needs another stack.
void runAsHelper(const std::function<void()>& work) {
  std::array<char, size_t{64} << 10U> bytes;
  const stack_t stack{.ss_sp = bytes.data(), .ss_flags = 0, .ss_size = bytes.size()};
  stack_t previous{};
  sigaltstack(&stack, &previous);
  work();
  sigaltstack(&previous, nullptr);
}

}  // namespace

RunAhead::Duration RunAhead::processorTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

u32 RunAhead::threadsFor(const HostCores& host, u32 blocks, Duration firstBlock) {
  if (host.forcedThreads > 0) return host.forcedThreads;
  const u64 wanted = std::min<u64>(blocks - 1, firstBlock * (blocks - 1) / kLeastWorkOfThread);
  cpu_set_t allowed;
  if (firstBlock < kShortestBlock || wanted < 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return 1;
  return std::min<u64>(wanted, CPU_COUNT(&allowed));
}

RunAhead::RunAhead(const BlockRunner& inTurn, HostCores& host, u32 threads, std::vector<u32> places,
                   Duration firstBlock)
    : inTurn_(inTurn), host_(&host), threads_(threads), places_(std::move(places)), firstBlock_(firstBlock) {
  if (host.workers.size() < threads) host.workers.resize(threads);
  startBatch();
}

RunAhead::~RunAhead() {
  shared_.failed = true;
  helpers_.clear();
  if (bytesPerBlock_ > kWantedBytesOfThread) host_->journals.clear();
}

// The first batch is small, so that little is lost if the blocks do meet.
void RunAhead::startBatch() {
  const u64 byTime = std::max<u64>(8, 8 * kLeastWorkOfThread / std::max(firstBlock_, kShortestBlock));
  const u64 each =
      bytesPerBlock_ == 0 ? 2 : std::clamp<u64>(kWantedBytesOfThread / bytesPerBlock_, 1, byTime);
  const u64 left = inTurn_.plan->shape.blocks - begin_;
  const u64 count = left < (each + 1) * threads_ ? left : each * threads_;
  if (count == 0) return;
  end_ = begin_ + count;
  nextToClaim_ = begin_;
  shared_.bytesEach = kMostBatchBytes / count;
  outputs_.resize(count);
  if (host_->journals.size() < count) host_->journals.resize(count);
  for (u32 i = 0; i < count; ++i) host_->journals[i].open(shared_);
  started_ = std::chrono::steady_clock::now();
  try {
    const CrashesOnly signals;
    for (u32 i = 1; i < std::min<u64>(threads_, count); ++i)
      helpers_.emplace_back(runAsHelper, [this, i] { work(host_->workers[i]); });
  } catch (const std::system_error&) {
    threads_ = helpers_.size() + 1;
  }
}

void RunAhead::finishBatch() {
  work(host_->workers.front());
  current.awaitsHelpers = true;
  helpers_.clear();
  current.awaitsHelpers = false;
  std::vector<const GmJournal*> journals;
  bytesPerBlock_ = 1;
  for (u32 i = 0; i < end_ - begin_; ++i) {
    journals.push_back(&host_->journals[i]);
    bytesPerBlock_ = std::max(bytesPerBlock_, journals.back()->charged());
  }
  if (shared_.failed || GmJournal::anyMeet(journals)) {
    GmJournal::undo(journals);
    end_ = begin_;
    return;
  }
  inTurn_.gm->noteForeignChange();
  std::ranges::move(outputs_, std::back_inserter(ready_));
  outputs_.clear();
  // It may be no faster: the host can be busy, or the journal cost more than the block.
  const bool gains = std::chrono::steady_clock::now() - started_ < firstBlock_ * (end_ - begin_);
  begin_ = end_;
  if (gains || host_->forcedThreads > 0) startBatch();
}

bool RunAhead::deliverNext() {
  if (ready_.empty() && begin_ < end_) finishBatch();
  if (ready_.empty()) return false;
  for (const CoreRecords& records : ready_.front().records) inTurn_.rings->deliver(records);
  ready_.pop_front();
  return true;
}

void RunAhead::work(HostCores::Worker& worker) {
  // A crash or a deadline leaves its handler without returning.
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  BlockRunner runner = inTurn_;
  runner.spareBuffers = &worker.spareBuffers;
  u32 block = 0;
  const auto keep = [&](CoreRecords records) {
    Output& output = outputs_[block - begin_];
    records.records = output.bytes.emplace_back(records.records);
    output.records.push_back(records);
    runner.journal->charge(sizeof records + records.records.size());
  };
  try {
    RingSet rings = inTurn_.rings->twin(keep);
    rings.reserve(runner.plan->shape.groupSize(), runner.plan->number);
    runner.rings = &rings;
    BlockDeadline deadline;
    while (!shared_.failed && (block = nextToClaim_++) < end_) {
      deadline.setIn(kLeastDeadline + kDeadlineInFirstBlocks * firstBlock_);
      runner.journal = &host_->journals[block - begin_];
      CrossCoreSignals crossCore(runner.plan->shape);
      runner.crossCore = &crossCore;
      if (!runBlock(runner, worker, block) || crossCore.anyBetweenBlocks()) shared_.failed = true;
    }
  } catch (const std::exception&) {
    shared_.failed = true;  // for lack of memory or timers
  }
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

bool RunAhead::runBlock(const BlockRunner& runner, HostCores::Worker& worker, u32 block) const {
  ForEachMember<Fiber*> fibers{};
  for (u32 member = 0; member < runner.plan->shape.groupSize(); ++member) {
    std::optional<Fiber>& fiber = worker.fibers[member];
    fibers[member] = fiber ? &*fiber : &fiber.emplace();
  }
  const auto owned = runner.makeBlock(block, places_[block % places_.size()], 0, fibers);
  ForEachMember<RunningCore*> all{};
  std::ranges::transform(owned, all.begin(), &std::unique_ptr<RunningCore>::get);
  const std::span cores(all.data(), runner.plan->shape.groupSize());
  runner.takeTurn(cores, 0, [&] { return runner.journal->failed(); });
  for (RunningCore* running : cores) running->core.giveBuffersBack();
  return std::ranges::all_of(cores, &RunningCore::finished);
}

}  // namespace npusan::model
