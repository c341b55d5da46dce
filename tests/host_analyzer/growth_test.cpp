// What keeps the analyzer's cost in proportion to its input, each against a plain twin.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "host_analyzer/checkers/tasks/task_order.h"
#include "host_analyzer/shadow/archive.h"
#include "tests/host_analyzer/synthetic_run.h"

namespace npusan::test {
namespace {

struct Piece {
  i64 begin;
  Region bytes;
  u64 serial;

  i64 end() const { return bytes.span().end; }
  Region region() const { return bytes; }
  u64 rank() const { return serial; }
};

TEST(Shelves, ASweepVisitsEachItemThatOverlapsOnce) {
  std::mt19937 random(1);
  const auto below = [&random](i64 limit) { return static_cast<i64>(random() % limit); };
  const auto anyRegion = [&] {
    const i64 pitch = below(8) == 0 ? 300 + below(60) : std::array<i64, 3>{256, 512, 1000}[below(3)];
    return Region(below(40'000), 1 + below(below(8) == 0 ? 600 : 24),
                  {{1 + below(2) * below(9), pitch}, {1 + below(8) / 7, below(2) == 0 ? 30 : 16 * pitch}});
  };
  Shelves<Piece> shelves;
  std::map<u64, Region> twin;
  for (u64 serial = 0; serial < 2000; ++serial) {
    const Region added = anyRegion();
    shelves.insert({added.span().begin, added, serial});
    twin.emplace(serial, added);
    if (serial % 4 != 0) continue;
    const Region swept = anyRegion();
    std::multiset<u64> expected;
    for (const auto& [number, region] : twin) {
      if (region.overlap(swept)) expected.insert(number);
    }
    std::multiset<u64> seen;
    shelves.sweep(swept, kWholeCrowd, [&](const Piece& piece) {
      if (piece.bytes.overlap(swept)) seen.insert(piece.serial);
      return piece.serial % 3 == 0 && twin.erase(piece.serial) == 1;
    });
    ASSERT_EQ(seen, expected);
  }
}

TEST(Shelves, ATileMeetsOnlyItsNeighbours) {
  constexpr i64 kTiles = 64;
  constexpr i64 kPitch = kTiles * 64;
  const auto tileAt = [](i64 index) {
    return Region(index / kTiles * 16 * kPitch + index % kTiles * 64, 64, {{16, kPitch}});
  };
  Shelves<Piece> shelves;
  for (i64 index = 0; index < 8 * kTiles; ++index)
    shelves.insert({tileAt(index).span().begin, tileAt(index), 0});
  u32 visited = 0;
  shelves.sweep(tileAt(4 * kTiles + 9), kWholeCrowd,
                [&visited](const Piece& /*piece*/) { return ++visited == 0; });
  EXPECT_EQ(visited, 1U);
}

// Each core's latest access to each row has to stay, and few others.
TEST(Archive, ScatteredAccessesTakeRoomByTheRowsThatTheyTouch) {
  constexpr i64 kRows = 500;
  std::mt19937 random(1);
  History history({0, 2 * kRows * 256});
  std::map<std::pair<u32, i64>, Epoch> latest;
  for (Epoch epoch = 1; epoch < 50'000; ++epoch) {
    const u32 core = epoch / 20'000;
    const auto row = static_cast<i64>(random() % kRows * 512);
    history.add({core, epoch, 1}, {{.mode = Mode::Read}, {}}, Region(row, 64));
    latest[{core, row}] = epoch;
  }
  size_t kept = 0;
  history.reads.forEach([&kept](const Series& /*series*/) { ++kept; });
  EXPECT_LT(kept, 3 * latest.size());
  std::map<std::pair<u32, i64>, Epoch> found;
  for (i64 row = 0; row < kRows * 512; row += 512) {
    history.reads.sweep(Region(row + 64, 64), [](const Series& series) { return series.count == 1; });
    history.reads.sweep(Region(row + 63, 1), [&](const Series& series) {
      for (u32 member = 0; member < series.count; ++member) {
        Epoch& epoch = found[{series.actor.core, series.member(member).span().begin}];
        epoch = std::max(epoch, series.epochOf(member));
      }
      return false;
    });
  }
  EXPECT_EQ(found, latest);
}

TEST(Crowds, BlocksThatRaceOnOneWordAreEachHeldAgainstAFew) {
  constexpr u32 kBlocks = 2000;
  SyntheticRun run({kBlocks, 0, 1});
  for (u32 core = 0; core < kBlocks; ++core)
    run.add(core, 1, Pipe::S, ScalarAccess{ScalarOp::Store, {Space::GM, SyntheticRun::kGm}, 4});
  const Verdict& verdict = run.finish();
  ASSERT_EQ(verdict.findings.size(), 1U);
  EXPECT_EQ(verdict.findings.front().kind, Kind::Race);
  EXPECT_GE(verdict.findings.front().count, kBlocks - 1);
  EXPECT_LT(verdict.findings.front().count, 32 * kBlocks);
}

// Threads come and go, and now and then an old one comes back.
TEST(TaskOrder, LanesThatAreHandedOnOrderTasksAsTheirOwnWould) {
  std::mt19937 random(1);
  Stacks stacks;
  Verdict verdict(stacks);
  Job job(verdict);
  TaskOrder order(job);
  std::vector<TaskId> tasks;
  std::vector<std::set<size_t>> known(2);  // by thread, from 1
  const auto follow = [&](u32 thread, u32 other) {
    order.apply(OrderEdge{OrderOp::AwaitThread, thread, 0, other});
    known[thread].insert(known[other].begin(), known[other].end());
  };
  for (u32 turn = 0; turn < 400; ++turn) {
    const bool starts = known.size() == 2 || random() % 4 != 0;
    const auto thread = static_cast<u32>(starts ? known.size() : 2 + random() % (known.size() - 2));
    if (starts) known.emplace_back();
    if (starts || random() % 2 == 0) follow(thread, 1);
    order.apply(HostCall{"call", thread});
    const std::shared_ptr<TaskRun> task = order.start(0, "call", kNoStack);
    for (size_t earlier = 0; earlier < tasks.size(); ++earlier)
      ASSERT_EQ(order.knownTo(*task).knows(tasks[earlier]), known[thread].contains(earlier));
    EXPECT_LT(order.knownTo(*task).lanes(), 100U);
    known[thread].insert(tasks.size());
    tasks.push_back(task->id);
    if (random() % 16 != 0) follow(1, thread);
  }
}

}  // namespace
}  // namespace npusan::test
