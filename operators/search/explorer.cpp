#include "operators/search/explorer.h"

#include <llvm/Support/xxhash.h>

#include <bit>
#include <numeric>

namespace npusan::op {
namespace {

constexpr i64 kBlockBytes = 32;
constexpr i64 kRepeatBytes = 256;
constexpr i64 kLongestList = 8;
constexpr size_t kWatchedWords = 96;

template <class... Numbers>
u64 featureOf(Numbers... numbers) {
  const u64 words[] = {static_cast<u64>(numbers)...};
  return llvm::xxh3_64bits({reinterpret_cast<const u8*>(words), sizeof words});
}

u64 pathOf(const Trial& trial) {
  u64 path = featureOf(trial.key(), trial.accepted());
  for (const u32 edge : trial.answer.edges) path += featureOf(edge);
  return path;
}

// Tile lengths, counts and tails are among them.
std::vector<u32> tilingWords(const Trial& trial) {
  const std::string& data = trial.answer.tiled.data;
  std::vector<u32> words(std::min(data.size() / sizeof(u32), kWatchedWords));
  std::copy_n(data.data(), words.size() * sizeof(u32), reinterpret_cast<char*>(words.data()));
  return words;
}

u32 magnitudeOf(u64 number) { return number <= 2 ? number : number < 256 ? 3 : number < 65536 ? 4 : 5; }

std::vector<u32> sizesIn(const Sketch& sketch) {
  std::vector<u32> sizes;
  for (u32 used = sketch.usedSizes(); used != 0; used &= used - 1) sizes.push_back(std::countr_zero(used));
  return sizes;
}

}  // namespace

// A block, a repeat, the cores, and where fields of 8, 12 and 16 bits overflow when they count elements,
// blocks or repeats.
std::array<i64, 12> Explorer::landmarks(const Trial& trial) const {
  const i64 bits = tiler_.signature.typeOf(tiler_.signature.mainInput(), trial.sketch.row).bits;
  const i64 block = 8 * kBlockBytes / bits;
  const i64 repeat = 8 * kRepeatBytes / bits;
  return {1,    block, repeat,      cores_,       cores_ * block,   256,
          4096, 65536, 256 * block, 256 * repeat, 65536 * 8 / bits, 65536 * block};
}

bool Explorer::improves(u64 feature, u64 elements) {
  const auto [known, added] = smallest_.try_emplace(feature, elements);
  if (!added && elements >= known->second / 4) return false;
  known->second = elements;
  return true;
}

Novelty Explorer::noveltyOf(const Trial& trial) {
  const u64 elements = trial.concrete.elements();
  const u64 key = trial.key();
  Novelty novelty = Novelty::None;
  const auto note = [&](Novelty kind, auto... numbers) {
    if (improves(featureOf(kind, key, numbers...), elements)) novelty = std::min(novelty, kind);
  };
  note(Novelty::Key, trial.family, trial.sketch.row, trial.concrete.hasEmptyTensor());
  note(Novelty::Path, trial.family, pathOf(trial));
  const u32 blocks = trial.answer.tiled.blocks;
  note(Novelty::Edge, 'b', trial.family, blocks <= 2 ? blocks : blocks < cores_ ? 3 : 4);
  const std::array<i64, 12> marks = landmarks(trial);
  for (const u32 size : sizesIn(trial.sketch)) {
    const i64 value = trial.sketch.sizes[size];
    const i64 rest = value % marks[1];
    note(Novelty::Edge, 's', size, std::bit_width<u64>(value), rest <= 1 ? rest : 2, value % marks[2] == 0,
         marks[1]);
    if (llvm::any_of(marks, [value](i64 mark) { return std::abs(value - mark) <= 1; }))
      note(Novelty::Edge, 'v', size, value);
  }
  for (const auto& [place, word] : llvm::enumerate(tilingWords(trial)))
    note(Novelty::Edge, 'w', place, magnitudeOf(word), word % marks[1] == 0);
  return novelty;
}

Trial Explorer::attempt(const Sketch& sketch, u32 family, bool everything) {
  u64 identity = featureOf(family, sketch.row, llvm::xxh3_64bits(llvm::join(sketch.attributes, "\n")));
  for (const u32 size : sizesIn(sketch)) identity = featureOf(identity, sketch.sizes[size]);
  if (tried_.contains(identity)) return {};
  Trial trial = tiler_.tile(sketch);
  trial.family = family;
  if (!trial.accepted()) tried_.insert(identity);
  if (trial.failed()) take_(trial, Novelty::None);
  if (!trial.accepted() || trial.idle) return trial;
  const Novelty novelty = noveltyOf(trial);
  if (novelty <= Novelty::Path) parents_.push_back(trial);
  if (novelty == Novelty::None && !everything) return trial;
  tried_.insert(identity);
  take_(trial, novelty);
  return trial;
}

void Explorer::tilePlainCases() {
  for (const auto& [place, family] : llvm::enumerate(families_)) {
    if (!family.explored) continue;
    parents_.push_back(family.plain);
    parents_.back().family = place;
    for (const u32 row : family.rows) {
      Sketch sketch = family.plain.sketch;
      if (row != sketch.row) setRow(sketch, row, *family.statement, tiler_.signature);
      attempt(sketch, place, true);
    }
  }
}

i64 Explorer::edgeSize(const Trial& parent, u32 size) {
  const i64 now = parent.sketch.sizes[size];
  const i64 nudge = static_cast<i64>(random_.below(3)) - 1;
  const std::array<i64, 6> multiples = {1, 1, 1, 2, 3, cores_};
  const std::array<i64, 12> marks = landmarks(parent);
  const std::vector<u32> words = tilingWords(parent);
  const std::vector<Comparison>& comparisons = parent.answer.comparisons;
  const auto anyMagnitude = [this] {
    return static_cast<i64>(1 + random_.below(u64{2} << random_.below(23)));
  };
  switch (random_.below(8)) {
    case 0: return static_cast<i64>(random_.below(10));
    case 1: return anyMagnitude();
    case 2: return (anyMagnitude() / marks[2] + 1) * marks[1 + random_.below(2)];
    case 3:
    case 4:
      if (!words.empty()) return random_.among(words) * random_.among(multiples) + nudge;
      [[fallthrough]];
    case 5:
      // The size at which a number that grows with it would meet what it was compared with.
      if (!comparisons.empty() && now > 0) {
        auto [one, other] = random_.among(comparisons);
        if (other != 0 && other % now == 0) std::swap(one, other);
        if (one != 0 && one % now == 0) return static_cast<i64>(other / (one / now)) + nudge;
      }
      [[fallthrough]];
    default: return random_.among(marks) * random_.among(multiples) + nudge;
  }
}

// Faults gather where tiling changes its mind.
void Explorer::bisect(Trial low, Trial high, u32 size) {
  const SizeLimits& limits = families_[low.family].statement->limits[size];
  if (low.sketch.sizes[size] > high.sketch.sizes[size]) std::swap(low, high);
  for (Sketch middle = low.sketch;;) {
    middle.sizes[size] = limits.nearest(std::midpoint(low.sketch.sizes[size], high.sketch.sizes[size]));
    if (middle.sizes[size] == low.sketch.sizes[size] || middle.sizes[size] == high.sketch.sizes[size]) break;
    Trial trial = tiler_.tile(middle);
    trial.family = low.family;
    (trial.accepted() && trial.key() == low.key() ? low : high) = std::move(trial);
  }
  for (const Trial* side : {&low, &high}) attempt(side->sketch, side->family, true);
}

void Explorer::step(bool everything) {
  if (parents_.empty()) return;
  const Trial parent = random_.among(parents_);
  const Family& family = families_[parent.family];
  const std::vector<u32> sizes = sizesIn(parent.sketch);
  if (!family.allows(parent.sketch)) return;
  Sketch sketch = parent.sketch;
  if (random_.oneIn(6)) setRow(sketch, random_.among(family.rows), *family.statement, tiler_.signature);
  if (!sketch.attributes.empty() && random_.oneIn(4)) {
    const size_t place = random_.below(sketch.attributes.size());
    const Words& choices = family.attributeChoices[place];
    if (!choices.empty())
      sketch.attributes[place] =
          random_.oneIn(choices.size() + 1) ? family.plain.sketch.attributes[place] : random_.among(choices);
  }
  const bool onlySizes = sketch.row == parent.sketch.row && sketch.attributes == parent.sketch.attributes;
  std::set<u32> changed;
  const auto set = [&](u32 size, i64 value) {
    value = size == kListLength ? 1 + std::abs(value) % kLongestList : std::max<i64>(0, value);
    sketch.sizes[size] = family.statement->limits[size].nearest(value);
    changed.insert(size);
  };
  // A large size needs the others small.
  if (random_.oneIn(4)) {
    for (const u32 size : sizes) set(size, 1 + static_cast<i64>(random_.below(2)));
  }
  for (bool more = !sizes.empty(); more; more = random_.oneIn(3)) {
    const u32 size = random_.among(sizes);
    set(size, edgeSize(parent, size));
  }
  const Trial trial = attempt(sketch, parent.family, everything);
  if (onlySizes && changed.size() == 1 && trial.accepted() && trial.key() != parent.key() &&
      improves(featureOf('k', parent.family, *changed.begin(), std::min(trial.key(), parent.key()),
                         std::max(trial.key(), parent.key())),
               std::max(trial.concrete.elements(), parent.concrete.elements())))
    bisect(parent, trial, *changed.begin());
}

std::vector<Sketch> smallerSketches(const Sketch& sketch, const Statement& statement) {
  std::vector<Sketch> smaller;
  Sketch least = sketch;
  for (const u32 size : sizesIn(sketch)) {
    const i64 now = sketch.sizes[size];
    std::set<i64> values = {1, 2, 3};
    for (i64 step = 1; step < now; step *= 2) values.insert({now - step, step, step + 1, now % step + step});
    for (const i64 value : values) {
      const i64 allowed = statement.limits[size].nearest(value);
      if (allowed < now) smaller.emplace_back(sketch).sizes[size] = allowed;
    }
    least.sizes[size] = std::min(now, statement.limits[size].nearest(1));
  }
  smaller.push_back(least);
  return smaller;
}

}  // namespace npusan::op
