// The short cuts for loops against the long way. A load that wanders over UB keeps a loop from looking
// steady.
#include <gtest/gtest.h>

#include <random>

#include "host_analyzer/replay/steady_loop.h"
#include "tests/host_analyzer/synthetic_run.h"

namespace npusan::test {
namespace {

class RandomLoops {
 public:
  RandomLoops(u32 seed, bool wanders)
      : random_(seed),
        wanders_(wanders),
        run_({2, 0, 1}, seed % 2 == 0 ? AnalysisOptions{} : SyntheticRun::withoutInitcheck()) {}

  using Summary = std::vector<std::tuple<Kind, std::vector<u64>>>;

  // The kind of each finding, with the epoch and the sites of its first occurrence.
  std::pair<Summary, u64> findings() {
    for (u32 core = 0; core < 2; ++core) {
      // All of UB that the loops use is defined, and most of the time all of GM that they read.
      add(core, 1, Pipe::S, ScalarAccess{ScalarOp::StoreBytes, {Space::UB, 0}, 8192});
      add(core, 2, Pipe::S,
          ScalarAccess{ScalarOp::StoreDevice, {Space::GM, gmOf(core)}, below(8) == 0 ? 4096U : kPart});
      add(core, 3, Pipe::S, Barrier{Pipe::ALL});
      for (u32 loop = 0; loop < 2; ++loop) addLoop(core, 100 * (loop + 1));
    }
    const Verdict& verdict = run_.finish();
    Summary summary;
    for (const Finding& finding : verdict.findings) {
      std::vector<u64> sites{finding.sites.front().execution->epoch};
      for (const FindingSite& site : finding.sites) sites.push_back(verdict.stacks.top(site.stack).pc);
      summary.emplace_back(finding.kind, sites);
    }
    std::ranges::sort(summary);
    return {summary, verdict.records};
  }

 private:
  static constexpr u64 kPart = SyntheticRun::kGmBytes / 16;
  static constexpr std::array kPipes = {Pipe::MTE2, Pipe::MTE3, Pipe::S, Pipe::S};

  struct Step {
    u32 kind;
    u64 ub;
    u64 gm;
    u64 gmStep;
    bool orders;  // the next step after it
  };

  u64 below(u64 limit) { return random_() % limit; }
  static u64 gmOf(u32 core) { return SyntheticRun::kGm + core * 8 * kPart; }
  void add(u32 core, u64 pc, Pipe pipe, const Record& record) { run_.add(core, pc, pipe, record); }

  Step anyStep(u32 core) {
    const auto kind = static_cast<u32>(below(kPipes.size()));
    const bool writesGm = kind % 2 == 1;
    const u64 part = writesGm && below(12) != 0 ? 1 + below(7) : 0;
    return {kind, 64 * below(3), gmOf(below(30) == 0 ? 1 - core : core) + part * kPart + 32 * below(3),
            std::array<u64, 5>{0, 32, 64, 128, 640}[below(5)], below(16) != 0};
  }

  void addStep(u32 core, u64 pc, const Step& step, u64 turn) {
    const Address ub{Space::UB, step.ub};
    const Address gm{Space::GM, step.gm + turn * step.gmStep};
    switch (step.kind) {
      case 0: return add(core, pc, Pipe::MTE2, BurstCopy{ub, gm, 1, 2});
      case 1: return add(core, pc, Pipe::MTE3, BurstCopy{gm, ub, 1, 2});
      default:
        add(core, pc + 50, Pipe::S, ScalarAccess{step.kind == 2 ? ScalarOp::Store : ScalarOp::Load, ub, 4});
        add(core, pc, Pipe::S, ScalarAccess{step.kind == 2 ? ScalarOp::Load : ScalarOp::Store, gm, 4});
    }
  }

  void order(u32 core, Pipe from, Pipe to) {
    if (from == to) return add(core, 4, Pipe::S, Barrier{from == Pipe::S ? Pipe::V : from});
    add(core, 5, from, SetFlag{from, to, 0});
    add(core, 6, to, WaitFlag{from, to, 0});
  }

  // One turn may lack an order, or have another address on the chip. One more step follows the loop.
  void addLoop(u32 core, u64 firstPc) {
    std::vector<Step> steps(1 + below(4));
    for (Step& step : steps) step = anyStep(core);
    const u64 turns = 60 + below(40);
    const u64 oddTurn = below(3 * turns);
    const u64 oddStep = below(steps.size());
    const bool moves = below(2) == 0;
    for (u64 turn = 0; turn < turns; ++turn) {
      add(core, 7, Pipe::S, ScalarAccess{ScalarOp::Load, {Space::UB, 4096 + (wanders_ ? 4 * turn : 0)}, 4});
      for (size_t index = 0; index < steps.size(); ++index) {
        Step step = steps[index];
        const bool odd = turn == oddTurn && index == oddStep;
        if (odd && moves) step.ub += 64;
        addStep(core, firstPc + index, step, turn);
        if (step.orders && (!odd || moves))
          order(core, kPipes[step.kind], kPipes[steps[(index + 1) % steps.size()].kind]);
      }
    }
    Step after = anyStep(core);
    after.gm = steps[oddStep].gm + below(turns) * steps[oddStep].gmStep;
    if (below(2) == 0) order(core, kPipes[steps.front().kind], kPipes[after.kind]);
    addStep(core, firstPc + 9, after, 0);
    add(core, 3, Pipe::S, Barrier{Pipe::ALL});
  }

  std::mt19937 random_;
  bool wanders_;
  SyntheticRun run_;
};

TEST(Loops, TheShortCutsFindWhatTheLongWayFinds) {
  const char* wanted = std::getenv("NPUSAN_LOOPS");
  const u32 programs = wanted != nullptr ? std::stoul(wanted) : 200;
  u32 clean = 0;
  for (u32 seed = 0; seed < programs; ++seed) {
    const auto findings = RandomLoops(seed, false).findings();
    EXPECT_EQ(findings, RandomLoops(seed, true).findings()) << "seed " << seed;
    clean += findings.first.empty() ? 1 : 0;
  }
  EXPECT_GT(clean, programs / 100);
  EXPECT_LT(clean, programs / 2);
}

TEST(Loops, OnlyOffsetsInGmMayDifferAndOnlyEvenly) {
  const auto turnOf = [](const auto& dstAt, const auto& srcAt) {
    std::string bytes;
    for (u64 turn = 0; turn < 1000; ++turn) {
      u8 record[kMaxRecordBytes];
      const BurstCopy copy{{Space::UB, dstAt(turn)}, {Space::GM, SyntheticRun::kGm + srcAt(turn)}, 1, 2};
      bytes.append(reinterpret_cast<const char*>(record), encodeRecord(record, {1, 1}, copy));
    }
    const std::unique_ptr<SteadyLoop> loop = SteadyLoop::find(bytes);
    return loop ? loop->turnRecords() : 0;
  };
  const auto even = [](u64 turn) { return 256 + 8 * turn; };
  const auto pingPong = [](u64 turn) { return 256 + turn % 2 * 64; };
  EXPECT_EQ(turnOf([](u64 /*turn*/) { return u64{0}; }, even), 1U);
  EXPECT_EQ(turnOf(pingPong, even), 2U);
  EXPECT_EQ(turnOf(even, even), 0U);
  EXPECT_EQ(turnOf(pingPong, [](u64 turn) { return turn * turn; }), 0U);
}

}  // namespace
}  // namespace npusan::test
