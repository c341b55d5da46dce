// Holds the model, the footprints and the packed forms of every vector row against each other, on
// every chip that has the row.
#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>

#include "host_analyzer/footprint/families.h"
#include "recorder/base/names.h"
#include "tests/emulator/touched_bytes.h"
#include "tests/emulator/vector_bench.h"

namespace npusan::test {
namespace {

using table::Overload;

// Where an unpacked operand lies in the config word. Some have their upper bits elsewhere.
struct Field {
  unsigned low;
  unsigned width;
  unsigned upperLow = 0;
  unsigned upperWidth = 0;
};

// The fields replace the operands that follow the first `leading`.
struct Packing {
  std::string_view unpacked;
  size_t leading;
  std::vector<Field> fields;
};

std::map<std::string_view, Packing> packingsOn(Chip chip) {
  constexpr Field kRepeats{56, 8};
  const unsigned upperBits = infoOf(chip).wideRepeatStrides ? 4 : 0;
  const Field dstRepeat{32, 8, 52, upperBits};
  const std::vector<Field> unary = {kRepeats, {0, 16}, {16, 16}, dstRepeat, {40, 8 + upperBits}};
  const std::vector<Field> binary = {kRepeats, {0, 8}, {8, 8}, {16, 8}, {24, 8}, {32, 8}, {40, 8}};
  const std::vector<Field> reduce = {kRepeats, {0, 16}, {16, 16}, {32, 16}};
  const std::vector<Field> transpose = {kRepeats, {0, 16}, {16, 16}};
  std::vector<Field> select = binary;
  select.push_back({48, 2});
  return {{"fillPacked", {"fill", 2, unary}},
          {"unaryPacked", {"unary", 2, unary}},
          {"withScalarPacked", {"withScalar", 3, unary}},
          {"shiftLeftPacked", {"shiftLeft", 3, unary}},
          {"shiftRightPacked", {"shiftRight", 3, unary}},
          {"requantisePacked", {"requantise", 2, unary}},
          {"compareScalarPacked", {"compareScalar", 3, unary}},
          {"binaryPacked", {"binary", 3, binary}},
          {"binaryAndFlagPacked", {"binaryAndFlag", 3, binary}},
          {"compareToCmpMaskPacked", {"compareToCmpMask", 2, binary}},
          {"comparePacked", {"compare", 3, binary}},
          {"squeezePacked", {"squeezeAsBinary", 3, binary}},
          {"selectPacked", {"selectInMode", 3, select}},
          {"reducePacked", {"reduce", 2, reduce}},
          {"sumPacked", {"sum", 2, reduce}},
          {"extremePacked", {"extreme", 2, reduce}},
          {"broadcastPacked", {"broadcast", 2, {{0, 16}, dstRepeat, kRepeats}}},
          {"gatherPacked", {"gather", 2, {{0, 32}, dstRepeat, kRepeats}}},
          {"gatherBlocksPacked", {"gatherBlocks", 2, {{0, 32}, dstRepeat, {40, 8}, kRepeats}}},
          {"compactPacked", {"compact", 3, {{0, 8, 56, 8}, {8, 8}, {16, 8}, {24, 16}, {40, 16}}}},
          {"transposeBlocksPacked", {"transposeBlocks", 2, transpose}},
          {"transposeHalfBlocksPacked", {"transposeHalfBlocks", 2, transpose}},
          {"sortPacked", {"sort", 3, {kRepeats}}},
          // The lengths have a word of their own, which comes first.
          {"mergePacked", {"merge", 2, {{64, 8}, {0, 16}, {16, 16}, {32, 16}, {48, 16}, {76, 1}, {72, 4}}}}};
}

template <class... Families>
std::set<std::string_view> namesOf(TypeList<Families...> /*families*/) {
  return {Families::kName...};
}

std::vector<const Overload*> vectorOverloads(Chip chip, bool packed) {
  const std::set<std::string_view> families = namesOf(VectorRecords{});
  std::vector<const Overload*> found;
  for (const Overload& overload : table::overloads()) {
    if (!overload.row->units.has(chip)) continue;
    if (families.contains(overload.form->family) && overload.form->decoder.ends_with("Packed") == packed)
      found.push_back(&overload);
  }
  EXPECT_FALSE(found.empty());
  return found;
}

const Overload& unpackedTwinOf(const Overload& packed, std::string_view decoder) {
  return *std::ranges::find_if(table::overloads(), [&](const Overload& other) {
    return other.row == packed.row && other.form->decoder == decoder &&
           std::ranges::equal(other.variant.types, packed.variant.types);
  });
}

// Follows one range of undefined UB bytes.
struct RangeFlow : Flow {
  bool undefined(Address src, i64 size) override {
    return src.space == Space::UB && size > 0 &&
           source.meets({static_cast<i64>(src.offset), static_cast<i64>(src.offset) + size});
  }
  bool whollyUndefined(Address src, i64 size) override {
    return undefined(src, 1) && undefined(src + (size - 1), 1);
  }
  void pad(Address /*dst*/, i64 /*size*/) override {}
  void copy(Address dst, Address src, i64 size) override {
    for (i64 i = 0; i < size; ++i) mix(dst + i, 1, src + i, 1);
  }
  void mix(Address dst, i64 dstSize, Address src, i64 srcSize) override {
    for (i64 i = 0; i < dstSize && undefined(src, srcSize); ++i) tainted.insert(dst.offset + i);
  }

  Range source;
  std::set<u64> tainted;
};

class VectorProperties : public testing::TestWithParam<Chip> {
 protected:
  // Each operand has a zone of UB to itself: the destination, two sources, and hidden operands.
  static constexpr u64 kZone = 32 << 10U;

  VectorProperties() {
    std::vector<u64> noise(4 * kZone / sizeof(u64));
    std::ranges::generate(noise, std::ref(random_));
    bench_.put(0, noise);
  }

  u64 below(u64 limit) { return random_() % limit; }
  u64 blockIn(u64 zone) { return zone * kZone + below(64) * kBlockBytes; }

  u64 listIn(u64 zone) {
    std::ranges::generate(list_, [&] { return blockIn(zone); });
    return std::bit_cast<u64>(list_.data());
  }

  void shuffleState() {
    switch (below(4)) {
      case 0: bench_.setMask(~u64{0}, ~u64{0}); break;
      case 1: bench_.setMask(random_() >> below(64), random_() << below(64)); break;
      case 2: bench_.setMask(0, (u64{1} << below(64)) - 1); break;
      default: bench_.setCount(below(700));
    }
    bench_.set(Register::DeqScale, blockIn(3) / kBlockBytes | 0x3F000000U);
    bench_.put<u64>(4 * kZone, {blockIn(3)});
    bench_.call("set_cmpmask", {4 * kZone});
    for (u64 reg = 0; reg < 4; ++reg) bench_.call("set_va_reg_sb", {reg, listIn(reg / 2)});
  }

  Words operandsFor(const Overload& overload) {
    Words words;
    for (const std::string_view spelling : overload.form->parameters) {
      if (spelling.ends_with("const*") || spelling == "const uint64_t*") {
        words.push_back(listIn(1));
      } else if (spelling.starts_with('@')) {
        words.push_back(blockIn(spelling[1] - '0'));
      } else if (spelling == "ub_addr8_t") {
        words.push_back(2 * words.size());
      } else if (overload.form->decoder == "mergeProposals") {
        words.push_back(1 | below(9) << 8U | below(9) << 20U | below(9) << 32U | below(2) << 59U |
                        u64{7} << 60U);
      } else if (spelling.starts_with('$')) {
        words.push_back(0x3C00 + below(256));
      } else {
        // Mostly the strides of dense data, which take other paths.
        constexpr u64 kSmall[] = {0, 1, 1, 1, 1, 2, 3, 4, 7, 8, 8, 8, 15};
        words.push_back(spelling == "bool" ? below(2) : kSmall[below(std::size(kSmall))]);
      }
    }
    return words;
  }

  static Footprint footprintOf(const Recorded& recorded) {
    Footprint footprint;
    footprint.reset(GetParam(), recorded.data);
    describeAny(recorded.record, footprint);
    return footprint;
  }

  std::mt19937_64 random_{2201};  // NOLINT: the same cases on every run
  std::array<u64, kBlocksPerList> list_{};
  VectorBench bench_{GetParam()};
};

TEST_P(VectorProperties, TheModelTouchesExactlyTheFootprint) {
  for (const Overload* overload : vectorOverloads(GetParam(), false)) {
    for (int round = 0; round < 40; ++round) {
      shuffleState();
      const Words words = operandsFor(*overload);
      const Recorded recorded = bench_.record(*overload, words);
      TouchedBytes described;
      described.add(footprintOf(recorded));
      TouchedBytes touched;
      touched.watch(bench_.core());
      VectorBench::execute(*overload, words);
      bench_.core().observer = nullptr;
      ASSERT_EQ(touched.runs(), described.runs()) << overload->label << testing::PrintToString(words);
    }
  }
}

// The model takes short cuts when nothing watches it. Operands may overlap here, and no number is a NaN.
TEST_P(VectorProperties, ShortCutsGiveTheSameBytes) {
  std::vector<u64> before(3 * kZone / sizeof(u64));
  std::ranges::generate(before, [this] { return random_() & 0xBFFF'BFFF'BFFF'BFFFU; });
  for (const Overload* overload : vectorOverloads(GetParam(), false)) {
    const std::string_view family = overload->form->family;
    if (family != Elementwise::kName && family != Reduce::kName) continue;
    for (int round = 0; round < 12; ++round) {
      below(2) == 0 ? bench_.setMask(~u64{0}, ~u64{0}) : bench_.setCount(below(3000));
      Words words = operandsFor(*overload);
      const bool hasSource = overload->form->parameters[1].starts_with('@');
      if (hasSource && below(2) == 0)
        words[0] = words[1] + (below(2) == 0 ? 0 : (below(9) - 4) * kBlockBytes);
      const Registers registers = bench_.core().state.registers;
      const auto outcome = [&](bool watched) {
        bench_.put(0, before);
        bench_.core().state.registers = registers;
        if (watched) bench_.core().observer = [](Address, u64, bool) {};
        VectorBench::execute(*overload, words);
        bench_.core().observer = nullptr;
        const Registers& after = bench_.core().state.registers;
        return std::tuple(bench_.get<u64>(0, before.size()), after[Register::MaxMinCount],
                          after[Register::Accumulator]);
      };
      ASSERT_TRUE(outcome(true) == outcome(false)) << overload->label << testing::PrintToString(words);
    }
  }
}

TEST_P(VectorProperties, PackedAndUnpackedFormsWriteTheSameRecords) {
  const std::map<std::string_view, Packing> packings = packingsOn(GetParam());
  for (const Overload* packed : vectorOverloads(GetParam(), true)) {
    ASSERT_TRUE(packings.contains(packed->form->decoder)) << packed->label << " has no test";
    const auto& [decoder, leading, fields] = packings.at(packed->form->decoder);
    const Overload& unpacked = unpackedTwinOf(*packed, decoder);
    for (int round = 0; round < 8; ++round) {
      shuffleState();
      Words words = operandsFor(unpacked);
      Words config(fields.front().low / 64 + 1);
      for (size_t i = 0; i < fields.size(); ++i) {
        const auto [low, width, upperLow, upperWidth] = fields[i];
        const u64 value = words[leading + i] = below(u64{1} << (width + upperWidth));
        config[low / 64] |= bits(value, width - 1, 0) << low % 64 | value >> width << upperLow;
      }
      Words packedWords(words.begin(), words.begin() + static_cast<i64>(leading));
      packedWords.insert(packedWords.end(), config.begin(), config.end());
      packedWords.insert(packedWords.end(), words.begin() + static_cast<i64>(leading + fields.size()),
                         words.end());
      ASSERT_EQ(bench_.record(*packed, packedWords).bytes, bench_.record(unpacked, words).bytes)
          << packed->label;
    }
  }
}

// Comparisons, and selections by CMPMASK, give partly undefined data the benefit of the doubt.
bool tracesEveryDependence(const Record& record) {
  const auto* select = std::get_if<Select>(&record);
  if (select != nullptr) return select->mode == SelectMode::Scalar || select->mode == SelectMode::Address;
  return !std::holds_alternative<Compare>(record) && !std::holds_alternative<Merge>(record) &&
         !std::holds_alternative<SortProposals>(record);
}

TEST_P(VectorProperties, EveryResultThatDependsOnUndefinedBytesIsTraced) {
  constexpr size_t kWatched = 8192;
  size_t dependent = 0;
  for (const Overload* overload : vectorOverloads(GetParam(), false)) {
    for (int round = 0; round < 20; ++round) {
      shuffleState();
      const Words words = operandsFor(*overload);
      const Recorded recorded = bench_.record(*overload, words);
      const Footprint footprint = footprintOf(recorded);
      if (footprint.accesses.empty() || !footprint.violated.empty() ||
          !tracesEveryDependence(recorded.record))
        continue;
      RangeFlow flow;
      flow.chip = GetParam();
      flow.data = recorded.data;
      flow.source.begin = footprint.accesses.front().region.span().begin + static_cast<i64>(below(32));
      flow.source.end = flow.source.begin + 1 + static_cast<i64>(below(40));
      if (flow.source.begin < i64{kZone}) continue;
      // Those are reported at once.
      if (footprint.operands[footprint.accesses.front().operand].demand == Demand::AllDefined) continue;
      traceAny(recorded.record, flow);

      const std::vector<u8> before = bench_.get<u8>(0, kWatched);
      const auto resultsWith = [&](u8 garbage) {
        bench_.put(0, before);
        bench_.put(flow.source.begin, std::vector<u8>(flow.source.size(), garbage));
        VectorBench::execute(*overload, words);
        return bench_.get<u8>(0, kWatched);
      };
      const std::vector<u8> one = resultsWith(0x44);
      const std::vector<u8> other = resultsWith(0xC0);
      for (size_t byte = 0; byte < kWatched; ++byte) {
        if (one[byte] == other[byte]) continue;
        ++dependent;
        ASSERT_TRUE(flow.tainted.contains(byte)) << overload->label << testing::PrintToString(words) << byte;
      }
    }
  }
  EXPECT_GT(dependent, 10000U);
}

std::vector<Chip> everyChip() {
  std::vector<Chip> chips;
  for (const ChipInfo& info : kChips) chips.push_back(info.chip);
  return chips;
}

INSTANTIATE_TEST_SUITE_P(On, VectorProperties, testing::ValuesIn(everyChip()),
                         [](const auto& test) { return std::string(nameOf(test.param)); });

// However the operands of one repeat overlap, it gives what it would from a copy of its sources.
TEST(VectorOverlap, ARepeatReadsBeforeItWrites) {
  constexpr u64 kSource = 256;
  constexpr u64 kCopy = 8192;
  const std::tuple<const char*, Words, Type, size_t> calls[] = {
      {"vabs", {1, 1, 1, 8, 8}, Type::F32, 256}, {"vconv_f162f32", {1, 1, 1, 8, 4}, Type::F16, 256},
      {"vbrcb", {1, 8, 1}, Type::U32, 256},      {"vbrcb", {1, 8, 1}, Type::U16, 256},
      {"vcgadd", {1, 1, 1, 8}, Type::F32, 32},   {"vreducev2", {4096, 1, 1, 7, 8, 0}, Type::U32, 256},
      {"vbitsort", {4096, 1}, Type::F32, 256},   {"vtranspose", {}, Type::U16, 512}};
  std::vector<u16> values(256);
  std::iota(values.begin(), values.end(), 0x3C00);
  for (const auto& [name, rest, type, bytes] : calls) {
    for (const u64 dst : {kSource - 32, kSource, kSource + 32}) {
      VectorBench bench;
      const auto resultFrom = [&](u64 source) {
        bench.put(source, values);
        Words words = rest;
        words.insert(words.begin(), {dst, source});
        bench.call(name, words, type);
        return bench.get<u8>(dst, bytes);
      };
      EXPECT_EQ(resultFrom(kCopy), resultFrom(kSource)) << name << " to " << dst;
    }
  }
}

TEST(VectorOverlap, NoRepeatReadsWhatAnEarlierOneWrote) {
  struct Case {
    const char* name;
    Words words;
    Type source;
    const char* rule;  // a word of it, or null if the call is legal
    Chip chip = Chip::Ascend910B;
  };
  using enum Type;
  const Case cases[] = {
      {"vadd", {0, 0, 0, 4, 1, 1, 1, 8, 8, 8}, F32, nullptr},
      {"vadd", {32, 0, 4096, 1, 1, 1, 1, 8, 8, 8}, F32, nullptr},
      {"vadd",
       {32, 0, 4096, 2, 1, 1, 1, 8, 8, 8},
       F32,
       "repeat 1 reads UB [0x100, 0x120), which repeat 0 writes"},
      {"vadd", {0, 0, 32, 8, 1, 2, 2, 8, 16, 16}, F32, nullptr},
      {"vadd",
       {1024, 0, 4096, 6, 1, 1, 1, 8, 8, 8},
       F32,
       "repeat 4 reads UB [0x400, 0x500), which repeat 0 writes"},
      {"vadd", {0, 32, 4096, 1, 2, 2, 1, 8, 8, 8}, F32, nullptr},
      {"vadd", {0, 256, 4096, 4, 1, 1, 1, 8, 8, 8}, F32, nullptr},
      {"vadd", {256, 0, 4096, 2, 1, 1, 1, 8, 8, 8}, F32, "earlier"},
      {"vadd", {0, 4096, 0, 4, 1, 1, 1, 0, 8, 0}, F32, nullptr},
      {"vadd", {0, 0, 4096, 4, 1, 1, 1, 0, 0, 8}, F32, "earlier"},
      {"vadd", {0, 4096, 0, 4, 1, 1, 1, 0, 8, 0}, S16, "earlier"},
      {"vdiv", {0, 4096, 0, 4, 1, 1, 1, 0, 8, 0}, F32, "earlier"},
      {"vabs", {0, 0, 2, 1, 1, 4, 4}, F32, "earlier"},
      {"vabs", {0, 4096, 1, 0, 1, 8, 8}, F32, "block stride"},
      {"vabs", {0, 4096, 2, 1, 1, 4096, 8}, F32, "4095"},
      {"vabs", {0, 4096, 2, 1, 1, 8, 4096}, F32, "4095"},
      {"vabs", {0, 4096, 2, 1, 1, 8, 4095}, F32, nullptr},
      {"vabs", {0, 4096, 1, 1, 1, 8, 4096}, F32, nullptr},
      {"vcmpvs_lt", {0, 4096, 0, 2, 1, 1, 8, 4096}, F32, "4095"},
      {"vconv_deqs162b8l", {0, 4096, 2, 1, 1, 8, 4096}, S16, "4095"},
      {"vabs", {0, 4096, 2, 1, 1, 8, 256}, F32, "255", Chip::Ascend310P},
      {"vabs", {0, 4096, 2, 1, 1, 255, 8}, F32, nullptr, Chip::Ascend310P},
      {"vconv_f322f16", {0, 0, 4, 1, 1, 4, 8}, F32, nullptr},
      {"vconv_f322f16", {32, 0, 1, 1, 1, 4, 8}, F32, nullptr},
      {"vconv_f162f32", {0, 0, 2, 1, 1, 8, 4}, F16, "earlier"},
      {"vconv_f162f32", {0, 512, 4, 1, 1, 8, 4}, F16, nullptr},
      {"vcadd", {0, 0, 4, 1, 1, 8}, F32, nullptr},
      {"vcadd", {256, 0, 4, 1, 1, 8}, F32, "repeat 1 reads UB [0x100, 0x104)"},
      {"vbrcb", {0, 0, 1, 8, 1}, U32, nullptr},
      {"vbrcb", {0, 0, 1, 8, 2}, U32, "repeat 1 reads UB [0x20, 0x40)"},
      {"vgather", {0, 4096, 0, 8, 1}, U32, nullptr},
      {"vgather", {0, 4096, 0, 8, 2}, U32, "repeat 1 reads UB [0x0, 0x2)"},
      {"vbitsort", {0, 0, 4096, 1}, F32, nullptr},
      {"vbitsort", {0, 0, 4096, 2}, F32, "repeat 1 reads UB [0x80, 0x100)"},
      {"vreducev2", {32, 0, 4096, 4, 1, 1, 8, 0}, U32, nullptr},
      {"vreducev2", {32, 0, 4096, 4, 1, 7, 8, 0}, U32, "repeat 1 reads UB [0x100, 0x120)"},
      {"vtranspose", {0, 0}, U16, nullptr},
      {"vtranspose", {256, 0}, U16, nullptr},
  };
  for (const auto& [name, words, source, rule, chip] : cases) {
    VectorBench bench(chip);
    const Recorded recorded = bench.record(VectorBench::find(name, words.size(), source), words);
    Footprint footprint;
    footprint.reset(chip, recorded.data);
    describeAny(recorded.record, footprint);
    EXPECT_TRUE(rule == nullptr ? footprint.violated.empty()
                                : footprint.violated.find(rule) != std::string::npos)
        << name << testing::PrintToString(words) << footprint.violated;
  }
}

}  // namespace
}  // namespace npusan::test
