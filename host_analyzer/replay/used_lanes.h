// A load has no mask, so every tail reads past its data. Only the lanes that reach a store count as read, and
// that is known when the vector function ends. So replay reads ahead to there.
#pragma once

#include <string_view>
#include <vector>

#include "recorder/records/vector_functions.h"

namespace npusan {

class UsedLanes {
 public:
  // `records` follow the start of a function. If its end is not among them, this gives false, and is to be
  // called again with the same records and more.
  bool readFunction(std::string_view records);

  // It has read so much of one function that the rest will not be waited for.
  bool overflows() const { return bytesRead_ > kMostBytes; }
  static constexpr size_t kMostBytes = size_t{256} << 20U;

  Cells of(ValueId value) const { return value < used_.size() ? used_[value] : Cells{}; }
  // Whether the function that has been read makes this value.
  bool knows(ValueId value) const { return value < used_.size(); }

 private:
  struct Step {
    RegisterFlow flow;
    u32 firstPlace;
    u32 places;
  };

  bool noteValue(ValueId value);

  std::vector<Cells> used_;  // by value
  std::vector<Step> steps_;
  std::vector<u32> places_;
  size_t placesTaken_ = 0;
  size_t bytesRead_ = 0;
};

}  // namespace npusan
