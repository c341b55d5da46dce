// Holds the checks among threads against the oracle, on random programs.
#include <gtest/gtest.h>

#include <random>

#include "tests/host_analyzer/oracle_comparison.h"
#include "tests/host_analyzer/synthetic_run.h"
#include "tests/oracle/thread_explorer.h"

namespace npusan::test {
namespace {

using oracle::ThreadProgram;
using oracle::WarpInstruction;
using WarpKind = WarpInstruction::Kind;

// Accesses by turns, mostly with what would order them in between, and sometimes with a part of that missing.
class ThreadProgramGenerator {
 public:
  explicit ThreadProgramGenerator(u64 seed) : random_(seed) {}

  ThreadProgram generate() {
    constexpr std::array<std::pair<u32, u32>, 6> kShapes = {{{1, 2}, {1, 4}, {2, 1}, {2, 2}, {3, 1}, {2, 2}}};
    std::tie(program_.blocks, program_.warpsPerBlock) = kShapes[below(kShapes.size())];
    program_.warps.resize(size_t{program_.blocks} * program_.warpsPerBlock);
    u32 warp = below(program_.warps.size());
    for (u32 turns = 2 + below(4); turns > 0; --turns) {
      for (u32 count = below(3); count > 0; --count) add(warp, access());
      if (below(6) == 0) add(below(program_.warps.size()), access());
      const u32 next = below(program_.warps.size());
      if (turns > 1) below(3) == 0 ? addBarrier(warp) : addFlag(warp, next);
      warp = next;
    }
    return program_;
  }

 private:
  u32 below(u64 limit) { return random_() % limit; }
  void add(u32 warp, WarpInstruction instruction) {
    instruction.access.warp = warp % program_.warpsPerBlock;
    program_.warps[warp].push_back(instruction);
  }
  static Address addressOf(Space space, u64 offset) {
    return {space, offset + (space == Space::GM ? SyntheticRun::kGm : 0)};
  }

  // Around the border of two lines.
  WarpInstruction access() {
    constexpr std::array kOps = {ThreadOp::Load, ThreadOp::Load, ThreadOp::Store, ThreadOp::Store,
                                 ThreadOp::Atomic};
    const ThreadOp op = kOps[below(kOps.size())];
    const u32 size = 1U << below(4);
    const u32 lanes = below(2) == 0 ? 0xFFU << below(8) : 1 + below(255);
    return {WarpKind::Access,
            {op, 0, lanes, addressOf(below(4) == 0 ? Space::UB : Space::GM, 112 + size * below(3)), size,
             static_cast<i32>(size * (op == ThreadOp::Store ? 1 + below(2) : below(3)))}};
  }

  void addFence(u32 warp) {
    if (below(5) > 0) add(warp, {below(4) == 0 ? WarpKind::BlockFence : WarpKind::DeviceFence});
  }

  void addBarrier(u32 member) {
    if (below(2) == 0) addFence(member);
    const u32 first = member - member % program_.warpsPerBlock;
    ++barriers_;
    for (u32 warp = first; warp < first + program_.warpsPerBlock; ++warp) {
      if (below(40) > 0) add(warp, {WarpKind::Barrier, {}, barriers_});
    }
  }

  // A volatile flag, or a counter of two atomics.
  void addFlag(u32 from, u32 to) {
    const bool sameBlock = from / program_.warpsPerBlock == to / program_.warpsPerBlock;
    const bool counts = below(4) == 0;
    const Address flag =
        addressOf(sameBlock && !counts && below(2) == 0 ? Space::UB : Space::GM, 1024 + 4 * flags_++);
    for (const u32 warp : counts ? std::vector{from, below(program_.warps.size())} : std::vector{from}) {
      addFence(warp);
      if (below(25) > 0)
        add(warp, {WarpKind::Raise, {counts ? ThreadOp::Atomic : ThreadOp::StoreFlag, 0, 1, flag, 4}});
    }
    add(to, {WarpKind::Await, {ThreadOp::LoadFlag, 0, 1, flag, 4}, counts ? 2U : 1U});
  }

  std::mt19937_64 random_;
  ThreadProgram program_{};
  u32 barriers_ = 0;
  u32 flags_ = 0;
};

// Records one random schedule, as the model would.
class ThreadRun {
 public:
  ThreadRun(const ThreadProgram& program, u64 seed)
      : program_(program),
        random_(seed),
        run_({program.blocks, 0, 1}, SyntheticRun::withoutInitcheck(),
             seed % 2 == 0 ? Dim3{program.blocks, 1, 1} : Dim3{}),
        next_(program.warps.size()) {}

  // Whether the analyzer finds a race, and a deadlock.
  std::pair<bool, bool> analyse() {
    const bool hasFences = std::ranges::any_of(program_.warps, [](const auto& warp) {
      return std::ranges::any_of(warp, [](const WarpInstruction& it) {
        return it.kind == WarpKind::BlockFence || it.kind == WarpKind::DeviceFence;
      });
    });
    for (u32 block = 0; block < program_.blocks; ++block)
      record(block, ThreadsBegin{{program_.warpsPerBlock * kWarpLanes, 1, 1}, kMostThreads, hasFences});
    std::vector<u32> order(next_.size());
    std::iota(order.begin(), order.end(), 0);
    do {
      std::ranges::shuffle(order, random_);
    } while (std::ranges::any_of(order, [this](u32 warp) { return step(warp); }));
    for (u32 block = 0; block < program_.blocks; ++block) {
      const bool ended =
          std::ranges::none_of(warpsOf(block), [this](u32 warp) { return nextOf(warp) != nullptr; });
      record(block, ended ? Record(ThreadsEnd{}) : ThreadsStuck{});
    }
    const Verdict& verdict = run_.finish();
    return {has(verdict, Kind::Race), has(verdict, Kind::Deadlock)};
  }

 private:
  std::vector<u32> warpsOf(u32 block) const {
    std::vector<u32> warps(program_.warpsPerBlock);
    std::iota(warps.begin(), warps.end(), block * program_.warpsPerBlock);
    return warps;
  }
  const WarpInstruction* nextOf(u32 warp) const {
    return next_[warp] < program_.warps[warp].size() ? &program_.warps[warp][next_[warp]] : nullptr;
  }
  // All accesses have one of two sites, so that many can stand in for others.
  void record(u32 block, const Record& fields) {
    run_.add(block, 1 + random_() % 2, Pipe::V, fields);
    run_.drain(block);
  }

  bool step(u32 warp) {
    const WarpInstruction* instruction = nextOf(warp);
    if (instruction == nullptr) return false;
    const auto& [kind, access, number] = *instruction;
    const u32 block = warp / program_.warpsPerBlock;
    if (kind == WarpKind::Barrier) return passBarrier(block, number);
    u32& flag = flags_[access.address.offset];
    if (kind == WarpKind::Await && flag < number) return false;
    if (kind == WarpKind::Raise) ++flag;
    const bool isFence = kind == WarpKind::BlockFence || kind == WarpKind::DeviceFence;
    record(block, isFence ? Record(ThreadFence{access.warp, kind == WarpKind::DeviceFence}) : access);
    ++next_[warp];
    return true;
  }

  bool passBarrier(u32 block, u32 barrier) {
    const auto arrived = [&](u32 warp) {
      return nextOf(warp) != nullptr && nextOf(warp)->kind == WarpKind::Barrier &&
             nextOf(warp)->number == barrier;
    };
    if (!std::ranges::all_of(warpsOf(block), arrived)) return false;
    for (const u32 warp : warpsOf(block)) ++next_[warp];
    record(block, ThreadBarrier{});
    return true;
  }

  const ThreadProgram& program_;
  std::mt19937_64 random_;
  SyntheticRun run_;
  std::vector<u32> next_;
  std::map<u64, u32> flags_;
};

TEST(Threads, AgreeWithEverySchedule) {
  compareWithOracle(
      3000, [](u64 seed) { return ThreadProgramGenerator(seed).generate(); },
      [](const ThreadProgram& program, u64 seed) { return ThreadRun(program, seed).analyse(); });
}

}  // namespace
}  // namespace npusan::test
