// The full/empty bits of a cube core's L0C. With its unit flag on, mad waits for empty and the fixpipe for
// full.
#pragma once

#include <bitset>

#include "host_analyzer/base/region.h"
#include "recorder/chip/chips.h"

namespace npusan {

class UnitFlags {
 public:
  // The hardware has two bits for each fractal, but no instruction is known to part them.
  static constexpr i64 kUnitBytes = 1024;
  using Units = std::bitset<largestBufferSize(Space::L0C) / kUnitBytes>;

  static void addUnitsOf(const Region& region, Units& units) {
    region.forEachRun([&units](Range run) {
      for (i64 unit = run.begin / kUnitBytes; unit * kUnitBytes < run.end; ++unit) units[unit] = true;
    });
  }

  bool full(i64 address) const { return full_[address / kUnitBytes]; }

  // What happens when only some of its units are ready is not documented, so it waits only if none is.
  bool holdsUp(Pipe pipe, const Units& units) const {
    return known_ && units.any() && (units & (pipe == Pipe::M ? ~full_ : full_)).none();
  }
  void flip(Pipe pipe, const Units& units) { full_ = pipe == Pipe::M ? full_ | units : full_ & ~units; }

  // The top bit of FPC clears them, at a moment that is not documented.
  void noteFixpipeConfig(u64 fpc) { known_ = known_ && fpc >> 63U == 0; }

 private:
  Units full_;
  bool known_ = true;
};

}  // namespace npusan
