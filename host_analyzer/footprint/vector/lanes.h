// Which lanes a mask enables, and where an operand keeps them.
#pragma once

#include <bit>

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/vector.h"

namespace npusan::lanes {

constexpr Address inUb(u64 offset) { return {Space::UB, offset}; }
constexpr i64 divideUp(i64 value, i64 unit) { return (value + unit - 1) / unit; }

// The same adjacent lanes of some adjacent repeats.
struct Patch {
  Range lanes;
  Range repeats;
};

// The enabled lanes of all the repeats of an instruction.
class Enabled {
 public:
  Enabled(const VectorMask& mask, i64 repeats, i64 lanes)
      : mask_(mask), lanes_(lanes), elements_(mask.countMode ? mask.count() : repeats * lanes) {}

  // Rows of `lanes` elements, of which the last may be short.
  static Enabled rows(i64 elements, i64 lanes) {
    Enabled enabled({true, 0, 0}, 0, std::max<i64>(lanes, 1));
    enabled.elements_ = elements;
    return enabled;
  }

  i64 lanes() const { return lanes_; }
  i64 repeats() const { return divideUp(elements_, lanes_); }

  template <class Visitor>
  void forEachPatch(Visitor&& visit) const {
    const i64 whole = elements_ / lanes_;
    if (mask_.countMode) {
      if (whole > 0) visit(Patch{{0, lanes_}, {0, whole}});
      if (elements_ % lanes_ != 0) visit(Patch{{0, elements_ % lanes_}, {whole, whole + 1}});
      return;
    }
    for (i64 first = next(0, true), end = 0; first < lanes_ && whole > 0; first = next(end, true)) {
      end = std::min(lanes_, next(first, false));
      visit(Patch{{first, end}, {0, whole}});
    }
  }

  // Calls `visit(lanes)` for each run of one repeat.
  template <class Visitor>
  void forEachRunOf(i64 repeat, Visitor&& visit) const {
    forEachPatch([&](const Patch& patch) {
      if (patch.repeats.contains(repeat)) visit(patch.lanes);
    });
  }

  // Calls `visit(repeat, lanes)` in the order of execution.
  template <class Visitor>
  void forEachRun(Visitor&& visit) const {
    for (i64 repeat = 0; repeat < std::min<i64>(repeats(), kRepeatsWithinUb); ++repeat) {
      forEachRunOf(repeat, [&](Range run) { visit(repeat, run); });
    }
  }

 private:
  // The first lane from `lane` on whose bit is `set`.
  i64 next(i64 lane, bool set) const {
    for (; lane < kMaxLanes; lane += 64 - lane % 64) {
      const auto word = static_cast<u64>(lane < 64 ? mask_.low : mask_.high);
      if (const u64 rest = (set ? word : ~word) >> lane % 64; rest != 0) return lane + std::countr_zero(rest);
    }
    return kMaxLanes;
  }

  VectorMask mask_;
  i64 lanes_;
  i64 elements_;
};

// Lanes fill `usedBytes` of each block, after `skippedBytes`.
struct Layout {
  Address start;
  i64 laneBits;
  i64 blockPitch;
  i64 repeatPitch;
  i64 usedBytes = kBlockBytes;
  i64 skippedBytes = 0;

  static Layout of(const VectorOperand& operand) {
    return {inUb(operand.offset), bitsOf(operand.type), blocks(operand.blockStride),
            blocks(operand.repeatStride)};
  }
  // The lanes of a repeat are adjacent.
  static Layout packed(Address start, i64 laneBits, i64 repeatPitch) {
    return {start, laneBits, kBlockBytes, repeatPitch};
  }

  i64 laneBytes() const { return divideUp(laneBits, 8); }
  // The bytes of these lanes, as if the blocks were adjacent.
  Range bytesOf(Range lanes) const { return {lanes.begin * laneBits / 8, divideUp(lanes.end * laneBits, 8)}; }
  i64 offsetOf(i64 repeat, i64 byte) const {
    const i64 inRepeat = blockPitch == usedBytes ? byte : byte / usedBytes * blockPitch + byte % usedBytes;
    return repeat * repeatPitch + skippedBytes + inRepeat;
  }
  Address at(i64 repeat, i64 lane) const { return start + offsetOf(repeat, lane * laneBits / 8); }

  void addTo(const Footprint::Builder& operand, const Patch& patch) const;
  Footprint::Builder addTo(const Footprint::Builder& operand, const Enabled& enabled) const {
    enabled.forEachPatch([&](const Patch& patch) { addTo(operand, patch); });
    return operand;
  }
  Footprint::Builder read(Footprint& footprint, const Enabled& enabled) const {
    return addTo(footprint.reads(start), enabled);
  }
  Footprint::Builder write(Footprint& footprint, const Enabled& enabled) const {
    return addTo(footprint.writes(start), enabled);
  }

  // Calls `visit(repeat, lane)` for each enabled lane that has an undefined byte.
  template <class Visitor>
  void forEachUndefined(Flow& flow, const Enabled& enabled, Visitor&& visit) const {
    enabled.forEachRun([&](i64 repeat, Range run) {
      forEachUndefinedOf(flow, repeat, run, [&](i64 lane) { visit(repeat, lane); });
    });
  }
  template <class Visitor>
  void forEachUndefinedOf(Flow& flow, i64 repeat, Range run, Visitor&& visit) const {
    if (blockPitch == usedBytes && !flow.undefined(at(repeat, run.begin), bytesOf(run).size())) return;
    const i64 perBlock = usedBytes * 8 / laneBits;
    for (Range part{0, run.begin}; part.end < std::min(run.end, kLanesWithinUb);) {
      part = Range{part.end, (part.end / perBlock + 1) * perBlock} & run;
      if (!flow.undefined(at(repeat, part.begin), bytesOf(part).size())) continue;
      for (i64 lane = part.begin; lane < part.end; ++lane) {
        if (flow.undefined(at(repeat, lane), laneBytes())) visit(lane);
      }
    }
  }

  static constexpr i64 kLanesWithinUb = blocks(kRepeatsWithinUb) / sizeof(u16);
};

// Each undefined lane of `src` makes the same lane of `dst` undefined.
void mixLanes(Flow& flow, const Enabled& enabled, const Layout& dst, const Layout& src);

// The same byte by byte, for lanes of one size.
void copyLanes(Flow& flow, const Enabled& enabled, const Layout& dst, const Layout& src);

void refuseWideRepeatStride(Footprint& footprint, const Enabled& enabled, const Layout& operand);

// An intrinsic with one source takes 16 bits of repeat stride, and its instruction holds 8 or 12.
inline void checkRepeatStride(Footprint& footprint, const Enabled& enabled, const Layout& operand) {
  if (operand.repeatPitch > blocks(255)) refuseWideRepeatStride(footprint, enabled, operand);
}

// The rules on a destination's strides.
void checkStrides(Footprint& footprint, const Enabled& enabled, const Layout& dst);

// One operand made of pieces of `size` bytes, each `skipped` bytes after an address that must be aligned.
void addScattered(const Footprint::Builder& operand, std::vector<i64> addresses, i64 skipped, i64 size,
                  Dim repeats);

}  // namespace npusan::lanes
