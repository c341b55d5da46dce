// Chooses among the orders that the ordering rules allow. The same choice always gives the same run.
#pragma once

#include "recorder/reflection.h"

namespace npusan::model {

class Schedule {
 public:
  // What `npusan run --schedule` has chosen; eager if nothing.
  static Schedule fromEnvironment();

  // Work takes effect as soon as it may.
  bool eager() const { return kind_ == Kind::Eager; }
  // Work takes effect only when something waits for it.
  bool late() const { return kind_ == Kind::Late; }

  // The seed's next number below `bound`, which must not be 0.
  u64 draw(u64 bound);

 private:
  enum class Kind : u8 { Eager, Late, Seeded };

  Kind kind_ = Kind::Eager;
  u64 state_ = 0;
};

}  // namespace npusan::model
