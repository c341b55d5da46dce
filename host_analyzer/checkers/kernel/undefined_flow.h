// Carries undefined bytes through one instruction. It reads the sources' state first and changes the
// destinations' afterwards, as they may be the same bytes.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

// Whether a read of these bytes is known to race.
bool racesAt(const MemoryEvent& event, const Buffer* buffer, Range span);

inline bool givesValues(const Touch& touch) {
  return touch.mode() != Mode::Read && touch.operand->role != Role::Touched;
}

class UndefinedFlow : public Flow {
 public:
  UndefinedFlow(const MemoryEvent& event, const LaunchContext& context, LaunchMemory& memory,
                UndefinedReads& reads, TaskId task);

  bool undefined(Address src, i64 size) override;
  bool whollyUndefined(Address src, i64 size) override;
  void copy(Address dst, Address src, i64 size) override;
  void mix(Address dst, i64 dstSize, Address src, i64 srcSize) override;
  void pad(Address dst, i64 size) override;

  // All that the instruction writes is made from this source, or this register.
  void spoilAll(const Touch& source);
  void spoilAll(Register unset);

  // For values that pass through vector registers. The first calls `visit` with each undefined stretch.
  void load(Address src, i64 size, const std::function<void(Range, OriginId)>& visit);
  void taint(Address dst, i64 size, OriginId origin);

  void apply() const;

 private:
  struct Taint {
    Buffer* buffer;
    Range bytes;
    OriginId origin;
  };

  std::pair<const Touch*, Range> locate(Address address, i64 size, Mode unwanted, Owner owner) const;
  bool meetsPadding(Address src, i64 size) const;
  template <class Visitor>
  void visitUndefined(Address src, i64 size, Visitor visit);
  bool returnsUnwritten(OriginId origin, Address dst, i64 size) const;
  OriginId originAfterReading(const Touch& source, OriginId origin);
  OriginId noteOrigin(Buffer& buffer, Range bytes, fault::Undefinedness cause);
  OriginId originOf(Register unset);
  void taintAll(OriginId origin);

  const MemoryEvent* event_;
  const LaunchContext* context_;
  UndefinedReads* reads_;
  TaskId task_;
  Buffer* padded_ = nullptr;  // the allocation whose padding it reads
  std::pair<const Touch*, OriginId> lastRead_{};
  OriginId lastOrigin_ = kNeverWritten;  // that came of it
  std::vector<Taint> taints_;
};

}  // namespace npusan
