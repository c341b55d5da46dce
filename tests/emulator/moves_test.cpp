// Holds the model of each data-movement family against the analyzer's account of it.
#include "emulator/execute/moves.h"

#include <gtest/gtest.h>

#include <set>

#include "emulator/execute/moves/converter.h"
#include "emulator/execute/moves/numbers.h"
#include "host_analyzer/footprint/moves.h"
#include "plugin/table/table.h"
#include "recorder/base/names.h"
#include "tests/emulator/move_operands.h"
#include "tests/emulator/touched_bytes.h"

namespace npusan::test::moves {
namespace {

constexpr int kTrials = 40;
constexpr u64 kGmBytes = 1U << 19U;

template <class... Families>
bool isAmong(std::string_view family, TypeList<Families...> /*list*/) {
  return ((family == Families::kName) || ...);
}

template <class... Families, class Visitor>
void visitAmong(const Record& record, TypeList<Families...> /*list*/, Visitor visit) {
  ((std::holds_alternative<Families>(record) ? visit(std::get<Families>(record)) : void()), ...);
}

using Byte = std::tuple<Owner, Space, u64>;

// One short stretch of a source is undefined. Collects the destination bytes that it spoils.
class Spread : public Flow {
 public:
  Spread(Space space, Range bytes) : space_(space), bytes_(bytes) {}

  bool undefined(Address src, i64 size) override {
    return src.space == space_ && bytes_.meets(Region(static_cast<i64>(src.offset), size).span());
  }
  bool whollyUndefined(Address src, i64 size) override {
    return undefined(src, 1) && undefined(src + (size - 1), 1);
  }
  void pad(Address /*dst*/, i64 /*size*/) override {}
  void copy(Address dst, Address src, i64 size) override {
    if (!undefined(src, size)) return;
    for (i64 i = 0; i < size; ++i) mix(dst + i, 1, src + i, 1);
  }
  void mix(Address dst, i64 dstSize, Address src, i64 srcSize) override {
    for (i64 i = 0; i < dstSize && undefined(src, srcSize); ++i)
      spoilt.emplace(dstOwner, dst.space, dst.offset + i);
  }

  std::set<Byte> spoilt;

 private:
  Space space_;
  Range bytes_;
};

// A cube core and its two vector cores, with random bytes everywhere.
class Group {
 public:
  Group(Chip chip, std::mt19937_64& random) : random_(&random), gmStart_(*gm_.allocate(kGmBytes)) {
    for (const CoreKind kind : {CoreKind::Cube, CoreKind::Vector, CoreKind::Vector})
      cores_.emplace_back(chip, kind, gm_);
    for (model::Core& core : cores_) {
      core.group = {&core, cores_.data(), &cores_[1], &cores_[2]};
      for (u32 space = indexOf(Space::GM); space < kEnumSize<Space>; ++space) {
        const model::Window window = core.windowNear({static_cast<Space>(space), gmStart_});
        for (u64 at = 0; at < window.end - window.begin; at += sizeof(u64))
          model::storeElement(window.bytes + at, random());
      }
    }
  }

  void check(const table::Row& row, const table::Types& types, CoreKind kind) {
    issuer_ = &cores_[kind == CoreKind::Cube ? 0 : 1];
    issuer_->state.registers = {};
    Trial trial{
        random_,
        &issuer_->state,
        {0, row.pipe, row.op, {row.spaces[0], row.spaces[1], row.spaces[2]}, {types[0], types[1], types[2]}},
        pointerTo(row.spaces[0], false),
        pointerTo(row.spaces[1], true)};
    kOperandsOf.at(row.forms.front().family)(trial);
    for (const std::vector<u8>& encoding : trial.encodings) ASSERT_EQ(encoding, trial.encodings.front());

    Footprint footprint;
    footprint.reset(issuer_->state.chip, {});
    visitAmong(trial.record, MoveRecords{}, [&](const auto& move) {
      if constexpr (requires { describe(move, footprint); }) describe(move, footprint);
    });
    ASSERT_EQ(footprint.violated, "");
    ASSERT_EQ(touchedByModel(trial.record), touchedIn(footprint));
    checkShortCuts(trial.record, footprint);
    if (!trial.padsWithData) checkTrace(trial.record, footprint);
  }

 private:
  // Sources in the large buffers have room below them, for pitches that run backwards.
  u64 pointerTo(Space space, bool source) {
    const bool large = space == Space::GM || space == Space::L1 || space == Space::UB;
    const u64 unit = large ? kBlockBytes : space <= Space::L0C ? 1024 : 128;
    return (space == Space::GM ? gmStart_ : 0) + (large && source ? 128 * 1024 : 0) + (*random_)() % 2 * unit;
  }

  void run(const Record& record) {
    visitAmong(record, MoveRecords{}, [this](const auto& move) { model::execute(*issuer_, move); });
  }

  TouchedBytes::Runs touchedByModel(const Record& record) {
    TouchedBytes touched;
    for (const Owner owner : {Owner::Cube, Owner::Vector0, Owner::Vector1, Owner::Self})
      touched.watch(*issuer_->group[indexOf(owner)], owner);
    run(record);
    for (model::Core& core : cores_) core.observer = nullptr;
    return touched.runs();
  }

  static TouchedBytes::Runs touchedIn(Footprint footprint) {
    TouchedBytes touched;
    touched.add(footprint);
    for (Operand& operand : footprint.operands) {
      if (operand.mode == Mode::Atomic) operand.mode = Mode::Read;
    }
    touched.add(footprint);
    return touched.runs();
  }

  u8* bytesAt(Owner owner, Space space, Range run) {
    return issuer_->group[indexOf(owner)]->view({space, static_cast<u64>(run.begin)}, run.size(), true);
  }

  // Calls `visit(first, bytes, size)` for each run that is written.
  template <class Visitor>
  void forEachWrite(const Footprint& footprint, Visitor visit) {
    for (const auto& [region, index] : footprint.accesses) {
      const Operand& operand = footprint.operands[index];
      if (operand.mode == Mode::Read) continue;
      region.forEachRun(
          [&](Range run) { visit(operand, run, bytesAt(operand.owner, operand.start.space, run)); });
    }
  }

  std::vector<u8> written(const Footprint& footprint) {
    std::vector<u8> all;
    forEachWrite(footprint, [&](const Operand&, Range run, const u8* bytes) {
      all.insert(all.end(), bytes, bytes + run.size());
    });
    return all;
  }

  void restore(const Footprint& footprint, const std::vector<u8>& before) {
    const u8* next = before.data();
    forEachWrite(footprint, [&](const Operand&, Range run, u8* bytes) {
      std::memcpy(bytes, std::exchange(next, next + run.size()), run.size());
    });
  }

  // The model takes short cuts when nothing watches it.
  void checkShortCuts(const Record& record, const Footprint& footprint) {
    std::vector<u8> before = written(footprint);
    for (u8& byte : before) byte ^= 1;
    restore(footprint, before);
    touchedByModel(record);
    const std::vector<u8> watched = written(footprint);
    restore(footprint, before);
    issuer_->allowHeldCopies(true);
    run(record);
    issuer_->allowHeldCopies(false);
    ASSERT_TRUE(written(footprint) == watched);
  }

  // Whatever changes when a few source bytes do must be among the bytes that trace() spoils.
  void checkTrace(const Record& record, const Footprint& footprint) {
    std::vector<std::pair<Space, Range>> sources;
    for (const auto& [region, index] : footprint.accesses) {
      const Operand& operand = footprint.operands[index];
      if (operand.mode == Mode::Read)
        region.forEachRun([&](Range run) { sources.emplace_back(operand.start.space, run); });
    }
    if (sources.empty()) return;
    const auto [space, source] = sources[(*random_)() % sources.size()];
    const i64 begin = source.begin + static_cast<i64>((*random_)() % source.size());
    const Range undefined = source & Range{begin, begin + 5};

    const std::vector<u8> before = written(footprint);
    run(record);
    const std::vector<u8> usual = written(footprint);
    restore(footprint, before);
    for (u8& byte : std::span(bytesAt(Owner::Self, space, undefined), undefined.size())) byte = ~byte;
    run(record);

    Spread spread(space, undefined);
    spread.chip = footprint.chip;
    visitAmong(record, MoveRecords{}, [&](const auto& move) {
      if constexpr (requires { trace(move, spread); }) trace(move, spread);
    });
    const u8* next = usual.data();
    size_t missed = 0;
    size_t inside = 0;
    forEachWrite(footprint, [&](const Operand& operand, Range run, const u8* bytes) {
      for (i64 i = 0; i < run.size(); ++i) {
        const bool spoilt = spread.spoilt.contains({operand.owner, operand.start.space, run.begin + i});
        missed += bytes[i] != *next++ && !spoilt ? 1 : 0;
        inside += spoilt ? 1 : 0;
      }
    });
    ASSERT_EQ(missed, 0U);
    ASSERT_GE(inside, spread.spoilt.size()) << "trace() spoils bytes that are not written";
  }

  std::mt19937_64* random_;
  model::GlobalMemory gm_;
  u64 gmStart_;
  std::vector<model::Core> cores_;
  model::Core* issuer_ = nullptr;
};

TEST(Moves, EveryExecutedRowTouchesItsFootprint) {
  std::mt19937_64 random(1);
  for (const Chip chip : {Chip::Ascend310P, Chip::Ascend910B, Chip::Ascend950}) {
    Group group(chip, random);
    for (const table::Row& row : table::rows()) {
      const std::string_view family = row.forms.front().family;
      if (!row.executed || !row.units.has(chip) || !isAmong(family, MoveRecords{})) continue;
      ASSERT_TRUE(kOperandsOf.contains(family)) << family << " needs random operands in move_operands.h";
      const CoreKind kind = row.units.has(chip, CoreKind::Cube) ? CoreKind::Cube : CoreKind::Vector;
      const int failures =
          testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count();
      for (size_t i = 0; i < std::max<size_t>(kTrials, 10 * row.types.size()); ++i) {
        SCOPED_TRACE(testing::Message() << row.name << " on " << nameOf(chip) << ", trial " << i);
        group.check(row, row.types[i % row.types.size()], kind);
        if (testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count() > failures)
          break;
      }
    }
  }
}

// Dumps are untrusted, and kernels can be wrong.
TEST(Moves, AnyFieldValuesAreDescribedInFewRegions) {
  std::mt19937_64 random(2);
  const auto scramble = [&random]<class Field>(const auto& self, Field& field) {
    if constexpr (std::is_array_v<Field>) {
      for (auto& item : field) self(self, item);
    } else if constexpr (std::is_class_v<Field>) {
      field.withFields([&](auto&... members) { (self(self, members), ...); });
    } else if constexpr (std::is_enum_v<Field>) {
      field = static_cast<Field>(random() % kEnumSize<Field>);
    } else {
      field = static_cast<Field>(random() % 4 == 0 ? ~u64{0} : random() >> random() % 64);
    }
  };
  const auto check = [&]<class Family>(Family move) {
    Footprint footprint;
    for (int i = 0; i < 300; ++i) {
      scramble(scramble, move);
      footprint.reset(static_cast<Chip>(i % kEnumSize<Chip>), {});
      if constexpr (requires { describe(move, footprint); }) describe(move, footprint);
      ASSERT_LE(footprint.accesses.size(), 1U << 16U) << Family::kName;
      for (const Operand& operand : footprint.operands) ASSERT_TRUE(std::has_single_bit(operand.alignment));
      for (const Access& access : footprint.accesses)
        ASSERT_FALSE(access.region.span().empty()) << Family::kName;
    }
  };
  [&]<class... Families>(TypeList<Families...>) { (check(Families{}), ...); }(MoveRecords{});
}

TEST(CubeNumbers, SmallFloatsHaveTheirKnownValues) {
  using model::elementOf, model::valueOf;
  EXPECT_EQ(valueOf(Type::F8E4M3, 0x7E), 448);
  EXPECT_EQ(valueOf(Type::F8E4M3, 0x01), 0x1p-9);
  EXPECT_EQ(valueOf(Type::F8E5M2, 0xFB), -57344);
  EXPECT_EQ(valueOf(Type::F4E2M1, 0x7), 6);
  EXPECT_EQ(valueOf(Type::F4E1M2, 0xF), -1.75);
  EXPECT_EQ(valueOf(Type::HiF8, 0x08), 1);
  EXPECT_EQ(valueOf(Type::HiF8, 0x18), 0.5);
  EXPECT_EQ(valueOf(Type::HiF8, 0x6E), 32768);
  EXPECT_EQ(valueOf(Type::HiF8, 0x01), 0x1p-22);
  EXPECT_EQ(valueOf(Type::F8E4M3, elementOf(Type::F8E4M3, 17)), 16);
  EXPECT_EQ(valueOf(Type::F8E4M3, elementOf(Type::F8E4M3, -1e9)), -448);
  EXPECT_EQ(valueOf(Type::HiF8, elementOf(Type::HiF8, 1.0625)), 1.125);
}

TEST(CubeNumbers, QuantisationScalesRoundsOffsetsAndSaturates) {
  model::GlobalMemory gm;
  model::Core core(Chip::Ascend910B, CoreKind::Cube, gm);
  const auto result = [&core](i32 sum, Type to, u64 factor, Activation activation = Activation::None) {
    const model::Converter converter(core, {0, Type::S32, to, Scaling::Uniform, false, factor, activation},
                                     Space::FB, 1);
    u8 out[sizeof sum] = {};
    converter.convert(out, reinterpret_cast<const u8*>(&sum), 1);
    return model::loadElement<u32>(out);
  };
  constexpr u64 kHalf = 0x3F000000, kSigned = u64{1} << 46U, kMinusThree = u64{0x1FD} << 37U;
  EXPECT_EQ(result(5, Type::S8, kHalf), 2U);
  EXPECT_EQ(result(7, Type::S8, kHalf), 4U);
  EXPECT_EQ(result(-8, Type::S8, kHalf), 0U);
  EXPECT_EQ(result(9999, Type::S8, kHalf), 255U);
  EXPECT_EQ(result(9999, Type::S8, kHalf | kSigned), 127U);
  EXPECT_EQ(result(-8, Type::S8, kHalf | kSigned | kMinusThree), u8(-7));
  EXPECT_EQ(result(-8, Type::S8, kHalf | kSigned | kMinusThree, Activation::Relu), u8(-3));
  EXPECT_EQ(result(80, Type::S8, kHalf | u64{0x11} << 32U), 10U) << "shifted right by 2 first";
  EXPECT_EQ(result(-99, Type::S4, kHalf), 8U);
  EXPECT_EQ(result(4096, Type::F16, kHalf | 0x1FFF), 0x6800U) << "the factor's low bits are dropped";
  EXPECT_EQ(result(1 << 20, Type::F16, kHalf), 0x7BFFU);
}

}  // namespace
}  // namespace npusan::test::moves
