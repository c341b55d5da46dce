// Prints the CPU nanoseconds that recording one instruction takes: a call of the runtime's own hook,
// as an instrumented kernel makes it, up to the record's publication in the ring.
#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>

#include "plugin/abi/mem_info.h"
#include "recorder/chip/chips.h"

namespace npusan {

using FlagHook = void(MemInfo*, u64 file, u64 line, u64 pc, u32 from, u32 to, u64 id);
using CopyHook = void(MemInfo*, u64 file, u64 line, u64 pc, u64 dst, u64 src, u8 sid, u16 bursts, u16 length,
                      u16 srcGap, u16 dstGap);
using AddHook = void(MemInfo*, u64 file, u64 line, u64 pc, u64 dst, u64 src0, u64 src1, u8 repeats, u8, u8,
                     u8, u8, u8, u8);

FlagHook setFlag __asm__("__sanitizer_report_set_flag.pipe.pipe.uint64");
FlagHook waitFlag __asm__("__sanitizer_report_wait_flag.pipe.pipe.uint64");
CopyHook copyIn __asm__(
    "__sanitizer_report_copy_gm_to_ubuf.ubuf_void.gm_void.uint8.uint16.uint16.uint16.uint16");
CopyHook copyOut __asm__(
    "__sanitizer_report_copy_ubuf_to_gm.gm_void.ubuf_void.uint8.uint16.uint16.uint16.uint16");
AddHook add __asm__(
    "__sanitizer_report_vadd.ubuf_float.ubuf_float.ubuf_float.uint8.uint8.uint8.uint8.uint8.uint8.uint8");

namespace {

constexpr u64 kRecordsPerTile = 12;

// One turn of the stream workload.
void recordTile(MemInfo* info, u64 tile) {
  constexpr u32 kV = indexOf(Pipe::V);
  constexpr u32 kIn = indexOf(Pipe::MTE2);
  constexpr u32 kOut = indexOf(Pipe::MTE3);
  constexpr u64 kBytes = 8192;
  const u64 id = tile % 2;
  const u64 ub = id * 3 * kBytes;
  const u64 gm = (u64{1} << 44U) + tile * kBytes;
  waitFlag(info, 0, 0, 0, kV, kIn, id);
  copyIn(info, 0, 0, 1, ub, gm, 0, 1, 256, 0, 0);
  copyIn(info, 0, 0, 2, ub + kBytes, gm, 0, 1, 256, 0, 0);
  setFlag(info, 0, 0, 3, kIn, kV, id);
  waitFlag(info, 0, 0, 4, kIn, kV, id);
  waitFlag(info, 0, 0, 5, kOut, kV, id);
  add(info, 0, 0, 6, ub + 2 * kBytes, ub, ub + kBytes, 32, 1, 1, 1, 8, 8, 8);
  setFlag(info, 0, 0, 7, kV, kIn, id);
  setFlag(info, 0, 0, 8, kV, kOut, id);
  waitFlag(info, 0, 0, 9, kV, kOut, id);
  copyOut(info, 0, 0, 10, gm, ub + 2 * kBytes, 0, 1, 256, 0, 0);
  setFlag(info, 0, 0, 11, kOut, kV, id);
}

double cpuNanoseconds() { return static_cast<double>(std::clock()) * 1e9 / CLOCKS_PER_SEC; }

// The reader keeps up, and its own work is left out.
double nanosecondsPerRecord() {
  constexpr u64 kRingBytes = 65536;
  constexpr u64 kTiles = 50'000;
  static struct {
    MemInfo info{MemInfo::kMagic, 1, 0};
    CoreArea area{.state = {kDefaultChip}, .ring = {.capacity = kRingBytes}};
    u8 ring[kRingBytes];
  } gm;
  const double start = cpuNanoseconds();
  for (u64 tile = 0; tile < kTiles; ++tile) {
    recordTile(&gm.info, tile);
    gm.area.ring.read = gm.area.ring.written;
  }
  return (cpuNanoseconds() - start) / (kTiles * kRecordsPerTile);
}

}  // namespace
}  // namespace npusan

int main() {
  std::array<double, 21> rounds{};
  std::ranges::generate(rounds, npusan::nanosecondsPerRecord);
  std::ranges::sort(rounds);
  std::printf("%.1f\n", rounds[rounds.size() / 2]);
}
