// What one instruction does to memory. This is all that the checkers know of it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host_analyzer/base/mode.h"
#include "host_analyzer/base/region.h"
#include "recorder/chip/chips.h"
#include "recorder/chip/registers.h"
#include "recorder/records/sync.h"

namespace npusan {

// Padding inside a fractal is Touched: it counts for bounds and races, and carries no value. The
// elements that matter are then listed again as Values, which count for initialisation alone.
enum class Role : u8 { Both, Touched, Values };

// When undefined bytes in a source are a finding.
enum class Demand : u8 {
  Carried,      // only where they end up being used
  InRegister,   // the same, but they go to a vector register
  SomeDefined,  // if all of it is undefined, as when a struct with padding is loaded
  AllDefined,   // a scalar load, or addresses
  Nothing,
};

struct Operand {
  Address start;
  Mode mode;
  u32 alignment;
  Owner owner = Owner::Self;
  Role role = Role::Both;
  Demand demand = Demand::Carried;
  AtomicMode atomic{};
  bool cached = false;     // goes through the core's data cache
  bool roundedUp = false;  // the library's call for it takes only whole repeats
};

struct Access {
  template <class... Shape>
  explicit Access(u32 of, const Shape&... shape) : region(shape...), operand(of) {}

  Region region;
  u32 operand;
};

constexpr i64 blocks(i64 count) { return count * kBlockBytes; }

// What most instructions ask of an operand's start.
constexpr u32 usualAlignment(Space space) {
  switch (space) {
    case Space::UB:
    case Space::L1: return kBlockBytes;
    case Space::L0A:
    case Space::L0B: return kFractalBytes;
    case Space::L0C:
    case Space::BT: return 64;
    default: return 1;
  }
}

class Footprint {
 public:
  // Adds regions to the newest operand. Offsets count from its start.
  class Builder {
   public:
    explicit Builder(Footprint& footprint) : footprint_(&footprint) {}
    Operand* operator->() const { return &footprint_->operands.back(); }

    const Builder& add(i64 offset, i64 length, std::initializer_list<Dim> dims = {}) const {
      return emplace(static_cast<i64>((*this)->start.offset + offset), length, dims);
    }

    // Here the region gives addresses, not offsets.
    const Builder& add(const Region& region) const { return emplace(region); }

   private:
    template <class... Shape>
    [[gnu::always_inline]] const Builder& emplace(const Shape&... shape) const {
      std::vector<Access>& accesses = footprint_->accesses;
      [[clang::always_inline]] accesses.emplace_back(footprint_->operands.size() - 1, shape...);
      if (accesses.back().region.empty()) accesses.pop_back();
      return *this;
    }

    Footprint* footprint_;
  };

  // An alignment of 0 is the usual one for the space.
  Builder reads(Address start, u32 alignment = 0) { return begin(start, Mode::Read, alignment); }
  Builder writes(Address start, u32 alignment = 0, AtomicMode atomic = {}) {
    const Builder builder = begin(start, atomic.enabled() ? Mode::Atomic : Mode::Write, alignment);
    builder->atomic = atomic;
    return builder;
  }

  // Notes an invalid operand unless `holds`. The rule completes "<instruction> needs ...".
  void require(bool holds, std::string_view rule) {
    if (!holds && violated.empty()) violated = rule;
  }

  void reset(Chip target, std::span<const u32> operandData) {
    chip = target;
    data = operandData;
    operands.clear();
    accesses.clear();
    violated.clear();
    unknownOption = {};
    writesMore = false;
    cube = {};
    sampled = {};
  }

  // Given to describe().
  Chip chip = kDefaultChip;
  std::span<const u32> data;  // from OperandData records; short if records were lost

  std::vector<Operand> operands;
  std::vector<Access> accesses;  // grouped by operand
  std::string violated;
  // An option in use whose effect is not public. It makes the check incomplete.
  std::string_view unknownOption;
  bool writesMore = false;  // than the accesses say, because of that option

  // The registers whose values go into the result, and that a kernel has to set for itself. Inert is none.
  struct Sampled {
    Register scale = Register::Inert;  // all of the result depends on this, and on the next
    Register slope = Register::Inert;
    Register filler = Register::Inert;  // of the bytes that trace() names with Flow::pad
    bool operator==(const Sampled&) const = default;
  } sampled;

  // What orders the cube's own accesses to L0C.
  struct CubeOrder {
    UnitFlag unitFlag = UnitFlag::Off;
    bool accumulates = false;    // a mad that adds to what L0C holds
    bool fillsPipeline = false;  // a mad so large that the next accumulation cannot overtake it
    bool operator==(const CubeOrder&) const = default;
  } cube;

 private:
  Builder begin(Address start, Mode mode, u32 alignment) {
    [[clang::always_inline]] operands.emplace_back(start, mode,
                                                   alignment != 0 ? alignment : usualAlignment(start.space));
    return Builder(*this);
  }
};

// Follows undefined bytes through an instruction whose sources have any. Whatever
// a family's trace() does not mention is written as defined.
class Flow {
 public:
  virtual ~Flow() = default;

  // Whether any of these source bytes is undefined.
  virtual bool undefined(Address src, i64 size) = 0;
  virtual bool whollyUndefined(Address src, i64 size) = 0;
  // Each destination byte takes the state of its source byte.
  virtual void copy(Address dst, Address src, i64 size) = 0;
  // All these destination bytes are undefined if any of those source bytes is.
  virtual void mix(Address dst, i64 dstSize, Address src, i64 srcSize) = 0;
  // These destination bytes are filled from the footprint's `sampled.filler`.
  virtual void pad(Address dst, i64 size) = 0;

  Chip chip = kDefaultChip;
  std::span<const u32> data;
  bool fillerUnset = false;      // otherwise pad() does nothing
  Owner dstOwner = Owner::Self;  // set it before naming a destination on another core
};

}  // namespace npusan
