// A set of bytes kept symbolic: a run, repeated along up to six dimensions. Every operation costs
// at most the number of runs, and never the bytes spanned.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>

#include "recorder/base/reflection.h"

namespace npusan {

// Addresses are signed, so that an access below a buffer lies below it.
struct Range {
  i64 begin = 0;
  i64 end = 0;

  i64 size() const { return end - begin; }
  bool empty() const { return begin >= end; }
  bool meets(Range other) const { return begin < other.end && other.begin < end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  bool contains(i64 address) const { return begin <= address && address < end; }
  Range operator&(Range other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  bool operator==(const Range&) const = default;
};

// `count` copies, `pitch` bytes apart from start to start.
struct Dim {
  i64 count;
  i64 pitch;
  bool operator==(const Dim&) const = default;
};

class Region {
 public:
  static constexpr u32 kMaxRank = 6;
  // Addresses and spans are cut off here, far outside any buffer, so that no later sum overflows.
  static constexpr i64 kFar = i64{1} << 60U;

  Region() = default;
  Region(i64 begin, i64 length)
      : span_{std::clamp(begin, -kFar, kFar),
              std::clamp(begin, -kFar, kFar) + std::clamp<i64>(length, 0, kFar)},
        length_(span_.size()) {}
  // Pitches may be negative or zero and runs may overlap. A count of 0 leaves nothing.
  Region(i64 begin, i64 length, std::span<const Dim> dims);
  Region(i64 begin, i64 length, std::initializer_list<Dim> dims) : Region(begin, length) {
    // Most footprints are one run, which needs no sorting or merging.
    for (const Dim& dim : dims) {
      if (dim.count == 1) continue;
      if (!joinsUp(length_, dim)) {
        *this = Region(begin, length, std::span(dims));
        return;
      }
      length_ *= dim.count;
      span_.end = span_.begin + length_;
    }
  }

  // Whether these copies of a run plainly make one longer run.
  static bool joinsUp(i64 length, Dim copies) {
    constexpr u64 kSmall = u64{1} << 30U;
    return copies.pitch == length && static_cast<u64>(copies.count | length) < kSmall;
  }

  bool empty() const { return length_ == 0; }
  bool dense() const { return rank_ == 0; }
  Range span() const { return span_; }
  i64 runLength() const { return length_; }
  // Innermost first. Pitches rise, and exceed the run length.
  std::span<const Dim> dims() const { return {dims_.data(), rank_}; }
  // At most kFar.
  i64 runCount() const;

  [[gnu::always_inline]] bool sameShape(const Region& other) const {
    return length_ == other.length_ && rank_ == other.rank_ && (dense() || sameDims(other));
  }
  // May say no for a region that is covered only in a way that is hard to see.
  [[gnu::always_inline]] bool covers(const Region& other) const {
    return dense() ? span_.contains(other.span_) : span_ == other.span_ && sameShape(other);
  }

  void shift(i64 bytes) { span_ = {span_.begin + bytes, span_.end + bytes}; }
  Region shifted(i64 bytes) const {
    Region moved = *this;
    moved.shift(bytes);
    return moved;
  }
  // Needs a rank below kMaxRank.
  Region repeated(Dim dim) const;

  // Some run of bytes that both regions hold.
  std::optional<Range> overlap(const Region& other) const;

  // Runs come in no set order, and may overlap.
  template <class Visitor>
  void forEachRun(Visitor&& visit) const {
    if (!empty()) visitRuns(span_.begin, rank_, 0, visit);
  }
  // Calls `visit(run, copies)` for each row along the innermost dimension. Needs a region that is not dense.
  template <class Visitor>
  void forEachRow(Visitor&& visit) const {
    const auto visitRow = [&](Range run) { visit(run, dims_[0]); };
    visitRuns(span_.begin, rank_, 1, visitRow);
  }

  // Calls `visit` with regions that together hold exactly the bytes inside `bounds`.
  template <class Visitor>
  void clip(Range bounds, Visitor&& visit) const {
    if (empty() || !span_.meets(bounds)) return;
    if (bounds.contains(span_)) return visit(*this);
    if (dense()) return visit(Region((span_ & bounds).begin, (span_ & bounds).size()));
    const Region inner = withoutOuter();
    const i64 pitch = outer().pitch;
    const Range meeting = indicesMeeting(bounds);
    const Range inside = meeting & indicesMeeting({bounds.begin + inner.span_.size() - 1,
                                                   bounds.end - inner.span_.size() + 1});
    for (i64 i = meeting.begin; i < meeting.end; ++i) {
      if (i == inside.begin && !inside.empty()) {
        visit(inner.shifted(i * pitch).repeated({inside.size(), pitch}));
        i = inside.end - 1;
      } else {
        inner.shifted(i * pitch).clip(bounds, visit);
      }
    }
  }

 private:
  const Dim& outer() const { return dims_[rank_ - 1]; }
  bool sameDims(const Region& other) const;
  Region withoutOuter() const;
  // The copies along the outer dimension that end after `range.begin` and begin before `range.end`.
  Range indicesMeeting(Range range) const;
  void mergeDims();

  // Takes only the first copy along the `skipped` innermost dimensions.
  template <class Visitor>
  void visitRuns(i64 begin, u32 rank, u32 skipped, Visitor& visit) const {
    if (rank == skipped) return visit(Range{begin, begin + length_});
    const Dim& dim = dims_[rank - 1];
    for (i64 i = 0; i < dim.count; ++i, begin += dim.pitch) {
      if (rank == skipped + 1) {
        visit(Range{begin, begin + length_});
      } else {
        visitRuns(begin, rank - 1, skipped, visit);
      }
    }
  }

  Range span_;
  i64 length_ = 0;
  u32 rank_ = 0;
  std::array<Dim, kMaxRank>
      dims_;  // NOLINT: only the first rank_ are read, and regions are made by the million
};

constexpr i64 floorDivide(i64 value, i64 divisor) { return value / divisor - (value % divisor < 0 ? 1 : 0); }

}  // namespace npusan
