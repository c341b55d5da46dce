#include "recorder/dump/any_record.h"

#include <gtest/gtest.h>

#include <random>

#include "recorder/chip/soc.h"

namespace npusan {
namespace {

template <class Field>
void randomise(Field& field, std::mt19937_64& random) {
  if constexpr (std::is_array_v<Field>) {
    for (auto& element : field) randomise(element, random);
  } else if constexpr (std::is_class_v<Field>) {
    field.withFields([&](auto&... members) { (randomise(members, random), ...); });
  } else if constexpr (std::is_enum_v<Field>) {
    field = static_cast<Field>(random() % kEnumSize<Field>);
  } else {
    field = static_cast<Field>(static_cast<i64>(random()) >> (random() % 64));
  }
}

template <class Family>
std::vector<u64> wordsOf(const Family& record) {
  std::vector<u64> words;
  forEachWord(record, [&words](u64 word, u64 /*bytes*/) { words.push_back(word); });
  return words;
}

template <class Family>
void expectRoundTrips(std::mt19937_64& random) {
  for (int i = 0; i < 200; ++i) {
    Family original{};
    RecordHead head{};
    randomise(original, random);
    randomise(head, random);
    u8 bytes[maxEncodedSize<Family>()];
    std::string_view encoded(reinterpret_cast<const char*>(bytes), encodeRecord(bytes, head, original));
    RecordHead decodedHead{};
    Record decoded;
    ASSERT_TRUE(decodeRecord(encoded, decodedHead, decoded) && encoded.empty()) << Family::kName;
    ASSERT_EQ(wordsOf(std::get<Family>(decoded)), wordsOf(original)) << Family::kName;
    ASSERT_EQ(wordsOf(decodedHead), wordsOf(head));
  }
}

TEST(Wire, EveryRecordSurvivesEncoding) {
  std::mt19937_64 random(1);
  [&]<class... Families>(TypeList<Families...>) { (expectRoundTrips<Families>(random), ...); }(AllRecords{});
}

TEST(Wire, TheFastEncoderWritesWhatThePlainOneDoes) {
  for (u32 bits = 0; bits < 64; ++bits) {
    const u64 power = u64{1} << bits;
    for (const u64 word : {power - 1, power, power + 1, 0xA5C3'96E1'7B2D'48F0U >> bits, ~u64{0} >> bits}) {
      u8 plain[kMaxVarintBytes];
      u8 fast[kMaxVarintBytes];
      EXPECT_EQ(std::vector(fast, putWord(fast, word, sizeof fast)),
                std::vector(plain, putVarint(plain, word)));
    }
  }
}

bool decode(std::string_view bytes, Record& record) {
  RecordHead head{};
  return decodeRecord(bytes, head, record);
}

using namespace std::string_view_literals;

TEST(Wire, FieldsMissingFromTheEndReadAsZeroAndExtraOnesAreSkipped) {
  Record record;
  ASSERT_TRUE(decode("\x10\x03\x01\x01\x04"sv, record));
  EXPECT_EQ(wordsOf(std::get<SetFlag>(record)), (std::vector<u64>{4, 0, 0}));
  ASSERT_TRUE(decode("\x10\x07\x01\x01\x04\x01\x02\x55\x66"sv, record));
  EXPECT_EQ(wordsOf(std::get<SetFlag>(record)), (std::vector<u64>{4, 1, 2}));
}

TEST(Wire, AnUnknownKindIsSkippedAndNonsenseIsRefused) {
  Record record;
  EXPECT_FALSE(decode("\xFE\x01\x00"sv, record));
  EXPECT_THROW(decode("\x10\x09\x01"sv, record), MalformedData);
  EXPECT_THROW(decode("\x10\x03\x01\x01\x63"sv, record), MalformedData);
  EXPECT_THROW(decode("\x10\x01\x81"sv, record), MalformedData);
}

TEST(Soc, EachNameHasItsChipAndCores) {
  const auto cores = [](std::string_view name) {
    const std::optional<Soc> soc = findSoc(name);
    return soc ? std::tuple(soc->chip, soc->cubeCores, soc->vectorCores) : std::tuple(Chip{}, 0U, 0U);
  };
  EXPECT_EQ(cores("Ascend310P3"), std::tuple(Chip::Ascend310P, 0, 8));
  EXPECT_EQ(cores("Ascend910B2C"), std::tuple(Chip::Ascend910B, 24, 48));
  EXPECT_EQ(cores("ascend910b4-1"), std::tuple(Chip::Ascend910B, 20, 40));
  EXPECT_EQ(cores("Ascend910_9382"), std::tuple(Chip::Ascend910B, 24, 48));
  EXPECT_EQ(cores("Ascend910_9372"), std::tuple(Chip::Ascend910B, 20, 40));
  EXPECT_EQ(cores("Ascend950DT_950x"), std::tuple(Chip::Ascend950, 8, 16));
  EXPECT_EQ(cores("Ascend950PR_9579"), std::tuple(Chip::Ascend950, 28, 56));
  EXPECT_EQ(cores("Ascend950PR_9589"), std::tuple(Chip::Ascend950, 32, 64));
  EXPECT_EQ(cores("Ascend950DT_95A1"), std::tuple(Chip::Ascend950, 36, 72));
  EXPECT_FALSE(findSoc("Ascend950PR_9549"));
  EXPECT_FALSE(findSoc("Ascend910"));
}

}  // namespace
}  // namespace npusan
