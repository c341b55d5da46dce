// The baselines that bench/run compares with.
//   npusan-probes floor DUMP      reads and decodes a dump; prints its records and their bytes
//   npusan-probes write           prints the nanoseconds that recording one instruction takes
//   npusan-probes stream RECORDS  does the stream workload's copies and adds in plain C++
#include <fmt/format.h>

#include <chrono>
#include <cstring>

#include "host_analyzer/cli/files.h"
#include "plugin/record_functions.h"
#include "recorder/any_record.h"
#include "recorder/messages.h"

namespace npusan {
namespace {

int decodeOnly(const std::string& dump) {
  u64 records = 0;
  u64 bytes = 0;
  RecordHead head{};
  Record record;
  const auto damage = readDump(dump, [&](const Chunk& chunk) {
    const std::optional<Message> message = decodeMessage(chunk);
    const auto* drained = message ? std::get_if<CoreRecords>(&*message) : nullptr;
    if (drained == nullptr) return;
    bytes += drained->records.size();
    for (std::string_view rest = drained->records; !rest.empty(); ++records) decodeRecord(rest, head, record);
  });
  fmt::print("{} {}\n", records, bytes);
  return damage ? 1 : 0;
}

// The stream workload's mix of 8 flags, 3 copies and an add, into a ring whose reader keeps up.
int timeWriting() {
  constexpr u64 kRingBytes = 65536;
  constexpr u64 kTiles = 2'000'000;
  constexpr u64 kRecordsPerTile = 12;
  static struct {
    MemInfo info{MemInfo::kMagic, 1, 0};
    CoreArea area{{Chip::Ascend910B, 0, {}}, {}, {}, 0, 0, {.capacity = kRingBytes}};
    u8 ring[kRingBytes];
  } gm;
  constexpr Variant kFlag{40, Pipe::S, 0, {}, {}};
  constexpr Variant kCopy{70, Pipe::MTE2, 0, {Space::UB, Space::GM}, {}};
  constexpr Variant kAdd{
      300, Pipe::V, 0, {Space::UB, Space::UB, Space::UB}, {Type::F32, Type::F32, Type::F32}};
  const auto start = std::chrono::steady_clock::now();
  for (u64 tile = 0; tile < kTiles; ++tile) {
    const u64 ub = tile % 2 * 24576;
    for (u64 i = 0; i < 8; ++i) report<&decode::flag<SetFlag>>(&gm.info, 0, i, kFlag, i % 3, 4, tile % 2);
    for (u64 i = 0; i < 3; ++i)
      report<&decode::burst<>>(&gm.info, 0, 8 + i, kCopy, ub, (u64{1} << 44U) + tile * 8192, 0, 1, 256, 0, 0);
    report<&decode::binary>(&gm.info, 0, 11, kAdd, ub + 16384, ub, ub + 8192, 32, 1, 1, 1, 8, 8, 8);
    gm.area.ring.read = gm.area.ring.written;
  }
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print("{:.1f}\n", elapsed.count() / (kTiles * kRecordsPerTile));
  return 0;
}

int plainStream(u64 records) {
  constexpr size_t kTile = 2048;
  const size_t count = records / 12 * kTile;
  const std::vector<float> x(count);
  const std::vector<float> y(count);
  const std::unique_ptr<float[]> z = std::make_unique_for_overwrite<float[]>(count);
  std::vector<float> tiles(3 * kTile);
  float* const sum = &tiles[2 * kTile];
  for (size_t at = 0; at < count; at += kTile) {
    std::memcpy(tiles.data(), &x[at], sizeof(float) * kTile);
    std::memcpy(&tiles[kTile], &y[at], sizeof(float) * kTile);
    for (size_t i = 0; i < kTile; ++i) sum[i] = tiles[i] + tiles[kTile + i];
    std::memcpy(&z[at], sum, sizeof(float) * kTile);
    asm volatile("" : : "r"(z.get()), "r"(x.data()), "r"(y.data()) : "memory");
  }
  return 0;
}

}  // namespace
}  // namespace npusan

int main(int argc, char** argv) try {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "floor" && argc == 3) return npusan::decodeOnly(argv[2]);
  if (mode == "stream" && argc == 3) return npusan::plainStream(std::stoull(argv[2]));
  return mode == "write" ? npusan::timeWriting() : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "npusan-probes: %s\n", error.what());
  return 2;
}
