// The accesses of threads that a later one could still conflict with, by lines of 128 bytes. One entry holds
// what the lanes of a warp do to a line in one instruction, if they are evenly spaced.
#pragma once

#include <deque>
#include <unordered_map>

#include "host_analyzer/base/actor.h"
#include "host_analyzer/footprint/threads.h"

namespace npusan {

constexpr i64 kThreadLine = kThreadCacheLineBytes;

// A bit for each byte of a line.
using LineBytes = unsigned __int128;

inline LineBytes lineBytesOf(Range bytes, i64 line) {
  const Range inside = bytes & Range{line, line + kThreadLine};
  return inside.empty() ? 0 : ~LineBytes{0} >> (kThreadLine - inside.size()) << (inside.begin - line);
}

// The first run of them.
Range firstRunOf(LineBytes bytes, i64 line);

struct LinePart {
  u64 low;
  u64 high;
  u16 thread;  // of its first byte
  u8 origin;   // where that lies
  u8 stride;   // to the next thread's bytes, or 0

  LineBytes bytes() const { return LineBytes{high} << 64U | low; }
  void setBytes(LineBytes bytes) {
    low = static_cast<u64>(bytes);
    high = static_cast<u64>(bytes >> 64U);
  }
  u32 warp() const { return thread / kWarpLanes; }
  u32 threadAt(i64 offset) const { return thread + (stride != 0 ? (offset - origin) / stride : 0); }
};

// Calls `visit(line, part)` with parts that together hold the lanes' bytes.
template <class Visitor>
void forEachLinePart(const LaneAccesses& access, Visitor visit) {
  LinePart part{};
  i64 line = 0;
  u32 count = 0;
  access.forEachLane([&](u32 lane) {
    const Range bytes = access.bytesOf(lane);
    const u32 thread = access.warp * kWarpLanes + lane;
    for (i64 next = bytes.begin & -kThreadLine; next < bytes.end; next += kThreadLine) {
      const LineBytes own = lineBytesOf(bytes, next);
      const i64 distance = bytes.begin - line - part.origin;
      const bool sameLine = count > 0 && next == line;
      if (sameLine && (own & ~part.bytes()) == 0) continue;
      if (sameLine && thread == part.thread + count && (own & part.bytes()) == 0 &&
          (count == 1 ? distance > 0 : distance == i64{part.stride} * count)) {
        if (count++ == 1) part.stride = distance;
        part.setBytes(part.bytes() | own);
        continue;
      }
      if (count > 0) visit(line, part);
      part = {0, 0, static_cast<u16>(thread), static_cast<u8>(std::max<i64>(bytes.begin - next, 0)), 0};
      part.setBytes(own);
      line = next;
      count = 1;
    }
  });
  if (count > 0) visit(line, part);
}

class ThreadShadow {
 public:
  struct Entry : LinePart {
    u32 core;
    Epoch epoch;
    u32 site;
    u32 next;
  };

  // Newest first. Marked accesses are atomics and flags, which never conflict with each other.
  using List = u32;
  struct Line {
    List reads = 0;
    List writes = 0;
    List marked = 0;
  };

  Line& lineAt(i64 line);
  void add(List& list, const Entry& entry);

  // Until `visit` returns false. It may take bytes from an entry, which is erased when it has none.
  template <class Visitor>
  void sweep(List& list, Visitor visit) {
    for (u32* link = &list; *link != 0;) {
      Entry& entry = entries_[*link - 1];
      const bool goesOn = visit(entry);
      if (entry.bytes() == 0) {
        const u32 erased = std::exchange(*link, entry.next);
        entry.next = std::exchange(free_, erased);
      } else {
        link = &entry.next;
      }
      if (!goesOn) return;
    }
  }

 private:
  static constexpr i64 kPageLines = 128;
  using Page = std::array<Line, kPageLines>;

  std::unordered_map<i64, Page> pages_;
  i64 lastPage_ = 0;
  Page* lastLines_ = nullptr;
  std::deque<Entry> entries_;  // numbered from 1
  u32 free_ = 0;
};

}  // namespace npusan
