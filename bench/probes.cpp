// The baselines that bench/run compares with.
//   npusan-probes decode DUMP     reads and decodes a dump; prints its records and their bytes
//   npusan-probes stream RECORDS  does the stream workload's copies and adds in plain C++
#include <fmt/format.h>

#include <cstring>
#include <memory>

#include "host_analyzer/base/files.h"
#include "host_analyzer/trace/dump_reader.h"
#include "recorder/dump/any_record.h"
#include "recorder/dump/messages.h"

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
  if (mode == "decode" && argc == 3) return npusan::decodeOnly(argv[2]);
  if (mode == "stream" && argc == 3) return npusan::plainStream(std::stoull(argv[2]));
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "npusan-probes: %s\n", error.what());
  return 2;
}
