#include "host_analyzer/footprint/vector/overlap.h"

#include <fmt/format.h>

#include "host_analyzer/base/byte_set.h"

namespace npusan::lanes {
namespace {

// What lies outside is out of bounds, which is the finding that matters.
constexpr Range kLargestUb{0, blocks(kRepeatsWithinUb)};

Range spanOf(const Footprint& footprint, size_t operand) {
  Range span{Region::kFar, -Region::kFar};
  for (const Access& access : footprint.accesses) {
    if (access.operand != operand) continue;
    span = {std::min(span.begin, access.region.span().begin), std::max(span.end, access.region.span().end)};
  }
  return span;
}

std::string nameOfBytes(Range bytes) { return fmt::format("UB [{:#x}, {:#x})", bytes.begin, bytes.end); }

// Names the latest repeat before `reader` that wrote the first of these bytes.
void refuseOverwrittenSource(Footprint& footprint, const BytesOfRepeat& dst, i64 reader, Range bytes) {
  std::vector<Range> writes;
  for (i64 writer = reader - 1; writer >= 0; --writer) {
    writes.clear();
    dst(writer, writes);
    const auto found = std::ranges::find_if(writes, [bytes](Range run) { return run.contains(bytes.begin); });
    if (found == writes.end()) continue;
    return footprint.require(
        false,
        fmt::format(
            "a source that its earlier repeats do not overwrite: repeat {} reads {}, which repeat {} writes",
            reader, nameOfBytes(bytes & *found), writer));
  }
}

// The usual way to work in place: both operands alike, and repeats that keep clear of each other.
bool plainlyInPlace(const Enabled& enabled, const Layout& dst, const Layout& src) {
  const bool alike = dst.start.offset == src.start.offset && dst.laneBits == src.laneBits &&
                     dst.blockPitch == src.blockPitch;
  const i64 extent = dst.offsetOf(0, dst.bytesOf({0, enabled.lanes()}).end - 1) + 1;
  return alike && dst.repeatPitch == src.repeatPitch && dst.repeatPitch >= extent;
}

}  // namespace

BytesOfRepeat bytesOfRepeat(const Enabled& enabled, const Layout& layout) {
  return [enabled, layout](i64 repeat, std::vector<Range>& bytes) {
    enabled.forEachRunOf(repeat, [&](Range lanes) {
      const Range all = layout.bytesOf(lanes) & kLargestUb;
      for (i64 byte = all.begin, size = 0; byte < all.end; byte += size) {
        size = all.end - byte;
        if (layout.blockPitch != layout.usedBytes)
          size = std::min(size, layout.usedBytes - byte % layout.usedBytes);
        bytes.push_back(
            Region(static_cast<i64>(layout.start.offset + layout.offsetOf(repeat, byte)), size).span());
      }
    });
  };
}

bool comesNearDst(const Footprint& footprint, u32 source) {
  return spanOf(footprint, source).meets(spanOf(footprint, footprint.operands.size() - 1));
}

void checkOverlap(Footprint& footprint, i64 repeats, const BytesOfRepeat& dst, const BytesOfRepeat& src) {
  if (repeats <= 1) return;
  ByteSet written(kLargestUb.size(), false);
  std::vector<Range> runs;
  for (i64 repeat = 1; repeat < std::min<i64>(repeats, kRepeatsWithinUb); ++repeat) {
    runs.clear();
    dst(repeat - 1, runs);
    for (const Range run : runs) {
      if (run.meets(kLargestUb)) written.assign(run & kLargestUb, true);
    }
    runs.clear();
    src(repeat, runs);
    for (const Range run : runs) {
      const Range inside = run & kLargestUb;
      const i64 first = inside.empty() ? inside.end : written.find(inside, true);
      if (first < inside.end) return refuseOverwrittenSource(footprint, dst, repeat, {first, inside.end});
    }
  }
}

void checkOverlap(Footprint& footprint, u32 source, const Enabled& enabled, const Layout& dst,
                  const Layout& src) {
  if (enabled.repeats() <= 1 || !comesNearDst(footprint, source) || plainlyInPlace(enabled, dst, src)) return;
  checkOverlap(footprint, enabled.repeats(), bytesOfRepeat(enabled, dst), bytesOfRepeat(enabled, src));
}

void requireDisjoint(Footprint& footprint, u32 source) {
  if (!comesNearDst(footprint, source)) return;
  for (const Access& write : footprint.accesses) {
    if (write.operand + 1 != footprint.operands.size()) continue;
    write.region.clip(kLargestUb, [&](const Region& written) {
      for (const Access& read : footprint.accesses) {
        if (read.operand != source) continue;
        if (const std::optional<Range> shared = read.region.overlap(written))
          footprint.require(false,
                            "a destination that overlaps no source: both hold " + nameOfBytes(*shared));
      }
    });
  }
}

}  // namespace npusan::lanes
