// One vector core with a ring, on which tests call intrinsics as an instrumented kernel does.
#pragma once

#include "emulator/launch/launch.h"
#include "plugin/table/overloads.h"
#include "recorder/dump/any_record.h"

namespace npusan::test {

using Words = std::vector<u64>;

// What the record function of one call wrote.
struct Recorded {
  std::string bytes;
  Record record;
  std::vector<u32> data;
};

class VectorBench {
 public:
  explicit VectorBench(Chip chip = kDefaultChip);
  VectorBench(const VectorBench&) = delete;
  VectorBench& operator=(const VectorBench&) = delete;
  ~VectorBench() { model::current = {}; }

  // The first overload with that many operands, and with this source type unless it is Void.
  static const table::Overload& find(std::string_view name, size_t operands, Type source = Type::Void);

  model::Core& core() { return running_.core; }

  Recorded record(const table::Overload& overload, const Words& words);
  static void execute(const table::Overload& overload, const Words& words);

  Recorded call(std::string_view name, const Words& words, Type source = Type::Void);

  void set(Register name, u64 value);
  void setMask(u64 high, u64 low);
  void setCount(u64 count);

  template <class T>
  void put(u64 offset, const std::vector<T>& values) {
    core().write({Space::UB, offset}, values.data(), values.size() * sizeof(T));
  }
  template <class T>
  std::vector<T> get(u64 offset, size_t count) {
    std::vector<T> values(count);
    core().read({Space::UB, offset}, values.data(), count * sizeof(T));
    return values;
  }

 private:
  static constexpr LaunchShape kShape{1, 0, 1};

  model::GlobalMemory gm_;
  model::Fiber fiber_;
  model::CrossCoreSignals crossCore_;
  model::RunningCore running_;
  std::string drained_;
  model::RingSet rings_;
};

}  // namespace npusan::test
