#pragma once

#include <chrono>

namespace npusan::op {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  void leaveOut(const Stopwatch& pause) { start_ += Clock::now() - pause.start_; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace npusan::op
