// A stack of its own for a core's kernel. Any thread may resume it.
#pragma once

#include <bit>
#include <functional>

#include "emulator/threads/stack_switch.h"
#include "plugin/abi/mem_info.h"

namespace npusan::model {

class Fiber {
 public:
  Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Whatever ran before is abandoned without unwinding: kernels own no resources.
  void reset(std::function<void()> body);

  // Runs the body until it suspends or returns.
  void resume();
  void suspend();

  PointerRange stack() const { return {std::bit_cast<u64>(stack_), kStackBytes}; }

 private:
  static void start(StackPoint* resumer, const StackPoint* self);

  u8* stack_;
  std::function<void()> body_;
  struct Points {
    StackPoint inside;
    StackPoint outside;
    Fiber* fiber;
  } points_{.fiber = this};
};

}  // namespace npusan::model
