#include "emulator/memory/gm_checksums.h"

#include <gtest/gtest.h>
#include <libdeflate.h>

#include <random>

#include "emulator/memory/core.h"

namespace npusan::model {
namespace {

void expectSum(const std::vector<BufferChecksum>& sums, u64 allocation, const std::vector<u8>& values,
               const std::vector<bool>& covered) {
  std::vector<u8> bytes;
  for (size_t i = 0; i < values.size(); ++i) {
    if (covered[i]) bytes.push_back(values[i]);
  }
  ASSERT_EQ(sums.size(), bytes.empty() ? 0 : 1);
  if (bytes.empty()) return;
  EXPECT_EQ(sums[0].allocation, allocation);
  EXPECT_EQ(sums[0].bytes, bytes.size());
  EXPECT_EQ(sums[0].crc, libdeflate_crc32(0, bytes.data(), bytes.size()));
}

TEST(GmChecksums, CoverWhatWasReadAsItWasAndWhatWasWrittenAsItIs) {
  constexpr i64 kSize = 10'000;
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    GlobalMemory gm;
    const u64 allocation = *gm.allocate(kSize);
    u8* memory = gm.near(allocation).bytes;
    std::generate_n(memory, kSize, std::ref(random));
    const std::vector<u8> before(memory, memory + kSize);
    GmChecksums checksums(gm);
    Core core(Chip::Ascend910B, CoreKind::Vector, gm);
    core.checksums = &checksums;

    std::vector<bool> read(kSize);
    std::vector<bool> written(kSize);
    for (u32 accesses = random() % 8; accesses > 0; --accesses) {
      // Some stray over either end.
      const i64 from = static_cast<i64>(random() % (kSize + 200)) - 100;
      const i64 size = random() % (random() % 2 == 0 ? 70 : 6000);
      const Address address{Space::GM, allocation + from};
      std::vector<u8> bytes(size, random());
      const u32 how = random() % 4;
      if (how == 0) core.copy({Space::UB, 0}, address, size);
      if (how == 1) core.write(address, bytes.data(), size);
      if (how == 2) core.fill(address, random(), size);
      if (how == 3) core.write(address, bytes.data(), size, {AtomicType::S8, AtomicOp::Add});
      for (i64 at = std::max<i64>(from, 0); at < std::min(from + size, kSize); ++at) {
        if (how == 0 || how == 3) read[at] = true;
        if (how != 0) written[at] = true;
      }
    }
    const Checksums sums = checksums.finish(0);
    expectSum(sums.inputs, allocation, before, read);
    expectSum(sums.outputs, allocation, {memory, memory + kSize}, written);
  }
}

}  // namespace
}  // namespace npusan::model
