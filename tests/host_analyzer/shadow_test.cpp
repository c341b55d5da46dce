// Each symbolic structure against a plain set of bytes.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "host_analyzer/shadow/definedness.h"

namespace npusan {
namespace {

using Bytes = std::set<i64>;

struct Sample {
  Region region;
  Bytes bytes;
};

// Pitches may be zero, negative, shared, or smaller than the run.
Sample randomRegion(std::mt19937& random) {
  const auto between = [&random](i64 low, i64 high) {
    return low + static_cast<i64>(random() % (high - low + 1));
  };
  const i64 begin = between(-40, 200);
  const i64 length = between(0, 6);
  Bytes bytes;
  for (i64 i = 0; i < length; ++i) bytes.insert(begin + i);
  std::vector<Dim> dims(between(0, 3));
  for (Dim& dim : dims) {
    dim = {between(0, 20) == 0 ? 0 : between(1, 5),
           between(0, 1) == 0 ? 16 * between(0, 4) : between(-30, 60)};
    Bytes copies;
    for (i64 i = 0; i < dim.count; ++i) {
      for (const i64 byte : bytes) copies.insert(byte + i * dim.pitch);
    }
    bytes = copies;
  }
  return {Region(begin, length, dims), bytes};
}

void addBytes(const Region& region, Bytes& bytes) {
  region.forEachRun([&bytes](Range run) {
    for (i64 byte = run.begin; byte < run.end; ++byte) bytes.insert(byte);
  });
}

TEST(Region, HoldsClipsAndMeetsExactlyItsBytes) {
  std::mt19937 random(1);
  for (int i = 0; i < 30'000; ++i) {
    const auto [a, inA] = randomRegion(random);
    const auto [b, inB] = randomRegion(random);
    Bytes listed;
    addBytes(a, listed);
    ASSERT_EQ(listed, inA);
    if (!inA.empty()) ASSERT_EQ(a.span(), (Range{*inA.begin(), *inA.rbegin() + 1}));

    Bytes clipped;
    a.clip(b.span(), [&clipped](const Region& part) { addBytes(part, clipped); });
    ASSERT_EQ(clipped, Bytes(inA.lower_bound(b.span().begin), inA.lower_bound(b.span().end)));

    const std::optional<Range> shared = a.overlap(b);
    ASSERT_EQ(shared.has_value(), std::ranges::any_of(inA, [&inB](i64 byte) { return inB.contains(byte); }));
    const Range run = shared.value_or(Range{});
    for (i64 byte = run.begin; byte < run.end; ++byte) ASSERT_TRUE(inA.contains(byte) && inB.contains(byte));
    if (a.covers(b)) ASSERT_TRUE(std::ranges::includes(inA, inB));
  }
}

// Walking the runs of these would not end.
TEST(Region, HugeCountsAreHandledSymbolically) {
  constexpr i64 kMillion = i64{1} << 20U;
  const Region even(0, 32, {{kMillion, 64}, {kMillion, 128 * kMillion}});
  EXPECT_EQ(even.runCount(), kMillion * kMillion);
  EXPECT_FALSE(even.overlap(even.shifted(32)));
  EXPECT_EQ(even.overlap(even.shifted(31)), (Range{31, 32}));
  int parts = 0;
  even.clip({16, even.span().end - 16}, [&parts](const Region& /*part*/) { ++parts; });
  EXPECT_EQ(parts, 5);
}

TEST(Region, ASpanThatWouldOverflowEndsFarAway) {
  const Region wild(64, 4, {{i64{1} << 40U, i64{1} << 42U}, {3, std::numeric_limits<i64>::min()}});
  EXPECT_EQ(wild.span(), (Range{64, 64 + Region::kFar}));
}

TEST(Definedness, FollowsEveryByteAndItsOrigin) {
  constexpr OriginId kDefined = 99;
  constexpr i64 kBase = 512;
  constexpr i64 kSize = 40'001;
  std::mt19937 random(2);
  const auto anyRange = [&] {
    const auto begin = static_cast<i64>(random() % 4 == 0 ? 0 : random() % kSize);
    const auto size = static_cast<i64>(1 + random() % (random() % 3 == 0 ? 2 * kSize : 130));
    return Range{kBase + begin, kBase + std::min(kSize, begin + size)};
  };
  Definedness shadow({kBase, kBase + kSize}, false);
  std::vector<OriginId> twin(kBase + kSize, kNeverWritten);
  for (int i = 0; i < 3000; ++i) {
    const Range changed = anyRange();
    const OriginId state = random() % 2 == 0 ? kDefined : random() % 3;
    state == kDefined ? shadow.define(Region(changed.begin, changed.size()))
                      : shadow.undefine(changed, state);
    std::fill(twin.begin() + changed.begin, twin.begin() + changed.end, state);

    const Range asked = anyRange();
    const std::vector<OriginId> expected(twin.begin() + asked.begin, twin.begin() + asked.end);
    std::vector<OriginId> seen(asked.size(), kDefined);
    shadow.forEachUndefined(asked, [&](Range bytes, OriginId origin) {
      std::fill_n(&seen[bytes.begin - asked.begin], bytes.size(), origin);
    });
    ASSERT_EQ(seen, expected);
    const i64 defined = std::ranges::count(expected, kDefined);
    ASSERT_EQ(shadow.allDefined(Region(asked.begin, asked.size())), defined == asked.size());
    ASSERT_EQ(shadow.anyDefined(Region(asked.begin, asked.size())), defined > 0);
  }
}

// Whole blocks have bitmaps of their own, and evenly spaced runs are set a word at a time.
TEST(Definedness, FollowsBlocksAndStridedRegions) {
  constexpr i64 kSize = 70'003;
  for (u32 seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&random](i64 limit) { return static_cast<i64>(random() % limit); };
    const auto anyRegion = [&] {
      const i64 unit = below(12) == 0 ? 1 : 32;
      for (;;) {
        const i64 pitch = unit * (below(2) == 0 ? i64{1} << below(11) : 1 + below(70));
        const Region region(unit * below(kSize / unit), unit * (1 + below(pitch / unit)),
                            {{1 + below(2 * kSize / pitch), pitch}, {1 + below(2), unit * below(900)}});
        if (region.span().end <= kSize) return region;
      }
    };
    Definedness shadow({0, kSize}, seed % 2 == 0);
    std::string twin(kSize, seed % 2 == 0 ? 'd' : 'u');
    for (int i = 0; i < 12; ++i) {
      const Region changed = anyRegion();
      const bool defines = below(3) != 0;
      defines ? shadow.define(changed) : shadow.undefine(changed.span(), below(2));
      (defines ? changed : Region(changed.span().begin, changed.span().size())).forEachRun([&](Range run) {
        std::fill_n(&twin[run.begin], run.size(), defines ? 'd' : 'u');
      });
      std::string seen(kSize, 'd');
      shadow.forEachUndefined({0, kSize}, [&](Range bytes, OriginId /*origin*/) {
        std::fill_n(&seen[bytes.begin], bytes.size(), 'u');
      });
      ASSERT_TRUE(seen == twin) << "seed " << seed;
      const Region asked = below(2) == 0 ? changed : anyRegion();
      std::string states;
      asked.forEachRun([&](Range run) { states.append(twin, run.begin, run.size()); });
      ASSERT_EQ(shadow.allDefined(asked), states.find('u') == states.npos);
      ASSERT_EQ(shadow.anyDefined(asked), states.find('d') != states.npos);
    }
  }
}

}  // namespace
}  // namespace npusan
