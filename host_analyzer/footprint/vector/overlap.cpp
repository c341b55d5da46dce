#include "host_analyzer/footprint/vector/overlap.h"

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

void assign(ByteSet& set, const std::vector<Range>& runs, bool member) {
  for (const Range run : runs) {
    if (run.meets(kLargestUb)) set.assign(run & kLargestUb, member);
  }
}

bool meets(const ByteSet& set, const std::vector<Range>& runs) {
  return std::ranges::any_of(runs, [&set](Range run) {
    const Range inside = run & kLargestUb;
    return !inside.empty() && set.find(inside, true) < inside.end;
  });
}

// The usual way to work in place: both operands alike, and repeats that keep clear of each other.
bool plainlyInPlace(const Enabled& enabled, const Layout& dst, const Layout& src) {
  const bool alike = dst.start.offset == src.start.offset && dst.laneBits == src.laneBits &&
                     dst.blockPitch == src.blockPitch;
  const i64 extent = dst.offsetOf(0, dst.bytesOf({0, enabled.lanes()}).end - 1) + 1;
  return alike &&
         (enabled.repeats() == 1 || (dst.repeatPitch == src.repeatPitch && dst.repeatPitch >= extent));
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

void checkOverlap(Footprint& footprint, i64 repeats, const BytesOfRepeat& dst, const BytesOfRepeat& src,
                  Leeway leeway) {
  ByteSet writtenEarlier(kLargestUb.size(), false);
  std::vector<Range> reads;
  std::vector<Range> writes;
  ByteSet writtenNow(kLargestUb.size(), false);
  for (i64 repeat = 0; repeat < std::min<i64>(repeats, kRepeatsWithinUb) && footprint.violated.empty();
       ++repeat) {
    reads.clear();
    writes.clear();
    src(repeat, reads);
    dst(repeat, writes);
    if (!leeway.withinRepeat && reads != writes) {
      assign(writtenNow, writes, true);
      footprint.require(!meets(writtenNow, reads),
                        "a source and a destination that are identical or disjoint within a repeat");
      assign(writtenNow, writes, false);
    }
    if (leeway.acrossRepeats) continue;
    footprint.require(!meets(writtenEarlier, reads), "a source that its earlier repeats do not overwrite");
    assign(writtenEarlier, writes, true);
  }
}

void checkOverlap(Footprint& footprint, u32 source, const Enabled& enabled, const Layout& dst,
                  const Layout& src, Leeway leeway) {
  if (!comesNearDst(footprint, source) || plainlyInPlace(enabled, dst, src)) return;
  checkOverlap(footprint, enabled.repeats(), bytesOfRepeat(enabled, dst), bytesOfRepeat(enabled, src),
               leeway);
}

void requireDisjoint(Footprint& footprint, u32 source) {
  if (!comesNearDst(footprint, source)) return;
  for (const Access& write : footprint.accesses) {
    if (write.operand + 1 != footprint.operands.size()) continue;
    write.region.clip(kLargestUb, [&](const Region& written) {
      for (const Access& read : footprint.accesses) {
        if (read.operand == source)
          footprint.require(!read.region.overlap(written), "a destination that overlaps no source");
      }
    });
  }
}

}  // namespace npusan::lanes
