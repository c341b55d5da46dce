// A launch gives the same bytes and the same records on any number of host threads.
#include <gtest/gtest.h>

#include <random>

#include "emulator/launch/launch.h"
#include "recorder/dump/wire.h"

namespace npusan::model {
namespace {

constexpr u64 kWords = 4096;

// What a kernel has: its core, its block, and an array in GM.
struct Block {
  u64 load(u64 index) const { return running.core.load<u64>({Space::GM, array + 8 * index}); }
  void store(u64 index, u64 value) const { running.core.store({Space::GM, array + 8 * index}, value); }
  void signal(CrossCoreMode mode) const {
    running.issue(Pipe::S, CrossCoreSignal{.pipe = Pipe::S, .mode = mode, .id = 1});
  }
  void wait() const { running.issue(Pipe::S, CrossCoreWait{.pipe = Pipe::S, .id = 1}); }

  RunningCore& running;
  u64 array;
  u64 index;
  CoreKind kind;
};

struct Result {
  Outcome outcome;
  std::vector<u64> words;
  std::string records;
  u32 coresRunInTurn = 0;
};

Result launch(u32 threads, LaunchShape shape, const std::function<void(const Block&)>& kernel) {
  Machine machine;
  machine.hostCores.forcedThreads = threads;
  const u64 array = *machine.gm.allocate(8 * kWords);
  const Soc soc = defaultSoc(Chip::Ascend910B);
  Result result{};
  const auto entry = [&](CoreKind kind) {
    RunningCore& running = currentCore();
    if (running.core.journal == nullptr) ++result.coresRunInTurn;
    const Registers& registers = running.core.state.registers;
    // This stands for a record function, with a number that depends on where the block runs.
    RingHeader& ring = current.rings->memInfo()->area(current.seat)->ring;
    ring.written = encodeRecord(ring.data(), {registers[Register::CoreId], 0}, SetFlag{});
    kernel({running, array, registers[Register::BlockIndex], kind});
  };
  RingSet rings(kMinRingBytes, OnFull::Wait,
                [&](const CoreRecords& records) { appendField(result.records, records); });
  CorePool cores;
  result.outcome = Launch({1, &soc, shape, entry}, machine, cores, &rings).step(false);
  const auto* words = reinterpret_cast<const u64*>(machine.gm.near(array).bytes);
  result.words.assign(words, words + kWords);
  return result;
}

// Gives the number of cores that could not run ahead.
u32 expectSameOnThreads(LaunchShape shape, const std::function<void(const Block&)>& kernel) {
  const Result alone = launch(1, shape, kernel);
  const Result together = launch(3, shape, kernel);
  EXPECT_EQ(together.outcome, alone.outcome);
  EXPECT_EQ(together.words, alone.words);
  EXPECT_EQ(together.records, alone.records);
  return together.coresRunInTurn;
}

TEST(RunAhead, BlocksThatKeepToThemselvesAllRunAhead) {
  const auto kernel = [](const Block& block) {
    const u64 stale = block.running.core.load<u64>({Space::UB, 8 * block.index});
    block.running.core.store({Space::UB, 8 * (block.index + 1)}, u64{99});
    block.store(1 + block.index, block.load(0) + block.index + stale);
    block.store(1 + block.index, block.load(1 + block.index) * 3);
  };
  EXPECT_EQ(expectSameOnThreads({200, 0, 1}, kernel), 1U);
  EXPECT_EQ(launch(3, {200, 0, 1}, kernel).words[200], 3 * 199U) << "a block finds its buffers zeroed";
}

TEST(RunAhead, TheCoresOfABlockMayTalk) {
  const auto kernel = [](const Block& block) {
    for (u64 turn = 0; turn < 3; ++turn) {
      if (block.kind == CoreKind::Vector) block.wait();
      block.store(block.index, block.load(block.index) * 7 + indexOf(block.kind) + 1);
      block.signal(CrossCoreMode::CubeAndVectors);
      if (block.kind == CoreKind::Cube) block.wait();
    }
  };
  EXPECT_EQ(expectSameOnThreads({30, 1, 2}, kernel), 3U);
}

TEST(RunAhead, BlocksThatMeetAreUndone) {
  for (u32 seed = 0; seed < 60; ++seed) {
    const auto kernel = [seed](const Block& block) {
      std::mt19937 random(seed * 1000 + block.index);
      const auto place = [&] {
        return random() % 40 == 0 ? random() % (1U << seed % 12) : 2048 + 20 * block.index + random() % 20;
      };
      for (int i = 0; i < 10; ++i) {
        const u64 value = block.load(place());
        block.store(place(), value * 31 + block.index + 1);
      }
    };
    expectSameOnThreads({100, 0, 1}, kernel);
  }
}

TEST(RunAhead, ABlockThatNeedsItsTurnGetsIt) {
  const std::function<void(const Block&)> needs[] = {
      [](const Block& block) { block.wait(); },
      [](const Block& block) { block.signal(CrossCoreMode::AllOfKind); },
      [](const Block& block) { block.running.issue(Pipe::S, Trap{}); },
      [](const Block&) { insistOnTurn(); },
      [](const Block& block) {
        while (block.load(31) == 0) block.running.poll(true);
      },
      [](const Block& block) {
        const i32 one = 1;
        block.running.core.write({Space::GM, block.array + 800}, &one, sizeof one,
                                 {AtomicType::S32, AtomicOp::Add});
      }};
  for (const auto& need : needs) {
    const auto kernel = [&](const Block& block) {
      block.store(block.index, block.load(block.index) + 1);
      if (block.index == 11) need(block);
    };
    const u32 inTurn = expectSameOnThreads({40, 0, 1}, kernel);
    EXPECT_GT(inTurn, 1U);
    EXPECT_LT(inTurn, 40U);
  }
}

}  // namespace
}  // namespace npusan::model
