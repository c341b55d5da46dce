// One call of a record function: where its records go. Freestanding C++17.
#pragma once

#include "plugin/abi/mem_info.h"
#include "plugin/record/platform_contract.h"
#include "recorder/records/scalar.h"

namespace npusan {

class Recorder {
 public:
  Recorder(MemInfo* memInfo, u64 core, u64 pc, u16 opcode)
      : area_(memInfo != nullptr && memInfo->magic == MemInfo::kMagic && core < memInfo->cores
                  ? memInfo->area(core)
                  : nullptr),
        head_{pc, opcode} {
    if (area_ != nullptr) area_->lastSite = pc;
  }

  // False when the kernel runs without the sanitizer's memory, and nothing may be recorded.
  explicit operator bool() const { return area_ != nullptr; }

  CoreArea& area() const { return *area_; }

  template <class Record>
  [[gnu::always_inline]] void write(const Record& record) const {
    RingWriter<Platform>(area_->ring).write(head_, record);
  }

 private:
  CoreArea* area_;
  RecordHead head_;
};

// Sends values ahead of the instruction whose footprint depends on them.
class OperandDataWriter {
 public:
  explicit OperandDataWriter(const Recorder& recorder) : recorder_(recorder) {}
  OperandDataWriter(const OperandDataWriter&) = delete;
  OperandDataWriter& operator=(const OperandDataWriter&) = delete;
  ~OperandDataWriter() { flush(); }

  void add(u32 value) {
    data_.values[data_.count++] = value;
    if (data_.count == OperandData::kCapacity) flush();
  }

 private:
  void flush() {
    if (data_.count > 0) recorder_.write(data_);
    data_.count = 0;
  }

  const Recorder& recorder_;
  OperandData data_{};
};

// Writes a decoded instruction. Families that change the mirrored registers, or whose footprint
// depends on data, overload this.
template <class Record>
[[gnu::always_inline]] inline void record(const Recorder& recorder, const Record& instruction) {
  recorder.write(instruction);
}

template <class Usual, class Rare>
[[gnu::always_inline]] inline void record(const Recorder& recorder, const Either<Usual, Rare>& either) {
  either.isRare ? record(recorder, either.rare) : record(recorder, either.usual);
}

// The body of every hook and probe in the instruction table.
template <auto Decoder, class... Words>
[[gnu::always_inline]] inline void reportInline(MemInfo* memInfo, u64 core, u64 pc, const Variant& variant,
                                                Words... words) {
  if (const Recorder recorder{memInfo, core, pc, variant.opcode}) {
    record(recorder, decodeWords(Decoder, Context{variant, recorder.area().state}, words...));
  }
}

// One copy of it for all the overloads that share a decoder.
template <auto Decoder, class... Words>
[[gnu::noinline]] void report(MemInfo* memInfo, u64 core, u64 pc, const Variant& variant, Words... words) {
  reportInline<Decoder>(memInfo, core, pc, variant, words...);
}

}  // namespace npusan
