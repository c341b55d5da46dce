// Registers that the next kernel expects at their defaults, and inherits as this one leaves them.
#pragma once

#include "host_analyzer/checkers/scene.h"
#include "recorder/records/scalar.h"

namespace npusan {

// One for each core.
class StateLeakChecker {
 public:
  void note(const Actor& actor, const SetRegister& set);
  void finish(const Scene& scene) const;

 private:
  static constexpr size_t kStates = 6;

  // The last instruction to move each piece of state, if that left it away from its default.
  struct Setting {
    Actor setter;
    u64 value;
  };
  std::array<std::optional<Setting>, kStates> unrestored_;
};

}  // namespace npusan
