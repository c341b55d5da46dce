// Finds series by address. The few newest are in a short list, where nearly all the work is done.
#pragma once

#include <bit>
#include <functional>

#include "host_analyzer/shadow/series.h"
#include "host_analyzer/shadow/shelves.h"

namespace npusan {

class SeriesIndex {
 public:
  // All its series lie inside `bounds`.
  explicit SeriesIndex(Range bounds);
  ~SeriesIndex();

  // Calls `visit` on each series that has a byte of `region`, and on some others whose span meets its span.
  // Erases those for which it returns true.
  template <class Visitor>
  [[gnu::always_inline]] void sweep(const Region& region, const Visitor& visit) {
    sweepRecent(region.span(), visit);
    if (archived_.meets(region.span())) [[unlikely]]
      sweepArchive(region, std::cref(visit));
  }
  // From here on a sweep visits only so many of the older series that one instruction began at one address.
  void limitCrowds(u32 series) { ofCrowd_ = series; }

  // Sweeps the recent series, and perhaps one that the actor began where `range` begins. This
  // costs no more when thousands of other cores have read the same bytes.
  template <class Visitor>
  [[gnu::always_inline]] void sweepOwn(const Actor& actor, Range range, const Visitor& visit) {
    if (archived_.meets(range) && !unsorted_) [[unlikely]]
      recall(actor, range.begin);
    sweepRecent(range, visit);
  }

  // Adds an access to the series that it continues, which is returned, or begins one. See Series::extend.
  [[gnu::always_inline]] const Series* add(const Actor& actor, const Manner& manner, const Region& region,
                                           const Clock* published) {
    if (unsorted_ && published == nullptr && scattered()) {
      addScattered(actor, manner, region);
      return nullptr;
    }
    // The one that grew last is the likeliest.
    for (u32 left = std::rotr<u32>(slotsOf(actor.stack), lastGrown_); left != 0; left &= left - 1) {
      const u32 slot = (std::countr_zero(left) + lastGrown_) % 32;
      if (!extend(slot, actor, manner, region, published)) continue;
      lastGrown_ = slot;
      // Any two accesses may be neighbours by chance.
      if (recent_[slot].count > 2) begunInARow_ = 0;
      return &recent_[slot];
    }
    begin(actor, manner, region, published);
    return nullptr;
  }
  // The same for the series that add() has just returned.
  [[gnu::always_inline]] bool extendAgain(const Actor& actor, const Manner& manner, const Region& region) {
    return extend(lastGrown_, actor, manner, region, nullptr);
  }

  // The same as add() for each member.
  void addAll(const Series& series);

  // No series but `except` has a byte from `from` up to the address returned, unless both are reads.
  i64 clearUntil(i64 from, const Series& except) const;

  void insert(Series series);
  void forEach(const std::function<void(const Series&)>& visit) const;

 private:
  static constexpr u32 kRecent = 16;
  using Slots = u16;  // a bit for each of the recent series

  struct Older;

  // Accesses that have long continued no series go straight to the archive. Each time that their number has
  // doubled, enough of them try again for all cores of a chip to have two turns.
  static constexpr u32 kTrials = 256;
  bool scattered() const { return begunInARow_ - (std::bit_floor(begunInARow_) & -(4 * kTrials)) >= kTrials; }

  // One field of all the recent series is compared at once, with vector instructions. The lines of a buffer
  // are few enough for 32 bits, which may wrap.
  using Numbers __attribute__((ext_vector_type(kRecent))) = u32;
  using Differences __attribute__((ext_vector_type(kRecent))) = i32;
  using Outcomes __attribute__((ext_vector_type(kRecent))) = bool;
  static u32 firstLineOf(Range range) { return range.begin >> 6U; }
  static u32 lastLineOf(Range range) { return (range.end - 1) >> 6U; }

  [[gnu::always_inline]] Slots slotsInLinesOf(Range range) const {
    const Numbers negativeIfApart = (lastLineOf(range) - __builtin_bit_cast(Numbers, firstLines_)) |
                                    (__builtin_bit_cast(Numbers, lastLines_) - firstLineOf(range));
    const Outcomes apart =
        __builtin_convertvector(__builtin_bit_cast(Differences, negativeIfApart) < 0, Outcomes);
    return live_ & ~__builtin_bit_cast(Slots, apart);
  }
  [[gnu::always_inline]] Slots slotsOf(StackId stack) const {
    const Outcomes equal = __builtin_convertvector(__builtin_bit_cast(Numbers, stacks_) == stack, Outcomes);
    return live_ & __builtin_bit_cast(Slots, equal);
  }

  template <class Visitor>
  [[gnu::always_inline]] void sweepRecent(Range range, const Visitor& visit) {
    if (live_ == 0) return;
    for (u32 left = slotsInLinesOf(range); left != 0; left &= left - 1) {
      const int slot = std::countr_zero(left);
      Series& series = recent_[slot];
      if (!series.span.meets(range)) continue;
      if (visit(series)) {
        live_ &= ~(1U << slot);
      } else {
        firstLines_[slot] = firstLineOf(series.span);
      }
    }
  }

  [[gnu::always_inline]] bool extend(u32 slot, const Actor& actor, const Manner& manner, const Region& region,
                                     const Clock* published) {
    if (!recent_[slot].extend(actor, manner, region, published)) return false;
    lastLines_[slot] = lastLineOf(region.span());
    return true;
  }
  void begin(const Actor& actor, const Manner& manner, const Region& region, const Clock* published);
  bool resume(const Actor& actor, const Manner& manner, const Region& region, const Clock* published);
  template <class... Arguments>
  [[gnu::always_inline]] inline Series& emplace(u32 core, Arguments&&... arguments);
  void age(u32 core);
  void addScattered(const Actor& actor, const Manner& manner, const Region& region);
  void noteArchived(Range span);
  void sweepArchive(const Region& region, const std::function<bool(Series&)>& visit);
  void recall(const Actor& actor, i64 begin);

  Slots live_ = 0;
  bool unsorted_ = false;  // as the archive says
  u32 begunInARow_ = 0;
  u32 ofCrowd_ = kWholeCrowd;
  u32 lastGrown_ = 0;
  u32 nextToAge_ = 0;
  std::vector<Series> recent_;
  Range archived_{Region::kFar, -Region::kFar};  // holds every span in the archive
  std::unique_ptr<Older> older_;
  Range bounds_;
  alignas(16) std::array<u32, kRecent> firstLines_{};
  std::array<u32, kRecent> lastLines_{};
  std::array<StackId, kRecent> stacks_{};
};

}  // namespace npusan
