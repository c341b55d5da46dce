#include <gtest/gtest.h>

#include <thread>

#include "recorder/dump/any_record.h"
#include "recorder/ring/ring_reader.h"

namespace npusan {
namespace {

struct Threads {
  static u64 loadAcquire(const u64* word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
  static void storeRelease(u64* word, u64 value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
  static void writeBack(const u8* /*bytes*/, u64 /*size*/) {}
  static void waitForReader() { std::this_thread::yield(); }
};

// No multiple of any record's size, so records straddle the end at every offset.
constexpr u64 kCapacity = 521;

struct Ring {
  RingHeader header{};
  u8 data[kCapacity]{};

  explicit Ring(OnFull onFull) {
    header.capacity = kCapacity;
    header.onFull = onFull;
  }
};

// Its size grows with its number.
ScalarAccess numbered(u64 number) { return {ScalarOp::Load, {Space::GM, number * number * number}, 4, 0}; }

struct Transfer {
  std::vector<u64> received;
  u64 lost = 0;
};

Transfer transfer(OnFull onFull, u64 records) {
  Ring ring(onFull);
  std::atomic<bool> done = false;
  const std::jthread core([&] {
    for (u64 number = 0; number < records; ++number)
      RingWriter<Threads>(ring.header).write({number, 0}, numbered(number));
    done = true;
  });
  Transfer result;
  RingReader reader(ring.header);
  for (bool last = false; !last; std::this_thread::yield()) {
    last = done;
    std::string bytes;
    result.lost += reader.drain(bytes);
    RecordHead head{};
    Record record;
    for (std::string_view rest = bytes; !rest.empty() && decodeRecord(rest, head, record);) {
      EXPECT_EQ(std::get<ScalarAccess>(record).address.offset, numbered(head.pc).address.offset);
      result.received.push_back(head.pc);
    }
  }
  return result;
}

TEST(Ring, AWaitingWriterLosesNothingAcrossManyWraps) {
  const Transfer result = transfer(OnFull::Wait, 100'000);
  EXPECT_EQ(result.lost, 0);
  ASSERT_EQ(result.received.size(), 100'000);
  for (u64 i = 0; i < result.received.size(); ++i) ASSERT_EQ(result.received[i], i);
}

TEST(Ring, ADroppingWriterCountsEveryLoss) {
  const Transfer result = transfer(OnFull::Drop, 100'000);
  EXPECT_EQ(result.received.size() + result.lost, 100'000);
  EXPECT_TRUE(std::ranges::is_sorted(result.received));
}

TEST(Ring, AFullRingDropsWholeRecordsAndRecovers) {
  Ring ring(OnFull::Drop);
  for (int i = 0; i < 200; ++i) RingWriter<Threads>(ring.header).write({1, 0}, Barrier{Pipe::V});
  RingReader reader(ring.header);
  std::string bytes;
  constexpr u64 kBarrierBytes = 5;
  EXPECT_EQ(reader.drain(bytes), 200 - kCapacity / kBarrierBytes);
  EXPECT_EQ(bytes.size(), kCapacity / kBarrierBytes * kBarrierBytes);

  RingWriter<Threads>(ring.header).write({1, 0}, Barrier{Pipe::M});
  bytes.clear();
  EXPECT_EQ(reader.drain(bytes), 0);
  EXPECT_EQ(bytes, std::string("\x12\x03\x01\x00\x02", kBarrierBytes));
}

}  // namespace
}  // namespace npusan
