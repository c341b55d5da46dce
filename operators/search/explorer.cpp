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

std::vector<Trait> Explorer::traitsOf(const Trial& trial) const {
  const Signature& signature = tiler_.signature;
  const Sketch& sketch = trial.sketch;
  std::vector<Trait> traits;
  const auto note = [&](Novelty kind, auto... numbers) {
    traits.push_back({featureOf(kind, trial.key(), numbers...), kind});
  };
  // As the smallest of all, it would take the traits of cases that do some work.
  if (trial.concrete.hasEmptyTensor(signature)) {
    for (const u32 size : sizesIn(sketch))
      note(Novelty::Edge, 'e', trial.family, size, sketch.sizes[size] == 0);
    return traits;
  }
  note(Novelty::Key);
  note(Novelty::Family, trial.family, sketch.row, signature.isDeterministic(sketch.attributes));
  note(Novelty::Path, trial.family, pathOf(trial));
  for (size_t side = 0; side < sketch.paddings.size(); side += 2)
    note(Novelty::Path, 'p', side, sketch.paddings[side] == 0, sketch.paddings[side + 1] == 0);
  const u32 blocks = trial.answer.tiled.blocks;
  note(Novelty::Edge, 'b', trial.family, blocks <= 2 ? blocks : blocks < cores_ ? 3 : 4);
  const std::array<i64, 12> marks = landmarks(trial);
  for (const u32 size : sizesIn(sketch)) {
    const i64 value = sketch.sizes[size];
    const i64 rest = value % marks[1];
    const int bits = std::bit_width<u64>(value);
    note(Novelty::Edge, 's', size, bits, rest <= 1 ? rest : 2, value % marks[2] == 0, marks[1]);
    if (llvm::any_of(marks, [value](i64 mark) { return std::abs(value - mark) <= 1; }))
      note(Novelty::Edge, 'v', size, value);
    // A kernel's own loops and branches are not in the tiling data, and differ by type and attribute.
    note(Novelty::Path, 'm', size, bits);
    note(Novelty::Edge, 'r', size, bits, sketch.row);
    for (const auto& [place, text] : llvm::enumerate(sketch.attributes)) {
      if (text != families_[trial.family].plain.sketch.attributes[place])
        note(Novelty::Path, 'a', size, bits, place, llvm::xxh3_64bits(text));
    }
  }
  // The last axis is a stride once there are two rows, and many strides have 16 bits. Such cases are slow, so
  // one stands for all keys.
  const std::vector<Shape>& main = trial.concrete.tensors[signature.mainInput()];
  if (const u64 stride = main.empty() || main[0].empty() ? 0 : main[0].back();
      stride > UINT16_MAX && elementsOf(main[0]) > stride)
    traits.push_back({featureOf(std::bit_width(stride), signature.isDeterministic(sketch.attributes)),
                      Novelty::WideStride});
  for (const auto& [place, word] : llvm::enumerate(tilingWords(trial)))
    note(Novelty::Edge, 'w', place, magnitudeOf(word), word % marks[1] == 0);
  return traits;
}

Trial Explorer::attempt(const Sketch& sketch, u32 family, bool everything) {
  u64 identity = featureOf(family, sketch.row, llvm::xxh3_64bits(llvm::join(sketch.attributes, "\n")));
  for (const u32 size : sizesIn(sketch)) identity = featureOf(identity, sketch.sizes[size]);
  for (const i64 padding : sketch.paddings) identity = featureOf(identity, padding);
  if (tried_.contains(identity)) return {};
  Trial trial = tiler_.tile(sketch);
  trial.family = family;
  if (!trial.accepted()) tried_.insert(identity);
  if (trial.failed()) take_(trial);
  if (!trial.accepted() || trial.idle) return trial;
  trial.traits = traitsOf(trial);
  const u64 elements = trial.concrete.elements();
  for (const Trait& trait : trial.traits) {
    if (improves(trait.hash, elements)) trial.novelty = std::min(trial.novelty, trait.kind);
  }
  if (trial.novelty <= Novelty::Path) favour(trial);
  if (trial.novelty == Novelty::None && !everything) return trial;
  tried_.insert(identity);
  take_(trial);
  return trial;
}

void Explorer::tilePlainCases() {
  for (const auto& [place, family] : llvm::enumerate(families_)) {
    if (!family.explored) continue;
    favour(family.plain);
    for (const u32 row : family.rows) {
      Sketch sketch = family.plain.sketch;
      if (row != sketch.row) setRow(sketch, row, *family.statement, tiler_.signature);
      attempt(sketch, place, true);
    }
  }
}

bool Explorer::forgetWrongGuesses() {
  size_t forgotten = 0;
  for (auto& [key, trials] : parents_)
    forgotten += std::erase_if(
        trials, [this](const Trial& trial) { return !families_[trial.family].allows(trial.sketch); });
  if (forgotten == 0) return false;
  std::erase_if(parents_, [](const auto& entry) { return entry.second.empty(); });
  smallest_.clear();
  for (const auto& [key, trials] : parents_) {
    for (const Trial& trial : trials) {
      for (const Trait& trait : trial.traits) improves(trait.hash, trial.concrete.elements());
    }
  }
  return true;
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

// Now and then, those of one axis: on one side or on both.
void Explorer::changePaddings(Sketch& sketch) {
  constexpr i64 kPaddings[] = {0, 0, 0, 1, 2, 3, 7, 8, 16, 33};
  const std::vector<Form>& main = sketch.operands[tiler_.signature.mainInput()].forms;
  const std::optional<u32> port = tiler_.signature.paddingsInput();
  if (!port || sketch.operands[*port].fill || main.empty() || main[0].empty() || !random_.oneIn(3)) return;
  const size_t side = random_.below(paddedSides(main[0].size()));
  sketch.paddings[side] = random_.among(kPaddings);
  if (random_.oneIn(2)) sketch.paddings[side ^ 1U] = sketch.paddings[side];
}

void Explorer::step(bool everything) {
  if (parents_.empty()) return;
  // A key with few branches in its tiling may have as many in its kernel as any other.
  const Trial parent = random_.among(std::next(parents_.begin(), random_.below(parents_.size()))->second);
  const Family& family = families_[parent.family];
  const std::vector<u32> sizes = sizesIn(parent.sketch);
  Sketch sketch = parent.sketch;
  if (random_.oneIn(6)) setRow(sketch, random_.among(family.rows), *family.statement, tiler_.signature);
  if (!sketch.attributes.empty() && random_.oneIn(4)) {
    const size_t place = random_.below(sketch.attributes.size());
    const Words& choices = family.attributeChoices[place];
    if (!choices.empty())
      sketch.attributes[place] =
          random_.oneIn(choices.size() + 1) ? family.plain.sketch.attributes[place] : random_.among(choices);
  }
  changePaddings(sketch);
  const bool onlySizes = sketch.row == parent.sketch.row && sketch.attributes == parent.sketch.attributes &&
                         sketch.paddings == parent.sketch.paddings;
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
