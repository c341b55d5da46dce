// The series that are not in use at the moment. What is alike in many of them is stored once, so
// each takes 32 bytes.
#pragma once

#include <functional>
#include <unordered_map>

#include "host_analyzer/shadow/series.h"
#include "host_analyzer/shadow/sorted_list.h"

namespace npusan {

class Archive {
 public:
  void add(Series series);

  // Calls `visit` on each series whose span meets `range`. Erases those for which it returns true,
  // and takes out and returns those that it shortens.
  std::vector<Series> sweep(Range range, const std::function<bool(Series&)>& visit);

  // Takes out a series of the actor's core and stack that starts at `begin`.
  std::optional<Series> take(const Actor& actor, i64 begin);

  void forEach(const std::function<void(const Series&)>& visit) const;

 private:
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

    // By address and then by core, in one comparison.
    static __int128 keyOf(i64 begin, u32 core) { return static_cast<__int128>(begin) << 64U | core; }
    __int128 key() const { return keyOf(begin, core); }
    i64 end() const { return begin + pattern->first.span.end + (count - 1) * pattern->first.step; }
    Series expand() const;
  };

  void release(const Entry& entry);

  Patterns patterns_;
  std::map<i64, SortedList<Entry>> shelves_;  // by a bound on the size of the span
};

}  // namespace npusan
