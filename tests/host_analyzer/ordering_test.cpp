// The analyzer against the brute-force explorer, on random programs, and against all pairs of
// bytes, on long loops.
#include <gtest/gtest.h>

#include <random>

#include "tests/host_analyzer/oracle_comparison.h"
#include "tests/host_analyzer/synthetic_run.h"
#include "tests/oracle/explorer.h"

namespace npusan::test {
namespace {

class Dice {
 public:
  explicit Dice(u64 seed) : random_(seed) {}
  u32 below(size_t limit) { return random_() % limit; }
  bool oneIn(u32 times) { return below(times) == 0; }

 private:
  std::mt19937_64 random_;
};

class ProgramGenerator {
 public:
  explicit ProgramGenerator(u64 seed) : dice_(seed) {
    constexpr LaunchShape kShapes[] = {{1, 0, 1}, {1, 0, 1}, {1, 1, 0}, {2, 0, 1},
                                       {1, 0, 2}, {1, 1, 1}, {1, 1, 2}};
    program_.shape = kShapes[dice_.below(std::size(kShapes))];
    program_.cores.resize(program_.shape.cores());
  }

  oracle::Program generate(bool withMutexes) {
    const u32 cores = program_.shape.cores();
    for (u32 left = 2 + dice_.below(3); left > 0; --left) addAccess(dice_.below(cores));
    for (u32 left = withMutexes ? 2 + dice_.below(cores == 1 ? 5 : 3) : 0; left > 0; --left)
      addSection(dice_.below(dice_.oneIn(3) ? cores : 1));
    for (u32 left = dice_.below(cores == 1 && !withMutexes ? 7 : 4); left > 0; --left)
      addLocalSync(dice_.below(cores));
    for (u32 left = cores == 1 ? 0 : 1 + dice_.below(2); left > 0; --left) addRound();
    return program_;
  }

 private:
  std::vector<oracle::Instruction>& code(u32 core) { return program_.cores[core]; }

  size_t insert(u32 core, size_t earliest, const Record& record) {
    const size_t place = earliest + dice_.below(code(core).size() - earliest + 1);
    code(core).insert(code(core).begin() + static_cast<i64>(place), {Pipe::S, record});
    return place;
  }

  Pipe anyPipe(u32 core) {
    using enum Pipe;
    constexpr Pipe kPipes[2][4] = {{S, V, MTE2, MTE3}, {MTE1, M, MTE2, FIX}};
    return kPipes[indexOf(program_.shape.kindOf(core))][dice_.below(4)];
  }

  // Mostly a pipe that has work, since other synchronisation decides nothing.
  Pipe busyPipe(u32 core) {
    std::vector<Pipe> busy;
    for (const auto& [pipe, record] : code(core)) {
      if (std::holds_alternative<ScalarAccess>(record)) busy.push_back(pipe);
    }
    return busy.empty() || dice_.oneIn(5) ? anyPipe(core) : busy[dice_.below(busy.size())];
  }

  void addAccess(u32 core) {
    const Space local = program_.shape.kindOf(core) == CoreKind::Cube ? Space::L1 : Space::UB;
    const Address base = program_.shape.cores() > 1 && !dice_.oneIn(5) ? Address{Space::GM, SyntheticRun::kGm}
                                                                       : Address{local, 0};
    const ScalarOp op = dice_.oneIn(2) ? ScalarOp::LoadDevice : ScalarOp::StoreDevice;
    code(core).push_back(
        {anyPipe(core), ScalarAccess{op, base + u64{2} * dice_.below(3), u64{2} << dice_.below(2)}});
  }

  void addLocalSync(u32 core) {
    const Pipe from = busyPipe(core);
    const Pipe to = busyPipe(core);
    if (from == to) {
      insert(core, 0, Barrier{from == Pipe::S || dice_.oneIn(4) ? Pipe::ALL : from});
      return;
    }
    const auto id = static_cast<u8>(dice_.below(2));
    const size_t set = dice_.oneIn(30) ? 0 : insert(core, 0, SetFlag{from, to, id}) + 1;
    if (!dice_.oneIn(30)) insert(core, dice_.oneIn(6) ? 0 : set, WaitFlag{from, to, id});
  }

  // A lock and its unlock, often around an access. Those of one mutex never nest.
  void addSection(u32 core) {
    std::vector<oracle::Instruction>& all = code(core);
    const auto id = static_cast<u8>(dice_.oneIn(4) ? 1 : 0);
    const auto lockAt = [&](size_t place) {
      const auto* lock = std::get_if<BufferLock>(&all[place].record);
      return lock != nullptr && lock->id == id ? lock : nullptr;
    };
    std::vector<size_t> free = {0};
    for (size_t place = 0, depth = 0; place < all.size(); ++place) {
      if (const BufferLock* lock = lockAt(place)) depth = lock->release ? 0 : 1;
      if (depth == 0) free.push_back(place + 1);
    }
    const size_t begin = free[dice_.below(free.size())];
    size_t end = begin;
    while (end < all.size() && lockAt(end) == nullptr && !dice_.oneIn(end == begin ? 6 : 2)) ++end;
    const bool guards =
        end > begin && std::holds_alternative<ScalarAccess>(all[begin].record) && !dice_.oneIn(5);
    const Pipe pipe = guards ? all[begin].pipe : busyPipe(core);
    const bool nonBlocking = dice_.oneIn(3);
    all.insert(all.begin() + static_cast<i64>(end), {Pipe::S, BufferLock{true, pipe, id, nonBlocking}});
    all.insert(all.begin() + static_cast<i64>(begin), {Pipe::S, BufferLock{false, pipe, id, nonBlocking}});
  }

  // Each mode has an id of its own, and a core signals it on one pipe: see docs/ordering.md.
  void addRound() {
    const LaunchShape& shape = program_.shape;
    const CrossCoreMode mode = shape.cubesPerBlock > 0 && !dice_.oneIn(4) ? CrossCoreMode::CubeAndVectors
                               : dice_.oneIn(2)                           ? CrossCoreMode::VectorPair
                                                                          : CrossCoreMode::AllOfKind;
    const CoreKind sending =
        mode == CrossCoreMode::CubeAndVectors && dice_.oneIn(2) ? CoreKind::Cube : CoreKind::Vector;
    const auto id = static_cast<u8>(mode);
    for (u32 core = 0; core < shape.cores(); ++core) {
      const bool sends = shape.kindOf(core) == sending;
      size_t earliest = 0;
      if (sends && !dice_.oneIn(30)) {
        const Pipe busy = busyPipe(core);
        const Pipe pipe =
            signalPipes_.try_emplace({core, id}, busy == Pipe::S ? Pipe::MTE3 : busy).first->second;
        earliest = insert(core, 0, CrossCoreSignal{pipe, mode, id}) + 1;
      }
      if (sends != (mode == CrossCoreMode::CubeAndVectors))
        insert(core, dice_.oneIn(12) ? 0 : earliest, CrossCoreWait{Pipe::S, false, id});
    }
  }

  Dice dice_;
  oracle::Program program_;
  std::map<std::pair<u32, u8>, Pipe> signalPipes_;
};

// The rings are drained in a random order, and accesses share a site, as they do in loops.
std::pair<bool, bool> analyse(const oracle::Program& program, Dice dice) {
  SyntheticRun run(program.shape);
  std::vector<size_t> next(program.cores.size());
  size_t left = 0;
  for (const auto& code : program.cores) left += code.size();
  while (left > 0) {
    const u32 core = dice.below(program.cores.size());
    if (next[core] == program.cores[core].size()) continue;
    --left;
    const oracle::Instruction& instruction = program.cores[core][next[core]++];
    run.add(core, 1 + instruction.record.index(), instruction.pipe, instruction.record);
    if (dice.oneIn(2)) run.drain(core);
  }
  const Verdict& verdict = run.finish();
  EXPECT_TRUE(verdict.complete());
  return {has(verdict, Kind::Race), has(verdict, Kind::Deadlock)};
}

void compareWithEverySchedule(u64 programs, bool withMutexes) {
  compareWithOracle(
      programs, [withMutexes](u64 seed) { return ProgramGenerator(seed).generate(withMutexes); },
      [](const oracle::Program& program, u64 seed) { return analyse(program, Dice(seed)); });
}

TEST(Ordering, AgreesWithEverySchedule) { compareWithEverySchedule(5000, false); }
TEST(Ordering, MutexesAgreeWithEverySchedule) { compareWithEverySchedule(1000, true); }

// A plain twin of the access history. Only PIPE_ALL orders anything, and only its own core.
class EveryByte {
 public:
  void access(u32 core, Address start, u32 bursts, u32 length, u32 gap, bool write) {
    for (u64 burst = 0; burst < bursts; ++burst) {
      for (u64 byte = 0; byte < u64{length} * kBlockBytes; byte += kBlockBytes) {
        auto& uses = uses_[{start.space == Space::GM ? ~0U : core,
                            start.offset + burst * (length + gap) * kBlockBytes + byte}];
        for (const Use& use : uses)
          races |= (write || use.write) && (use.core != core || use.phase == phases_[core]);
        uses.push_back({core, phases_[core], write});
      }
    }
  }
  void drain(u32 core) { ++phases_[core]; }

  bool races = false;

 private:
  struct Use {
    u32 core;
    u32 phase;
    bool write;
  };
  std::map<std::pair<u32, u64>, std::vector<Use>> uses_;
  std::map<u32, u32> phases_;
};

// Loops of strided copies fill the index and fold into series. The run stops at the first race,
// which must be found however much came before it, and nothing may be reported without one.
TEST(Ordering, LoopsOfStridedCopiesAgreeWithEveryByte) {
  u32 racy = 0;
  constexpr u32 kRuns = 600;
  for (u32 seed = 0; seed < kRuns; ++seed) {
    Dice dice(seed);
    SyntheticRun run({2, 0, 1});
    EveryByte twin;
    for (u32 loop = 0; loop < 40 && !twin.races; ++loop) {
      const u32 core = dice.below(2);
      const bool store = dice.oneIn(4);
      const u16 bursts = 1 + dice.below(4);
      const u16 length = 1 + dice.below(2);
      const u16 gap = dice.below(9);
      const u64 gmStep = u64{kBlockBytes} * (dice.oneIn(2) ? length : bursts * (length + gap));
      const u64 ubStep = dice.oneIn(3) ? 0 : u64{kBlockBytes} * bursts * length;
      const bool mayCollide = ubStep == 0 || (gmStep == u64{kBlockBytes} * length && bursts > 1);
      const u32 barrierEvery = mayCollide && !dice.oneIn(60) ? 1 : 1 + dice.below(8);
      const Address gm{Space::GM, SyntheticRun::kGm + u64{kBlockBytes} * dice.below(30'000)};
      const Address ub{Space::UB, u64{kBlockBytes} * dice.below(300)};
      const u64 site = 1 + dice.below(5);
      for (u32 turn = 0, turns = 1 + dice.below(12); turn < turns && !twin.races; ++turn) {
        const Address inGm = gm + turn * gmStep;
        const Address inUb = ub + turn * ubStep;
        run.add(core, site, store ? Pipe::MTE3 : Pipe::MTE2,
                store ? BurstCopy{inGm, inUb, bursts, length, 0, gap}
                      : BurstCopy{inUb, inGm, bursts, length, gap, 0});
        twin.access(core, inGm, bursts, length, gap, store);
        twin.access(core, inUb, bursts, length, 0, !store);
        if (turn + 1 == turns ? dice.oneIn(10) : turn % barrierEvery != 0) continue;
        run.add(core, 9, Pipe::S, Barrier{Pipe::ALL});
        twin.drain(core);
      }
      run.drain(core);
    }
    ASSERT_EQ(has(run.finish(), Kind::Race), twin.races) << "seed " << seed;
    racy += twin.races ? 1 : 0;
  }
  EXPECT_GT(racy, kRuns / 10);
  EXPECT_LT(racy, kRuns - kRuns / 10);
}

}  // namespace
}  // namespace npusan::test
