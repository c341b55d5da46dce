#include "host_analyzer/footprint/vector/lanes.h"

namespace npusan::lanes {

// In general a partial first block, whole blocks, and a partial last block.
void Layout::addTo(const Footprint::Builder& operand, const Patch& patch) const {
  const Range bytes = bytesOf(patch.lanes);
  const Dim repeats{patch.repeats.size(), repeatPitch};
  if (blockPitch == usedBytes) {
    const i64 offset = offsetOf(patch.repeats.begin, bytes.begin);
    if (repeats.count == 1 || repeats.pitch == bytes.size()) {
      operand.add(offset, repeats.count * bytes.size());
    } else {
      operand.add(offset, bytes.size(), {repeats});
    }
    return;
  }
  for (i64 byte = bytes.begin; byte < bytes.end;) {
    const i64 length = std::min(bytes.end - byte, usedBytes - byte % usedBytes);
    const i64 count = length == usedBytes ? (bytes.end - byte) / usedBytes : 1;
    operand.add(offsetOf(patch.repeats.begin, byte), length, {{count, blockPitch}, repeats});
    byte += count * length;
  }
}

void mixLanes(Flow& flow, const Enabled& enabled, const Layout& dst, const Layout& src) {
  const bool dense = dst.blockPitch == dst.usedBytes && src.blockPitch == src.usedBytes;
  enabled.forEachRun([&](i64 repeat, Range run) {
    const Address from = src.at(repeat, run.begin);
    if (dense && flow.whollyUndefined(from, src.bytesOf(run).size()))
      return flow.mix(dst.at(repeat, run.begin), dst.bytesOf(run).size(), from, src.bytesOf(run).size());
    src.forEachUndefinedOf(flow, repeat, run, [&](i64 lane) {
      flow.mix(dst.at(repeat, lane), dst.laneBytes(), src.at(repeat, lane), src.laneBytes());
    });
  });
}

void copyLanes(Flow& flow, const Enabled& enabled, const Layout& dst, const Layout& src) {
  const bool dense = dst.blockPitch == dst.usedBytes && src.blockPitch == src.usedBytes;
  enabled.forEachRun([&](i64 repeat, Range run) {
    if (dense)
      return flow.copy(dst.at(repeat, run.begin), src.at(repeat, run.begin), src.bytesOf(run).size());
    src.forEachUndefinedOf(flow, repeat, run, [&](i64 lane) {
      flow.copy(dst.at(repeat, lane), src.at(repeat, lane), src.laneBytes());
    });
  });
}

void refuseWideRepeatStride(Footprint& footprint, const Enabled& enabled, const Layout& operand) {
  const bool wide = infoOf(footprint.chip).wideRepeatStrides;
  footprint.require(enabled.repeats() <= 1 || operand.repeatPitch <= blocks(wide ? 4095 : 255),
                    wide ? "a repeat stride of at most 4095" : "a repeat stride of at most 255");
}

void checkStrides(Footprint& footprint, const Enabled& enabled, const Layout& dst) {
  checkRepeatStride(footprint, enabled, dst);
  if (dst.blockPitch != 0) return;
  i64 firstBlock = -1;
  enabled.forEachPatch([&](const Patch& patch) {
    const Range bytes = dst.bytesOf(patch.lanes);
    if (firstBlock < 0) firstBlock = bytes.begin / dst.usedBytes;
    footprint.require((bytes.end - 1) / dst.usedBytes == firstBlock,
                      "a destination block stride other than 0");
  });
}

void addScattered(const Footprint::Builder& operand, std::vector<i64> addresses, i64 skipped, i64 size,
                  Dim repeats) {
  // Alignment is checked on an operand's start.
  const auto misaligned =
      std::ranges::find_if(addresses, [&](i64 address) { return address % operand->alignment != 0; });
  if (misaligned != addresses.end()) operand->start.offset = *misaligned;
  std::ranges::sort(addresses);
  addresses.erase(std::ranges::unique(addresses).begin(), addresses.end());
  // Evenly spaced pieces make one region.
  for (size_t first = 0, end = 0; first < addresses.size(); first = end) {
    const i64 pitch = first + 1 < addresses.size() ? addresses[first + 1] - addresses[first] : 0;
    for (end = first + 1; end < addresses.size() && addresses[end] - addresses[end - 1] == pitch;) ++end;
    // A pair may be a stray and its neighbour, which a report should not lump together.
    if (end - first == 2 && pitch > size) --end;
    operand.add(addresses[first] + skipped - static_cast<i64>(operand->start.offset), size,
                {{static_cast<i64>(end - first), pitch}, repeats});
  }
}

}  // namespace npusan::lanes
