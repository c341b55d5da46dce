// The series that are not in use at the moment. What is alike in many of them is stored once. A large
// archive stays unsorted until a search meets the bytes of one of its series.
#pragma once

#include <functional>
#include <unordered_map>

#include "host_analyzer/shadow/definedness.h"
#include "host_analyzer/shadow/series.h"
#include "host_analyzer/shadow/shelves.h"
#include "host_analyzer/shadow/unsorted_list.h"

namespace npusan {

class Archive {
 public:
  // All its series lie inside `bounds`.
  explicit Archive(Range bounds);

  // While it is unsorted, take() finds only the series that were added as `wanted`.
  bool unsorted() const { return added_ >= kSortedAtFirst && !searched_; }
  void add(Series series, bool wanted);
  // A series of one member.
  void add(const Actor& actor, const Manner& manner, const Region& region);

  // Calls `visit` on each series that has a byte of `region`, and on some others whose span meets its span.
  // Erases those for which it returns true, and takes out and returns those that it shortens. The series of
  // one instruction that begin at one address are a crowd.
  std::vector<Series> sweep(const Region& region, u32 ofCrowd, const std::function<bool(Series&)>& visit);

  // Takes out a series of the actor's core and stack that starts at `begin`.
  std::optional<Series> take(const Actor& actor, i64 begin);

  void forEach(const std::function<void(const Series&)>& visit) const;

 private:
  static constexpr u64 kSortedAtFirst = 64;

  // A pattern is a series of one member, at address 0 and epoch 0 on core 0.
  struct PatternHash {
    size_t operator()(const Series& pattern) const noexcept;
  };
  struct SamePattern {
    bool operator()(const Series& a, const Series& b) const;
  };
  using Patterns = std::unordered_map<Series, u64, PatternHash, SamePattern>;  // to the number of its uses

  struct Entry {
    i64 begin;
    u32 core;
    Epoch epoch;
    u32 count;
    Patterns::value_type* pattern;

    static u64 rankOf(StackId stack, u32 core) { return u64{stack} << 32U | core; }
    u64 rank() const { return rankOf(pattern->first.actor.stack, core); }
    i64 end() const { return begin + pattern->first.span.end + (count - 1) * pattern->first.step; }
    Region region() const { return pattern->first.members(0, count).shifted(begin); }
    Series expand() const;

    u64 hash() const { return mixed(mixed(begin, u64{count} << 32U | core), std::bit_cast<u64>(pattern)); }
    bool repeats(const Entry& earlier) const {
      return begin == earlier.begin && core == earlier.core && count == earlier.count &&
             pattern == earlier.pattern && epoch >= earlier.epoch;
    }
  };

  [[gnu::always_inline]] inline void addUnsorted(Entry&& entry);
  bool meetsUnsorted(const Region& region);
  void release(const Entry& entry);

  Range bounds_;
  Patterns patterns_;
  Patterns::value_type* latestPattern_ = nullptr;
  Shelves<Entry> sorted_;
  UnsortedList<Entry> unsorted_;
  std::optional<Definedness> unsortedBytes_;  // from the first search on
  u64 added_ = 0;
  bool searched_ = false;  // and from then on all is sorted
};

}  // namespace npusan
