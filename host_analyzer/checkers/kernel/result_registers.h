// Reductions and merges leave a result in a register, which the scalar unit may read only after a flag from
// V.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

class ResultRegisterChecker {
 public:
  struct Result {
    std::optional<Actor> write;  // the latest that has started
    std::optional<Actor> read;
  };
  struct PerCore {
    std::map<Register, Result> results;
    CoreClocks* clocks = nullptr;
  };

  explicit ResultRegisterChecker(const CheckerInputs& inputs) : context_(&inputs.context) {}

  [[gnu::always_inline]] void on(const MemoryEvent& event, PerCore& core) const {
    const Record* record = event.values.record();
    if (record == nullptr || event.clocks == nullptr) return;
    // Clang runs libstdc++'s holds_alternative as a loop over the types.
    if (std::get_if<Reduce>(record) != nullptr || std::get_if<Merge>(record) != nullptr) [[unlikely]] {
      core.clocks = event.clocks;
      noteWrite(event.actor, *record, core);
    }
  }
  void on(const Started<ReadResult>& event, PerCore& core) const;

 private:
  void noteWrite(const Actor& write, const Record& record, PerCore& core) const;
  void judgeUnordered(const Actor& read, const Actor& write, CoreClocks& clocks) const;

  const LaunchContext* context_;
};

}  // namespace npusan
