// The access history against a plain list of accesses, and the analyzer's short cuts against its long ways.
#include "host_analyzer/shadow/history.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "host_analyzer/footprint/families.h"
#include "host_analyzer/replay/instruction_cache.h"
#include "host_analyzer/replay/stored_offsets.h"
#include "host_analyzer/shadow/sorted_list.h"
#include "tests/host_analyzer/synthetic_run.h"

namespace npusan::test {
namespace {

constexpr Range kBuffer{0, 1 << 20};

TEST(SortedList, KeepsWhatAMultimapKeeps) {
  struct Item {
    i64 address;
    int serial;
    i64 key() const { return address; }
  };
  std::mt19937 random(1);
  SortedList<Item> list;
  std::multimap<i64, int> twin;
  for (int serial = 0; serial < 20'000; ++serial) {
    // Some keys fill several leaves, and new lowest ones keep coming.
    const auto anyKey = [&] {
      return static_cast<i64>(random() % (random() % 2 == 0 ? 3 : 900)) - serial / 2000;
    };
    const i64 key = anyKey();
    list.insert({key, serial});
    twin.emplace(key, serial);
    if (random() % 100 != 0) continue;
    const auto [first, last] = std::minmax({anyKey(), anyKey()});
    const auto erases = [every = 1 + random() % 30](int number) { return number % every == 0; };
    std::vector<std::pair<const i64, int>> seen;
    list.sweep(first, last, [&](const Item& item) {
      seen.emplace_back(item.address, item.serial);
      return erases(item.serial) ? Swept::Erase : Swept::Keep;
    });
    ASSERT_TRUE(std::equal(seen.begin(), seen.end(), twin.lower_bound(first), twin.upper_bound(last)));
    std::erase_if(twin, [&](const auto& item) {
      return item.first >= first && item.first <= last && erases(item.second);
    });
  }
  size_t left = 0;
  list.forEach([&left](const Item& /*item*/) { ++left; });
  EXPECT_EQ(left, twin.size());
}

// One access, and all that the history is to remember of it.
struct Write {
  u32 core;
  Epoch epoch;
  StackId stack;
  bool cached;
  i64 begin;
  i64 end;
  i64 runLength;
  CoreEpochs published;

  auto operator<=>(const Write&) const = default;
};

Write memberOf(const Series& series, u32 index) {
  const Region region = series.member(index);
  return {series.actor.core,   series.epochOf(index),
          series.actor.stack,  series.cached,
          region.span().begin, region.span().end,
          region.runLength(),  series.publication ? series.publication->knownTo(index).own : CoreEpochs{}};
}

void add(History& history, const Write& write, const Region& region, bool polled) {
  const Clock known{write.core, write.published};
  history.writes.add({write.core, write.epoch, write.stack},
                     {{.mode = Mode::Write, .cached = write.cached}, {}}, region, polled ? &known : nullptr);
}

// Cores take turns in loops that are mostly regular, while sweeps drop what they cover.
TEST(History, RemembersEveryAccessThatNoSweepHasCovered) {
  struct Loop {
    Region region;
    i64 step;
    StackId stack;
    Epoch epoch = 0;
  };
  for (u32 seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&random](i64 limit) { return static_cast<i64>(random() % limit); };
    const auto anyRegion = [&](i64 longest) {
      const i64 length = 1 + below(longest);
      return Region(below(20'000), length, {{below(4) == 0 ? 3 : 1, length + 8}});
    };
    const bool polled = seed % 2 == 0;
    History history(kBuffer);
    std::set<Write> twin;
    std::vector<Loop> loops(1 + seed);
    for (int turn = 0; turn < 2000; ++turn) {
      const u32 core = below(loops.size());
      Loop& loop = loops[core];
      if (loop.region.empty() || below(8) == 0)
        loop = {anyRegion(20), 1 + below(24), StackId(1 + below(3)), loop.epoch};
      loop.epoch += below(30) == 0 ? 3 : 2;
      loop.region.shift(loop.step);
      const CoreEpochs known =
          polled ? CoreEpochs{loop.epoch, below(30) == 0 ? 0 : 3 * loop.epoch} : CoreEpochs{};
      const Range span = loop.region.span();
      const Write write{
          core, loop.epoch, loop.stack, below(30) == 0, span.begin, span.end, loop.region.runLength(), known};
      add(history, write, loop.region, polled);
      twin.insert(write);
      if (below(10) != 0) continue;

      const Region swept = below(2) == 0 ? loop.region : anyRegion(200);
      const bool unfolds = below(2) == 0;
      if (unfolds) history.unfoldWrites(swept, false);
      const auto isNear = [&](const Write& old) {
        const bool strided = old.end - old.begin > old.runLength;
        return swept.overlap(Region(old.begin, old.runLength, {{strided ? 3 : 1, old.runLength + 8}}))
            .has_value();
      };
      std::multiset<Write> expected;
      std::ranges::copy_if(twin, std::inserter(expected, expected.end()), isNear);
      std::multiset<Write> seen;
      history.writes.sweep(swept, [&](Series& series) {
        const Series before = series.slice({0, series.count});
        const u32 left = series.dropCoveredBy(swept) ? 0 : series.count;
        for (u32 index = 0; index < before.count; ++index) {
          const Write member = memberOf(before, index);
          if (isNear(member)) seen.insert(member);
          EXPECT_FALSE(unfolds && before.count > 1 && before.member(index).overlap(swept));
          if (index + left >= before.count) continue;
          EXPECT_TRUE(swept.covers(before.member(index)));
          twin.erase(member);
        }
        return left == 0;
      });
      ASSERT_EQ(seen, expected) << "seed " << seed;
    }
    std::multiset<Write> remembered;
    history.writes.forEach([&](const Series& series) {
      for (u32 index = 0; index < series.count; ++index) remembered.insert(memberOf(series, index));
    });
    ASSERT_TRUE(std::ranges::equal(remembered, twin)) << "seed " << seed;
  }
}

// Loops of reads and of writes run towards each other in a small buffer.
TEST(History, AnAccessGoesUncomparedOnlyIfItsLinesAreItsOwn) {
  u32 clear = 0;
  for (u32 seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    History history(kBuffer);
    std::vector<std::pair<StackId, Range>> twin;
    for (StackId loop = 1; loop < 2 + seed; ++loop) {
      const Manner manner({.mode = random() % 2 == 0 ? Mode::Read : Mode::Write}, {});
      Region region(static_cast<i64>(random() % 20'000), 8);
      const auto step = static_cast<i64>(1 + random() % 16);
      for (Epoch epoch = 1, turns = random() % 60; epoch < turns; ++epoch, region.shift(step)) {
        const Range bytes = region.span();
        if (history.addIfClear({0, epoch, loop}, manner, region)) {
          const Range lines{bytes.begin / 64 * 64, (bytes.end + 63) / 64 * 64};
          for (const auto& [other, old] : twin) ASSERT_FALSE(old.meets(other == loop ? bytes : lines));
          ++clear;
        } else {
          history.stopWalking();
          history.add({0, epoch, loop}, manner, region);
        }
        twin.emplace_back(loop, bytes);
      }
    }
    size_t remembered = 0;
    for (const SeriesIndex* index : {&history.reads, &history.writes})
      index->forEach([&remembered](const Series& series) { remembered += series.count; });
    ASSERT_EQ(remembered, twin.size());
  }
  EXPECT_GT(clear, 5000U);
}

TEST(History, CoresThatTakeTurnsLeaveOneSeriesEachEvenIfTheProgramPolls) {
  constexpr u32 kCores = 72;
  for (const bool polled : {false, true}) {
    History history(kBuffer);
    for (u32 turn = 0; turn < 50; ++turn) {
      for (u32 core = 0; core < kCores; ++core)
        add(history, {.core = core, .epoch = 1 + 5 * turn, .stack = 1, .published = {5 * turn}},
            Region(core * 4096 + turn * 32, 32), polled);
    }
    std::vector<i64> sizes;
    history.forEachSeries([&](const Series& series) {
      const Region region = series.members(0, series.count);
      sizes.push_back(region.runCount() * region.runLength());
    });
    EXPECT_EQ(sizes, std::vector<i64>(kCores, 50 * 32));
  }
}

TEST(History, PolledBytesAreSortedAndMerged) {
  History history(kBuffer);
  for (const Range bytes : {Range{40, 44}, {0, 4}, {8, 12}, {40, 44}, {20, 24}, {4, 8}, {22, 30}})
    history.notePoll({}, bytes);
  EXPECT_EQ(std::vector<Range>(history.polls.begin(), history.polls.end()),
            (std::vector<Range>{{0, 12}, {20, 30}, {40, 44}}));
}

// Families with the same fields differ only in their tag, some footprints depend on the chip, and a
// copy may have been seen at other addresses.
TEST(InstructionCache, GivesWhatDescribingAfreshGives) {
  const auto summaryOf = [](const Footprint& footprint) {
    std::vector<i64> numbers{static_cast<i64>(footprint.violated.size())};
    for (const Access& access : footprint.accesses) {
      const Region& region = access.region;
      const Address start = footprint.operands[access.operand].start;
      numbers.insert(numbers.end(), {indexOf(start.space), static_cast<i64>(start.offset),
                                     region.span().begin, region.span().end, region.runCount()});
    }
    return numbers;
  };
  std::mt19937 random(1);
  std::vector<std::string> bodies(30);
  for (std::string& body : bodies) {
    body.resize(random() % 40);
    for (char& byte : body) byte = static_cast<char>(random() % 4 == 0 ? 0 : 1);
    // Room for a head and two addresses on the chip.
    body.insert(0, {1, 1, static_cast<char>(Space::L1), 0, static_cast<char>(Space::L1), 64});
  }
  InstructionCache cache;
  const std::vector<u32> values{0, 32, 64};
  u32 compared = 0;
  for (int i = 0; i < 20'000; ++i) {
    const std::string& body = bodies[random() % 4 == 0 ? random() % bodies.size() : i / 700];
    const RawRecord raw{static_cast<u8>(random() % 128), body};
    const auto chip = static_cast<Chip>(random() % kEnumSize<Chip>);
    const auto data = std::span(values).first(random() % 4 == 0 ? 3 : 0);
    if (!InstructionCache::touchesMemory(raw.tag)) continue;
    MemoryInstruction fresh{};
    try {
      raw.decode(fresh.head, fresh.record);
    } catch (const MalformedData&) {
      continue;
    }
    fresh.footprint.reset(chip, data);
    describeAny(fresh.record, fresh.footprint);
    std::string moved = body;
    for (const size_t offset : {3, 5})
      moved[offset] = static_cast<char>(moved[offset] ^ (kIsPlainCopy[raw.tag] ? random() % 2 * 35 : 0));
    cache.decode({raw.tag, moved}, random() % 2 == 0 ? chip : Chip::Ascend910B, {});
    const MemoryInstruction& cached = cache.decode(raw, chip, data);
    ASSERT_EQ(cached.record.index(), fresh.record.index());
    ASSERT_EQ(summaryOf(cached.footprint), summaryOf(fresh.footprint));
    compared += fresh.footprint.accesses.empty() ? 0 : 1;
  }
  EXPECT_GT(compared, 1000U);
}

// Looking for unused memory sends every scalar access the long way.
TEST(ScalarAccesses, TheShortWayFindsWhatTheLongWayFinds) {
  const auto findingsOf = [](u32 seed, bool longWay) {
    std::mt19937 random(seed);
    SyntheticRun run({2, 0, 1}, {.unusedMemory = longWay});
    for (int loop = 0; loop < 12; ++loop) {
      const u32 core = random() % 2;
      const auto op = static_cast<ScalarOp>(random() % kEnumSize<ScalarOp>);
      const u64 size = u64{1} << random() % 4;
      const u64 step = size * (random() % 3);
      const u64 gm = random() % 8 == 0 ? SyntheticRun::kGm + SyntheticRun::kGmBytes - 64 : SyntheticRun::kGm;
      Address address = random() % 4 == 0 ? Address{Space::UB, 0} : Address{Space::GM, gm};
      address.offset += random() % 100 * (random() % 8 == 0 ? 1 : 8);
      for (u32 turns = 1 + random() % 40; turns > 0; --turns, address.offset += step)
        run.add(core, 1 + indexOf(op), Pipe::S, ScalarAccess{op, address, size});
      if (random() % 3 == 0) run.add(core, 9, Pipe::S, CacheFlush{address, true});
      run.drain(core);
    }
    std::vector<std::pair<std::string, u64>> findings;
    for (const Finding& finding : run.finish().findings) {
      if (finding.kind != Kind::UnusedMemory) findings.emplace_back(finding.message, finding.count);
    }
    return findings;
  };
  size_t found = 0;
  for (u32 seed = 0; seed < 300; ++seed) {
    const auto findings = findingsOf(seed, false);
    ASSERT_EQ(findings, findingsOf(seed, true)) << "seed " << seed;
    found += findings.size();
  }
  EXPECT_GT(found, 1000U);
}

}  // namespace
}  // namespace npusan::test
