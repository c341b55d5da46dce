// Finds series by address. The few newest are in a short list, where nearly all the work is done.
#pragma once

#include <bit>
#include <functional>

#include "host_analyzer/shadow/series.h"

namespace npusan {

class SeriesIndex {
 public:
  SeriesIndex();
  ~SeriesIndex();

  // Calls `visit` on each series whose span meets `range`, and erases those for which it returns true.
  template <class Visitor>
  [[gnu::always_inline]] void sweep(Range range, const Visitor& visit) {
    sweepRecent(range, visit);
    if (archived_.meets(range)) [[unlikely]]
      sweepArchive(range, std::cref(visit));
  }

  // The same for the recent series, and for those that a core began where `range` begins. This
  // costs no more when thousands of other cores have read the same bytes.
  template <class Visitor>
  [[gnu::always_inline]] void sweepOwn(const Actor& actor, Range range, const Visitor& visit) {
    if (archived_.meets(range)) [[unlikely]]
      recall(actor, range.begin);
    sweepRecent(range, visit);
  }

  // Adds an access to the series that it continues, which is returned, or begins one. See Series::extend.
  [[gnu::always_inline]] const Series* add(const Actor& actor, const Manner& manner, const Region& region,
                                           const Clock* published) {
    // The one that grew last is the likeliest.
    for (u32 left = std::rotr<u32>(slotsOf(actor.stack), lastGrown_); left != 0; left &= left - 1) {
      const u32 slot = (std::countr_zero(left) + lastGrown_) % 32;
      if (!extend(slot, actor, manner, region, published)) continue;
      lastGrown_ = slot;
      return &recent_[slot];
    }
    begin(actor, manner, region, published);
    return nullptr;
  }
  // The same for the series that add() has just returned.
  [[gnu::always_inline]] bool extendAgain(const Actor& actor, const Manner& manner, const Region& region) {
    return extend(lastGrown_, actor, manner, region, nullptr);
  }

  // No series but `except` has a byte from `from` up to the address returned.
  i64 clearUntil(i64 from, const Series& except) const;

  void insert(Series series);
  void forEach(const std::function<void(const Series&)>& visit) const;

 private:
  static constexpr u32 kRecent = 16;
  using Slots = u16;  // a bit for each of the recent series

  struct Older;

  // One field of all the recent series is compared at once, with vector instructions.
  using Addresses __attribute__((ext_vector_type(kRecent))) = i64;
  using StackIds __attribute__((ext_vector_type(kRecent))) = StackId;
  using Outcomes __attribute__((ext_vector_type(kRecent))) = bool;

  [[gnu::always_inline]] Slots slotsMeeting(Range range) const {
    const Addresses negativeIfMeeting = (__builtin_bit_cast(Addresses, begins_) - range.end) &
                                        (range.begin - __builtin_bit_cast(Addresses, ends_));
    const Outcomes meet = __builtin_convertvector(negativeIfMeeting < 0, Outcomes);
    return live_ & __builtin_bit_cast(Slots, meet);
  }
  [[gnu::always_inline]] Slots slotsOf(StackId stack) const {
    const Outcomes equal = __builtin_convertvector(__builtin_bit_cast(StackIds, stacks_) == stack, Outcomes);
    return live_ & __builtin_bit_cast(Slots, equal);
  }

  template <class Visitor>
  [[gnu::always_inline]] void sweepRecent(Range range, const Visitor& visit) {
    if (live_ == 0) return;
    for (u32 left = slotsMeeting(range); left != 0; left &= left - 1) {
      const int slot = std::countr_zero(left);
      if (visit(recent_[slot])) {
        live_ &= ~(1U << slot);
      } else {
        begins_[slot] = recent_[slot].span.begin;
      }
    }
  }

  [[gnu::always_inline]] bool extend(u32 slot, const Actor& actor, const Manner& manner, const Region& region,
                                     const Clock* published) {
    if (!recent_[slot].extend(actor, manner, region, published)) return false;
    ends_[slot] = region.span().end;
    return true;
  }
  void begin(const Actor& actor, const Manner& manner, const Region& region, const Clock* published);
  bool resume(const Actor& actor, const Manner& manner, const Region& region, const Clock* published);
  template <class... Arguments>
  [[gnu::always_inline]] inline Series& emplace(u32 core, Arguments&&... arguments);
  void age(u32 core);
  void sweepArchive(Range range, const std::function<bool(Series&)>& visit);
  void recall(const Actor& actor, i64 begin);

  Slots live_ = 0;
  u32 lastGrown_ = 0;
  u32 nextToAge_ = 0;
  std::vector<Series> recent_;
  Range archived_{Region::kFar, -Region::kFar};  // holds every span in the archive
  std::unique_ptr<Older> older_;
  std::array<i64, kRecent> begins_{};
  std::array<i64, kRecent> ends_{};
  std::array<StackId, kRecent> stacks_{};
};

}  // namespace npusan
